package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"terraform-provider-dynamodb/internal/item"
)

// parquetConverter returns the conversion for a leaf's values. The library's own
// conversions pass decimals through floats.
func parquetConverter(leaf parquet.Type, element *parquetformat.SchemaElement) func(parquet.Value) item.Value {
	// The library drops an annotation that it cannot apply, which would leave the raw value.
	switch {
	case hasConvertedType(element, deprecated.Interval):
		return refusal("INTERVAL")
	case leaf.LogicalType() != nil:
	case element.LogicalType.Value != nil:
		return refusal(fmt.Sprintf("%s stored as %s", element.LogicalType.Value, leaf.Kind()))
	default:
		return physicalValue
	}
	switch logical := leaf.LogicalType().Value.(type) {
	case *parquetformat.StringType, *parquetformat.EnumType:
		return func(v parquet.Value) item.Value { return item.String(string(v.ByteArray())) }
	case *parquetformat.JsonType:
		return jsonValue
	case *parquetformat.BsonType:
		return refusal("BSON")
	case *parquetformat.UUIDType:
		return uuidValue
	case *parquetformat.DecimalType:
		return func(v parquet.Value) item.Value {
			return item.Number(fmt.Sprintf("%se%d", unscaled(v), -logical.Scale))
		}
	case *parquetformat.IntType:
		if !logical.IsSigned {
			return unsignedValue
		}
	case *parquetformat.Float16Type:
		return halfFloatValue
	case *parquetformat.DateType:
		return dateValue
	case *parquetformat.TimeType:
		return timeConverter(logical.Unit.Value.Duration())
	case *parquetformat.TimestampType:
		return timestampConverter(logical.Unit.Value.Duration(), logical.IsAdjustedToUTC)
	case *parquetformat.NullType:
		return func(parquet.Value) item.Value { return item.Null() }
	}
	return physicalValue
}

// unsupported stands for a value of a type that is not read. The row is bad, and not the
// file, so that the column can be left out.
func unsupported(typeName string) item.Value {
	return item.Invalid(fmt.Errorf("the Parquet type %s is not supported; write the column as JSON or text, or leave it out with `remove_fields`", typeName))
}

func refusal(typeName string) func(parquet.Value) item.Value {
	refused := unsupported(typeName)
	return func(parquet.Value) item.Value { return refused }
}

func jsonValue(v parquet.Value) item.Value {
	document, err := item.ParseJSON(string(v.ByteArray()))
	if err != nil {
		// The parser's own message would quote the value.
		return item.Invalid(errors.New("not valid JSON, though the file marks the column as JSON"))
	}
	return document
}

func physicalValue(v parquet.Value) item.Value {
	switch v.Kind() {
	case parquet.Boolean:
		return item.Bool(v.Boolean())
	case parquet.Int32, parquet.Int64:
		return item.Int(wholeNumber(v))
	case parquet.Int96:
		return int96Value(v)
	case parquet.Float:
		return floatValue(float64(v.Float()), 32)
	case parquet.Double:
		return floatValue(v.Double(), 64)
	default:
		return item.Binary(v.ByteArray())
	}
}

func wholeNumber(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedValue(v parquet.Value) item.Value {
	if v.Kind() == parquet.Int32 {
		return item.Int(int64(v.Uint32()))
	}
	return item.Number(strconv.FormatUint(v.Uint64(), 10))
}

// floatValue takes the fewest digits that give the same float.
func floatValue(number float64, bits int) item.Value {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return item.Invalid(errors.New("DynamoDB cannot store NaN or infinity"))
	}
	return item.Number(strconv.FormatFloat(number, 'g', -1, bits))
}

func halfFloatValue(v parquet.Value) item.Value {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	if exponent == 0x1f {
		fraction = math.NaN()
	} else if exponent > 0 {
		fraction += 1 << 10
	}
	if bits>>15 == 1 {
		fraction = -fraction
	}
	return floatValue(math.Ldexp(fraction, max(exponent, 1)-25), 32)
}

func uuidValue(v parquet.Value) item.Value {
	b := v.ByteArray()
	return item.String(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
}

// unscaled returns a decimal's digits. As bytes, they are in big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(wholeNumber(v))
	}
	raw := v.ByteArray()
	number := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return number
}
