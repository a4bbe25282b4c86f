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

func readCSV(p *pipeline, s *format.Stream) error {
	text, err := s.Text()
	if err != nil {
		return err
	}
	records := csv.NewReader(text, s.Origin)
	delimiters := []string{",", ";", "\t", "|"}
	if p.input.CSV.Delimiter != "" {
		delimiters = []string{p.input.CSV.Delimiter}
	} else if extension(s.Origin.Name) == ".tsv" {
		delimiters = []string{"\t", ",", ";", "|"}
	}
	var table *columns
	if len(p.input.CSV.Columns) > 0 {
		table, err = p.useGivenColumns(s.Origin, records, delimiters)
	} else {
		table, err = p.findCSVHeader(records, delimiters)
	}
	if table == nil {
		return err
	}
	return table.emitRecords(records)
}

// findCSVHeader leaves the reader after the header, with the delimiter that gives it
// the most columns. A file with nothing in it has no header, and no error either.
func (p *pipeline) findCSVHeader(records *csv.Reader, delimiters []string) (*columns, error) {
	search := headerSearch{pipeline: p}
	for range maxTitleRows {
		best, bestWidth := "", 0
		for _, delimiter := range delimiters {
			cells, place, err := records.Peek(delimiter)
			switch {
			case errors.Is(err, io.EOF):
				return nil, search.failure(", `csv.delimiter` if it is not one of , ; | and tab")
			case err != nil:
				return nil, err
			case search.accepts(place, cells) && len(cells) > bestWidth:
				best, bestWidth = delimiter, len(cells)
			}
		}
		if best != "" {
			records.Delimiter = best
			header, place, err := records.Read()
			if err != nil {
				return nil, err
			}
			return p.newCSVColumns(place, header, best)
		}
		records.SkipLine()
	}
	return nil, search.failure("")
}

// newCSVColumns refuses a file with a space after each delimiter, where every name and
// every text would start with one.
func (p *pipeline) newCSVColumns(place Place, header []string, delimiter string) (*columns, error) {
	isPlain := func(name string) bool { return !strings.HasPrefix(name, " ") || p.isMentioned(name) }
	if len(header) == 1 || format.IsEmptyRow(header[1:]) || slices.ContainsFunc(header[1:], isPlain) {
		return p.newColumns(place, header)
	}
	advice := fmt.Sprintf("a space follows each delimiter; set `csv.delimiter` to %q", delimiter+" ")
	if err := p.misspelled(header); err != nil {
		return nil, place.Errorf("%w, or, as %s", err, advice)
	}
	return nil, place.Errorf("%s", advice)
}

// useGivenColumns takes the delimiter that gives the first row a cell for each column,
// or else the most cells.
func (p *pipeline) useGivenColumns(from *format.Origin, records *csv.Reader, delimiters []string) (*columns, error) {
	names, bestWidth := p.input.CSV.Columns, 0
	best := delimiters[0]
	for _, delimiter := range delimiters {
		cells, _, err := records.Peek(delimiter)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if bestWidth != len(names) && (len(cells) > bestWidth || len(cells) == len(names)) {
			best, bestWidth = delimiter, len(cells)
		}
	}
	records.Delimiter = best
	return p.newColumns(from.At(0), names)
}

func (c *columns) emitRecords(records *csv.Reader) error {
	// Some programs end each row with a delimiter. In one row alone, that is more
	// likely an unquoted delimiter, which has pushed the later cells along.
	width := 0
	fits := func(cells []string) bool {
		return (len(cells) == width || (width == 0 && len(cells) >= len(c.header))) && format.IsEmptyRow(cells[len(c.header):])
	}
	for {
		cells, place, err := records.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, csv.ErrTextAfterQuote):
			err = c.reject(place, err)
		case err != nil, format.IsEmptyRow(cells):
		case fits(cells):
			width, err = len(cells), c.emitCells(place, cells, nil)
		case records.Line() > int(place.Line):
			return place.Errorf("%w; a quote may have been left open, as the row runs to line %d",
				c.raggedRow(len(cells), width, records.Delimiter), records.Line())
		default:
			err = c.reject(place, c.raggedRow(len(cells), width, records.Delimiter))
		}
		if err != nil {
			return err
		}
	}
}

func (c *columns) raggedRow(cells, width int, delimiter string) error {
	expected := fmt.Sprintf("the header has %d", len(c.header))
	if cells == len(c.header) {
		expected = fmt.Sprintf("the first row has %d", width)
	} else if len(c.input.CSV.Columns) > 0 {
		expected = fmt.Sprintf("`csv.columns` names %d", len(c.header))
	}
	advice := "put a cell that holds the delimiter in double quotes, or set `csv.delimiter`"
	if cells < len(c.header) {
		advice = "the row is cut short, or its empty cells lack their delimiters"
	}
	return fmt.Errorf("split at %q, the row has %d cell(s) and %s; %s", delimiter, cells, expected, advice)
}
