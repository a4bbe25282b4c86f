// Package exportaction is the dynamodb_export action.
package exportaction

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/export"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
)

type exportAction struct {
	session *session.Session
}

var _ action.ActionWithConfigure = (*exportAction)(nil)

// New returns the dynamodb_export action.
func New() action.Action { return &exportAction{} }

type exportModel struct {
	TableName    string      `tfsdk:"table_name"`
	Path         string      `tfsdk:"path"`
	Overwrite    types.Bool  `tfsdk:"overwrite"`
	MaxReadUnits types.Int64 `tfsdk:"max_read_units_per_second"`
}

func (*exportAction) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_export"
}

func (a *exportAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.session = session.From(req.ProviderData)
}

func (*exportAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Writes a table to a file, one `{\"Item\": …}` line of DynamoDB JSON for each item, in no set order. " +
			"A load reads the file back exactly. It has mode 0600, and appears whole or not at all. " +
			"The table is scanned in parallel: writes made meanwhile may or may not be in the file. Needs Terraform 1.14 or later.",
		Attributes: map[string]schema.Attribute{
			"table_name": schema.StringAttribute{Required: true, MarkdownDescription: "Name or ARN of the table."},
			"path": schema.StringAttribute{
				Required: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
				MarkdownDescription: "File to write, such as `backup/products.jsonl.gz`. It is compressed if the name ends in `.gz` or `.zst`. " +
					"Missing folders are created.",
			},
			"max_read_units_per_second": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)}, MarkdownDescription: session.MaxReadUnitsDescription,
			},
			"overwrite": schema.BoolAttribute{
				Optional: true, MarkdownDescription: "Replace an existing file, once the new one is whole. Default `false`.",
			},
		},
	}
}

func (a *exportAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var model exportModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	send := func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
	job := &export.Export{Path: model.Path, Overwrite: model.Overwrite.ValueBool()}
	stop := operation.ReportProgress(ctx, func() string { return fmt.Sprintf("Items so far: %d", job.Items()) }, send)
	client, _, err := a.session.OpenForReading(ctx, model.TableName, "", model.MaxReadUnits.ValueInt64())
	if err == nil {
		err = job.Run(ctx, client)
	}
	stop()
	if err != nil {
		resp.Diagnostics.AddError(operation.CannotTable("export", model.TableName), operation.Sentence(err))
	} else if ctx.Err() == nil {
		send(fmt.Sprintf("Wrote %s; items: %d", model.Path, job.Items()))
	}
}
