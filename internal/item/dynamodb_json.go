package item

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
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
func FromDynamoDBJSON(document Item) Item { return tagReader(KindOfTag).item(document) }

// FromDataPipelineJSON is FromDynamoDBJSON for the exports of Data Pipeline and EMR, which
// spell the types s, sS, bOOL, nULLValue and so on.
func FromDataPipelineJSON(document Item) Item { return tagReader(KindOfDataPipelineTag).item(document) }

// KindOfDataPipelineTag is KindOfTag for a tag in any case, as versions of the exporter differ in that.
func KindOfDataPipelineTag(tag string) Kind {
	if len(tag) > len("nULLValue") {
		return KindAbsent
	}
	for kind := KindString; kind < KindInvalid; kind++ {
		if strings.EqualFold(kind.Tag(), tag) || (kind == KindNull && strings.EqualFold("nULLValue", tag)) {
			return kind
		}
	}
	return KindAbsent
}

// tagReader reads the dialect of DynamoDB JSON whose tags it knows.
type tagReader func(tag string) Kind

func (r tagReader) item(document Item) Item {
	attrs := make([]Attr, len(document))
	for i, attr := range document {
		attrs[i] = Attr{attr.Name, r.value(attr.Value)}
	}
	return New(attrs)
}

// IsTyped reports whether v has the form of a DynamoDB JSON value, as {"S": …} has.
func (v Value) IsTyped() bool {
	return len(v.Members()) == 1 && KindOfTag(v.Members()[0].Name) != KindAbsent
}

var errNotTyped = errors.New(`DynamoDB JSON needs each value in an object with one type, such as {"S": "text"}`)

func (r tagReader) value(typed Value) Value {
	if members := typed.Members(); len(members) == 1 {
		if kind := r(members[0].Name); kind != KindAbsent {
			return r.content(kind, members[0].Value)
		}
	}
	return Invalid(errNotTyped)
}

func (r tagReader) content(kind Kind, content Value) Value {
	switch {
	case content.kind == KindInvalid:
		return content
	case kind == KindNumber && content.kind == KindString:
		return Number(content.text)
	case kind == KindBinary && content.kind == KindString:
		return Base64(content.text)
	case kind == KindBinary && (content.IsNodeBuffer() || content.Members().Get("0").kind == KindNumber):
		return Invalid(ErrNodeBuffer)
	case kind == KindNull && content.IsTrue():
		return Null()
	case kind == KindMap && content.kind == KindMap:
		return Map(r.item(content.Members()))
	case kind == KindList && content.kind == KindList:
		return List(mapValues(content.Elements(), r.value))
	case kind.IsSet() && content.kind == KindList:
		return Set(mapValues(content.Elements(), func(member Value) Value { return r.content(kind.Member(), member) }))
	case kind == content.kind:
		return content
	}
	return Invalid(fmt.Errorf("DynamoDB JSON type %s cannot hold this %s", kind.Tag(), content.kind))
}

// ErrNodeBuffer names what JSON.stringify makes of binary data.
var ErrNodeBuffer = errors.New(`the value is a Node.js Buffer or Uint8Array, which is not supported; write it as base64, with toString("base64")`)

// IsNodeBuffer reports whether v has the form {"type": "Buffer", "data": [1, 2]}.
func (v Value) IsNodeBuffer() bool {
	members := v.Members()
	return len(members) == 2 && members.Get("type") == String("Buffer") && members.Get("data").kind == KindList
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
