package load

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

// rowShape is the attributes that a row sets. The zero rowShape is a row that is its whole item.
type rowShape struct {
	*manifest.Shape
	untyped []string // These hold text from cells that no schema gave a type.
}

// typeClash reports untyped text that would replace a value of another type.
func (s rowShape) typeClash(it item.Item) error {
	for _, name := range s.untyped {
		if kind := it.Get(name).Kind(); kind != item.KindAbsent && kind != item.KindNull && kind != item.KindString {
			return fmt.Errorf("%q is text here but a %s in the table; give its type in `schema`", name, kind)
		}
	}
	return nil
}

// written returns the item that writing the row over before leaves.
func (s rowShape) written(row, before item.Item) item.Item {
	if s.Shape == nil {
		return row
	}
	after := slices.Clone(before.Filter(func(name string) bool { return !s.Compares(name) }))
	for _, attr := range row {
		if s.Compares(attr.Name) || before.Get(attr.Name).Kind() == item.KindAbsent {
			after = after.With(attr.Name, attr.Value)
		}
	}
	return after
}

// shapeTable gives rows with the same attributes the same shape.
type shapeTable struct {
	initialOnly []string
	removed     []string
	declared    map[string]schema.Type

	all       []rowShape // The first is that of a whole item.
	positions map[string]int32
	id        []byte
}

func newShapeTable(options Options, declared map[string]schema.Type) *shapeTable {
	return &shapeTable{
		initialOnly: options.InitialOnly, removed: options.RemoveAttributes, declared: declared, all: []rowShape{{}}, positions: map[string]int32{},
	}
}

const (
	roleCompared = iota
	roleUntyped
	roleInitial
)

func (t *shapeTable) role(attr item.Attr, fromCells bool) byte {
	if slices.Contains(t.initialOnly, attr.Name) {
		return roleInitial
	}
	if _, declared := t.declared[attr.Name]; fromCells && !declared && attr.Value.Kind() == item.KindString {
		return roleUntyped
	}
	return roleCompared
}

func (t *shapeTable) positionOf(row source.Row) int32 {
	t.id = t.id[:0]
	for _, attr := range row.Item {
		t.id = append(t.id, t.role(attr, row.FromCells))
		t.id = append(binary.AppendUvarint(t.id, uint64(len(attr.Name))), attr.Name...)
	}
	if position, found := t.positions[string(t.id)]; found {
		return position
	}
	shape := rowShape{Shape: &manifest.Shape{}}
	for _, attr := range row.Item {
		name := strings.Clone(attr.Name) // The name may be a slice of the whole row's text.
		switch t.role(attr, row.FromCells) {
		case roleInitial:
			shape.Initial = append(shape.Initial, name)
		case roleUntyped:
			shape.untyped = append(shape.untyped, name)
			shape.Compared = append(shape.Compared, name)
		default:
			shape.Compared = append(shape.Compared, name)
		}
	}
	// An attribute that is compared, and that the row lacks, has to be absent from the item.
	shape.Compared = append(shape.Compared, t.removed...)
	slices.Sort(shape.Compared)
	position := int32(len(t.all))
	t.all, t.positions[string(t.id)] = append(t.all, shape), position
	return position
}
