package values

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// Each row has every attribute, so a few sparse items can make very many nulls.
const maxTypedValues = 2_000_000

var errTooManyValues = errors.New("the rows hold more than 2,000,000 values with their nulls, which is too much for Terraform: " +
	"narrow them with `schema` or `remove_fields`, or set a lower `limit`")

// shape is a schema type with its Terraform type, worked out once for all rows.
type shape struct {
	kind      schema.Kind
	terraform tftypes.Type
	element   *shape
	members   map[string]memberShape // They are keyed by Terraform's spelling of the name.
}

type memberShape struct {
	*shape
	storedName string
}

func shapeOf(t schema.Type) *shape {
	s := &shape{kind: t.Kind(), terraform: scalarType(t.Stored())}
	if t.Element().Kind() != schema.KindUndeclared {
		s.element = shapeOf(t.Element())
	}
	switch s.kind {
	case schema.KindList:
		s.terraform = tftypes.List{ElementType: s.element.terraform}
	case schema.KindSet:
		s.terraform = tftypes.Set{ElementType: s.element.terraform}
	case schema.KindMap:
		s.terraform = tftypes.Map{ElementType: s.element.terraform}
	case schema.KindObject:
		object := tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}
		s.terraform, s.members = object, map[string]memberShape{}
		for stored, member := range t.Members() {
			// Terraform refuses an object with a name that is not normalised.
			name := norm.NFC.String(stored)
			if other, taken := s.members[name]; !taken || stored > other.storedName {
				s.members[name] = memberShape{shapeOf(member), stored}
				object.AttributeTypes[name] = s.members[name].terraform
			}
		}
	default:
	}
	return s
}

// Typed converts a value that a schema.Caster has made fit t.
func Typed(value item.Value, t schema.Type) (tftypes.Value, error) {
	s := shapeOf(t)
	if s.count(value) > maxTypedValues {
		return tftypes.Value{}, errTooManyValues
	}
	return s.convert(value), nil
}

func (s *shape) count(value item.Value) int {
	count := 1
	for _, element := range value.Elements() {
		count += s.element.count(element)
	}
	if value.Kind() == item.KindMap {
		count += len(s.members)
	}
	for _, member := range value.Members() {
		if s.kind == schema.KindMap {
			count += s.element.count(member.Value)
		} else if declared := s.members[member.Name]; declared.storedName == member.Name && declared.shape != nil {
			count += declared.count(member.Value) - 1
		}
	}
	return count
}

func (s *shape) convert(value item.Value) tftypes.Value {
	if value.Kind() == item.KindAbsent || value.Kind() == item.KindNull {
		return tftypes.NewValue(s.terraform, nil)
	}
	switch s.kind {
	case schema.KindList, schema.KindSet:
		elements := make([]tftypes.Value, len(value.Elements()))
		for i, element := range value.Elements() {
			elements[i] = s.element.convert(element)
		}
		return tftypes.NewValue(s.terraform, elements)
	case schema.KindMap:
		members := make(map[string]tftypes.Value, len(value.Members()))
		for _, member := range value.Members() {
			members[norm.NFC.String(member.Name)] = s.element.convert(member.Value)
		}
		return tftypes.NewValue(s.terraform, members)
	case schema.KindObject:
		members := make(map[string]tftypes.Value, len(s.members))
		for name, member := range s.members {
			members[name] = member.convert(value.Members().Get(member.storedName))
		}
		return tftypes.NewValue(s.terraform, members)
	default:
		return scalarValue(value)
	}
}

// Untyped converts a valid value as jsondecode would, but keeps sets.
func Untyped(value item.Value) tftypes.Value {
	switch kind := value.Kind(); {
	case kind == item.KindNull:
		return tftypes.NewValue(tftypes.DynamicPseudoType, nil)
	case kind.IsSet():
		return shapeOf(schema.Of(kind)).convert(value)
	case kind == item.KindList:
		tuple, elements := tftypes.Tuple{ElementTypes: []tftypes.Type{}}, []tftypes.Value{}
		for i, element := range value.Elements() {
			elements = append(elements, Untyped(element))
			tuple.ElementTypes = append(tuple.ElementTypes, elements[i].Type())
		}
		return tftypes.NewValue(tuple, elements)
	case kind == item.KindMap:
		object, members := tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}, map[string]tftypes.Value{}
		for _, member := range value.Members() {
			name := norm.NFC.String(member.Name)
			members[name] = Untyped(member.Value)
			object.AttributeTypes[name] = members[name].Type()
		}
		return tftypes.NewValue(object, members)
	}
	return scalarValue(value)
}

func scalarType(kind item.Kind) tftypes.Type {
	switch kind {
	case item.KindNumber:
		return tftypes.Number
	case item.KindBool:
		return tftypes.Bool
	default:
		return tftypes.String
	}
}

func scalarValue(value item.Value) tftypes.Value {
	switch value.Kind() {
	case item.KindNumber:
		// A number goes to Terraform as its shortest decimal, which takes ten times as long to find in Terraform's 512 bits.
		// These bits tell it from every other decimal of its length, and from every float64.
		bits := uint(64 + 4*len(value.Text()))
		number, _, _ := big.ParseFloat(value.Text(), 10, bits, big.ToNearestEven) // A stored number always parses.
		return tftypes.NewValue(tftypes.Number, number)
	case item.KindBool:
		return tftypes.NewValue(tftypes.Bool, value.IsTrue())
	case item.KindBinary:
		return tftypes.NewValue(tftypes.String, base64.StdEncoding.EncodeToString([]byte(value.Text())))
	default:
		return tftypes.NewValue(tftypes.String, value.Text())
	}
}

// NormalisationProofJSON escapes all but ASCII in a document that Terraform would
// change otherwise: it normalises every string, and DynamoDB tells "é" from "e" with an accent.
func NormalisationProofJSON(document []byte) string {
	if norm.NFC.IsNormal(document) {
		return string(document)
	}
	var escaped strings.Builder
	for _, r := range string(document) {
		if r < utf8.RuneSelf {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
