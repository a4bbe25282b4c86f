package dataload

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/table"
)

func (r *dataLoadResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var planned, prior *dataLoadModel
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &planned)...)
	if diags.Append(req.State.Get(ctx, &prior)...); diags.HasError() {
		return
	}

	// The second plan of a replacement has no prior state, but still the old manifest.
	var manifest *load.Manifest
	if prior != nil {
		var err error
		if manifest, err = readManifest(ctx, req.Private); err != nil {
			prior.cannot("plan the load of", err, diags)
			return
		}
	}
	if prior != nil && (planned == nil || !planned.TableName.Equal(prior.TableName)) {
		if manifest != nil {
			addLoadWarnings(manifest.PlanDestroy(prior.options(), prior.onDestroy()), diags)
		}
		if planned == nil {
			return
		}
		resp.RequiresReplace.Append(path.Root("table_name"))
		prior, manifest = nil, nil
	}

	diags.Append(req.Config.GetAttribute(ctx, path.Root("on_drift"), &planned.OnDrift)...)
	if planned.OnDrift.IsNull() {
		planned.OnDrift = planned.defaultOnDrift()
	}
	planned.loadOutputs = unknownLoadOutputs()
	if r.session != nil && inputKnown(req.Config.Raw) {
		if err := r.planOutputs(ctx, planned, prior, manifest, diags); err != nil {
			planned.cannot("plan the load of", err, diags)
			return
		}
	}
	diags.Append(resp.Plan.Set(ctx, planned)...)
}

func (m *dataLoadModel) defaultOnDrift() types.String {
	switch {
	case m.ActionOnData.IsUnknown():
		return types.StringUnknown()
	case m.action() == load.Delete:
		return types.StringValue(onDriftIgnore)
	}
	return types.StringValue(onDriftRepair)
}

// planOutputs fills in as much of planned's outputs as can be known.
func (r *dataLoadResource) planOutputs(ctx context.Context, planned, prior *dataLoadModel, manifest *load.Manifest, diags *diag.Diagnostics) error {
	l, err := r.open(ctx, planned, prior)
	switch {
	case errors.Is(err, source.ErrMissing) && prior != nil:
		// An error here would also block `terraform destroy`, which plans first.
		diags.AddWarning(fmt.Sprintf("The input for table %q is missing", planned.TableName.ValueString()),
			operation.Sentence(err)+" An apply will fail unless the input is there by then. A destroy does not need it.")
		return nil
	case errors.Is(err, values.ErrUnknown):
		return nil
	case err != nil:
		return err
	}
	planned.SourceDigest = types.StringValue(l.SourceDigest())
	if planned.TableName.IsUnknown() {
		return nil
	}
	target, err := plannedTarget(ctx, r.session, l.Table)
	if target == nil {
		return err
	}
	plan, err := l.Plan(ctx, *target, manifest)
	if err != nil {
		return err
	}
	addLoadWarnings(plan.Warnings, diags)
	if plan.HasWork {
		planned.setPlan(plan)
	} else {
		planned.loadOutputs = prior.loadOutputs
	}
	return nil
}

// plannedTarget is the table as it will be when its loads run, or nil if that is not known yet.
func plannedTarget(ctx context.Context, s *session.Session, name string) (*load.Target, error) {
	planned := s.PlannedTable(ctx, name)
	switch {
	case planned.Unknown || !s.Known():
		return nil, nil
	case planned.Creates:
		return &load.Target{Layout: planned.Layout}, nil
	}
	api, err := s.Client(ctx)
	if err != nil {
		return nil, err
	}
	live, err := table.Describe(ctx, api, name)
	if errors.Is(err, table.ErrNotFound) {
		return nil, nil // another provider may be about to create it
	} else if err != nil {
		return nil, err
	}
	indexes := map[string]item.Index{}
	maps.Copy(indexes, live.Layout.Indexes)
	for _, dropped := range planned.Dropped {
		delete(indexes, dropped)
	}
	maps.Copy(indexes, planned.Layout.Indexes)
	return &load.Target{Identity: live.Identity, Layout: item.Layout{Keys: live.Layout.Keys, Indexes: indexes}}, nil
}

func tableFate(ctx context.Context, s *session.Session, name string) load.TableFate {
	switch planned := s.PlannedTable(ctx, name); {
	case !planned.Creates:
		return load.TableStays
	case planned.MayAdopt:
		return load.TableMayBeNew
	}
	return load.TableIsNew
}
