package item

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// DynamoDB's limits on one item.
const (
	MaxSize      = 400 * 1024
	MaxDepth     = 32
	maxNameBytes = 65535
)

var (
	errTooDeep   = fmt.Errorf("nested deeper than DynamoDB's %d levels", MaxDepth)
	errEmptyName = errors.New("an attribute has an empty name")
	errLongName  = fmt.Errorf("an attribute name is longer than DynamoDB's %d bytes", maxNameBytes)
	errBadText   = errors.New("the text is not valid UTF-8; check `encoding`")
)

// AttrError is a fault in one attribute. It never quotes the value.
type AttrError struct {
	Attr  string // This names the top-level attribute.
	Below string // This is the rest of the path, such as ".tags[2]".
	Cause error
}

func (e *AttrError) Error() string { return fmt.Sprintf("%q: %v", e.Attr+e.Below, e.Cause) }

func (e *AttrError) Unwrap() error { return e.Cause }

// Validate reports why DynamoDB would refuse or corrupt the item. It does not check keys.
// A fault in one attribute is an *AttrError.
func (it Item) Validate() error {
	for _, attr := range it {
		if err := validateName(attr.Name); err != nil {
			return err
		}
		if below, err := attr.Value.validate(1); err != nil {
			return &AttrError{Attr: attr.Name, Below: below, Cause: err}
		}
	}
	if size := it.Size(); size > MaxSize {
		return fmt.Errorf("the item takes %d bytes, and DynamoDB allows %d (400 KB)", size, MaxSize)
	}
	return nil
}

func validateName(name string) error {
	switch {
	case name == "":
		return errEmptyName
	case len(name) > maxNameBytes:
		return errLongName
	case !utf8.ValidString(name):
		return errBadText
	}
	return nil
}

func (v Value) validate(level int) (below string, err error) {
	switch {
	case level > MaxDepth:
		return "", errTooDeep
	case v.kind == KindString && !utf8.ValidString(v.text):
		// The SDK would silently replace the bad bytes.
		return "", errBadText
	case v.kind == KindAbsent:
		return "", errors.New("DynamoDB cannot store an empty set in a list")
	case v.nested == nil:
		return "", v.Err()
	case !v.kind.IsSet():
		level++
	}
	for i, element := range v.nested.elements {
		if below, err := element.validate(level); err != nil {
			return "[" + strconv.Itoa(i) + "]" + below, err
		}
	}
	for _, member := range v.nested.members {
		if err := validateName(member.Name); err != nil {
			return "", err
		}
		if below, err := member.Value.validate(level); err != nil {
			return "." + member.Name + below, err
		}
	}
	return "", nil
}

// Size is the item's size in bytes, as DynamoDB counts it.
func (it Item) Size() int {
	size := 0
	for _, attr := range it {
		size += len(attr.Name) + attr.Value.size()
	}
	return size
}

func (v Value) size() int {
	switch v.kind {
	case KindNumber:
		return numberSize(v.text)
	case KindBool, KindNull:
		return 1
	case KindMap:
		return 3 + len(v.Members()) + v.Members().Size()
	}
	size := len(v.text)
	for _, element := range v.Elements() {
		size += element.size()
	}
	if v.kind == KindList {
		size += 3 + len(v.Elements())
	}
	return size
}

// WriteUnits is what a write of the item costs a table, apart from its indexes.
func (it Item) WriteUnits() int { return (it.Size() + 1023) / 1024 }
