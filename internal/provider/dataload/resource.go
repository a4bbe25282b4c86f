// Package dataload is dynamodb_data_load, as a resource and as an action.
package dataload

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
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
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); !resp.Diagnostics.HasError() {
		config.validate(ctx, req.Config, &resp.Diagnostics)
	}
}

// Create returns no state if it fails. That would taint the load, and the next apply
// would delete what it wrote instead of adopting it.
func (r *dataLoadResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var planned dataLoadModel
	diags := &resp.Diagnostics
	if diags.Append(req.Plan.Get(ctx, &planned)...); diags.HasError() {
		return
	}
	limited, cancel := withLoadTimeout(ctx, "create", planned.Timeouts.Create, diags)
	defer cancel()
	result, err := r.apply(limited, &planned, nil, nil, diags)
	if err != nil {
		planned.cannot("load", err, diags)
		return
	}
	planned.saveManifest(ctx, result.Manifest, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, &planned)...)
}

func (r *dataLoadResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state dataLoadModel
	diags := &resp.Diagnostics
	if diags.Append(req.State.Get(ctx, &state)...); diags.HasError() || !r.session.Known() {
		return
	}
	limited, cancel := withLoadTimeout(ctx, "read", state.Timeouts.Read, diags)
	defer cancel()
	manifest, changed, err := r.refresh(limited, &state, req.Private)
	if err != nil {
		state.cannot("check the items in", err, diags)
	} else if changed {
		state.saveManifest(ctx, manifest, resp.Private, diags)
	}
}

func (r *dataLoadResource) refresh(ctx context.Context, state *dataLoadModel, private operation.PrivateState) (manifest *load.Manifest, changed bool, err error) {
	if manifest, err = readManifest(ctx, private); manifest == nil {
		return nil, false, err
	}
	api, err := r.session.Client(ctx)
	if err != nil {
		return nil, false, err
	}
	changed, err = manifest.Refresh(ctx, api, state.options())
	return manifest, changed, err
}

// Update saves the manifest even if it fails, under the old arguments, so that the
// load knows every item that it may have written and plans the rest again.
func (r *dataLoadResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var planned, prior dataLoadModel
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &planned)...)
	if diags.Append(req.State.Get(ctx, &prior)...); diags.HasError() {
		return
	}
	if !planned.Statistics.IsUnknown() { // only arguments have changed
		resp.State.Raw = req.Plan.Raw
		return
	}
	manifest, err := readManifest(ctx, req.Private)
	if err != nil {
		planned.cannot("load", err, diags)
		return
	}
	limited, cancel := withLoadTimeout(ctx, "update", planned.Timeouts.Update, diags)
	defer cancel()
	result, err := r.apply(limited, &planned, &prior, manifest, diags)
	if result != nil {
		planned.saveManifest(ctx, result.Manifest, resp.Private, diags)
	}
	if err != nil {
		planned.cannot("load", err, diags)
		return
	}
	diags.Append(resp.State.Set(ctx, &planned)...)
}

func (r *dataLoadResource) open(ctx context.Context, planned, prior *dataLoadModel) (*load.Load, error) {
	l, err := planned.open(ctx, &r.session.Loads, planned.options())
	if err != nil {
		return nil, err
	}
	l.Reapply, l.TableFate = prior != nil && planned.reapplies(prior), tableFate(ctx, r.session, l.Table)
	return l, nil
}

// apply runs the load, and fills in the outputs that the plan left unknown.
func (r *dataLoadResource) apply(ctx context.Context, planned, prior *dataLoadModel, manifest *load.Manifest, diags *diag.Diagnostics) (*load.Result, error) {
	api, err := r.session.Client(ctx)
	if err != nil {
		return nil, err
	}
	l, err := r.open(ctx, planned, prior)
	if err != nil {
		return nil, err
	}
	digest := types.StringValue(l.SourceDigest())
	if !planned.SourceDigest.IsUnknown() && !planned.SourceDigest.Equal(digest) {
		return nil, errors.New("the input has changed since the plan was made, so nothing was written. Plan again")
	}
	defer logProgress(ctx, l.Table, &l.Progress)()
	result, err := l.Apply(ctx, api, manifest)
	if result == nil {
		return nil, session.ExplainMissingTable(err, api)
	}
	addLoadWarnings(result.Warnings, diags)
	if planned.SourceDigest = digest; planned.Changes.IsUnknown() {
		planned.setPlan(result.Plan)
	}
	planned.setResult(result)
	return result, err
}

func (r *dataLoadResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state dataLoadModel
	diags := &resp.Diagnostics
	if diags.Append(req.State.Get(ctx, &state)...); diags.HasError() || state.onDestroy() == load.Keep {
		return
	}
	limited, cancel := withLoadTimeout(ctx, "delete", state.Timeouts.Delete, diags)
	defer cancel()
	warnings, err := r.destroy(limited, &state, req.Private)
	if addLoadWarnings(warnings, diags); err != nil {
		state.cannot("delete the items in", err, diags)
	}
}

func (r *dataLoadResource) destroy(ctx context.Context, state *dataLoadModel, private operation.PrivateState) ([]load.Warning, error) {
	options := state.options()
	manifest, err := readManifest(ctx, private)
	if err != nil {
		return nil, err
	} else if manifest == nil {
		return []load.Warning{{
			Summary: fmt.Sprintf("Deleted nothing from table %q", options.Table),
			Detail: "Terraform does not pass on a tainted load's record of its items, so they stay in the table. " +
				"A load that replaces it adopts the items that match its rows.",
		}}, nil
	}
	api, err := r.session.Client(ctx)
	if err != nil {
		return nil, err
	}
	var progress load.Progress
	defer logProgress(ctx, options.Table, &progress)()
	return manifest.Destroy(ctx, api, &r.session.Loads, options, state.onDestroy(), &progress)
}

func logProgress(ctx context.Context, table string, progress *load.Progress) (stop func()) {
	ctx = tflog.SetField(ctx, "table", table)
	return operation.ReportProgress(ctx, progress.String, func(status string) { tflog.Info(ctx, status) })
}
