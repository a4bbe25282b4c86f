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

	"terraform-provider-dynamodb/internal/provider/reshaping"
	"terraform-provider-dynamodb/internal/provider/splice"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

// inputArguments say where the rows of a load come from, and how they are read.
type inputArguments struct {
	Files          types.List    `tfsdk:"files"`
	Content        types.String  `tfsdk:"content"`
	Items          types.Dynamic `tfsdk:"items"`
	FromTable      types.Object  `tfsdk:"from_table"`
	Format         types.String  `tfsdk:"format"`
	Select         types.String  `tfsdk:"select"`
	Encoding       types.String  `tfsdk:"encoding"`
	CSV            types.Object  `tfsdk:"csv"`
	Schema         types.Map     `tfsdk:"schema"`
	RequiredFields types.List    `tfsdk:"required_fields"`
	LabelField     types.String  `tfsdk:"label_field"`
	reshaping.Arguments
}

type csvArguments struct {
	Delimiter        types.String `tfsdk:"delimiter"`
	Columns          types.List   `tfsdk:"columns"`
	DecimalSeparator types.String `tfsdk:"decimal_separator"`
	ListSeparator    types.String `tfsdk:"list_separator"`
	NullValues       types.List   `tfsdk:"null_values"`
	EmptyCells       types.String `tfsdk:"empty_cells"`
	HeaderRow        types.Int64  `tfsdk:"header_row"`
	FooterRows       types.Int64  `tfsdk:"footer_rows"`
	Quote            types.String `tfsdk:"quote"`
	Escape           types.String `tfsdk:"escape"`
	DateOrder        types.String `tfsdk:"date_order"`
	JSONCells        types.String `tfsdk:"json_cells"`
}

func (a *csvArguments) options() source.CSVOptions {
	options := source.CSVOptions{
		Delimiter: a.Delimiter.ValueString(), Quote: a.Quote.ValueStringPointer(), Escape: a.Escape.ValueString(),
		Columns: values.Strings(a.Columns.Elements()), HeaderRow: int(a.HeaderRow.ValueInt64()),
		DecimalSeparator: a.DecimalSeparator.ValueString(), ListSeparator: a.ListSeparator.ValueString(),
		DateOrder: a.DateOrder.ValueString(), JSONCells: a.JSONCells.ValueString(),
		NullValues: values.Strings(a.NullValues.Elements()), EmptyCells: a.EmptyCells.ValueString(),
	}
	if !a.FooterRows.IsNull() {
		options.FooterRows = new(int(a.FooterRows.ValueInt64()))
	}
	return options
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
		RequiredFields: values.Strings(a.RequiredFields.Elements()), LabelField: a.LabelField.ValueString(),
		CSV:    csv.options(),
		Schema: map[string]schema.Type{},
	}
	a.AddTo(&in)
	in.FromTable, err = a.fromTable(ctx)
	if err != nil {
		return in, err
	}
	expressions := values.StringMap(a.Schema)
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		in.Schema[name], err = schema.Parse(expressions[name])
		if err != nil {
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
		row.Value, row.Nulls = value, nullNames(element)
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

// nullNames lists the attributes that an object names without giving them a value.
func nullNames(row tftypes.Value) []string {
	var names []string
	switch row.Type().(type) {
	case tftypes.Object, tftypes.Map:
		for name, member := range values.ContentOf[map[string]tftypes.Value](row) {
			if member.IsNull() {
				names = append(names, name)
			}
		}
	}
	return names
}
