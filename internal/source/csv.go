package source

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/format/csv"
)

// csvFile settles a CSV file's delimiter, and hands its rows to a table.
type csvFile struct {
	*table
	reader     *csv.Reader
	delimiters []string // The file may have any of these. The likeliest is first.
	rowWidth   int      // The first row that fits the header has so many cells.
}

func readCSV(p *pipeline, s *format.Stream) error {
	text, err := s.Text()
	if err != nil {
		return err
	}
	options := p.input.CSV
	reader := csv.NewReader(text, s.Origin, csv.Dialect{Quote: options.Quote, Escapes: options.Escape == `\`})
	declared, err := reader.ReadSepLine()
	if err != nil {
		return err
	}
	f := csvFile{table: &table{pipeline: p}, reader: reader, delimiters: []string{",", ";", "\t", "|"}}
	switch {
	case options.Delimiter != "":
		f.delimiters = []string{options.Delimiter}
	case declared != "":
		f.delimiters = []string{declared}
	case extension(s.Origin.Name) == ".tsv":
		f.delimiters = []string{"\t", ",", ";", "|"}
	}
	if err := f.read(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return f.close()
}

// read may end with io.EOF though all is well.
func (f *csvFile) read() error {
	for f.reader.Line()+1 < f.firstLine() {
		line, err := f.reader.SkipLine()
		if err != nil {
			return err
		}
		f.skippedText = f.skippedText || strings.TrimSpace(line) != ""
	}
	find := f.findHeader
	if len(f.input.CSV.Columns) > 0 {
		find = f.useGivenColumns
	}
	if err := find(); err != nil {
		return err
	}
	return f.reader.Each(f.takeRow)
}

// peekLine splits the next row at each delimiter that the file may have.
func (f *csvFile) peekLine() (candidate, error) {
	line := candidate{cells: map[string][]string{}}
	for _, delimiter := range f.delimiters {
		row, err := f.reader.Peek(delimiter)
		if err != nil {
			return candidate{}, err
		}
		line.place, line.cells[delimiter] = row.Place, slices.Clone(row.Text)
	}
	return line, nil
}

// findHeader leaves the reader after the header, with the delimiter that gives it the most columns.
func (f *csvFile) findHeader() error {
	for f.columns == nil {
		line, err := f.peekLine()
		if err != nil {
			return err
		}
		best, isEmpty := "", false
		for _, delimiter := range f.delimiters {
			cells := line.cells[delimiter]
			isEmpty = isEmpty || (len(cells) > 0 && format.IsEmptyRow(cells))
			if f.isHeader(cells) && len(cells) > len(line.cells[best]) {
				best = delimiter
			}
		}
		switch {
		case isEmpty:
			_, err = f.reader.SkipLine()
		case best != "":
			err = f.readHeader(best)
		case f.header != nil:
			err = f.begin()
		default:
			_, err = f.reader.SkipLine()
			err = errors.Join(err, f.addTitle(line))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *csvFile) readHeader(delimiter string) error {
	f.delimiter, f.reader.Dialect.Delimiter = delimiter, delimiter
	f.reader.Dialect.Padding = f.reader.PeekPadding()
	header, err := f.reader.Read()
	if err != nil {
		return err
	}
	if header.Err != nil {
		return header.Place.Wrap(header.Err)
	}
	return f.setHeader(header)
}

// useGivenColumns takes the delimiter that gives the first row a cell for each column, or
// else the most cells.
func (f *csvFile) useGivenColumns() error {
	width := len(f.input.CSV.Columns)
	if width == 1 {
		f.delimiters = f.delimiters[:1]
	}
	var fitting []string
	var place Place
	widest := 0
	for _, delimiter := range f.delimiters {
		row, err := f.reader.Peek(delimiter)
		if err != nil {
			return err
		}
		place = row.Place
		if row.Err == nil && fitsHeader(row.Text, width) {
			fitting = append(fitting, delimiter)
		}
		if f.delimiter == "" || len(row.Text) > widest {
			f.delimiter, widest = delimiter, len(row.Text)
		}
	}
	switch {
	case len(fitting) > 1 && fitting[0] != "\t":
		return place.Errorf("the row has a cell for each of `csv.columns` when split at any of %s; set `csv.delimiter`", format.QuoteAll(fitting))
	case len(fitting) > 0:
		f.delimiter = fitting[0]
	}
	f.reader.Dialect.Delimiter = f.delimiter
	if f.input.CSV.Delimiter == "" {
		f.reader.Dialect.Padding = f.reader.PeekPadding()
	}
	return f.beginWithGivenColumns(place)
}

// fitsHeader allows for programs that end each row with a delimiter.
func fitsHeader(cells []string, width int) bool {
	return len(cells) >= width && format.IsEmptyRow(cells[width:])
}

func (f *csvFile) takeRow(row *format.Cells, lastLine int) error {
	switch {
	case row.Err != nil:
	case format.IsEmptyRow(row.Text):
		return nil
	// A last delimiter in one row alone is more likely an unquoted one, which has pushed the later cells along.
	case fitsHeader(row.Text, len(f.header)) && (f.rowWidth == 0 || f.rowWidth == len(row.Text)):
		f.rowWidth = len(row.Text)
	case lastLine > int(row.Place.Line):
		return row.Place.Errorf("%w; the row runs to line %d, so a quote may have been left open; if quotes are plain text, set `csv.quote = \"\"`",
			f.raggedRow(row.Text), lastLine)
	default:
		row.Err = f.raggedRow(row.Text)
	}
	return f.addRow(row)
}

func (f *csvFile) raggedRow(cells []string) error {
	expected := fmt.Sprintf("the header has %d", len(f.header))
	if len(cells) == len(f.header) {
		expected = fmt.Sprintf("the first row has %d", f.rowWidth)
	} else if len(f.input.CSV.Columns) > 0 {
		expected = fmt.Sprintf("`csv.columns` names %d", len(f.header))
	}
	advice := "put a cell that holds the delimiter in double quotes, or set `csv.delimiter`"
	if len(cells) < len(f.header) {
		advice = "the row is cut short, or its empty cells lack their delimiters"
	} else if slices.ContainsFunc(cells, func(cell string) bool { return strings.HasSuffix(cell, `\`) }) {
		advice = "if a backslash makes text of the character after it, set `csv.escape`"
	}
	return fmt.Errorf("split at %q, the row has %d cell(s) and %s; %s", f.delimiter, len(cells), expected, advice)
}
