package item

import (
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendDynamoDBJSON appends the item as DynamoDB JSON, on one line. The item must be valid.
func (it Item) AppendDynamoDBJSON(to []byte) []byte {
	to = append(to, '{')
	for i, attr := range it {
		if i > 0 {
			to = append(to, ',')
		}
		to = attr.Value.appendTyped(append(appendQuoted(to, attr.Name), ':'))
	}
	return append(to, '}')
}

func (v Value) appendTyped(to []byte) []byte {
	to = append(append(append(to, `{"`...), v.kind.Tag()...), `":`...)
	return append(v.appendContent(to), '}')
}

func (v Value) appendContent(to []byte) []byte {
	switch v.kind {
	case KindString, KindNumber:
		return appendQuoted(to, v.text)
	case KindBinary:
		return append(base64.StdEncoding.AppendEncode(append(to, '"'), []byte(v.text)), '"')
	case KindBool:
		return append(to, v.text...)
	case KindNull:
		return append(to, "true"...)
	case KindMap:
		return v.Members().AppendDynamoDBJSON(to)
	}
	to = append(to, '[')
	for i, element := range v.Elements() {
		if i > 0 {
			to = append(to, ',')
		}
		if v.kind == KindList {
			to = element.appendTyped(to)
		} else {
			to = element.appendContent(to)
		}
	}
	return append(to, ']')
}

func appendQuoted(to []byte, text string) []byte {
	to, _ = jsontext.AppendQuote(to, text) // This fails only for bad UTF-8, which Validate refuses.
	return to
}

// FromDynamoDBJSON converts a document of DynamoDB JSON that was read as plain JSON, such
// as {"id": {"S": "a"}}, to the item that it describes. Faults become invalid values.
func FromDynamoDBJSON(document Item) Item {
	attrs := make([]Attr, len(document))
	for i, attr := range document {
		attrs[i] = Attr{attr.Name, fromTyped(attr.Value)}
	}
	return New(attrs)
}

// IsTyped reports whether v has the form of a DynamoDB JSON value, as {"S": …} has.
func (v Value) IsTyped() bool {
	return len(v.Members()) == 1 && KindOfTag(v.Members()[0].Name) != KindAbsent
}

var errNotTyped = errors.New(`DynamoDB JSON needs each value in an object with one type, such as {"S": "text"}`)

func fromTyped(typed Value) Value {
	if !typed.IsTyped() {
		return Invalid(errNotTyped)
	}
	return fromContent(KindOfTag(typed.Members()[0].Name), typed.Members()[0].Value)
}

func fromContent(kind Kind, content Value) Value {
	switch {
	case content.kind == KindInvalid:
		return content
	case kind == KindNumber && content.kind == KindString:
		return Number(content.text)
	case kind == KindBinary && content.kind == KindString:
		return Base64(content.text)
	case kind == KindNull && content.IsTrue():
		return Null()
	case kind == KindMap && content.kind == KindMap:
		return Map(FromDynamoDBJSON(content.Members()))
	case kind == KindList && content.kind == KindList:
		return List(mapValues(content.Elements(), fromTyped))
	case kind.IsSet() && content.kind == KindList:
		return Set(mapValues(content.Elements(), func(member Value) Value { return fromContent(kind.Member(), member) }))
	case kind == content.kind:
		return content
	}
	return Invalid(fmt.Errorf("DynamoDB JSON type %s cannot hold this %s", kind.Tag(), content.kind))
}

// Base64 decodes text to a binary value. Text that is not base64 gives an invalid value.
func Base64(text string) Value {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return Invalid(errors.New("not base64"))
	}
	return Binary(raw)
}

func mapValues[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i := range from {
		to[i] = convert(from[i])
	}
	return to
}
