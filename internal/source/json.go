package source

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"terraform-provider-dynamodb/internal/item"
)

// jsonFile reads rows from JSON text, which may have been YAML.
type jsonFile struct {
	documents
	origin  *origin
	open    func() (io.Reader, error)
	scanner *jsonScanner
}

func readJSON(p *pipeline, s *stream) error {
	return (&jsonFile{documents: documents{pipeline: p}, origin: s.origin, open: s.text}).read()
}

// read makes two passes. The first finds out where the rows are, and ends at once in
// a file that starts with one. The second reads them, one at a time.
func (f *jsonFile) read() error {
	if err := f.rewind(); err != nil {
		return err
	}
	wrapper, err := f.survey()
	if err != nil {
		return err
	}
	if err := f.rewind(); err != nil {
		return err
	}
	if wrapper.groups == nil {
		return f.readStream()
	}
	if wrapper.isModel() {
		f.seen = map[item.Digest]bool{}
	}
	if len(wrapper.remarks) > 0 {
		f.warn("%s: only the arrays of rows are loaded, not %s beside them", f.origin.name, quoteAll(wrapper.remarks))
	}
	starts, err := f.selectGroups(wrapper.groups)
	if err != nil {
		return err
	}
	for _, start := range starts {
		if err := f.readGroupAt(start); err != nil {
			return err
		}
	}
	return nil
}

func (f *jsonFile) rewind() error {
	text, err := f.open()
	f.scanner = newJSONScanner(text, f.origin)
	return err
}

// selectGroups returns the offsets of the chosen groups, in the order of the file.
func (f *jsonFile) selectGroups(groups []rowGroup) ([]int64, error) {
	parts, starts := partsOf(groups)
	chosen, err := f.selectParts(parts, "sets of rows")
	var offsets []int64
	for _, i := range chosen {
		offsets = append(offsets, starts[i]...)
	}
	slices.Sort(offsets)
	return offsets, err
}

// readGroupAt reads the rows in the array or object whose bracket ends at the offset.
func (f *jsonFile) readGroupAt(offset int64) error {
	var opening jsontext.Kind
	for f.scanner.InputOffset() < offset {
		token, err := f.scanner.ReadToken()
		if err != nil {
			return f.scanner.fault(err)
		}
		opening = token.Kind()
		f.scanner.text.renew()
	}
	return f.readRows(opening)
}

// readRows reads what follows an opening bracket.
func (f *jsonFile) readRows(opening jsontext.Kind) error {
	return f.scanner.fault(f.scanner.untilClosed(opening, func(string) error {
		text, place, err := f.scanner.row()
		if err != nil {
			return err
		}
		return f.emitJSON(place, text)
	}))
}

// readStream reads a file whose values are rows, or arrays of them.
func (f *jsonFile) readStream() error {
	lines, oneALine := 0, true
	for {
		if f.scanner.PeekKind() == '[' {
			oneALine = false
			if err := f.scanner.skipToken(); err != nil {
				return f.scanner.fault(err)
			}
			if err := f.readRows('['); err != nil {
				return err
			}
			continue
		}
		text, place, err := f.scanner.row()
		switch _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil:
			oneALine = oneALine && !strings.Contains(text, "\n")
			err = f.emitJSON(place, text)
		case isSyntax && oneALine:
			err = f.rejectLine(err, lines == 0)
		default:
			err = f.scanner.fault(err)
		}
		if err != nil {
			return err
		}
		lines++
	}
}

// rejectLine makes a bad row of a line that is not JSON, provided that the file is
// plainly JSON lines. Otherwise a part of the broken value could pass for a row.
func (f *jsonFile) rejectLine(cause error, isFirst bool) error {
	place, fault := f.scanner.nextPlace(), f.scanner.fault(cause)
	if bytes.HasPrefix(f.scanner.UnreadBuffer(), []byte("{Item:")) {
		return errIon
	}
	next, err := f.scanner.skipLine()
	switch {
	case err != nil:
		return f.scanner.fault(err)
	case isFirst && (!bytes.HasPrefix(next, []byte("{")) || !jsontext.Value(next).IsValid()):
		return fault
	case bytes.HasPrefix(next, []byte(" ")), bytes.HasPrefix(next, []byte("\t")):
		return fault
	}
	if placed, ok := errors.AsType[*placeError](fault); ok && placed.place.line > place.line {
		cause = io.ErrUnexpectedEOF // the decoder ran on into the next line
	}
	return f.reject(place, jsonCause(cause))
}
