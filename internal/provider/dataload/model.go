package dataload

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
)

type dataLoadModel struct {
	loadArguments
	OnDrift   types.String   `tfsdk:"on_drift"`
	OnRemove  types.String   `tfsdk:"on_remove"`
	OnDestroy types.String   `tfsdk:"on_destroy"`
	Triggers  types.Map      `tfsdk:"triggers"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
	loadOutputs
}

func (m *dataLoadModel) options() load.Options {
	options := m.loadArguments.options()
	options.OnDrift = load.OnDrift(m.OnDrift.ValueString())
	options.OnRemove = load.OnRemove(m.OnRemove.ValueString())
	options.OnDestroy = load.OnDestroy(m.OnDestroy.ValueString())
	return options
}

func (m *dataLoadModel) defaultOnDrift() types.String {
	switch {
	case m.ActionOnData.IsUnknown(), m.FromTable.IsUnknown():
		return types.StringUnknown()
	case m.action() == load.Delete, !m.FromTable.IsNull():
		return types.StringValue(string(load.DriftIgnore))
	}
	return types.StringValue(string(load.DriftRepair))
}

// rechecksAfter reports whether going from prior to m calls for checking every row. Under
// `ignore` the last refresh has not looked at the items.
func (m *dataLoadModel) rechecksAfter(prior *dataLoadModel) bool {
	sameTriggers := m.Triggers.Equal(prior.Triggers) || len(m.Triggers.Elements())+len(prior.Triggers.Elements()) == 0
	return !sameTriggers || (m.options().OnDrift != load.DriftIgnore && prior.options().OnDrift == load.DriftIgnore)
}

func (m *dataLoadModel) columnNames() []string { return slices.Sorted(maps.Keys(m.Columns.Elements())) }

// open prepares the load that takes the table from prior, which may be nil, to m.
func (m *dataLoadModel) open(ctx context.Context, s *session.Session, options load.Options, prior *dataLoadModel) (*load.Load, error) {
	l, err := m.loadArguments.open(ctx, s, options)
	if err == nil && prior != nil {
		l.Recheck, l.KnownColumns = m.rechecksAfter(prior), prior.columnNames()
	}
	return l, err
}

// withTimeout sets no deadline unless the user has.
func withTimeout(ctx context.Context, name string, get operation.TimeoutGetter, diags *diag.Diagnostics) (context.Context, context.CancelFunc) {
	const none time.Duration = 0
	limit, problems := get(ctx, none)
	diags.Append(problems...)
	if limit == none {
		return context.WithCancel(ctx)
	}
	return operation.WithTimeout(ctx, name, limit)
}
