// Package schema is the type language that loads and data sources share.
package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/item"
)

// Kind is the outermost part of a type, such as the list in list(string).
type Kind uint8

// The kinds. KindUndeclared is that of the zero Type.
const (
	KindUndeclared Kind = iota
	KindString
	KindNumber
	KindBool
	KindBinary
	KindJSON
	KindEpochSeconds
	KindDate
	KindTimestamp
	KindSet
	KindList
	KindMap
	KindObject
)

var kindNames = [...]string{
	KindUndeclared:   "undeclared",
	KindString:       "string",
	KindNumber:       "number",
	KindBool:         "bool",
	KindBinary:       "binary",
	KindJSON:         "json",
	KindEpochSeconds: "epoch_seconds",
	KindDate:         "date",
	KindTimestamp:    "timestamp",
	KindSet:          "set",
	KindList:         "list",
	KindMap:          "map",
	KindObject:       "object",
}

func (k Kind) String() string { return kindNames[k] }

// Type is an immutable type. The zero Type declares nothing.
type Type struct {
	kind    Kind
	element *Type
	members map[string]Type
}

// The types that have no parts.
var (
	String       = Type{kind: KindString}
	Number       = Type{kind: KindNumber}
	Bool         = Type{kind: KindBool}
	Binary       = Type{kind: KindBinary}
	JSON         = Type{kind: KindJSON}
	EpochSeconds = Type{kind: KindEpochSeconds}
	Date         = Type{kind: KindDate}
	Timestamp    = Type{kind: KindTimestamp}
)

// Set returns set(element). The element must be stored as a string, number or binary.
func Set(element Type) Type { return Type{kind: KindSet, element: &element} }

// List returns list(element).
func List(element Type) Type { return Type{kind: KindList, element: &element} }

// Map returns map(element).
func Map(element Type) Type { return Type{kind: KindMap, element: &element} }

// Object returns object({…}), which keeps members.
func Object(members map[string]Type) Type { return Type{kind: KindObject, members: members} }

// Of returns the type of a scalar or a set, and the zero Type for any other kind.
func Of(kind item.Kind) Type {
	if kind.IsSet() {
		return Set(Of(kind.Member()))
	}
	for _, scalar := range [...]Type{String, Number, Bool, Binary} {
		if scalar.Stored() == kind {
			return scalar
		}
	}
	return Type{}
}

// Kind returns the outermost part of the type.
func (t Type) Kind() Kind { return t.kind }

// Element is the T of set(T), list(T) or map(T), and otherwise the zero Type.
func (t Type) Element() Type {
	if t.element == nil {
		return Type{}
	}
	return *t.element
}

// Members returns an object's members, which the caller must not change.
func (t Type) Members() map[string]Type { return t.members }

// Member is the type that an object or a map declares for name, or the zero Type.
func (t Type) Member(name string) Type {
	if t.kind == KindObject {
		return t.members[name]
	}
	return t.Element()
}

// Stored is the DynamoDB type of the type's values, or item.KindAbsent if it varies.
func (t Type) Stored() item.Kind {
	switch t.kind {
	case KindString, KindDate, KindTimestamp:
		return item.KindString
	case KindNumber, KindEpochSeconds:
		return item.KindNumber
	case KindBool:
		return item.KindBool
	case KindBinary:
		return item.KindBinary
	case KindSet:
		return item.KindOfTag(t.Element().Stored().Tag() + "S")
	case KindList:
		return item.KindList
	case KindMap, KindObject:
		return item.KindMap
	default:
		return item.KindAbsent
	}
}

// String spells the type as Parse reads it.
func (t Type) String() string {
	switch t.kind {
	case KindSet, KindList, KindMap:
		return t.kind.String() + "(" + t.Element().String() + ")"
	case KindObject:
		members := make([]string, 0, len(t.members))
		for _, name := range slices.Sorted(maps.Keys(t.members)) {
			members = append(members, spellName(name)+"="+t.members[name].String())
		}
		return "object({" + strings.Join(members, ",") + "})"
	default:
		return t.kind.String()
	}
}

func spellName(name string) string {
	if !norm.NFC.IsNormalString(strconv.Quote(name)) {
		// Terraform normalises every string, which would change the name.
		return strconv.QuoteToASCII(name)
	}
	for i, r := range name {
		if !isNameRune(r, i) {
			return strconv.Quote(name)
		}
	}
	if name == "" {
		return `""`
	}
	return name
}

func isNameRune(r rune, position int) bool {
	return r == '_' || unicode.IsLetter(r) || (position > 0 && (r == '-' || unicode.IsDigit(r)))
}
