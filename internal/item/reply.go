package item

import (
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/schemas"
	"github.com/aws/smithy-go"
)

// ReadList reads a list of items from the SDK's decoder, and appends them. It gives what FromSDK
// would, in half of the time, as it makes no map for an item and no pointer for a value.
func ReadList(to []Item, from smithy.ShapeDeserializer, list *smithy.Schema) ([]Item, error) {
	width := 0 // Most items have as many attributes as the one before.
	return readList(to, from, list, func(member *smithy.Schema) (Item, error) {
		it, err := readItem(from, member, width)
		width = min(len(it), maxGuessedWidth)
		return it, err
	})
}

const maxGuessedWidth = 64

func readList[T any](to []T, from smithy.ShapeDeserializer, list *smithy.Schema, read func(*smithy.Schema) (T, error)) ([]T, error) {
	if isNull, err := from.ReadNil(list); isNull || err != nil {
		return to, err
	}
	if err := from.ReadList(list); err != nil {
		return nil, err
	}
	for {
		if more, err := from.ReadListItem(list.ListMember()); !more || err != nil {
			return to, err
		}
		element, err := read(list.ListMember())
		if err != nil {
			return nil, err
		}
		to = append(to, element)
	}
}

func readItem(from smithy.ShapeDeserializer, schema *smithy.Schema, width int) (Item, error) {
	if err := from.ReadMap(schema); err != nil {
		return nil, err
	}
	attrs := make([]Attr, 0, width)
	for {
		name, more, err := from.ReadMapKey(schema.MapKey())
		if !more || err != nil {
			return New(attrs), err
		}
		attrs = append(attrs, Attr{Name: name})
		if err := attrs[len(attrs)-1].Value.read(from, schema.MapValue()); err != nil {
			return nil, err
		}
	}
}

func (v *Value) read(from smithy.ShapeDeserializer, union *smithy.Schema) error {
	*v = unknownType
	for {
		member, err := from.ReadUnion(union)
		if member == nil || err != nil {
			return err
		}
		if err := v.readContent(from, member); err != nil {
			return err
		}
	}
}

func (v *Value) readContent(from smithy.ShapeDeserializer, member *smithy.Schema) error {
	switch member {
	case schemas.AttributeValue_S:
		return v.readScalar(from, member, KindString)
	case schemas.AttributeValue_N:
		return v.readScalar(from, member, KindNumber)
	case schemas.AttributeValue_B:
		return v.readScalar(from, member, KindBinary)
	case schemas.AttributeValue_BOOL:
		return v.readScalar(from, member, KindBool)
	case schemas.AttributeValue_NULL:
		return v.readScalar(from, member, KindNull)
	case schemas.AttributeValue_M:
		members, err := readItem(from, member, 0)
		*v = Map(members)
		return err
	}
	kind := KindOfTag(member.MemberName())
	elements, err := readList(nil, from, member, func(schema *smithy.Schema) (element Value, err error) {
		if kind == KindList {
			err = element.read(from, schema)
		} else {
			err = element.readScalar(from, schema, kind.Member())
		}
		return element, err
	})
	if kind == KindList {
		*v = List(elements)
	} else {
		*v = Set(elements)
	}
	return err
}

func (v *Value) readScalar(from smithy.ShapeDeserializer, schema *smithy.Schema, kind Kind) (err error) {
	switch kind {
	case KindString:
		*v = String("")
		err = from.ReadString(schema, &v.text)
	case KindNumber:
		err = from.ReadString(schema, &v.text)
		*v = Number(v.text)
	case KindBinary:
		var raw []byte
		err = from.ReadBlob(schema, &raw)
		*v = Binary(raw)
	case KindBool:
		var isTrue bool
		err = from.ReadBool(schema, &isTrue)
		*v = Bool(isTrue)
	default:
		err = from.ReadBool(schema, new(bool))
		*v = Null()
	}
	return err
}
