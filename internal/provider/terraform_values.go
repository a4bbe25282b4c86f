package provider

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/item"
)

var errUnknownValue = errors.New("the value is not known yet")

// itemValue converts any wholly known HCL value. A null member is omitted, any
// other null is NULL, and an HCL set is a set. What DynamoDB cannot hold becomes an
// invalid value, which Item.Validate reports with its path.
func itemValue(ctx context.Context, value attr.Value) (item.Value, error) {
	switch {
	case value.IsUnknown():
		return item.Value{}, errUnknownValue
	case isNullValue(value):
		return item.Null(), nil
	}
	switch v := value.(type) {
	case types.Dynamic:
		return itemValue(ctx, v.UnderlyingValue())
	case types.String:
		return item.String(v.ValueString()), nil
	case types.Number:
		return itemNumber(v.ValueBigFloat()), nil
	case types.Bool:
		return item.Bool(v.ValueBool()), nil
	case types.Object:
		return itemMap(ctx, v.Attributes())
	case types.Map:
		return itemMap(ctx, v.Elements())
	case types.Set:
		return itemSequence(ctx, v.Elements(), item.Set)
	case interface{ Elements() []attr.Value }:
		return itemSequence(ctx, v.Elements(), item.List)
	}
	return item.Value{}, fmt.Errorf("a value of type %s cannot be stored", value.Type(ctx))
}

func isNullValue(value attr.Value) bool {
	dynamic, ok := value.(types.Dynamic)
	return value.IsNull() || (ok && dynamic.IsUnderlyingValueNull())
}

func itemMap(ctx context.Context, members map[string]attr.Value) (item.Value, error) {
	attrs := make([]item.Attr, 0, len(members))
	for name, member := range members {
		if isNullValue(member) {
			continue
		}
		value, err := itemValue(ctx, member)
		if err != nil {
			return item.Value{}, err
		}
		attrs = append(attrs, item.Attr{Name: name, Value: value})
	}
	return item.Map(item.New(attrs)), nil
}

func itemSequence(ctx context.Context, elements []attr.Value, collect func([]item.Value) item.Value) (item.Value, error) {
	values := make([]item.Value, len(elements))
	for i, element := range elements {
		var err error
		if values[i], err = itemValue(ctx, element); err != nil {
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
