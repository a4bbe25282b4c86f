// Package values converts between Terraform's values and the provider's own.
package values

import (
	"errors"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-dynamodb/internal/item"
)

// ErrUnknown means that a value, or a part of it, will not be known until apply.
var ErrUnknown = errors.New("the value is not known yet")

// ToItem converts any wholly known HCL value. A null member is omitted, any
// other null is NULL, and an HCL set is a set. What DynamoDB cannot hold becomes an
// invalid value, which Item.Validate reports with its path.
func ToItem(value tftypes.Value) (item.Value, error) {
	switch {
	case !value.IsKnown():
		return item.Value{}, ErrUnknown
	case value.IsNull():
		return item.Null(), nil
	}
	switch value.Type().(type) {
	case tftypes.Object, tftypes.Map:
		return itemMap(ContentOf[map[string]tftypes.Value](value))
	case tftypes.Set:
		return itemSequence(ContentOf[[]tftypes.Value](value), item.Set)
	case tftypes.List, tftypes.Tuple:
		return itemSequence(ContentOf[[]tftypes.Value](value), item.List)
	}
	switch {
	case value.Type().Is(tftypes.Number):
		return itemNumber(new(ContentOf[big.Float](value))), nil
	case value.Type().Is(tftypes.Bool):
		return item.Bool(ContentOf[bool](value)), nil
	}
	return item.String(ContentOf[string](value)), nil
}

// ContentOf unwraps a known value whose type the caller has checked.
func ContentOf[T any](value tftypes.Value) (content T) {
	_ = value.As(&content)
	return content
}

func itemMap(members map[string]tftypes.Value) (item.Value, error) {
	attrs := make([]item.Attr, 0, len(members))
	for name, member := range members {
		if member.IsNull() {
			continue
		}
		value, err := ToItem(member)
		if err != nil {
			return item.Value{}, err
		}
		attrs = append(attrs, item.Attr{Name: name, Value: value})
	}
	return item.Map(item.New(attrs)), nil
}

func itemSequence(elements []tftypes.Value, collect func([]item.Value) item.Value) (item.Value, error) {
	values := make([]item.Value, len(elements))
	for i, element := range elements {
		var err error
		values[i], err = ToItem(element)
		if err != nil {
			return item.Value{}, err
		}
	}
	return collect(values), nil
}

// itemNumber recovers the decimal that the user meant. Terraform computes in 512
// binary digits, so 19.99 * 3 is off from the 150th decimal on: 100 leave that out.
func itemNumber(number *big.Float) item.Value {
	if whole, accuracy := number.Int64(); accuracy == big.Exact {
		return item.Int(whole)
	}
	if exact := item.Number(number.Text('e', 99)); exact.Err() == nil {
		return exact
	}
	// Functions such as pow() return a float64, whose shortest spelling is the one meant.
	return item.Number(number.Text('e', -1))
}
