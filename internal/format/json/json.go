// Package json finds the rows in plain and DynamoDB JSON, whatever wraps them.
package json

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// Options says how to tell rows from what surrounds them.
type Options struct {
	KeyColumns []string // An object that has these is a row.
	// StandIns has the key columns that expressions read, which may hold any value. With each
	// come the names of other attributes that can take its place.
	StandIns   map[string][]string
	Selection  format.Selection
	LabelField string // If set, the attribute that takes the label of a row.
	Deletes    bool   // The load deletes, so DeleteRequest entries are rows.

	TypeOf       func(name string) schema.Type // It gives the type that an attribute is declared to have, if any.
	IsNamed      func(name string) bool        // An argument or a key names the attribute.
	Placeholders []string                      // Records give the spelling of these attributes.
	Warn         func(warning string)
}

// Text is JSON that can be read from its start more than once. It may have been YAML.
type Text struct {
	Origin  *format.Origin
	Open    func() (io.Reader, error)
	Restore func(item.Value, schema.Type) item.Value // If set, puts back in a value what JSON could not express.
}

// Read visits every row of a JSON file.
func Read(s *format.Stream, options Options, visit func(format.Record) error) error {
	return Text{Origin: s.Origin, Open: s.Text}.Read(options, visit)
}

// Read visits every row of the text.
func (t Text) Read(options Options, visit func(format.Record) error) error {
	objects := NewObjects(options, visit)
	objects.restore, objects.ownsValues = t.Restore, true
	return (&file{Objects: objects, origin: t.Origin, open: t.Open}).read()
}

// file is one reading of a Text.
type file struct {
	*Objects
	origin  *format.Origin
	open    func() (io.Reader, error)
	scanner *scanner
	emit    func(row parsedRow, size int) error
	cutBy   string // the member by which the latest page says that more rows follow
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
		f.options.Selection.Note(topLevel)
		return f.readAhead(f.readStream)
	}
	if wrapper.isModel() {
		f.seen = map[item.Digest]bool{}
	}
	starts, err := f.selectGroups(wrapper)
	if err != nil {
		return err
	}
	if err := f.readAhead(func() error { return f.readGroupsAt(starts) }); err != nil {
		return err
	}
	if f.cutBy != "" {
		f.warn("its last page has %s, so the file is not the whole table; load the later pages too, or remove that member", f.cutBy)
	}
	if f.droppedLabel && !f.options.Deletes {
		f.warn("the labels of its rows are not loaded; set `label_field` to the attribute that takes them, which `remove_fields` may then leave out")
	}
	return nil
}

func (f *file) warn(message string, args ...any) {
	f.options.Warn(f.origin.At(0).Errorf(message, args...).Error())
}

func (f *file) rewind() error {
	text, err := f.open()
	f.scanner = newScanner(text, f.origin)
	return err
}

// A larger row waits for its turn, as a value may take many times the memory of its text.
const maxBytesParsedAhead = 1 << 20

// readAhead scans, parses and makes records at the same time. So the scan must call none
// of the functions in the options.
func (f *file) readAhead(scan func() error) error {
	return format.Ahead(func(emit format.Emit[parsedRow]) error {
		var next parsedRow
		f.emit = func(row parsedRow, size int) error {
			next = row
			return emit(&next, size)
		}
		return scan()
	}, func(row *parsedRow) {
		if len(row.text) <= maxBytesParsedAhead {
			row.parse()
		}
	}, f.readRow)
}

func (f *file) readGroupsAt(offsets []int64) error {
	for _, offset := range offsets {
		if err := f.readGroupAt(offset); err != nil {
			return err
		}
	}
	return nil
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
	return f.scanner.fault(f.scanner.untilClosed(opening, func(label string) error {
		text, place, err := f.scanner.row()
		if err != nil {
			return err
		}
		return f.emit(parsedRow{at: Position{Place: place, Label: label, HasLabel: opening == '{'}, text: text}, len(text))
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
			err = f.emit(parsedRow{at: Position{Place: place, isTop: true}, text: text}, len(text))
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
	if isFirst && controlSeparated.Match(f.scanner.UnreadBuffer()) {
		return errOldPipeline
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
		cause = errCutShort // The decoder ran on into the next line.
	}
	return f.emit(parsedRow{at: Position{Place: place}, isParsed: true, err: cause}, 0)
}
