// Package dataload is dynamodb_data_load, as a resource and as an action.
package dataload

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/splice"
	"terraform-provider-dynamodb/internal/table"
)

// TypeName is the name of both the resource and the action.
const TypeName = "dynamodb_data_load"

type dataLoadResource struct {
	session *session.Session
}

var (
	_ resource.ResourceWithConfigure      = (*dataLoadResource)(nil)
	_ resource.ResourceWithValidateConfig = (*dataLoadResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*dataLoadResource)(nil)
)

// NewResource returns the dynamodb_data_load resource.
func NewResource() resource.Resource { return &dataLoadResource{} }

func (*dataLoadResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = TypeName
}

func (r *dataLoadResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.session = session.From(req.ProviderData)
}

func (*dataLoadResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config dataLoadModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if !resp.Diagnostics.HasError() {
		config.validate(ctx, req.Config, &resp.Diagnostics)
	}
}

// Create returns no state if it fails. That would taint the load, and the next apply
// would delete what it wrote instead of adopting it.
func (r *dataLoadResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var planned dataLoadModel
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &planned)...)
	limited, cancel := withTimeout(ctx, "create", planned.Timeouts.Create, diags)
	defer cancel()
	if diags.HasError() {
		return
	}
	view, err := viewTable(limited, r.session, planned.TableName.ValueString(), table.WaitUsable)
	var saved *manifest.Manifest
	if err == nil {
		saved, err = r.load(limited, view, &planned, nil, nil, diags)
	}
	if err != nil {
		planned.cannot("load", err, diags)
		return
	}
	planned.saveManifest(ctx, saved, diags)
	diags.Append(resp.State.Set(ctx, &planned)...)
}

// Read leaves the private state as it is unless it finds something new. Any change to it
// makes `plan -refresh-only -detailed-exitcode` report drift.
func (r *dataLoadResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state dataLoadModel
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	limited, cancel := withTimeout(ctx, "read", state.Timeouts.Read, diags)
	defer cancel()
	if diags.HasError() || !r.session.Known() {
		return
	}
	r.session.RefreshedLoads.Store(true)
	m, err := readManifest(ctx)
	changed := false
	if m != nil {
		changed, err = r.refresh(limited, state.options(), m)
	}
	if err != nil {
		diags.AddError(state.summary("check the items in"), operation.WithDestroyAdvice(err))
	}
	if err != nil || m == nil {
		return
	}
	if changed {
		state.saveManifest(ctx, m, diags)
	} else {
		r.session.Manifests.Share(splice.HeldPrivate(ctx).Bytes, m)
	}
	state.setDrift(load.DriftIn(m, state.options()))
	diags.Append(resp.State.Set(ctx, &state)...)
}

func (r *dataLoadResource) refresh(ctx context.Context, options load.Options, m *manifest.Manifest) (changed bool, err error) {
	r.session.Loads.NoteAdoptions(options.Table, m)
	view, err := viewLoadedTable(ctx, r.session, options.Table, m)
	if err != nil {
		return false, err
	}
	return r.session.Loads.Refresh(ctx, options, view.now(m), m)
}

// Update saves the manifest even if it fails, under the old arguments, so that the
// load knows every item that it may have written and plans the rest again.
func (r *dataLoadResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var planned, prior dataLoadModel
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &planned)...)
	diags.Append(req.State.Get(ctx, &prior)...)
	limited, cancel := withTimeout(ctx, "update", planned.Timeouts.Update, diags)
	defer cancel()
	if diags.HasError() {
		return
	}
	if !planned.Statistics.IsUnknown() { // Only arguments have changed.
		resp.State.Raw = req.Plan.Raw
		return
	}
	if planned.UseBatch.IsUnknown() { // Only keepUseBatch leaves it so, and the configuration has none.
		planned.UseBatch = types.BoolNull()
	}
	m, err := r.sharedManifest(ctx)
	if err == nil {
		m, err = r.update(limited, &planned, &prior, m, diags)
		planned.saveManifest(ctx, m, diags)
	}
	if err != nil {
		planned.cannot("load", err, diags)
		return
	}
	diags.Append(resp.State.Set(ctx, &planned)...)
}

// update returns the manifest to save, if any, also after an error.
func (r *dataLoadResource) update(ctx context.Context, planned, prior *dataLoadModel, m *manifest.Manifest, diags *diag.Diagnostics) (*manifest.Manifest, error) {
	priorName := prior.TableName.ValueString()
	view, err := viewTable(ctx, r.session, planned.TableName.ValueString(), table.WaitUsable)
	if err != nil {
		return r.session.Loads.Abandon(priorName, m), err
	}
	if m == nil || view.continues(priorName, m) {
		return r.load(ctx, view, planned, prior, m, diags)
	}
	// Until both halves of a move have succeeded, the state stays with the old table.
	moved, err := r.load(ctx, view, planned, nil, nil, diags)
	if err != nil {
		return nil, err
	}
	if remaining, err := r.destroy(ctx, prior, m, diags); err != nil {
		return remaining, fmt.Errorf("the rows are loaded, but the items in table %q are not all deleted: %w", priorName, err)
	}
	return moved, nil
}

// load runs the load, and fills in the outputs that the plan left unknown. It returns
// the manifest to save, if any, also after an error.
func (r *dataLoadResource) load(ctx context.Context, view *tableView, planned, prior *dataLoadModel, m *manifest.Manifest, diags *diag.Diagnostics) (*manifest.Manifest, error) {
	target, err := view.forApply(m)
	var l *load.Load
	if err == nil {
		l, err = planned.open(ctx, r.session, planned.options(), prior)
	}
	if err != nil {
		return r.session.Loads.Abandon(view.name, m), err
	}
	defer logProgress(ctx, l.Table, &l.Progress)()
	result, err := l.Apply(ctx, target, m, planned.approved())
	addWarnings(r.session, result.Warnings, diags)
	if err == nil {
		planned.setResult(result)
	}
	return result.Manifest, err
}

func (r *dataLoadResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state dataLoadModel
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	limited, cancel := withTimeout(ctx, "delete", state.Timeouts.Delete, diags)
	defer cancel()
	if diags.HasError() || state.options().OnDestroy == load.DestroyKeep {
		return
	}
	m, err := r.sharedManifest(ctx)
	switch {
	case m != nil:
		m, err = r.destroy(limited, &state, m, diags)
		state.saveManifest(ctx, m, diags)
	case err == nil:
		diags.AddWarning(fmt.Sprintf("Deleted nothing from table %q", state.TableName.ValueString()),
			"Terraform does not pass on a tainted load's record of its items, so they stay in the table. "+
				"A load that replaces it adopts the items that match its rows.")
	}
	if err != nil {
		state.cannot("delete the items in", err, diags)
	}
}

// destroy returns the manifest to save after an error, if any.
func (r *dataLoadResource) destroy(ctx context.Context, state *dataLoadModel, m *manifest.Manifest, diags *diag.Diagnostics) (*manifest.Manifest, error) {
	options := state.options()
	view, err := viewLoadedTable(ctx, r.session, options.Table, m)
	if err != nil || view.live == nil {
		return nil, err
	}
	var progress load.Progress
	defer logProgress(ctx, options.Table, &progress)()
	result, err := r.session.Loads.Destroy(ctx, options, *view.now(m), m, &progress)
	addWarnings(r.session, result.Warnings, diags)
	return result.Manifest, err
}

func logProgress(ctx context.Context, table string, progress *load.Progress) (stop func()) {
	ctx = tflog.SetField(ctx, "table", table)
	return operation.ReportProgress(ctx, progress.String, func(status string) { tflog.Info(ctx, status) })
}
