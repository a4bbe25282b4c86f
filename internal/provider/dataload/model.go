package dataload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/values"
)

type dataLoadModel struct {
	loadArguments
	OnDrift   types.String   `tfsdk:"on_drift"`
	OnDestroy types.String   `tfsdk:"on_destroy"`
	Triggers  types.Map      `tfsdk:"triggers"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
	loadOutputs
}

type loadOutputs struct {
	RowCount     types.Int64  `tfsdk:"row_count"`
	Columns      types.Map    `tfsdk:"columns"`
	Changes      types.Object `tfsdk:"changes"`
	SourceDigest types.String `tfsdk:"source_digest"`
	Statistics   types.Object `tfsdk:"statistics"`
	Errors       types.List   `tfsdk:"errors"`
}

var (
	changesType    = outputObjectType("changes")
	statisticsType = outputObjectType("statistics")
)

func outputObjectType(name string) map[string]attr.Type {
	object, _ := loadOutputSchemas()[name].GetType().(types.ObjectType)
	return object.AttrTypes
}

func unknownLoadOutputs() loadOutputs {
	return loadOutputs{
		RowCount: types.Int64Unknown(), Columns: types.MapUnknown(types.StringType), Changes: types.ObjectUnknown(changesType),
		SourceDigest: types.StringUnknown(), Statistics: types.ObjectUnknown(statisticsType), Errors: types.ListUnknown(types.StringType),
	}
}

func (o *loadOutputs) setPlan(plan *load.Plan) {
	o.RowCount, o.Columns = countValue(plan.RowCount), values.FromStringMap(plan.Columns)
	o.Changes = types.ObjectValueMust(changesType, map[string]attr.Value{
		"add": countValue(plan.Changes.Add), "change": countValue(plan.Changes.Change), "remove": countValue(plan.Changes.Remove),
		"keys": values.FromStrings(plan.Changes.Keys),
	})
}

func (o *loadOutputs) setResult(result *load.Result) {
	stats := result.Statistics
	o.Errors = values.FromStrings(result.Errors)
	o.Statistics = types.ObjectValueMust(statisticsType, map[string]attr.Value{
		"written": countValue(stats.Written), "deleted": countValue(stats.Deleted), "unchanged": countValue(stats.Unchanged),
		"skipped": countValue(stats.Skipped), "rejected": countValue(stats.Rejected), "retries": countValue(stats.Retries),
		"consumed_write_units": types.Float64Value(stats.WriteUnits),
		"seconds":              types.Float64Value(float64(stats.Elapsed.Milliseconds()) / 1000),
	})
}

func countValue(n int) types.Int64 { return types.Int64Value(int64(n)) }

func (m *dataLoadModel) options() load.Options {
	options := m.loadArguments.options()
	options.RepairDrift = m.OnDrift.ValueString() == onDriftRepair
	return options
}

func (m *dataLoadModel) onDestroy() load.OnDestroy { return load.OnDestroy(m.OnDestroy.ValueString()) }

// reapplies reports whether going from prior to m calls for checking every row. Under
// `ignore` the last refresh has not looked at the items.
func (m *dataLoadModel) reapplies(prior *dataLoadModel) bool {
	sameTriggers := m.Triggers.Equal(prior.Triggers) || len(m.Triggers.Elements())+len(prior.Triggers.Elements()) == 0
	return !sameTriggers || (m.options().RepairDrift && !prior.options().RepairDrift)
}

// withLoadTimeout sets no deadline unless the user has.
func withLoadTimeout(ctx context.Context, name string, get operation.TimeoutGetter, diags *diag.Diagnostics) (context.Context, context.CancelFunc) {
	limit, problems := get(ctx, 0)
	if diags.Append(problems...); limit == 0 {
		return context.WithCancel(ctx)
	}
	return operation.WithTimeout(ctx, name, limit)
}

const manifestKey = "manifest"

// readManifest returns nil if there is none, as for a tainted resource.
func readManifest(ctx context.Context, private operation.PrivateState) (*load.Manifest, error) {
	text, _ := private.GetKey(ctx, manifestKey) // fails only for a reserved key
	if text == nil {
		return nil, nil
	}
	var encoded []byte
	_ = json.Unmarshal(text, &encoded) // what is not base64 is then a damaged manifest
	manifest, err := load.DecodeManifest(encoded)
	if _, newer := errors.AsType[*load.NewerFormatError](err); newer {
		return nil, fmt.Errorf("the load is left as it is, because %w. Upgrade the provider", err)
	} else if err != nil {
		return nil, fmt.Errorf("the load is left as it is, because %w. Restore the state from a backup, "+
			"or remove the load with `terraform state rm`: the next apply then adopts the items that match its rows", err)
	}
	return manifest, nil
}

func (m *dataLoadModel) saveManifest(ctx context.Context, manifest *load.Manifest, private operation.PrivateState, diags *diag.Diagnostics) {
	encoded, err := manifest.Encode()
	if err == nil {
		encoded, err = json.Marshal(encoded)
	}
	if err != nil {
		m.cannot("record the load of", err, diags)
		return
	}
	diags.Append(private.SetKey(ctx, manifestKey, encoded)...)
}
