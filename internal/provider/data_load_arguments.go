package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

const (
	onErrorFail, onErrorSkip     = "fail", "skip"
	onDriftRepair, onDriftIgnore = "repair", "ignore"
)

// loadArguments are those that the resource and the action have in common.
type loadArguments struct {
	TableName      types.String `tfsdk:"table_name"`
	ActionOnData   types.String `tfsdk:"action_on_data"`
	OnConflict     types.String `tfsdk:"on_conflict"`
	OnError        types.String `tfsdk:"on_error"`
	InitialOnly    types.Set    `tfsdk:"initial_only"`
	UseBatch       types.Bool   `tfsdk:"use_batch"`
	UnitsPerSecond types.Int64  `tfsdk:"max_write_units_per_second"`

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

func (a *loadArguments) action() load.Action {
	return cmp.Or(load.Action(a.ActionOnData.ValueString()), load.Insert)
}

func (a *loadArguments) options() load.Options {
	return load.Options{
		Table:          a.TableName.ValueString(),
		Action:         a.action(),
		OnConflict:     cmp.Or(load.OnConflict(a.OnConflict.ValueString()), load.ConflictError),
		SkipBadRows:    a.OnError.ValueString() == onErrorSkip,
		InitialOnly:    stringsOf(a.InitialOnly.Elements()),
		Batch:          a.UseBatch.IsNull() || a.UseBatch.ValueBool(),
		UnitsPerSecond: float64(a.UnitsPerSecond.ValueInt64()),
	}
}

// input leaves out what is null. Partly unknown `items` give errUnknownValue.
func (a *loadArguments) input(ctx context.Context) (in source.Input, err error) {
	var csv csvArguments
	if a.CSV.As(ctx, &csv, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true, UnhandledUnknownAsEmpty: true}).HasError() {
		return in, errors.New("`csv` has an unexpected type")
	}
	in = source.Input{
		Files: stringsOf(a.Files.Elements()), Content: a.Content.ValueStringPointer(),
		Format: a.Format.ValueString(), Select: a.Select.ValueString(), Encoding: a.Encoding.ValueString(),
		DerivedFields: knownMapStrings(a.DerivedFields), RemoveFields: stringsOf(a.RemoveFields.Elements()),
		CSV: source.CSVOptions{
			Delimiter: csv.Delimiter.ValueString(), Columns: stringsOf(csv.Columns.Elements()),
			DecimalSeparator: csv.DecimalSeparator.ValueString(), ListSeparator: csv.ListSeparator.ValueString(),
			NullValues: stringsOf(csv.NullValues.Elements()), EmptyCells: csv.EmptyCells.ValueString(),
		},
		Schema: map[string]schema.Type{},
	}
	expressions := knownMapStrings(a.Schema)
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		if in.Schema[name], err = schema.Parse(expressions[name]); err != nil {
			return in, fmt.Errorf("`schema` of %q: %w", name, err)
		}
	}
	items, err := claimItems(ctx, a.Items)
	if err == nil && !items.IsNull() {
		in.Items, err = literalRows(items)
	}
	return in, err
}

func literalRows(items tftypes.Value) (rows []source.Literal, err error) {
	rows = []source.Literal{}
	add := func(label string, element tftypes.Value) {
		value, failure := itemValue(element)
		rows, err = append(rows, source.Literal{Label: label, Value: value}), cmp.Or(err, failure)
	}
	if !items.IsKnown() {
		return nil, errUnknownValue
	}
	switch items.Type().(type) {
	case tftypes.Object, tftypes.Map:
		elements := contentOf[map[string]tftypes.Value](items)
		for _, name := range slices.Sorted(maps.Keys(elements)) {
			add(fmt.Sprintf("items[%q]", name), elements[name])
		}
	case tftypes.List, tftypes.Tuple, tftypes.Set:
		for i, element := range contentOf[[]tftypes.Value](items) {
			add(fmt.Sprintf("items[%d]", i), element)
		}
	default:
		return nil, errors.New("`items` must be a list or a map of rows; for text, use `content`")
	}
	return rows, err
}

func stringsOf(elements []attr.Value) (texts []string) {
	for _, element := range elements {
		if text, ok := element.(types.String); ok && !text.IsNull() && !text.IsUnknown() {
			texts = append(texts, text.ValueString())
		}
	}
	return texts
}

// open finds the input and takes its digest.
func (a *loadArguments) open(ctx context.Context, run *load.Run, options load.Options) (*load.Load, error) {
	input, err := a.input(ctx)
	if err != nil {
		return nil, err
	}
	return load.Open(run, options, input)
}

func (a *loadArguments) validate(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) {
	const summary = "Invalid arguments for a load"
	if !a.ActionOnData.IsUnknown() {
		if a.action() != load.Upsert && len(a.InitialOnly.Elements()) > 0 {
			diags.AddAttributeError(path.Root("initial_only"), summary, "`initial_only` needs `action_on_data = \"upsert\"`.")
		}
		if a.action() != load.Insert && !a.OnConflict.IsNull() && !a.OnConflict.IsUnknown() {
			diags.AddAttributeWarning(path.Root("on_conflict"), "`on_conflict` has no effect",
				fmt.Sprintf("It applies to `insert` only. An `%s` load acts on the item that has a row's key, whoever wrote it.", a.action()))
		}
	}
	// Terraform validates again once the rest is known.
	if !inputKnown(config.Raw) {
		return
	}
	input, err := a.input(ctx)
	if err == nil {
		err = input.Check()
	}
	if err != nil && !errors.Is(err, errUnknownValue) {
		diags.AddError(summary, sentence(err))
	}
}

// inputKnown reports whether all that decides a load's rows, and what they do, is known.
func inputKnown(config tftypes.Value) bool {
	var arguments map[string]tftypes.Value
	if config.As(&arguments) != nil {
		return false
	}
	for name, value := range arguments {
		switch name {
		case "table_name", "on_destroy", "use_batch", "max_write_units_per_second", "timeouts":
		default:
			if !value.IsFullyKnown() {
				return false
			}
		}
	}
	return true
}

func (a *loadArguments) cannot(verb string, err error, diags *diag.Diagnostics) {
	summary := cannotTable(verb, a.TableName.ValueString())
	if a.TableName.IsUnknown() {
		summary = fmt.Sprintf("Cannot %s the table", verb)
	}
	diags.AddError(summary, sentence(err))
}

func addLoadWarnings(warnings []load.Warning, diags *diag.Diagnostics) {
	for _, warning := range warnings {
		diags.AddWarning(warning.Summary, warning.Detail)
	}
}
