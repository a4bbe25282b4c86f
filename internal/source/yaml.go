package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

const maxYAMLBytes = 64 << 20

var errYAMLTooLarge = errors.New("the YAML document is larger than the limit of 64 MB once aliases are expanded")

// readYAML turns each document into JSON with the same line numbers, so that both
// formats have the same shapes.
func readYAML(p *pipeline, s *stream) error {
	file := jsonFile{documents: documents{pipeline: p}, origin: s.origin}
	var latest *yamlText
	file.open = func() (io.Reader, error) {
		// Most files are one document, which need not be parsed twice.
		if latest != nil && latest.documents == 1 && errors.Is(latest.nextDocument(), io.EOF) {
			return bytes.NewReader(latest.writer.json), nil
		}
		text, err := s.text()
		if err != nil {
			return nil, err
		}
		latest = &yamlText{text: &budget{reader: text, limit: maxYAMLBytes, exceeded: errYAMLTooLarge}}
		latest.writer = yamlWriter{origin: s.origin, line: 1, onTag: func() { file.restore = restoreTags }}
		latest.loader, err = yaml.NewLoader(readerFunc(latest.readText))
		return latest, err
	}
	return file.read()
}

// yamlText reads a YAML stream as JSON, a document at a time.
type yamlText struct {
	text      *budget
	textErr   error // the loader would report it without its type
	loader    *yaml.Loader
	writer    yamlWriter
	unread    []byte
	documents int
	err       error
}

func (y *yamlText) readText(to []byte) (int, error) {
	n, err := y.text.Read(to)
	if err != nil && !errors.Is(err, io.EOF) {
		y.textErr = err
	}
	return n, err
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
	var document yaml.Node
	y.text.renew()
	if err := y.loader.Load(&document); errors.Is(err, io.EOF) && y.textErr == nil {
		return io.EOF
	} else if err != nil {
		y.err = y.fault(err)
		return y.err
	}
	y.documents++
	y.unread, y.err = y.writer.convert(&document)
	return y.err
}

func (y *yamlText) fault(err error) error {
	if y.textErr != nil {
		return y.writer.origin.at(0).wrap(y.textErr)
	}
	load, isLoad := errors.AsType[*yaml.LoadError](err)
	if !isLoad {
		return errors.New("not valid YAML")
	}
	message := load.Message
	if strings.Contains(message, "anchor '") {
		message = "an alias has no anchor; put text that starts with * in quotes" // its name may be such a text
	}
	if load.ContextMsg != "" {
		message = fmt.Sprintf("%s, %s from line %d", message, load.ContextMsg, load.ContextMark.Line)
	}
	return y.writer.origin.at(load.Mark.Line).errorf("not valid YAML: %s (column %d)", message, load.Mark.Column)
}
