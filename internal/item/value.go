// Package item holds DynamoDB values in canonical form: two values that the
// service treats as equal are equal here, and have the same digest.
package item

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Kind is a DynamoDB type. Digests contain these numbers, so they never change.
type Kind uint8

// These are the ten DynamoDB types, and two states of a value that cannot be stored.
const (
	KindAbsent Kind = iota
	KindString
	KindNumber
	KindBinary
	KindBool
	KindNull
	KindList
	KindMap
	KindStringSet
	KindNumberSet
	KindBinarySet
	KindInvalid
)

var kindNames = [...]struct{ tag, word string }{
	KindAbsent:    {"", "nothing"},
	KindString:    {"S", "string"},
	KindNumber:    {"N", "number"},
	KindBinary:    {"B", "binary"},
	KindBool:      {"BOOL", "bool"},
	KindNull:      {"NULL", "null"},
	KindList:      {"L", "list"},
	KindMap:       {"M", "map"},
	KindStringSet: {"SS", "set(string)"},
	KindNumberSet: {"NS", "set(number)"},
	KindBinarySet: {"BS", "set(binary)"},
	KindInvalid:   {"", "invalid value"},
}

// KindOfTag returns the kind that DynamoDB calls tag, or KindAbsent.
func KindOfTag(tag string) Kind {
	for kind := KindString; kind < KindInvalid; kind++ {
		if kind.Tag() == tag {
			return kind
		}
	}
	return KindAbsent
}

// Tag is DynamoDB's name for the kind, such as "SS".
func (k Kind) Tag() string { return kindNames[k].tag }

func (k Kind) String() string { return kindNames[k].word }

// IsSet reports whether k is one of the three set types.
func (k Kind) IsSet() bool { return k >= KindStringSet && k <= KindBinarySet }

// Member is the kind of a set's members.
func (k Kind) Member() Kind { return k - KindStringSet + KindString }

// Value is an immutable attribute value. The zero Value is absent.
type Value struct {
	kind   Kind
	text   string
	nested *nested
}

// nested sits behind a pointer to keep scalars, the common case, small.
type nested struct {
	elements []Value
	members  Item
}

// String returns a string value.
func String(text string) Value { return Value{kind: KindString, text: text} }

// Binary returns a binary value.
func Binary(raw []byte) Value { return Value{kind: KindBinary, text: string(raw)} }

// Bool returns a boolean value.
func Bool(b bool) Value { return Value{kind: KindBool, text: strconv.FormatBool(b)} }

// Null returns DynamoDB's NULL.
func Null() Value { return Value{kind: KindNull} }

// List returns a list of elements, without copying them.
func List(elements []Value) Value {
	return Value{kind: KindList, nested: &nested{elements: elements}}
}

// Map returns a map of members, without copying them.
func Map(members Item) Value { return Value{kind: KindMap, nested: &nested{members: members}} }

// Set returns the set of members, which it sorts in place. A member given twice
// counts once. DynamoDB has no empty set, so without members the value is absent.
func Set(members []Value) Value {
	if len(members) == 0 {
		return Value{}
	}
	kind := members[0].kind
	for _, member := range members {
		switch {
		case member.kind == KindInvalid:
			return member
		case member.kind < KindString || member.kind > KindBinary:
			return Invalid(fmt.Errorf("a set holds strings, numbers or binary values, not a %s", member.kind))
		case member.kind != kind:
			return Invalid(fmt.Errorf("a set cannot mix a %s with a %s", kind, member.kind))
		}
	}
	slices.SortFunc(members, Compare)
	return Value{kind: kind - KindString + KindStringSet, nested: &nested{elements: slices.Compact(members)}}
}

// Invalid stands in for a value that could not be read. The rest of its row, and
// above all its key, stays readable, and Item.Validate reports cause with its path.
// The cause must not quote the value.
func Invalid(cause error) Value { return Value{kind: KindInvalid, text: cause.Error()} }

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// Err is the cause of an invalid value, and nil for any other.
func (v Value) Err() error {
	if v.kind == KindInvalid {
		return errors.New(v.text)
	}
	return nil
}

// Text is a scalar's content: a string, a number's digits, raw bytes, "true" or "false".
func (v Value) Text() string { return v.text }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v == Bool(true) }

// Elements returns a list's or a set's values, which the caller must not change.
func (v Value) Elements() []Value {
	if v.nested == nil {
		return nil
	}
	return v.nested.elements
}

// Members returns a map's attributes, which the caller must not change.
func (v Value) Members() Item {
	if v.nested == nil {
		return nil
	}
	return v.nested.members
}

// Equal reports whether DynamoDB would store v and other alike.
func (v Value) Equal(other Value) bool {
	return v.kind == other.kind && v.text == other.text &&
		slices.EqualFunc(v.Elements(), other.Elements(), Value.Equal) &&
		v.Members().Equal(other.Members())
}

// Compare orders two scalars of one kind as DynamoDB orders sort keys.
func Compare(a, b Value) int {
	if a.kind == KindNumber && b.kind == KindNumber {
		return compareNumbers(a.text, b.text)
	}
	return cmp.Compare(a.text, b.text)
}
