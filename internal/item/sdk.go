package item

import (
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// FromSDK returns the canonical form of an item that the SDK has read.
func FromSDK(attributes map[string]types.AttributeValue) Item {
	attrs := make([]Attr, 0, len(attributes))
	for name, value := range attributes {
		attrs = append(attrs, Attr{name, valueFromSDK(value)})
	}
	return New(attrs)
}

func valueFromSDK(value types.AttributeValue) Value {
	switch v := value.(type) {
	case *types.AttributeValueMemberS:
		return String(v.Value)
	case *types.AttributeValueMemberN:
		return Number(v.Value)
	case *types.AttributeValueMemberB:
		return Binary(v.Value)
	case *types.AttributeValueMemberBOOL:
		return Bool(v.Value)
	case *types.AttributeValueMemberNULL:
		return Null()
	case *types.AttributeValueMemberL:
		return List(mapValues(v.Value, valueFromSDK))
	case *types.AttributeValueMemberM:
		return Map(FromSDK(v.Value))
	case *types.AttributeValueMemberSS:
		return Set(mapValues(v.Value, String))
	case *types.AttributeValueMemberNS:
		return Set(mapValues(v.Value, Number))
	case *types.AttributeValueMemberBS:
		return Set(mapValues(v.Value, Binary))
	}
	return unknownType
}

var unknownType = Invalid(errors.New("the value has a type that this release does not know"))

// SDK returns a valid item in the SDK's types.
func (it Item) SDK() map[string]types.AttributeValue {
	attributes := make(map[string]types.AttributeValue, len(it))
	for _, attr := range it {
		attributes[attr.Name] = attr.Value.SDK()
	}
	return attributes
}

// SDK returns a valid value in the SDK's types.
func (v Value) SDK() types.AttributeValue {
	switch v.kind {
	case KindString:
		return &types.AttributeValueMemberS{Value: v.text}
	case KindNumber:
		return &types.AttributeValueMemberN{Value: v.text}
	case KindBinary:
		return &types.AttributeValueMemberB{Value: v.bytes()}
	case KindBool:
		return &types.AttributeValueMemberBOOL{Value: v.IsTrue()}
	case KindList:
		return &types.AttributeValueMemberL{Value: mapValues(v.Elements(), Value.SDK)}
	case KindMap:
		return &types.AttributeValueMemberM{Value: v.Members().SDK()}
	case KindStringSet:
		return &types.AttributeValueMemberSS{Value: mapValues(v.Elements(), Value.Text)}
	case KindNumberSet:
		return &types.AttributeValueMemberNS{Value: mapValues(v.Elements(), Value.Text)}
	case KindBinarySet:
		return &types.AttributeValueMemberBS{Value: mapValues(v.Elements(), Value.bytes)}
	}
	return &types.AttributeValueMemberNULL{Value: true}
}

// bytes never returns nil, because the SDK would send that as JSON null.
func (v Value) bytes() []byte { return append([]byte{}, v.text...) }
