package schema

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"unicode/utf8"

	"terraform-provider-dynamodb/internal/item"
)

// Convert gives a value from a format with types this type. It never drops anything:
// nulls, and members that the type does not name, stay as they are. A part that does
// not fit becomes an invalid value, which Item.Validate reports with its path.
func (t Type) Convert(value item.Value, notation Notation) item.Value {
	switch kind := value.Kind(); {
	case t.kind == KindUndeclared, kind == item.KindAbsent, kind == item.KindNull, kind == item.KindInvalid:
		return value
	case kind == item.KindString:
		return t.FromText(value.Text(), notation)
	case t.kind == KindJSON:
		return value
	case kind == item.KindMap:
		return t.convertMap(value, notation)
	case kind == item.KindList || kind.IsSet():
		return t.convertElements(value, notation)
	}
	return t.convertScalar(value)
}

// convertPart converts an element or a member. A string inside a document is just a
// string, where a whole attribute of type json would be the text of a document.
func (t Type) convertPart(value item.Value, notation Notation) item.Value {
	if t.kind == KindJSON {
		return value
	}
	return t.Convert(value, notation)
}

func (t Type) convertMap(value item.Value, notation Notation) item.Value {
	if t.Stored() != item.KindMap {
		return t.mismatch(value)
	}
	members := make([]item.Attr, len(value.Members()))
	for i, member := range value.Members() {
		members[i] = item.Attr{Name: member.Name, Value: t.Member(member.Name).convertPart(member.Value, notation)}
	}
	return item.Map(item.New(members))
}

func (t Type) convertElements(value item.Value, notation Notation) item.Value {
	if t.kind != KindList && t.kind != KindSet {
		return t.mismatch(value)
	}
	elements := make([]item.Value, len(value.Elements()))
	for i, element := range value.Elements() {
		elements[i] = t.Element().convertPart(element, notation)
	}
	if t.kind == KindSet {
		return item.Set(elements)
	}
	return item.List(elements)
}

func (t Type) convertScalar(value item.Value) item.Value {
	isNumber := value.Kind() == item.KindNumber
	switch {
	case t.kind == KindEpochSeconds && isNumber:
		return checkEpochSeconds(value)
	case t.Stored() == value.Kind():
		return value
	case t.kind == KindString && !utf8.ValidString(value.Text()):
		return item.Invalid(errors.New("the binary value is not UTF-8 text"))
	case t.kind == KindString:
		return item.String(value.Text())
	case t.kind == KindBool && isNumber:
		return parseBool(value.Text())
	case t.isTimeText() && isNumber:
		return t.parseTime(value.Text(), "")
	}
	return t.mismatch(value)
}

// isTimeText reports whether the type is a time that is stored as text.
func (t Type) isTimeText() bool { return t.kind == KindDate || t.kind == KindTimestamp }

func (t Type) mismatch(value item.Value) item.Value {
	return item.Invalid(fmt.Errorf("a %s does not fit the type %s", value.Kind(), t.kind))
}

// WantsText reports whether the type declares a string at that place in a document.
func (t Type) WantsText(at jsontext.Pointer) bool {
	for name := range at.Tokens() {
		t = t.Member(name)
	}
	return t.kind == KindString
}
