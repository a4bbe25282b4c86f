package load

import (
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

// typeClash reports untyped text that would replace a value of another type.
func typeClash(shape *manifest.Shape, it item.Item) error {
	for name := range shape.Names(manifest.Untyped) {
		if kind := it.Get(name).Kind(); kind != item.KindAbsent && kind != item.KindNull && kind != item.KindString {
			return fmt.Errorf("%q is text here but a %s in the table; give its type in `schema`", name, kind)
		}
	}
	return nil
}

// itemAfterWrite returns the item that writing a row of this shape over before leaves.
func itemAfterWrite(shape *manifest.Shape, row, before item.Item) item.Item {
	kept := shape.Part(before, manifest.Initial|manifest.Unnamed)
	written := row.Filter(func(name string) bool { return kept.Get(name).Kind() == item.KindAbsent })
	return item.New(slices.Concat(kept, written))
}

// shapeTable gives rows with the same attributes the same shape.
type shapeTable struct {
	names     *manifest.Names
	all       []*manifest.Shape // The first is that of a whole item.
	positions map[string]int32
}

func newShapeTable(names *manifest.Names) shapeTable {
	return shapeTable{names: names, all: []*manifest.Shape{nil}, positions: map[string]int32{"": 0}}
}

func (t *shapeTable) positionOf(code []byte) int32 {
	position, found := t.positions[string(code)]
	if !found {
		shape := t.names.Shape(string(code))
		position = int32(len(t.all))
		t.all, t.positions[shape.Code()] = append(t.all, shape), position
	}
	return position
}

// shapeCoder works out the shapes of an update's or an upsert's rows.
type shapeCoder struct {
	names       *manifest.Names
	initialOnly []string
	removed     []string // These are sorted.
	declared    map[string]schema.Type
	code        []byte
}

// codeOf returns the code of a row's shape, which the next call reuses.
func (c *shapeCoder) codeOf(row source.Row) []byte {
	// An attribute that is compared, and that the row lacks, has to be absent from the item.
	code, removed := c.code[:0], c.removed
	for _, attr := range row.Item {
		for len(removed) > 0 && removed[0] < attr.Name {
			code, removed = c.names.AppendCode(code, removed[0], manifest.Typed), removed[1:]
		}
		code = c.names.AppendCode(code, attr.Name, c.role(attr, row.FromCells))
	}
	for _, name := range removed {
		code = c.names.AppendCode(code, name, manifest.Typed)
	}
	c.code = code
	return code
}

func (c *shapeCoder) role(attr item.Attr, fromCells bool) manifest.Role {
	if slices.Contains(c.initialOnly, attr.Name) {
		return manifest.Initial
	}
	if fromCells && attr.Value.Kind() == item.KindString {
		if _, declared := c.declared[attr.Name]; !declared {
			return manifest.Untyped
		}
	}
	return manifest.Typed
}
