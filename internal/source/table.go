package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/format/xlsx"
)

// table tells the rows of a CSV file or a sheet from the lines above and below them.
type table struct {
	*pipeline
	delimiter string // It is empty in a sheet.

	skippedText bool        // There is something above `csv.header_row`.
	titles      []candidate // These are the lines above the header that are not empty.
	titleBytes  int
	header      []string
	headerPlace Place
	columns     *columns // It is set once the header is certain.
	lastLine    uint32   // The last row below the header started here.

	doubtful *doubtfulTitle
	footer   footer
}

func (p *pipeline) readSheet(eachRow xlsx.Sheet) error {
	t := table{pipeline: p}
	if err := eachRow(t.addSheetRow); err != nil {
		return err
	}
	return t.close()
}

func (t *table) addSheetRow(row *format.Cells) error {
	var err error
	switch {
	case t.columns != nil:
	case int(row.Place.Line) < t.firstLine():
		t.skippedText = true
		return nil
	case len(t.input.CSV.Columns) > 0:
		err = t.beginWithGivenColumns(row.Place)
	case t.isHeader(row.Text):
		return t.setHeader(row)
	case t.header == nil:
		return t.addTitle(candidate{place: row.Place, cells: map[string][]string{"": slices.Clone(row.Text)}})
	default:
		err = t.begin()
	}
	if err != nil {
		return err
	}
	row.Widen(len(t.header))
	return t.addRow(row)
}

// addRow takes a row below the header that is not empty.
func (t *table) addRow(row *format.Cells) error {
	if isConflictMarker(row.Text) {
		return row.Place.Wrap(errConflict)
	}
	row.Text[0] = strings.TrimPrefix(row.Text[0], "\ufeff") // Joining files leaves their byte-order marks.
	if row.Err == nil && t.isAnotherHeader(row) {
		return row.Place.Errorf("the line looks like another header; if it is the real one, set `csv.header_row = %d`, and otherwise make it equal the first", row.Place.Line)
	}
	t.lastLine = row.Place.Line
	row = t.footer.delay(row, t.input.CSV.FooterRows)
	if row == nil {
		return nil
	}
	if row.Err != nil {
		return t.reject(row.Place, row.Err)
	}
	if row.Place.Line == t.headerPlace.Line+1 && isUnderline(row.Text) {
		return t.reject(row.Place, errUnderline)
	}
	if t.doubtful != nil && filledCells(row.Text) <= t.doubtful.filled {
		return t.couldBeRow(t.doubtful.place)
	}
	return t.columns.emitCells(row)
}

// isAnotherHeader reports whether a row names the key columns, and is set off by an empty line or has
// the header's names in another order. The rows below it would go under the wrong names.
func (t *table) isAnotherHeader(row *format.Cells) bool {
	if len(t.columns.keyPositions) == 0 || len(t.header) < 2 {
		return false
	}
	keyName := t.header[t.columns.keyPositions[0]]
	if !slices.ContainsFunc(row.Text, func(cell string) bool { return strings.EqualFold(cell, keyName) }) || !t.hasKeyColumns(row.Text) || t.columns.repeatsHeader(row.Text) {
		return false
	}
	isValue := func(cell string) bool {
		return !slices.ContainsFunc(t.header, func(name string) bool { return format.SameName(cell, name) })
	}
	return (t.lastLine > 0 && row.Place.Line > t.lastLine+1) || !slices.ContainsFunc(row.Text, isValue)
}

// close gives the verdicts that need the whole table.
func (t *table) close() error {
	switch {
	case t.columns == nil && t.header != nil:
		return t.begin()
	case t.columns == nil && !t.skippedText && len(t.titles) == 0:
		return nil // The file has nothing in it.
	case t.columns == nil:
		return t.noHeader()
	case t.doubtful != nil:
		t.warn(fmt.Sprintf("%s: the line is taken for a title and is not loaded; set `csv.header_row = %d` to confirm that", t.doubtful.place, t.headerPlace.Line))
	}
	return t.footer.checkForTotal(t.columns.keyPositions)
}

var (
	errConflict  = errors.New("the line marks a merge conflict; resolve it")
	errUnderline = errors.New("the row only underlines the header, as Markdown and database clients do; remove it")
)

func isUnderline(cells []string) bool {
	line := strings.Join(cells, "")
	return strings.Contains(line, "---") && strings.Trim(line, "-: ") == ""
}

func isConflictMarker(cells []string) bool {
	const length = len("<<<<<<<")
	if len(cells) == 0 || len(cells[0]) < length {
		return false
	}
	switch cells[0][:length] {
	case "<<<<<<<", ">>>>>>>", "|||||||":
		return strings.HasPrefix(cells[0][length:], " ") && format.IsEmptyRow(cells[1:])
	case "=======":
		return len(cells[0]) == length && format.IsEmptyRow(cells[1:])
	}
	return false
}

func filledCells(cells []string) int {
	filled := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			filled++
		}
	}
	return filled
}
