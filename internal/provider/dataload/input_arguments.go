package dataload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-dynamodb/internal/provider/splice"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

// inputArguments say where the rows of a load come from, and how they are read.
type inputArguments struct {
	Files         types.List    `tfsdk:"files"`
	Content       types.String  `tfsdk:"content"`
	Items         types.Dynamic `tfsdk:"items"`
	Format        types.String  `tfsdk:"format"`
	Select        types.String  `tfsdk:"select"`
	Encoding      types.String  `tfsdk:"encoding"`
	CSV           types.Object  `tfsdk:"csv"`
	Schema        types.Map     `tfsdk:"schema"`
	DerivedFields types.Map     `tfsdk:"derived_fields"`
	RemoveFields  types.List    `tfsdk:"remove_fields"`
}

type csvArguments struct {
	Delimiter        types.String `tfsdk:"delimiter"`
	Columns          types.List   `tfsdk:"columns"`
	DecimalSeparator types.String `tfsdk:"decimal_separator"`
	ListSeparator    types.String `tfsdk:"list_separator"`
	NullValues       types.List   `tfsdk:"null_values"`
	EmptyCells       types.String `tfsdk:"empty_cells"`
}

// input leaves out what is null. Partly unknown `items` give values.ErrUnknown.
func (a *inputArguments) input(ctx context.Context) (in source.Input, err error) {
	var csv csvArguments
	if a.CSV.As(ctx, &csv, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true, UnhandledUnknownAsEmpty: true}).HasError() {
		return in, errors.New("`csv` has an unexpected type")
	}
	in = source.Input{
		Files: values.Strings(a.Files.Elements()), Content: a.Content.ValueStringPointer(),
		Format: a.Format.ValueString(), Select: a.Select.ValueString(), Encoding: a.Encoding.ValueString(),
		DerivedFields: values.StringMap(a.DerivedFields), RemoveFields: values.Strings(a.RemoveFields.Elements()),
		CSV: source.CSVOptions{
			Delimiter: csv.Delimiter.ValueString(), Columns: values.Strings(csv.Columns.Elements()),
			DecimalSeparator: csv.DecimalSeparator.ValueString(), ListSeparator: csv.ListSeparator.ValueString(),
			NullValues: values.Strings(csv.NullValues.Elements()), EmptyCells: csv.EmptyCells.ValueString(),
		},
		Schema: map[string]schema.Type{},
	}
	expressions := values.StringMap(a.Schema)
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		if in.Schema[name], err = schema.Parse(expressions[name]); err != nil {
			return in, fmt.Errorf("`schema` of %q: %w", name, err)
		}
	}
	items, err := splice.Claim(ctx, a.Items)
	if err == nil && !items.IsNull() {
		in.Items, err = literalRows(items)
	}
	return in, err
}

func literalRows(items tftypes.Value) (rows []source.Literal, err error) {
	rows = []source.Literal{}
	add := func(row source.Literal, element tftypes.Value) {
		value, failure := values.ToItem(element)
		row.Value = value
		rows, err = append(rows, row), cmp.Or(err, failure)
	}
	if !items.IsKnown() {
		return nil, values.ErrUnknown
	}
	switch items.Type().(type) {
	case tftypes.Object, tftypes.Map:
		elements := values.ContentOf[map[string]tftypes.Value](items)
		for _, name := range slices.Sorted(maps.Keys(elements)) {
			add(source.Literal{Label: fmt.Sprintf("items[%q]", name), InMap: true, MapKey: name}, elements[name])
		}
	case tftypes.List, tftypes.Tuple, tftypes.Set:
		for i, element := range values.ContentOf[[]tftypes.Value](items) {
			add(source.Literal{Label: fmt.Sprintf("items[%d]", i)}, element)
		}
	default:
		return nil, errors.New("`items` must be a list or a map of rows; for text, use `content`")
	}
	return rows, err
}
