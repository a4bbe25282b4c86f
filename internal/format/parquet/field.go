package parquet

import (
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"terraform-provider-dynamodb/internal/item"
)

// parquetField is a node of the file's schema, with all that reading it needs.
type parquetField struct {
	*parquet.Column
	children []*parquetField
	leaves   []int
	convert  func(parquet.Value) item.Value // Only a leaf has this.
	shape    parquetShape
}

type parquetShape uint8

const (
	shapeObject  parquetShape = iota
	shapeWrapper              // It stands for its only child.
	shapeMap
	shapeEntry // It holds a key and a value.
	shapeVariant
)

// fieldsOf returns the root of the file's schema.
func fieldsOf(file *parquet.File) (*parquetField, error) {
	// The library's columns lack some annotations. The file lists its elements depth first.
	elements := file.Metadata().Schema
	var build func(column *parquet.Column) (*parquetField, error)
	build = func(column *parquet.Column) (*parquetField, error) {
		field, element := &parquetField{Column: column}, &elements[0]
		elements = elements[1:]
		if column.Leaf() {
			field.leaves, field.convert = []int{column.Index()}, parquetConverter(column.Type(), element)
			return field, nil
		}
		names := map[string]bool{}
		for _, childColumn := range column.Columns() {
			if names[childColumn.Name()] {
				return nil, fmt.Errorf("it has two columns named %q", childColumn.Name())
			}
			names[childColumn.Name()] = true
			child, err := build(childColumn)
			if err != nil {
				return nil, err
			}
			field.children = append(field.children, child)
			field.leaves = append(field.leaves, child.leaves...)
		}
		return field, field.settleShape(element)
	}
	return build(file.Root())
}

func hasConvertedType(element *parquetformat.SchemaElement, converted deprecated.ConvertedType) bool {
	return element.ConvertedType.Valid && element.ConvertedType.V == converted
}

// settleShape applies the rules of the format's LogicalTypes document to a group.
func (f *parquetField) settleShape(element *parquetformat.SchemaElement) error {
	var annotation parquetformat.LogicalTypeValue
	if logical := f.Type().LogicalType(); logical != nil {
		annotation = logical.Value
	}
	_, isList := annotation.(*parquetformat.ListType)
	_, isMap := annotation.(*parquetformat.MapType)
	_, isVariant := annotation.(*parquetformat.VariantType)
	repeats := len(f.children) == 1 && f.children[0].Repeated()
	// Older writers mark the map itself as MAP_KEY_VALUE, and not its entries.
	isMap = isMap || (repeats && hasConvertedType(element, deprecated.MapKeyValue))
	switch {
	case isVariant, f.isUnmarkedVariant():
		f.shape = shapeVariant
	case isMap && repeats && slices.Contains([]int{1, 2}, len(f.children[0].children)):
		f.shape, f.children[0].shape = shapeMap, shapeEntry
	case isList && repeats:
		f.shape = shapeWrapper
		if repeated := f.children[0]; !repeated.isElementOf(f) {
			repeated.shape = shapeWrapper
		}
	case isList, isMap:
		return fmt.Errorf("the column %q is marked as a list or a map, but is not laid out as one", f.Name())
	}
	return nil
}

// isElementOf reports whether a list's repeated field is the element itself, as older writers have it.
func (f *parquetField) isElementOf(list *parquetField) bool {
	return len(f.children) != 1 || f.children[0].Repeated() || f.Name() == "array" || f.Name() == list.Name()+"_tuple"
}

// isUnmarkedVariant recognises the VARIANT of writers that are older than its annotation.
func (f *parquetField) isUnmarkedVariant() bool {
	hasRaw := func(name string) bool {
		return slices.ContainsFunc(f.children, func(child *parquetField) bool {
			return child.Name() == name && child.Leaf() && child.Type().Kind() == parquet.ByteArray && child.Type().LogicalType() == nil
		})
	}
	return hasRaw("metadata") && hasRaw("value") && (len(f.children) == 2 || f.Column.Column("typed_value") != nil)
}
