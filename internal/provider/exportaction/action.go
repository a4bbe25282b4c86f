// Package exportaction is the dynamodb_export action.
package exportaction

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/export"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/reshaping"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

type exportAction struct {
	session *session.Session
}

var (
	_ action.ActionWithConfigure      = (*exportAction)(nil)
	_ action.ActionWithValidateConfig = (*exportAction)(nil)
)

// New returns the dynamodb_export action.
func New() action.Action { return &exportAction{} }

type exportModel struct {
	TableName    types.String `tfsdk:"table_name"`
	Path         types.String `tfsdk:"path"`
	Overwrite    types.Bool   `tfsdk:"overwrite"`
	MaxReadUnits types.Int64  `tfsdk:"max_read_units_per_second"`
	reshaping.Arguments
}

func (*exportAction) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_export"
}

func (a *exportAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.session = session.From(req.ProviderData)
}

func (*exportAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Writes a table to a file in the order of its keys, as YAML or as lines of DynamoDB JSON. " +
			"A load reads the file back exactly. It appears whole or not at all. The [guide](../guides/export.md) has the formats and the IAM actions. Needs Terraform 1.14 or later.",
		Attributes: map[string]schema.Attribute{
			"table_name": schema.StringAttribute{Required: true, MarkdownDescription: "Name or ARN of the table."},
			"path": schema.StringAttribute{
				Required: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
				MarkdownDescription: "File to write, such as `products.yaml` or `s3://bucket/products.jsonl.gz`. It is YAML if the name ends in `.yaml` or `.yml`, " +
					"and is compressed if `.gz` or `.zst` follows. A local file has mode 0600, and missing folders are created.",
			},
			"max_read_units_per_second": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)}, MarkdownDescription: session.MaxReadUnitsDescription,
			},
			"where":          schema.StringAttribute{Optional: true, MarkdownDescription: reshaping.WhereDescription},
			"derived_fields": schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: reshaping.DerivedFieldsDescription},
			"rename_fields":  schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: reshaping.RenameFieldsDescription},
			"remove_fields":  schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: reshaping.RemoveFieldsDescription},
			"overwrite": schema.BoolAttribute{
				Optional: true, MarkdownDescription: "Replace an existing file, once the new one is whole. Default `false`.",
			},
		},
	}
}

func (*exportAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	var model exportModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if !resp.Diagnostics.HasError() {
		model.Validate("Invalid arguments for an export", &resp.Diagnostics)
	}
}

func (a *exportAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var model exportModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	send := func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
	job := &export.Export{Path: model.Path.ValueString(), Overwrite: model.Overwrite.ValueBool()}
	stop := operation.ReportProgress(ctx, func() string { return fmt.Sprintf("Items so far: %d", job.Items()) }, send)
	err := a.run(ctx, &model, job)
	stop()
	if err != nil {
		resp.Diagnostics.AddError(operation.CannotTable("export", model.TableName.ValueString()), operation.Sentence(err))
		return
	}
	if len(job.Warnings) > 0 {
		resp.Diagnostics.AddWarning("Check the export to "+job.Path, strings.Join(job.Warnings, ".\n")+".")
	}
	if ctx.Err() == nil {
		send(fmt.Sprintf("Wrote %s; items: %d", job.Path, job.Items()))
	}
}

func (a *exportAction) run(ctx context.Context, model *exportModel, job *export.Export) (err error) {
	model.AddTo(&job.Reshaping)
	job.Reshaping, err = a.session.WithPseudonymKey(job.Reshaping)
	if err != nil {
		return err
	}
	name := model.TableName.ValueString()
	client, described, err := a.session.OpenForReading(ctx, name, "", model.MaxReadUnits.ValueInt64())
	if err != nil {
		return err
	}
	job.Table.Layout = described.Layout
	if export.IsYAML(job.Path) {
		job.Table.TTLAttribute, err = a.ttlAttribute(ctx, name)
		if err != nil {
			return err
		}
	}
	return job.Run(ctx, client, &a.session.Files)
}

// ttlAttribute is empty if the table has none, or if the role may not ask.
func (a *exportAction) ttlAttribute(ctx context.Context, name string) (string, error) {
	api, err := a.session.ClientFor(ctx, name)
	if err != nil {
		return "", err
	}
	live, err := a.session.Inspect(ctx, api, name, table.Describe)
	if err != nil {
		return "", err
	}
	return aws.ToString(live.TTLAttribute), nil
}
