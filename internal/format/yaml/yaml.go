// Package yaml reads YAML as the JSON that it stands for.
package yaml

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v4"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/format/json"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

const maxYAMLBytes = 64 << 20

var errYAMLTooLarge = errors.New("the YAML document is larger than the limit of 64 MB once aliases are expanded")

var errInnerMark = errors.New(`the line has an invisible byte-order mark, as files that were joined do; remove it, or write it as "\uFEFF" in double quotes`)

const byteOrderMark = "\ufeff"

// Read turns each document into JSON with the same line numbers, so that both
// formats have the same shapes.
func Read(s *format.Stream, options json.Options, visit func(format.Record) error) error {
	if err := checkYAMLText(s); err != nil {
		return err
	}
	var hasMarkers atomic.Bool // Rows are restored while later documents are converted.
	file := json.Text{Origin: s.Origin}
	file.Restore = func(value item.Value, declared schema.Type) item.Value {
		if !hasMarkers.Load() {
			return value
		}
		return restore(value, declared)
	}
	var latest *yamlText
	file.Open = func() (io.Reader, error) {
		// Most files are one document, which need not be parsed twice.
		if latest != nil && latest.documents == 1 && errors.Is(latest.nextDocument(), io.EOF) {
			return bytes.NewReader(latest.writer.json), nil
		} else if latest != nil && latest.err != nil {
			return nil, latest.err
		}
		text, err := s.Text()
		if err != nil {
			return nil, err
		}
		latest = newYAMLText(text, s.Origin, func() { hasMarkers.Store(true) })
		return latest, nil
	}
	return file.Read(options, visit)
}

// checkYAMLText refuses a document that is too large before the library, which takes
// many times its size in memory, has seen any of it. It also refuses a byte-order mark in the text:
// if the library's buffer starts with one, it drops the first character of the lines there.
func checkYAMLText(s *format.Stream) error {
	text, err := s.Text()
	if err != nil {
		return err
	}
	lines := bufio.NewReader(text)
	var recent []byte // A long line comes in pieces, which may split the mark.
	for line, start, size, atStart := 1, 1, 0, true; ; {
		piece, err := lines.ReadSlice('\n')
		if atStart && isDocumentStart(piece) {
			start, size = line, 0
		}
		size, atStart = size+len(piece), err == nil
		recent = append(append(recent[:0], recent[max(0, len(recent)-len(byteOrderMark)):]...), piece...)
		switch {
		case bytes.Contains(recent, []byte(byteOrderMark)):
			return s.Origin.At(line).Wrap(errInnerMark)
		case size > maxYAMLBytes:
			return s.Origin.At(start).Wrap(errYAMLTooLarge)
		case err == nil:
			line++
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return s.Origin.At(line).Wrap(err)
		}
	}
}

func isDocumentStart(line []byte) bool {
	return bytes.HasPrefix(line, []byte("---")) && len(bytes.TrimSpace(line[3:min(len(line), 4)])) == 0
}

// yamlText reads a YAML stream as JSON, a document at a time.
type yamlText struct {
	text      *bufio.Reader
	line      int          // that text has come to
	loader    *yaml.Loader // It takes over at the first document that cannot be read by its entries.
	writer    entryWriter
	unread    []byte
	documents int
	err       error
}

func newYAMLText(text io.Reader, origin *format.Origin, onMarker func()) *yamlText {
	writer := entryWriter{origin: origin, line: 1, onMarker: onMarker, runBytes: runBytes}
	return &yamlText{text: bufio.NewReader(text), line: 1, writer: writer}
}

func (y *yamlText) Read(to []byte) (int, error) {
	for len(y.unread) == 0 {
		if err := y.nextDocument(); err != nil {
			return 0, err
		}
	}
	n := copy(to, y.unread)
	y.unread = y.unread[n:]
	return n, nil
}

func (y *yamlText) nextDocument() error {
	if y.err != nil {
		return y.err
	}
	converted, err := y.convertDocument()
	if !errors.Is(err, io.EOF) {
		y.unread, y.err = converted, err
		y.documents++
	}
	return err
}

func (y *yamlText) convertDocument() ([]byte, error) {
	for y.loader == nil {
		line := y.line
		text, err := y.documentText()
		if err != nil {
			return nil, err
		}
		if content := contentOf(text, line); hasOrdinaryLines(text) {
			if content.indent < 0 {
				continue
			} else if y.writer.document(content) {
				return y.writer.json, nil
			}
		}
		y.loader, err = yaml.NewLoader(io.MultiReader(strings.NewReader(strings.Repeat("\n", line-1)), strings.NewReader(text), y.text))
		if err != nil {
			return nil, err
		}
	}
	var document yaml.Node
	if err := y.loader.Load(&document); errors.Is(err, io.EOF) {
		return nil, io.EOF
	} else if err != nil {
		return nil, y.fault(err)
	}
	return y.writer.convert(&document)
}

// documentText reads up to the line that starts the next document.
func (y *yamlText) documentText() (string, error) {
	var text strings.Builder
	for {
		piece, err := y.text.ReadSlice('\n')
		text.Grow(len(piece)) // This doubles the room, where a write would add a quarter.
		text.Write(piece)
		switch {
		case err == nil:
			y.line++
			if next, _ := y.text.Peek(len("--- ")); isDocumentStart(next) { // The next read repeats an error.
				return text.String(), nil
			}
		case errors.Is(err, io.EOF) && text.Len() > 0:
			return text.String(), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return "", err
		}
	}
}

func (y *yamlText) fault(err error) error {
	load, isLoad := errors.AsType[*yaml.LoadError](err)
	if !isLoad {
		return errors.New("not valid YAML")
	}
	message := load.Message
	if strings.Contains(message, "anchor '") {
		message = "an alias has no anchor; put text that starts with * in quotes" // Its name may be such a text.
	}
	if strings.HasPrefix(message, "mapping values are not allowed") {
		message += "; quote text that has a colon, and check that the line above has an ordinary space after its own"
	}
	if load.ContextMsg != "" {
		message = fmt.Sprintf("%s, %s from line %d", message, load.ContextMsg, load.ContextMark.Line)
	}
	return y.writer.origin.At(load.Mark.Line).Errorf("not valid YAML: %s (column %d)", message, load.Mark.Column)
}
