package schema

import (
	"errors"
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/item"
)

var errUnclearJSON = errors.New("the JSON may be plain or DynamoDB JSON, as the console's CSV has it; set `csv.json_cells` to plain or dynamodb")

func (t Type) parseDocument(text string, notation Notation) item.Value {
	document, err := item.ParseJSONSpelled(text, t.WantsText)
	if err != nil {
		return t.notJSON()
	}
	return t.fromDocument(document, notation)
}

// notJSON stands in for the parser's own message, which would quote the text.
func (t Type) notJSON() item.Value {
	return item.Invalid(fmt.Errorf("not valid JSON, which the type %s needs here", t.kind))
}

// fromDocument reads parsed text as plain JSON or as DynamoDB JSON, whichever fits the type.
func (t Type) fromDocument(document item.Value, notation Notation) item.Value {
	if t.kind != KindJSON && document.Kind() == item.KindString {
		return t.mismatch(document)
	}
	// JSON has its own way to write numbers and lists, whatever the cells around it do.
	inner := Notation{DateOrder: notation.DateOrder, JSONCells: notation.JSONCells}
	plain := t.convertPart(document, inner)
	if notation.JSONCells == PlainJSON || !hasTypeTag(document) {
		return plain
	}
	decoded := decodeTypeTags(document)
	typed := t.convertPart(decoded, inner)
	switch {
	case notation.JSONCells == DynamoDBJSON:
		return typed
	case !isValid(decoded):
		return plain
	case !isValid(plain):
		return typed
	case isValid(typed):
		return item.Invalid(errUnclearJSON)
	}
	return plain
}

// hasTypeTag reports whether the document, or a value right inside it, has the form {"S": …}.
func hasTypeTag(document item.Value) bool {
	return document.IsTyped() || slices.ContainsFunc(document.Elements(), item.Value.IsTyped) ||
		slices.ContainsFunc(document.Members(), func(member item.Attr) bool { return member.Value.IsTyped() })
}

// decodeTypeTags reads DynamoDB JSON. The console leaves out the outermost tag, so that
// a list is [{"S": "x"}]. Other tools write {"L": [{"S": "x"}]}.
func decodeTypeTags(document item.Value) item.Value {
	decode := func(typed item.Value) item.Value {
		return item.FromDynamoDBJSON(item.Item{{Name: "value", Value: typed}}).Get("value")
	}
	decoded := decode(item.Map(item.Item{{Name: document.Kind().Tag(), Value: document}}))
	if !isValid(decoded) && document.IsTyped() {
		return decode(document)
	}
	return decoded
}

func isValid(value item.Value) bool { return item.Item{}.With("value", value).Validate() == nil }
