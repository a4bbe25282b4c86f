// Package json finds the rows in plain and DynamoDB JSON, whatever wraps them.
package json

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// Options says how to tell rows from what surrounds them.
type Options struct {
	KeyColumns []string // An object that has these is a row.
	Selection  format.Selection
	LabelField string                      // If set, the attribute that takes the label of a row.
	Deletes    bool                        // The load deletes, so DeleteRequest entries are rows.
	WantsText  func(jsontext.Pointer) bool // If set, says where in a row a number keeps its spelling.
	Warn       func(warning string)
}

// Text is JSON that can be read from its start more than once. It may have been YAML.
type Text struct {
	Origin  *format.Origin
	Open    func() (io.Reader, error)
	Restore func(item.Value) item.Value // If set, puts back in a row what JSON could not express.
}

// Read visits every row of a JSON file.
func Read(s *format.Stream, options Options, visit func(format.Record) error) error {
	return Text{Origin: s.Origin, Open: s.Text}.Read(options, visit)
}

// Read visits every row of the text.
func (t Text) Read(options Options, visit func(format.Record) error) error {
	objects := Objects{options: options, visit: visit, restore: t.Restore}
	return (&file{Objects: objects, origin: t.Origin, open: t.Open}).read()
}

// file is one reading of a Text.
type file struct {
	Objects
	origin  *format.Origin
	open    func() (io.Reader, error)
	scanner *scanner
}

// read makes two passes. The first finds out where the rows are, and ends at once in
// a file that starts with one. The second reads them, one at a time.
func (f *file) read() error {
	if err := f.rewind(); err != nil {
		return err
	}
	wrapper, err := f.outlineFile()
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
		f.options.Warn(fmt.Sprintf("%s: only the arrays of rows are loaded, not %s beside them", f.origin.Name, format.QuoteAll(wrapper.remarks)))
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

func (f *file) rewind() error {
	text, err := f.open()
	f.scanner = newScanner(text, f.origin)
	return err
}

// selectGroups returns the offsets of the chosen groups, in the order of the file.
func (f *file) selectGroups(groups []rowGroup) ([]int64, error) {
	parts, starts := partsOf(groups)
	chosen, err := f.options.Selection.Choose(parts, "sets of rows")
	var offsets []int64
	for _, i := range chosen {
		offsets = append(offsets, starts[i]...)
	}
	slices.Sort(offsets)
	return offsets, err
}

// readGroupAt reads the rows in the array or object whose bracket ends at the offset.
func (f *file) readGroupAt(offset int64) error {
	var opening jsontext.Kind
	for f.scanner.InputOffset() < offset {
		token, err := f.scanner.ReadToken()
		if err != nil {
			return f.scanner.fault(err)
		}
		opening = token.Kind()
		f.scanner.text.Renew()
	}
	return f.readRows(opening)
}

// readRows reads what follows an opening bracket.
func (f *file) readRows(opening jsontext.Kind) error {
	return f.scanner.fault(f.scanner.untilClosed(opening, func(string) error {
		text, place, err := f.scanner.row()
		if err != nil {
			return err
		}
		return f.ReadText(place, text)
	}))
}

// readStream reads a file whose values are rows, or arrays of them.
func (f *file) readStream() error {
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
			err = f.ReadText(place, text)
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
func (f *file) rejectLine(syntaxErr error, isFirst bool) error {
	place, fault := f.scanner.nextPlace(), f.scanner.fault(syntaxErr)
	cause := syntaxCause(syntaxErr, f.scanner.UnreadBuffer(), f.scanner.InputOffset())
	if bytes.HasPrefix(f.scanner.UnreadBuffer(), []byte("{Item:")) {
		return format.ErrIon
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
	if placed, ok := errors.AsType[*format.PlaceError](fault); ok && placed.Place.Line > place.Line {
		cause = errCutShort // the decoder ran on into the next line
	}
	return f.reject(place, cause)
}
