package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"io"

	"terraform-provider-dynamodb/internal/format"
)

// elements reads the many elements of one name that make up a part, such as the rows of a sheet.
// The XML library is slow, so the part is cut after such elements, and all cores parse the runs.
type elements[T any] struct {
	name string
	// parse reads to the element's end. Its value is visited even if it fails, and is then the last.
	parse func(*xmlTokens, xml.StartElement) (T, error)
}

// run is a piece of a part.
type run[T any] struct {
	text   []byte // It is empty once it has been parsed.
	values []T
	opened int // It opens so many more elements than it closes.
	err    error
}

func (e elements[T]) each(b *workbook, part string, visit func(T) error) error {
	content, err := b.openPart(part)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // It repeats the error of a read.
	stillOpen := 0
	err = format.Ahead(func(emit format.Emit[run[T]]) error { return e.emitRuns(content, emit) }, e.parseRun, func(r run[T]) error {
		for _, value := range r.values {
			if err := visit(value); err != nil {
				return err
			}
		}
		stillOpen += r.opened
		return r.err
	})
	if err == nil && stillOpen != 0 {
		return errNotWorkbook
	}
	return err
}

func (e elements[T]) emitRuns(content io.Reader, emit format.Emit[run[T]]) error {
	rest, endTag := bufio.NewReaderSize(content, format.ChunkBytes), []byte("</"+e.name+">")
	var next run[T]
	for {
		window, _ := rest.Peek(format.ChunkBytes) // A later read repeats the error.
		length := lengthOfRun(window, endTag)
		if length == 0 {
			break
		}
		next = run[T]{text: append(next.text[:0], window[:length]...), values: next.values[:0]}
		_, _ = rest.Discard(length) // The bytes are in the buffer.
		if err := emit(&next, format.ChunkBytes); err != nil {
			return err
		}
	}
	// What cannot be cut is parsed here, an element at a time.
	tokens := newXMLTokens(rest)
	err := tokens.each(e.name, func(start xml.StartElement) error {
		before := tokens.decoder.InputOffset()
		value, err := e.parse(tokens, start)
		next = run[T]{values: append(next.values[:0], value)}
		return cmp.Or(emit(&next, int(tokens.decoder.InputOffset()-before)), err)
	})
	return emit(&run[T]{opened: tokens.depth, err: err}, 0)
}

// lengthOfRun returns the length up to the last end tag, or zero if there is none, or if it might
// be mere text in a comment, a CDATA section or a processing instruction.
func lengthOfRun(window, endTag []byte) int {
	end := bytes.LastIndex(window, endTag)
	if end < 0 || bytes.Contains(window[:end], []byte("<!")) {
		return 0
	}
	for _, instruction := range bytes.Split(window[:end], []byte("<?"))[1:] {
		if !bytes.Contains(instruction, []byte("?>")) {
			return 0
		}
	}
	return end + len(endTag)
}

func (e elements[T]) parseRun(r *run[T]) {
	if len(r.text) == 0 {
		return
	}
	tokens := newXMLTokens(bytes.NewReader(r.text))
	r.err = tokens.each(e.name, func(start xml.StartElement) error {
		value, err := e.parse(tokens, start)
		r.values = append(r.values, value)
		return err
	})
	r.text, r.opened = r.text[:0], tokens.depth
}
