package load

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/item"
)

// maxColumns bounds the `columns` attribute, of which Terraform prints every line.
const maxColumns = 200

// columns gathers the types that each top-level attribute has.
type columns struct {
	byName map[string]*column
	// previous is the columns of the row before, which most rows repeat.
	previous []*column
}

type column struct {
	name  string
	kinds uint16 // It has one bit for each item.Kind.
	rows  int
}

func (c *columns) add(it item.Item) {
	for i, attr := range it {
		if i == len(c.previous) {
			c.previous = append(c.previous, c.named(attr.Name))
		} else if c.previous[i].name != attr.Name {
			c.previous[i] = c.named(attr.Name)
		}
		c.previous[i].kinds |= 1 << attr.Value.Kind()
		c.previous[i].rows++
	}
}

func (c *columns) named(name string) *column {
	if c.byName == nil {
		c.byName = map[string]*column{}
	}
	found := c.byName[name]
	if found == nil {
		found = &column{name: strings.Clone(name)} // The name may be a slice of the whole row's text.
		c.byName[found.name] = found
	}
	return found
}

// types spells the type of each of the commonest columns: "number", or "string or number" if rows differ.
func (c *columns) types() map[string]string {
	// Terraform normalises names, so two that differ only in that are one column to it.
	var merged columns
	for name, found := range c.byName {
		normal := merged.named(norm.NFC.String(name))
		normal.kinds |= found.kinds
		normal.rows += found.rows
	}
	commonest := slices.SortedFunc(maps.Values(merged.byName), func(a, b *column) int {
		return cmp.Or(b.rows-a.rows, strings.Compare(a.name, b.name))
	})
	types := map[string]string{}
	for _, found := range commonest[:min(len(commonest), maxColumns)] {
		types[found.name] = found.typeName()
	}
	return types
}

func (c *column) typeName() string {
	var words []string
	for kind := range item.KindInvalid {
		if c.kinds&(1<<kind) != 0 && (kind != item.KindNull || c.kinds == 1<<kind) {
			words = append(words, kind.String())
		}
	}
	return strings.Join(words, " or ")
}
