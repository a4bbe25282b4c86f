package item

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// ParseJSON reads text, which must be exactly one JSON value, as ReadJSON does.
func ParseJSON(text string) (Value, error) {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text))
	value, err := ReadJSON(decoder)
	if errors.Is(err, io.EOF) {
		return Value{}, io.ErrUnexpectedEOF
	} else if err != nil {
		return Value{}, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return Value{}, errors.New("more text follows the JSON value")
	}
	return value, nil
}

// ReadJSON reads the next plain JSON value: objects are maps and arrays are lists.
// Only bad syntax is an error; a number that DynamoDB cannot hold is an invalid value.
func ReadJSON(decoder *jsontext.Decoder) (Value, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return Value{}, err
	}
	switch token.Kind() {
	case '"':
		return String(token.String()), nil
	case '0':
		return Number(token.String()), nil
	case 't', 'f':
		return Bool(token.Bool()), nil
	case '[':
		return readJSONArray(decoder)
	case '{':
		return readJSONObject(decoder)
	}
	return Null(), nil
}

func readJSONArray(decoder *jsontext.Decoder) (Value, error) {
	var elements []Value
	for decoder.PeekKind() != ']' {
		element, err := ReadJSON(decoder)
		if err != nil {
			return Value{}, err
		}
		elements = append(elements, element)
	}
	_, err := decoder.ReadToken()
	return List(elements), err
}

func readJSONObject(decoder *jsontext.Decoder) (Value, error) {
	var members []Attr
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return Value{}, err
		}
		member := Attr{Name: token.String()}
		if member.Value, err = ReadJSON(decoder); err != nil {
			return Value{}, err
		}
		members = append(members, member)
	}
	_, err := decoder.ReadToken()
	return Map(New(members)), err
}
