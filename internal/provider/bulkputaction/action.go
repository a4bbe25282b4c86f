// Package bulkputaction is the dynamodb_bulk_put action.
package bulkputaction

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/bulkput"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

type bulkPutAction struct {
	session *session.Session
}

var (
	_ action.ActionWithConfigure      = (*bulkPutAction)(nil)
	_ action.ActionWithValidateConfig = (*bulkPutAction)(nil)
	_ action.ActionWithModifyPlan     = (*bulkPutAction)(nil)
)

// New returns the dynamodb_bulk_put action.
func New() action.Action { return &bulkPutAction{} }

type bulkPutModel struct {
	TableName     types.String `tfsdk:"table_name"`
	Source        types.String `tfsdk:"source"`
	Format        types.String `tfsdk:"format"`
	Compression   types.String `tfsdk:"compression"`
	ErrorOutput   types.String `tfsdk:"error_output"`
	MaxWriteUnits types.Int64  `tfsdk:"max_write_units_per_second"`
}

func (m bulkPutModel) job() *bulkput.Job {
	return &bulkput.Job{
		Table: m.TableName.ValueString(), Source: m.Source.ValueString(), ErrorOutput: m.ErrorOutput.ValueString(),
		Format: m.Format.ValueString(), Compression: m.Compression.ValueString(), MaxWriteUnits: m.MaxWriteUnits.ValueInt64(),
	}
}

func (*bulkPutAction) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_bulk_put"
}

func (a *bulkPutAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.session = session.From(req.ProviderData)
}

func (*bulkPutAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	choice := func(description string, choices ...string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: []validator.String{stringvalidator.OneOfCaseInsensitive(choices...)}}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Has DynamoDB itself load objects from S3 into a table that exists, so no item passes through this machine. " +
			"Each item replaces the one with its key, without a check. The action reports progress, cancels the operation on Ctrl-C, and fails if any item failed. " +
			"DynamoDB refuses a global table, and one whose index is being created. Needs Terraform 1.14 or later.",
		Attributes: map[string]schema.Attribute{
			"table_name": schema.StringAttribute{Required: true, MarkdownDescription: "Name or ARN of the table."},
			"source": schema.StringAttribute{
				Required: true, MarkdownDescription: "`s3://bucket/prefix`, in a bucket of the provider's account. Every object whose key starts with the prefix is loaded.",
			},
			"format":      choice("`DYNAMODB_JSON` (the default), with one item on each line, or `ION`.", "DYNAMODB_JSON", "ION"),
			"compression": choice("`GZIP`, `ZSTD` or `NONE` (the default).", "GZIP", "ZSTD", "NONE"),
			"error_output": schema.StringAttribute{
				Required: true, MarkdownDescription: "`s3://bucket/prefix`, outside `source`, where DynamoDB reports the items that failed.",
			},
			"max_write_units_per_second": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(bulkput.MinWriteUnits)},
				MarkdownDescription: "A ceiling on write units, of at least 1,024. By default DynamoDB chooses the pace.",
			},
		},
	}
}

func (*bulkPutAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	var model bulkPutModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() || model.Source.IsUnknown() || model.ErrorOutput.IsUnknown() {
		return
	}
	if err := model.job().Check(); err != nil {
		resp.Diagnostics.AddError("Invalid arguments for a bulk put", operation.Sentence(err))
	}
}

func (*bulkPutAction) ModifyPlan(ctx context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	var model bulkPutModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	target := "its table"
	if !model.TableName.IsUnknown() {
		target = fmt.Sprintf("table %q", model.TableName.ValueString())
	}
	resp.Diagnostics.AddWarning("A bulk put replaces items in "+target+" without a check",
		"Each item in `source` takes the place of the whole item that has its key, whoever wrote that. "+
			"The plan does not read the objects, and a failed or cancelled operation is not undone.")
}

func (a *bulkPutAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var model bulkPutModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	send := func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
	job := model.job()
	stop := operation.ReportProgress(ctx, job.Progress, send)
	err := a.run(ctx, job)
	stop()
	if err != nil {
		resp.Diagnostics.AddError(operation.CannotTable("run a bulk put on", job.Table), operation.Sentence(err))
	} else if ctx.Err() == nil {
		send(job.Progress())
	}
}

func (a *bulkPutAction) run(ctx context.Context, job *bulkput.Job) error {
	api, err := a.session.ClientFor(ctx, job.Table)
	if err != nil {
		return err
	}
	if _, err := table.WaitUsable(ctx, api, job.Table); err != nil {
		return session.ExplainMissingTable(err, api)
	}
	return job.Run(ctx, api)
}
