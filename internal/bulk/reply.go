package bulk

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/schemas"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-dynamodb/internal/item"
)

// intoItems makes a Scan, a Query or a BatchGetItem append its items to a slice, and leave
// them out of its output. Going through the SDK's maps takes a third of a plan's CPU.
func intoItems(items *[]item.Item) func(*dynamodb.Options) {
	return func(options *dynamodb.Options) { options.Protocol = itemProtocol{options.Protocol, items} }
}

type itemProtocol struct {
	smithyhttp.ClientProtocol
	items *[]item.Item
}

func (p itemProtocol) DeserializeResponse(
	ctx context.Context, schema *smithy.OperationSchema, types *smithy.TypeRegistry, response *smithyhttp.Response, output smithy.Deserializable,
) error {
	return p.ClientProtocol.DeserializeResponse(ctx, schema, types, response, itemOutput{output, p.items})
}

type itemOutput struct {
	rest  smithy.Deserializable
	items *[]item.Item
}

func (o itemOutput) Deserialize(from smithy.ShapeDeserializer) error {
	return o.rest.Deserialize(itemDecoder{from, o.items})
}

// itemDecoder reads the members that hold items itself, and passes the others on.
type itemDecoder struct {
	smithy.ShapeDeserializer
	items *[]item.Item
}

func (d itemDecoder) ReadStructMember() (*smithy.Schema, error) {
	member, err := d.ShapeDeserializer.ReadStructMember()
	switch member {
	case schemas.ScanOutput_Items, schemas.QueryOutput_Items:
		err = d.readItems(member)
	case schemas.BatchGetItemOutput_Responses: // The map's one key may be the table's name or its ARN.
		err = smithy.ReadMap(d.ShapeDeserializer, member, func(string) error { return d.readItems(member.MapValue()) })
	default:
		return member, err
	}
	if err != nil {
		return nil, err
	}
	return d.ReadStructMember()
}

func (d itemDecoder) readItems(list *smithy.Schema) (err error) {
	*d.items, err = item.ReadList(*d.items, d.ShapeDeserializer, list)
	return err
}
