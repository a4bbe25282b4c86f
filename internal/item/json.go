package item

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
)

// ParseJSON reads text, which must be exactly one plain JSON value: objects are maps
// and arrays are lists. Only bad syntax is an error; a number that DynamoDB cannot
// hold is an invalid value. The result shares memory with text.
func ParseJSON(text string) (Value, error) { return ParseJSONSpelled(text, nil) }

// ParseJSONSpelled is ParseJSON for a caller that will turn some numbers into strings.
// Where wantsText says so, a number that would lose its spelling, as 1.10 would, is
// read as a string.
func ParseJSONSpelled(text string, wantsText func(jsontext.Pointer) bool) (Value, error) {
	p, reused := jsonParsers.Get().(*jsonParser)
	if !reused {
		p = new(jsonParser)
	}
	defer jsonParsers.Put(p)
	p.text, p.wantsText, p.members = text, wantsText, p.members[:0]
	p.buffer.Reset()
	p.buffer.WriteString(text)
	p.decoder.Reset(&p.buffer)

	value, err := p.value()
	switch {
	case errors.Is(err, io.EOF):
		return Value{}, io.ErrUnexpectedEOF
	case err != nil:
		return Value{}, err
	case strings.Trim(text[p.decoder.InputOffset():], " \t\r\n") != "":
		return Value{}, errors.New("more text follows the JSON value")
	}
	return value, nil
}

var jsonParsers sync.Pool

type jsonParser struct {
	text      string
	wantsText func(jsontext.Pointer) bool
	buffer    bytes.Buffer
	decoder   jsontext.Decoder
	members   []Attr // This is a stack of the members of all the objects that are still open.
}

func (p *jsonParser) value() (Value, error) {
	kind := p.decoder.PeekKind()
	switch kind {
	case '[':
		return p.array()
	case '{':
		return p.object()
	}
	text, err := p.scalar()
	switch kind {
	case '"':
		return String(text), err
	case '0':
		number := Number(text)
		if number.text != text && p.wantsText != nil && p.wantsText(p.decoder.StackPointer()) {
			return String(text), err
		}
		return number, err
	case 't', 'f':
		return Bool(kind == 't'), err
	}
	return Null(), err
}

// scalar returns the next token as a slice of the text where it can, which saves an allocation.
func (p *jsonParser) scalar() (string, error) {
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(p.decoder.InputOffset())
	text := p.text[end-len(raw) : end]
	switch {
	case text[0] != '"':
		return text, nil
	case !strings.Contains(text, `\`):
		return text[1 : len(text)-1], nil
	}
	unquoted, err := jsontext.AppendUnquote(nil, raw)
	return string(unquoted), err
}

func (p *jsonParser) array() (Value, error) {
	if _, err := p.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	var elements []Value
	for p.decoder.PeekKind() != ']' {
		element, err := p.value()
		if err != nil {
			return Value{}, err
		}
		elements = append(elements, element)
	}
	_, err := p.decoder.ReadToken()
	return List(elements), err
}

func (p *jsonParser) object() (Value, error) {
	if _, err := p.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	first := len(p.members)
	for p.decoder.PeekKind() != '}' {
		name, err := p.scalar()
		if err != nil {
			return Value{}, err
		}
		value, err := p.value()
		if err != nil {
			return Value{}, err
		}
		p.members = append(p.members, Attr{name, value})
	}
	members := New(slices.Clone(p.members[first:]))
	p.members = p.members[:first]
	_, err := p.decoder.ReadToken()
	return Map(members), err
}
