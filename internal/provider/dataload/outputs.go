package dataload

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/values"
)

type loadOutputs struct {
	RowCount     types.Int64  `tfsdk:"row_count"`
	Columns      types.Map    `tfsdk:"columns"`
	Changes      types.Object `tfsdk:"changes"`
	Drift        types.Object `tfsdk:"drift"`
	SourceDigest types.String `tfsdk:"source_digest"`
	Statistics   types.Object `tfsdk:"statistics"`
	Errors       types.List   `tfsdk:"errors"`
}

var (
	changesType    = outputObjectType("changes")
	driftType      = outputObjectType("drift")
	statisticsType = outputObjectType("statistics")
)

func outputObjectType(name string) map[string]attr.Type {
	object, _ := loadOutputSchemas()[name].GetType().(types.ObjectType)
	return object.AttrTypes
}

func unknownOutputs() loadOutputs {
	return loadOutputs{
		RowCount: types.Int64Unknown(), Columns: types.MapUnknown(types.StringType), SourceDigest: types.StringUnknown(),
		Changes: types.ObjectUnknown(changesType), Drift: types.ObjectUnknown(driftType),
		Statistics: types.ObjectUnknown(statisticsType), Errors: types.ListUnknown(types.StringType),
	}
}

// setSummary fills in what a plan with work knows. That work repairs any drift.
func (o *loadOutputs) setSummary(summary load.Summary) {
	o.RowCount, o.Columns, o.SourceDigest = countValue(summary.RowCount), values.FromStringMap(summary.Columns), types.StringValue(summary.SourceDigest)
	changes := summary.Changes
	o.Changes = types.ObjectValueMust(changesType, map[string]attr.Value{
		"add": countValue(changes.Add), "change": countValue(changes.Change), "remove": countValue(changes.Remove),
		"recheck": countValue(changes.Recheck), "write_units": countValue(changes.WriteUnits), "keys": values.FromStrings(changes.Keys),
	})
	o.setDrift(load.Drift{})
}

// approved is what the plan has shown of the change set, or nil if it could show nothing.
func (o *loadOutputs) approved() *load.Summary {
	if o.Changes.IsUnknown() {
		return nil
	}
	count := func(name string) int {
		value, _ := o.Changes.Attributes()[name].(types.Int64)
		return int(value.ValueInt64())
	}
	return &load.Summary{
		SourceDigest: o.SourceDigest.ValueString(),
		Changes:      load.Changes{Add: count("add"), Change: count("change"), Remove: count("remove"), Recheck: count("recheck")},
	}
}

func (o *loadOutputs) setDrift(drift load.Drift) {
	o.Drift = types.ObjectValueMust(driftType, map[string]attr.Value{
		"changed": countValue(drift.Changed), "missing": countValue(drift.Missing), "keys": values.FromStrings(drift.Keys),
	})
}

// setResult fills in what the plan left unknown.
func (o *loadOutputs) setResult(result load.Result) {
	if o.Changes.IsUnknown() {
		o.setSummary(result.Summary)
	}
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
