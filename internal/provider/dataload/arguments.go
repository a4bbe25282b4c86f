package dataload

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/values"
)

const onErrorFail, onErrorSkip = "fail", "skip"

// loadArguments are those that the resource and the action have in common.
type loadArguments struct {
	TableName        types.String `tfsdk:"table_name"`
	ActionOnData     types.String `tfsdk:"action_on_data"`
	OnConflict       types.String `tfsdk:"on_conflict"`
	OnError          types.String `tfsdk:"on_error"`
	InitialOnly      types.Set    `tfsdk:"initial_only"`
	RemoveAttributes types.Set    `tfsdk:"remove_attributes"`
	UseBatch         types.Bool   `tfsdk:"use_batch"`
	UnitsPerSecond   types.Int64  `tfsdk:"max_write_units_per_second"`
	ReadUnits        types.Int64  `tfsdk:"max_read_units_per_second"`
	MaxDeletions     types.Int64  `tfsdk:"max_deletions"`
	ShowKeys         types.Bool   `tfsdk:"show_keys"`
	ShowValues       types.Bool   `tfsdk:"show_values"`
	inputArguments
}

func (a *loadArguments) action() load.Action {
	return cmp.Or(load.Action(a.ActionOnData.ValueString()), load.Insert)
}

func (a *loadArguments) options() load.Options {
	options := load.Options{
		Table:            a.TableName.ValueString(),
		Action:           a.action(),
		OnConflict:       cmp.Or(load.OnConflict(a.OnConflict.ValueString()), load.ConflictError),
		SkipBadRows:      a.OnError.ValueString() == onErrorSkip,
		InitialOnly:      values.Strings(a.InitialOnly.Elements()),
		RemoveAttributes: values.Strings(a.RemoveAttributes.Elements()),
		Batching:         batching(a.UseBatch),
		UnitsPerSecond:   float64(a.UnitsPerSecond.ValueInt64()),
		ShowKeys:         a.showKeys().ValueBool(),
		ShowValues:       a.ShowValues.ValueBool(),
	}
	options.ReadUnitsPerSecond = float64(a.ReadUnits.ValueInt64())
	if !a.MaxDeletions.IsNull() && !a.MaxDeletions.IsUnknown() {
		options.MaxDeletions = new(int(a.MaxDeletions.ValueInt64()))
	}
	return options
}

func batching(useBatch types.Bool) load.Batching {
	switch {
	case useBatch.IsNull() || useBatch.IsUnknown():
		return load.BatchWhereSafe
	case useBatch.ValueBool():
		return load.BatchAlways
	}
	return load.BatchNever
}

// showKeys is by default true only for `files`. Terraform never tells a provider which values are sensitive,
// and another table's keys may be.
func (a *loadArguments) showKeys() types.Bool {
	switch {
	case !a.ShowKeys.IsNull():
		return a.ShowKeys
	case a.Items.IsNull() && a.Content.IsNull() && a.FromTable.IsNull():
		return types.BoolValue(true)
	case a.Files.IsUnknown():
		return types.BoolUnknown()
	}
	return types.BoolValue(!a.Files.IsNull())
}

// open finds the input and takes its digest.
func (a *loadArguments) open(ctx context.Context, s *session.Session, options load.Options) (*load.Load, error) {
	input, err := a.input(ctx)
	if err == nil {
		input, err = s.WithPseudonymKey(input)
	}
	if err != nil {
		return nil, err
	}
	return load.Open(ctx, &s.Loads, options, input, s.Access(options))
}

func (a *loadArguments) validate(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) {
	const summary = "Invalid arguments for a load"
	if !a.ActionOnData.IsUnknown() {
		for name, set := range map[string]types.Set{"initial_only": a.InitialOnly, "remove_attributes": a.RemoveAttributes} {
			if a.action() != load.Upsert && a.action() != load.Update && len(set.Elements()) > 0 {
				diags.AddAttributeError(path.Root(name), summary, fmt.Sprintf("`%s` needs an `action_on_data` of \"update\" or \"upsert\".", name))
			}
		}
		if a.action() != load.Insert && !a.OnConflict.IsNull() && !a.OnConflict.IsUnknown() {
			diags.AddAttributeWarning(path.Root("on_conflict"), "`on_conflict` has no effect",
				fmt.Sprintf("It applies to `insert` only. An `%s` load acts on the item that has a row's key, whoever wrote it.", a.action()))
		}
	}
	if !a.Validate(summary, diags) {
		return
	}
	// Terraform validates again once the rest is known.
	if !inputKnown(config.Raw) {
		return
	}
	input, err := a.input(ctx)
	if err == nil {
		err = input.Check()
	}
	if from := input.FromTable; err == nil && from != nil && a.action() != load.Delete &&
		from.Name == a.TableName.ValueString() && from.Region == "" && from.RoleARN == "" {
		err = session.ErrOwnSource // The apply also catches the other spellings of one table.
	}
	if err != nil && !errors.Is(err, values.ErrUnknown) {
		diags.AddError(summary, operation.Sentence(err))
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
		case "table_name", "on_destroy", "use_batch", "show_values", "max_write_units_per_second", "max_read_units_per_second", "timeouts":
		default:
			if !value.IsFullyKnown() {
				return false
			}
		}
	}
	return true
}

// summary heads an error about the load.
func (a *loadArguments) summary(verb string) string {
	if a.TableName.IsUnknown() {
		return fmt.Sprintf("Cannot %s the table", verb)
	}
	return operation.CannotTable(verb, a.TableName.ValueString())
}

func (a *loadArguments) cannot(verb string, err error, diags *diag.Diagnostics) {
	diags.AddError(a.summary(verb), operation.Sentence(err))
}

func addWarnings(s *session.Session, warnings []load.Warning, diags *diag.Diagnostics) {
	for _, warning := range warnings {
		diags.AddWarning(s.Loads.DistinctSummary(warning.Summary), warning.Detail)
	}
}
