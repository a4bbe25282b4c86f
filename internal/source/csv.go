package source

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

func readCSV(p *pipeline, s *stream) error {
	text, err := s.text()
	if err != nil {
		return err
	}
	records := newCSVReader(text, s.origin)
	delimiters := []string{",", ";", "\t", "|"}
	if p.input.CSV.Delimiter != "" {
		delimiters = []string{p.input.CSV.Delimiter}
	} else if extension(s.origin.name) == ".tsv" {
		delimiters = []string{"\t", ",", ";", "|"}
	}
	var table *columns
	if len(p.input.CSV.Columns) > 0 {
		table, err = p.useGivenColumns(records, delimiters)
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
func (p *pipeline) findCSVHeader(records *csvReader, delimiters []string) (*columns, error) {
	search := headerSearch{pipeline: p}
	for range maxTitleRows {
		best, bestWidth := "", 0
		for _, delimiter := range delimiters {
			cells, place, err := records.peek(delimiter)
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
			records.delimiter = best
			header, place, err := records.read()
			if err != nil {
				return nil, err
			}
			return p.newCSVColumns(place, header, best)
		}
		records.skipLine()
	}
	return nil, search.failure("")
}

// newCSVColumns refuses a file with a space after each delimiter, where every name and
// every text would start with one.
func (p *pipeline) newCSVColumns(place Place, header []string, delimiter string) (*columns, error) {
	isPlain := func(name string) bool { return !strings.HasPrefix(name, " ") || p.mentionedIn[name] != "" }
	if len(header) == 1 || isEmptyRow(header[1:]) || slices.ContainsFunc(header[1:], isPlain) {
		return p.newColumns(place, header)
	}
	advice := fmt.Sprintf("a space follows each delimiter; set `csv.delimiter` to %q", delimiter+" ")
	if err := p.misspelled(header); err != nil {
		return nil, place.errorf("%w, or, as %s", err, advice)
	}
	return nil, place.errorf("%s", advice)
}

// useGivenColumns takes the delimiter that gives the first row a cell for each column,
// or else the most cells.
func (p *pipeline) useGivenColumns(records *csvReader, delimiters []string) (*columns, error) {
	names, bestWidth := p.input.CSV.Columns, 0
	best := delimiters[0]
	for _, delimiter := range delimiters {
		cells, _, err := records.peek(delimiter)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if bestWidth != len(names) && (len(cells) > bestWidth || len(cells) == len(names)) {
			best, bestWidth = delimiter, len(cells)
		}
	}
	records.delimiter = best
	return p.newColumns(records.origin.at(0), names)
}

func (c *columns) emitRecords(records *csvReader) error {
	// Some programs end each row with a delimiter. In one row alone, that is more
	// likely an unquoted delimiter, which has pushed the later cells along.
	width := 0
	fits := func(cells []string) bool {
		return (len(cells) == width || (width == 0 && len(cells) >= len(c.header))) && isEmptyRow(cells[len(c.header):])
	}
	for {
		cells, place, err := records.read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errTextAfterQuote):
			err = c.reject(place, err)
		case err != nil, isEmptyRow(cells):
		case fits(cells):
			width, err = len(cells), c.emitCells(place, cells, nil)
		case records.line > int(place.line):
			return place.errorf("%w; a quote may have been left open, as the row runs to line %d",
				c.raggedRow(len(cells), width, records.delimiter), records.line)
		default:
			err = c.reject(place, c.raggedRow(len(cells), width, records.delimiter))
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
