package dataload

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
)

type dataLoadAction struct {
	session *session.Session
}

var (
	_ action.ActionWithConfigure      = (*dataLoadAction)(nil)
	_ action.ActionWithValidateConfig = (*dataLoadAction)(nil)
)

// NewAction returns the dynamodb_data_load action.
func NewAction() action.Action { return &dataLoadAction{} }

func (*dataLoadAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = TypeName
}

func (*dataLoadAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Runs a load once, as a job: no state, no drift check and no limit on rows. It checks the whole input before " +
			"the first write, and writes only what differs, so running it again resumes it. Needs Terraform 1.14 or later.",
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
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); !resp.Diagnostics.HasError() {
		config.validate(ctx, req.Config, &resp.Diagnostics)
	}
}

func (a *dataLoadAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var config loadArguments
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	send := func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
	result, err := a.run(ctx, &config, send)
	if err != nil {
		config.cannot("load", err, &resp.Diagnostics)
		return
	}
	addLoadWarnings(result.Plan.Warnings, &resp.Diagnostics)
	addLoadWarnings(result.Warnings, &resp.Diagnostics)
	if stats := result.Statistics; ctx.Err() == nil {
		send(fmt.Sprintf("Loaded %s in %s: %d written, %d deleted, %d unchanged, %d skipped, %d rejected",
			load.Count(result.Plan.RowCount, "row"), stats.Elapsed.Round(100*time.Millisecond),
			stats.Written, stats.Deleted, stats.Unchanged, stats.Skipped, stats.Rejected))
	}
}

func (a *dataLoadAction) run(ctx context.Context, config *loadArguments, send func(string)) (*load.Result, error) {
	api, err := a.session.Client(ctx)
	if err != nil {
		return nil, err
	}
	l, err := config.open(ctx, &a.session.Loads, config.options())
	if err != nil {
		return nil, err
	}
	defer operation.ReportProgress(ctx, l.Progress.String, send)()
	result, err := l.ApplyOnce(ctx, api)
	return result, session.ExplainMissingTable(err, api)
}
