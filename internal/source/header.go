package source

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-dynamodb/internal/format"
)

// How many lines may stand above a header that has to be searched for.
const maxTitles = 1000

// candidate is a line that was tried as the header.
type candidate struct {
	place Place
	cells map[string][]string // The keys are delimiters.
}

// doubtfulTitle is a line above the header that has a key and little else. It passes
// for a title, with a warning, unless a row below the header has as little.
type doubtfulTitle struct {
	place  Place
	filled int
}

// firstLine is the first line that the arguments do not pass over.
func (t *table) firstLine() int {
	if len(t.input.CSV.Columns) > 0 {
		return t.input.CSV.HeaderRow + 1
	}
	return t.input.CSV.HeaderRow
}

// hasKeyColumns reports whether the cells name every column that the keys need.
func (p *pipeline) hasKeyColumns(cells []string) bool {
	return !format.IsEmptyRow(cells) && !slices.ContainsFunc(p.neededColumns, func(needed string) bool {
		return !slices.ContainsFunc(p.namesFor(needed), func(name string) bool {
			return slices.ContainsFunc(cells, func(cell string) bool { return format.Fold(cell) == format.Fold(name) })
		})
	})
}

func (t *table) isHeader(cells []string) bool {
	mayReplace := len(t.neededColumns) > 0 && filledCells(cells) > 1
	return t.hasKeyColumns(cells) && (t.header == nil || mayReplace)
}

// setHeader takes a row that isHeader has accepted. A header of one name is not yet
// certain, as it is a title if a wider header follows it.
func (t *table) setHeader(row *format.Cells) error {
	given := t.input.CSV.HeaderRow
	if given > 0 && int(row.Place.Line) != given {
		return t.noHeader()
	}
	t.header, t.headerPlace = slices.Clone(row.Text), row.Place
	if given == 0 && filledCells(t.header) == 1 {
		return nil
	}
	return t.begin()
}

func (t *table) addTitle(line candidate) error {
	const bytesPerCell = 16
	for _, cells := range line.cells {
		if isConflictMarker(cells) {
			return line.place.Wrap(errConflict)
		}
		for _, cell := range cells {
			t.titleBytes += len(cell) + bytesPerCell
		}
	}
	t.titles = append(t.titles, line)
	if t.input.CSV.HeaderRow > 0 || len(t.titles) > maxTitles || t.titleBytes > format.MaxRowBytes {
		return t.noHeader()
	}
	return nil
}

func (t *table) beginWithGivenColumns(firstRow Place) error {
	t.header, t.headerPlace = t.input.CSV.Columns, firstRow.Origin.At(0)
	return t.begin()
}

// begin settles the header, and judges the lines above it.
func (t *table) begin() (err error) {
	t.columns, err = t.newColumns(t.header)
	if err != nil {
		return t.headerPlace.Wrap(err)
	}
	if err := t.checkWhereColumns(); err != nil {
		return t.headerPlace.Wrap(err)
	}
	t.warnOfMissingPlaceholders()
	named := filledCells(t.header)
	for i, title := range t.titles {
		cells := title.cells[t.delimiter]
		filled := filledCells(cells)
		// An empty line sets it off from the header. Sorting never leaves one there.
		isSetOff := int(t.headerPlace.Line-title.place.Line) > len(t.titles)-i
		switch {
		case t.delimiter != "" && !fitsHeader(cells, len(t.header)):
			if filled > 1 && !isSetOff && !readsAsProse(cells) && t.columns.hasKey(cells) {
				return t.couldBeRow(title.place)
			}
		case filled > 1 && filled > named/2:
			return t.couldBeRow(title.place)
		case !t.columns.hasKey(cells):
		case named == 1, filled > 1 && !isSetOff:
			return t.couldBeRow(title.place)
		case filled == 1 && isSetOff:
		case t.doubtful == nil || filled > t.doubtful.filled:
			t.doubtful = &doubtfulTitle{title.place, filled}
		}
	}
	t.titles = nil
	return nil
}

// readsAsProse tells a title with commas, such as "Stock, May", from a row with too few or too many cells.
func readsAsProse(cells []string) bool {
	followsSpace := func(cell string) bool { return cell == "" || cell[0] == ' ' }
	return strings.Contains(strings.TrimSpace(cells[0]), " ") || !slices.ContainsFunc(cells[1:], func(cell string) bool { return !followsSpace(cell) })
}

