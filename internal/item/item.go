package item

import (
	"slices"
	"sort"
	"strings"
)

// Attr is a named value.
type Attr struct {
	Name  string
	Value Value
}

// Item is a row, or the members of a map. Its attributes are sorted by name,
// no name occurs twice, and no value is absent.
type Item []Attr

// New makes an Item of attrs, in place. The names must differ.
func New(attrs []Attr) Item {
	attrs = slices.DeleteFunc(attrs, func(attr Attr) bool { return attr.Value.kind == KindAbsent })
	slices.SortFunc(attrs, func(a, b Attr) int { return strings.Compare(a.Name, b.Name) })
	return attrs
}

func (it Item) find(name string) (int, bool) {
	return sort.Find(len(it), func(i int) int { return strings.Compare(name, it[i].Name) })
}

// Get returns the named attribute's value, or the absent value.
func (it Item) Get(name string) Value {
	// Most names differ in length, so a few tests for equality are quicker than a search.
	const fewAttrs = 16
	if len(it) > fewAttrs {
		i, _ := it.find(name)
		it = it[i:min(i+1, len(it))]
	}
	for i := range it {
		if it[i].Name == name {
			return it[i].Value
		}
	}
	return Value{}
}

// With sets an attribute, or removes it if value is absent. Like append, it may
// reuse the item's storage.
func (it Item) With(name string, value Value) Item {
	i, found := it.find(name)
	switch absent := value.kind == KindAbsent; {
	case found && absent:
		return slices.Delete(it, i, i+1)
	case found:
		it[i].Value = value
	case !absent:
		return slices.Insert(it, i, Attr{name, value})
	}
	return it
}

// Filter returns the attributes for whose names keep is true. It does not change the item.
func (it Item) Filter(keep func(name string) bool) Item {
	drop := func(attr Attr) bool { return !keep(attr.Name) }
	if !slices.ContainsFunc(it, drop) {
		return it
	}
	return slices.DeleteFunc(slices.Clone(it), drop)
}

// Equal reports whether both items have the same attributes with equal values.
func (it Item) Equal(other Item) bool {
	return slices.EqualFunc(it, other, func(a, b Attr) bool {
		return a.Name == b.Name && a.Value.Equal(b.Value)
	})
}
