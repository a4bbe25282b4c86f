// Package functions holds the provider's functions, encode_item and decode_item.
package functions

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/provider/values"
)

type encodeItemFunction struct{}

// NewEncodeItem returns the encode_item function.
func NewEncodeItem() function.Function { return encodeItemFunction{} }

func (encodeItemFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "encode_item"
}

func (encodeItemFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Writes an object as DynamoDB JSON",
		MarkdownDescription: "Writes an object as one item in DynamoDB JSON, by the rules of a load's `items`: a set is a set, " +
			"a list or tuple is a list, numbers keep every digit, and a null attribute or an empty set is left out. " +
			"What DynamoDB cannot store is an error.",
		Parameters: []function.Parameter{function.DynamicParameter{Name: "object", MarkdownDescription: "An object or a map."}},
		Return:     function.StringReturn{},
	}
}

func (encodeItemFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var argument types.Dynamic
	resp.Error = req.Arguments.Get(ctx, &argument)
	if resp.Error != nil {
		return
	}
	encoded, err := encodeItem(ctx, argument)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, "cannot encode the item: "+err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, encoded)
}

func encodeItem(ctx context.Context, argument types.Dynamic) (string, error) {
	value, err := argument.ToTerraformValue(ctx)
	if err != nil {
		return "", err
	}
	object, err := values.ToItem(value)
	err = cmp.Or(err, mustBeObject(object), object.Members().Validate())
	if err != nil {
		return "", err
	}
	return values.NormalisationProofJSON(object.Members().AppendDynamoDBJSON(nil)), nil
}

func mustBeObject(value item.Value) error {
	if value.Kind() != item.KindMap {
		return fmt.Errorf("an item is an object, and this is of type %s", value.Kind())
	}
	return nil
}

type decodeItemFunction struct{}

// NewDecodeItem returns the decode_item function.
func NewDecodeItem() function.Function { return decodeItemFunction{} }

func (decodeItemFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "decode_item"
}

func (decodeItemFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Reads DynamoDB JSON into an object",
		MarkdownDescription: "Reads one item in DynamoDB JSON into an object. Sets become sets, lists become tuples, " +
			"`NULL` becomes null, and binary values become base64 strings.",
		Parameters: []function.Parameter{function.StringParameter{
			Name: "json", MarkdownDescription: "An item such as `{\"id\": {\"S\": \"a\"}}`, bare or in the `{\"Item\": …}` of an export.",
		}},
		Return: function.DynamicReturn{},
	}
}

func (decodeItemFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var text string
	resp.Error = req.Arguments.Get(ctx, &text)
	if resp.Error != nil {
		return
	}
	decoded, err := decodeItem(text)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, "cannot decode the item: "+err.Error())
		return
	}
	object, err := types.DynamicType.ValueFromTerraform(ctx, values.Untyped(item.Map(decoded)))
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	resp.Result = function.NewResultData(object)
}

func decodeItem(text string) (item.Item, error) {
	document, err := item.ParseJSON(text)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("not JSON after byte %d: %w", syntax.ByteOffset, syntax.Err)
	} else if err != nil {
		return nil, fmt.Errorf("not JSON: %w", err)
	}
	if err := mustBeObject(document); err != nil {
		return nil, err
	}
	decoded := item.FromDynamoDBJSON(document.Members())
	if wrapped := document.Members().Get("Item"); len(decoded) == 1 && wrapped.Kind() == item.KindMap && decoded.Validate() != nil {
		decoded = item.FromDynamoDBJSON(wrapped.Members())
	}
	return decoded, decoded.Validate()
}
