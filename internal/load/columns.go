package load

import (
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

// columns gathers the types that each top-level attribute has.
type columns struct {
	kinds map[string][]item.Kind
	last  []column // the row before, which most rows repeat
}

type column struct {
	name string
	kind item.Kind
}

func (c *columns) add(it item.Item) {
	if c.kinds == nil {
		c.kinds = map[string][]item.Kind{}
	}
	for i, attr := range it {
		this := column{attr.Name, attr.Value.Kind()}
		if i == len(c.last) {
			c.last = append(c.last, column{})
		}
		if c.last[i] != this && !slices.Contains(c.kinds[this.name], this.kind) {
			c.kinds[this.name] = append(c.kinds[this.name], this.kind)
		}
		c.last[i] = this
	}
}

// types spells each column's type: "number", or "string or number" if rows differ.
func (c *columns) types() map[string]string {
	types := make(map[string]string, len(c.kinds))
	for name, kinds := range c.kinds {
		var words []string
		for _, kind := range slices.Sorted(slices.Values(kinds)) {
			if kind != item.KindNull || len(kinds) == 1 {
				words = append(words, kind.String())
			}
		}
		types[name] = strings.Join(words, " or ")
	}
	return types
}
