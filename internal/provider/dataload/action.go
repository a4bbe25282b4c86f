package dataload

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/table"
)

type dataLoadAction struct {
	session *session.Session
}

var (
	_ action.ActionWithConfigure      = (*dataLoadAction)(nil)
	_ action.ActionWithValidateConfig = (*dataLoadAction)(nil)
	_ action.ActionWithModifyPlan     = (*dataLoadAction)(nil)
)

// NewAction returns the dynamodb_data_load action.
func NewAction() action.Action { return &dataLoadAction{} }

func (*dataLoadAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = TypeName
}

func (*dataLoadAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Runs a load once, as a job. It keeps no state, so it takes up to 2 billion rows, does not check for drift, and does not delete the items of rows that have left the input. It checks the whole input before " +
			"the first write, and writes only what differs from the table. To resume it after a failure, run it again. Needs Terraform 1.14 or later.",
		Attributes: map[string]schema.Attribute{},
	}
	for name, attribute := range loadArgumentSchemas(false) {
		resp.Schema.Attributes[name] = attribute
	}
}

func (a *dataLoadAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.session = session.From(req.ProviderData)
}

func (*dataLoadAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	var config loadArguments
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if !resp.Diagnostics.HasError() {
		config.validate(ctx, req.Config, &resp.Diagnostics)
	}
}

// ModifyPlan gives the report. It fails only at `max_deletions`, since the input and the table may still change before the action runs.
func (a *dataLoadAction) ModifyPlan(ctx context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	var config loadArguments
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if resp.Diagnostics.HasError() || !a.session.Known() || config.TableName.IsUnknown() || !inputKnown(req.Config.Raw) {
		return
	}
	warnings, err := a.plan(ctx, &config)
	if _, overLimit := errors.AsType[*load.LimitError](err); overLimit {
		config.cannot("plan the load of", err, &resp.Diagnostics)
	} else if err != nil && !errors.Is(err, values.ErrUnknown) {
		warnings = append(warnings, load.Warning{
			Summary: fmt.Sprintf("The action cannot load table %q as things stand", config.TableName.ValueString()),
			Detail:  operation.Sentence(err),
		})
	}
	addWarnings(a.session, warnings, &resp.Diagnostics)
}

func (a *dataLoadAction) plan(ctx context.Context, config *loadArguments) ([]load.Warning, error) {
	view, err := viewTable(ctx, a.session, config.TableName.ValueString(), table.Describe)
	if err != nil {
		return nil, err
	}
	target := view.forPlan(nil)
	if target == nil {
		return view.missingWarning(), nil
	}
	l, err := config.open(ctx, a.session, config.options())
	if err != nil {
		return nil, err
	}
	return l.PlanOnce(ctx, *target)
}

func (a *dataLoadAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var config loadArguments
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if resp.Diagnostics.HasError() {
		return
	}
	send := func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
	result, err := a.run(ctx, &config, send)
	if err != nil {
		config.cannot("load", err, &resp.Diagnostics)
		return
	}
	addWarnings(a.session, result.Warnings, &resp.Diagnostics)
	if ctx.Err() == nil {
		send(closingLine(config.action(), result))
	}
}

func (a *dataLoadAction) run(ctx context.Context, config *loadArguments, send func(string)) (load.Result, error) {
	view, err := viewTable(ctx, a.session, config.TableName.ValueString(), table.WaitUsable)
	if err != nil {
		return load.Result{}, err
	}
	target, err := view.forApply(nil)
	if err != nil {
		return load.Result{}, err
	}
	l, err := config.open(ctx, a.session, config.options())
	if err != nil {
		return load.Result{}, err
	}
	defer operation.ReportProgress(ctx, l.Progress.String, send)()
	return l.ApplyOnce(ctx, target)
}

func closingLine(action load.Action, result load.Result) string {
	stats := result.Statistics
	took := stats.Elapsed.Round(100 * time.Millisecond)
	if action == load.Delete {
		return fmt.Sprintf("Deleted %s in %s: %d already absent, %d rejected", load.Count(stats.Deleted, "item"), took, stats.Unchanged, stats.Rejected)
	}
	return fmt.Sprintf("Loaded %s in %s: %d written, %d deleted, %d unchanged, %d skipped, %d rejected",
		load.Count(result.Summary.RowCount, "row"), took, stats.Written, stats.Deleted, stats.Unchanged, stats.Skipped, stats.Rejected)
}
