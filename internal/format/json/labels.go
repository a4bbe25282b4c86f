package json

import (
	"errors"
	"slices"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// addLabel gives a row its label, which the row may also state itself.
func (d *Objects) addLabel(record *format.Record, label string) {
	isLabel := func(value item.Value) bool {
		return value.Text() == label || (value.Kind() == item.KindNumber && value == item.Number(label))
	}
	name := d.options.LabelField
	if name == "" {
		d.droppedLabel = d.droppedLabel || !slices.ContainsFunc(record.Item, func(attr item.Attr) bool { return isLabel(attr.Value) })
		return
	}
	switch own := lookUp(record.Item, name); {
	case own.Kind() == item.KindAbsent:
		record.Item = record.Item.With(name, d.labelValue(label, record.ExactTypes))
	case !isLabel(own):
		record.Err = &item.AttrError{Attr: name, Cause: errors.New("the row's own value differs from its label; remove it, or set `label_field` to another name")}
	}
}

// labelValue is text, unless the row's types are exact: a key's type is then not applied later.
func (d *Objects) labelValue(label string, isExact bool) item.Value {
	if declared := d.options.TypeOf(d.options.LabelField); isExact && declared.Kind() == schema.KindNumber {
		return item.Number(label)
	}
	return item.String(label)
}

func (d *Objects) hasKey(row item.Item) bool {
	lacks := func(name string) bool { return d.keyColumn(row, name).Kind() == item.KindAbsent }
	return len(d.ownKeys) > 0 && !slices.ContainsFunc(d.ownKeys, lacks)
}

// looksLabelled reports whether an object without a key may be, or may wrap, rows whose key is their label.
func (d *Objects) looksLabelled(object item.Item) bool {
	if d.options.LabelField != "" || len(d.ownKeys) == 0 || d.hasKey(object) {
		return false
	}
	wraps := func(attr item.Attr) bool { return holdsOnlyObjects(attr.Value.Members()) }
	return holdsOnlyObjects(object) || slices.ContainsFunc(object, wraps)
}

func holdsOnlyObjects(object item.Item) bool {
	isOther := func(attr item.Attr) bool { return attr.Value.Kind() != item.KindMap || hasTypeTag(attr.Value) }
	return len(object) > 0 && !slices.ContainsFunc(object, isOther)
}

// objectShape is what an object can be, where no key tells a row.
type objectShape uint8

const (
	shapeRow    objectShape = iota // It has a value of its own, or is empty.
	shapeScalar                    // It stands for one value, as {"S": …} does.
	shapeLabels                    // It has only objects, so it is a row or a set of rows.
)

// outlineLabels finds the sets in an object whose rows have nothing but a label for a key.
// Every reading that fits gives a set, so that `select` must settle a doubt.
func (f *file) outlineLabels(path string, depth int) (groups []rowGroup, shape objectShape, err error) {
	itself := newGroup(path)
	members, objects, rows, values := 0, 0, 0, 0
	isScalar, hasAttribute := false, false
	err = f.each('{', &itself.start, func(name string) error {
		members++
		isScalar = members == 1 && depth > 1 && item.KindOfTag(name) != item.KindAbsent
		memberPath := joinPath(path, name)
		switch kind := f.scanner.PeekKind(); {
		case kind == 'n':
			groups = append(groups, f.hollowGroup(memberPath, name, kind)...)
			return f.scanner.SkipValue()
		case kind == '[' && depth <= maxWrapperDepth:
			values++
			found, err := f.outlineArray(memberPath)
			groups = append(groups, found...)
			return err
		case kind != '{' || depth > maxWrapperDepth:
			values++
			return f.scanner.SkipValue()
		}
		objects++
		itself.isFailure = objects == 1 && failureName.MatchString(name)
		declared := f.options.TypeOf(name)
		hasAttribute = hasAttribute || declared.Kind() == schema.KindJSON || declared.Stored() == item.KindMap
		found, memberShape, err := f.outlineLabels(memberPath, depth+1)
		switch memberShape {
		case shapeScalar:
			values++
		case shapeRow:
			rows++
			// What lies in a row is a set only if it is asked for by name.
			groups = append(groups, slices.DeleteFunc(found, func(group rowGroup) bool { return !f.isSelected(group) })...)
		case shapeLabels:
			groups = append(groups, found...)
		}
		f.scanner.text.Renew()
		return err
	})
	itself.Minor = members == 0
	if rows > 0 || values == 0 {
		groups = append(groups, itself)
	}
	switch {
	case isScalar:
		return nil, shapeScalar, err
	case values > 0, hasAttribute, objects == 0:
		return groups, shapeRow, err
	}
	return groups, shapeLabels, err
}