// checkWhereColumns refuses a header that lacks a column which `where` needs, as all its rows would pass or fail alike.
func (t *table) checkWhereColumns() error {
	for _, wanted := range t.expectedColumns {
		name := wanted.path.Root()
		_, isVouchedFor := t.declared[name]
		if wanted.user == whereReads && !t.hasColumn(name) && !isVouchedFor && (!wanted.isOptional || t.target.KeysOnly) {
			return fmt.Errorf("%s %q, which no row has under this header; correct the name, or declare it in `schema`", whereReads, name)
		}
	}
	return nil
}

func (t *table) hasColumn(name string) bool {
	return slices.ContainsFunc(t.columns.loaded, func(col column) bool { return col.name == name }) ||
		slices.ContainsFunc(t.folders, func(folder folderColumn) bool { return folder.name == name })
}

// warnOfMissingPlaceholders tells of a column that was renamed in only some of the files.
func (t *table) warnOfMissingPlaceholders() {
	for _, field := range t.derived {
		for _, name := range field.columns {
			isPlaceholder := slices.ContainsFunc(field.placeholders, func(h *placeholder) bool { return h.expression != nil && t.hasSeen(h.text) })
			if t.isMentioned(name) && !t.hasColumn(name) && !isPlaceholder {
				t.warn(fmt.Sprintf("%s: the header lacks %q, so its rows get no %q from `derived_fields`", t.headerPlace, name, field.name))
			}
		}
	}
}

func (t *table) couldBeRow(place Place) error {
	return place.Errorf("the line could be a row, but stands above the header; move the header to the top, "+
		"or set `csv.header_row = %d` to pass over all that is above it", t.headerPlace.Line)
}

// noHeader says why there is no header.
func (t *table) noHeader() error {
	given := t.input.CSV.HeaderRow
	switch {
	case len(t.input.CSV.Columns) > 0:
		return nil
	case given > 0 && (len(t.titles) == 0 || int(t.titles[0].place.Line) != given):
		return fmt.Errorf("`csv.header_row` is %d, but that line is empty or past the end", given)
	}
	place, cells := t.likeliestHeader()
	found := "the line does not look like a header"
	switch {
	case t.target.HidesKeys:
		found = "`show_keys = true` would list the columns found"
	case looksLikeHeader(cells):
		found = "the columns found are " + format.QuoteAll(cells)
	}
	advice := ", `csv.delimiter` if it is not one of , ; | and tab, `csv.quote` if it is not \""
	if place.Origin.HasRows {
		advice = ""
	}
	return place.Errorf("no header has the columns that the table's keys need: %s; %s; "+
		"set `csv.columns` if there is no header%s, or build the keys with `derived_fields`", format.QuoteAll(t.neededColumns), found, advice)
}

// likeliestHeader returns the first line that has more than a title would, or else the first line.
func (t *table) likeliestHeader() (Place, []string) {
	splits := func(line candidate) (widest []string) {
		for _, delimiter := range slices.Sorted(maps.Keys(line.cells)) {
			if filledCells(line.cells[delimiter]) > filledCells(widest) {
				widest = line.cells[delimiter]
			}
		}
		return widest
	}
	width := filledCells(splits(t.titles[len(t.titles)/2]))
	i := slices.IndexFunc(t.titles, func(line candidate) bool { return filledCells(splits(line)) > width/2 })
	line := t.titles[max(i, 0)]
	return line.place, splits(line)
}

// A pattern that counts would take milliseconds to compile, at each of a command's four starts of the provider.
const longestLikelyName = 41

var likelyName = regexp.MustCompile(`^['"]?[\pL_#$][\pL\pM\pN _.:#/()%$€'"-]*$`)
var likelyValue = regexp.MustCompile(`\d{3}|[-#:/]\d+$|(?:\p{Ll}\d?\p{Lu}.?){3}`)

// looksLikeHeader keeps the first row of a file without a header out of a message, as far as that can be told.
func looksLikeHeader(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		cell = strings.Join(strings.Fields(cell), " ")
		return cell != "" && (utf8.RuneCountInString(cell) > longestLikelyName || !likelyName.MatchString(cell) || likelyValue.MatchString(cell))
	})
}
