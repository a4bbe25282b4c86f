package expression

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

var (
	anyType = cty.DynamicPseudoType
	null    = cty.NullVal(anyType)

	// binaryType carries a binary value, or a set of them, which HCL has no type for.
	binaryType = cty.Capsule("binary", reflect.TypeFor[binaryValue]())
)

type binaryValue struct{ item.Value }

// MarshalJSON keeps jsonencode() from printing an empty object.
func (binaryValue) MarshalJSON() ([]byte, error) { return nil, errors.New("JSON has no binary values") }

// HCL's numbers have this many bits, which is ample for 38 decimal digits.
const precision = 512

func (e *Expression) fromItem(value item.Value) (cty.Value, error) {
	switch value.Kind() {
	case item.KindAbsent, item.KindNull:
		return null, nil
	case item.KindString:
		return cty.StringVal(value.Text()), nil
	case item.KindNumber:
		return fromNumber(value)
	case item.KindBool:
		return cty.BoolVal(value.IsTrue()), nil
	case item.KindBinary, item.KindBinarySet:
		return cty.CapsuleVal(binaryType, &binaryValue{value}), nil
	case item.KindMap:
		return e.fromMembers(value.Members())
	case item.KindInvalid:
		return null, value.Err()
	}
	e.charge(len(value.Elements()) * elementWeight)
	elements := make([]cty.Value, len(value.Elements()))
	for i, element := range value.Elements() {
		converted, err := e.fromItem(element)
		if err != nil {
			return null, err
		}
		elements[i] = converted
	}
	if value.Kind() == item.KindNumberSet {
		e.charge(pairwiseCost([]cty.Value{cty.TupleVal(elements)}))
	}
	if value.Kind().IsSet() {
		return cty.SetVal(elements), nil
	}
	return cty.TupleVal(elements), nil
}

func (e *Expression) fromMembers(members item.Item) (cty.Value, error) {
	e.charge(len(members) * elementWeight)
	converted := make(map[string]cty.Value, len(members))
	for _, member := range members {
		value, err := e.fromItem(member.Value)
		if err != nil {
			return null, err
		}
		converted[member.Name] = value
	}
	object := cty.ObjectVal(converted)
	if object.LengthInt() < len(members) {
		return null, errors.New("two names in the map differ only in how their accents are composed")
	}
	return object, nil
}

func fromNumber(number item.Value) (cty.Value, error) {
	if number.Kind() == item.KindInvalid {
		return null, number.Err()
	}
	if whole, err := strconv.ParseInt(number.Text(), 10, 64); err == nil {
		return cty.NumberVal(new(big.Float).SetPrec(precision).SetInt64(whole)), nil
	}
	return cty.ParseNumberVal(number.Text())
}

func toItem(value cty.Value) item.Value {
	switch kind := value.Type(); {
	case value.IsNull():
		return item.Null()
	case !value.IsKnown():
		return item.Invalid(errors.New("a part of the value is missing"))
	case kind == cty.String:
		return item.String(value.AsString())
	case kind == cty.Number:
		return toNumber(value.AsBigFloat())
	case kind == cty.Bool:
		return item.Bool(value == cty.True) // True() would take ten times as long.
	case kind.IsCapsuleType():
		binary, _ := value.EncapsulatedValue().(*binaryValue) // There is no other capsule.
		return binary.Value
	case isSequence(value):
		var elements []item.Value
		for _, element := range value.Elements() {
			elements = append(elements, toItem(element))
		}
		if kind.IsSetType() {
			return item.Set(elements)
		}
		return item.List(elements)
	}
	var members []item.Attr
	for name, member := range value.Elements() {
		members = append(members, item.Attr{Name: name.AsString(), Value: toItem(member)})
	}
	return item.Map(item.New(members))
}

// toNumber rounds a fraction to DynamoDB's 38 digits. A whole number is never rounded.
func toNumber(number *big.Float) item.Value {
	const bitsFor38Digits = 140
	whole, accuracy := number.Int64()
	switch exponent := number.MantExp(nil); {
	case number.IsInf():
		return item.Invalid(errors.New("the result is infinite, as after a division by zero"))
	case accuracy == big.Exact:
		return item.Int(whole)
	case exponent > precision || exponent < -precision:
		return item.Number("1e999") // It is as far out of range, and quick to spell.
	case number.Prec() < precision:
		return item.Number(number.Text('e', -1)) // The result of pow() or log() has no more digits than these.
	case number.IsInt():
		return item.Number(number.Text('f', 0))
	}
	return item.Number(number.SetPrec(bitsFor38Digits).Text('e', 37))
}

// roundToDecimal takes the binary error out of a result, so that 0.1 + 0.2 is 0.3.
func roundToDecimal(value cty.Value) (cty.Value, error) {
	if value.Type() != cty.Number || value.IsNull() {
		return value, nil
	}
	return fromNumber(toItem(value))
}

// convertTo reads text as a cell is read. HCL's own conversion would accept a number
// such as 1e999999999, which takes gigabytes to add to or to print.
func convertTo(wanted cty.Type, value cty.Value, decimalSeparator string) (cty.Value, error) {
	switch given := value.Type(); {
	case wanted == anyType || value.IsNull() || given.Equals(wanted):
		return value, nil
	case given == cty.String && wanted == cty.Number:
		return fromNumber(schema.Number.FromText(value.AsString(), schema.Notation{DecimalSeparator: decimalSeparator}))
	case given == cty.String && wanted == cty.Bool:
		truth := schema.Bool.FromText(value.AsString(), schema.Notation{})
		return cty.BoolVal(truth.IsTrue()), truth.Err()
	case given == cty.Number && wanted == cty.String:
		return cty.StringVal(toItem(value).Text()), nil
	}
	converted, err := convert.Convert(value, wanted)
	if err != nil {
		return null, fmt.Errorf("a %s is needed, not a %s", wanted.FriendlyNameForConstraint(), toItem(value).Kind())
	}
	return converted, nil
}

// readLike reads text as the number or the bool that it is compared with, if it is one.
// Otherwise `stock == 0` would be false of every row of a CSV file.
func readLike(other, value cty.Value, decimalSeparator string) cty.Value {
	if value.Type() != cty.String || (other.Type() != cty.Number && other.Type() != cty.Bool) {
		return value
	}
	if converted, err := convertTo(other.Type(), value, decimalSeparator); err == nil {
		return converted
	}
	return value
}

func equal(a, b cty.Value) bool { return toItem(a).Equal(toItem(b)) }

func isSequence(value cty.Value) bool {
	kind := value.Type()
	return !value.IsNull() && (kind.IsTupleType() || kind.IsListType() || kind.IsSetType())
}

// member returns a member of a map or an element of a list, or null if there is none.
func member(of, key cty.Value) cty.Value {
	kind, name := of.Type(), toItem(key).Text()
	switch {
	case !of.IsKnown():
		return cty.DynamicVal
	case of.IsNull() || key.IsNull():
		return null
	case kind.IsObjectType() && kind.HasAttribute(name):
		return of.GetAttr(name)
	case kind.IsMapType() && of.HasIndex(cty.StringVal(name)).True():
		return of.Index(cty.StringVal(name))
	case kind.IsTupleType() || kind.IsListType():
		if position, err := strconv.Atoi(name); err == nil && position >= 0 && position < of.LengthInt() {
			return of.Index(cty.NumberIntVal(int64(position)))
		}
	}
	return null
}
