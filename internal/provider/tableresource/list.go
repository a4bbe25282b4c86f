package tableresource

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/table"
)

var _ list.ListResourceWithConfigure = (*tableResource)(nil)

// NewList returns the dynamodb_table list resource.
func NewList() list.ListResource { return &tableResource{} }

func (*tableResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = listschema.Schema{
		MarkdownDescription: "Lists the tables of the provider's account and region for `terraform query`, which can write their configuration and import blocks.",
		Attributes: map[string]listschema.Attribute{
			"name_prefix": listschema.StringAttribute{Optional: true, MarkdownDescription: "List only the tables whose names start with this. Default: all."},
		},
	}
}

func (r *tableResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	failed := func(err error) list.ListResult {
		return list.ListResult{Diagnostics: diag.Diagnostics{diag.NewErrorDiagnostic("Cannot list tables", operation.Sentence(err))}}
	}
	var prefix types.String
	if diags := req.Config.GetAttribute(ctx, path.Root("name_prefix"), &prefix); diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		api, err := r.session.Client(ctx)
		if err != nil {
			yield(failed(err))
			return
		}
		var listed int64
		for name, err := range table.Names(ctx, api) {
			if err != nil {
				yield(failed(err))
				return
			}
			if !strings.HasPrefix(name, prefix.ValueString()) {
				continue
			}
			result, exists := r.listResult(ctx, api, req, name)
			if !exists {
				continue
			}
			listed++
			if !yield(result) || listed == req.Limit {
				return
			}
		}
	}
}

// listResult reads the table as an import would, if Terraform asks for more than its identity.
func (r *tableResource) listResult(ctx context.Context, api *dynamodb.Client, req list.ListRequest, name string) (result list.ListResult, exists bool) {
	result = req.NewListResult(ctx)
	result.DisplayName = name
	found, err := table.Describe(ctx, api, name)
	if errors.Is(err, table.ErrNotFound) || (err == nil && found.Deleting()) {
		return result, false
	}
	state, diags := tfsdk.State{Schema: result.Resource.Schema, Raw: result.Resource.Raw}, &result.Diagnostics
	if err == nil {
		diags.Append(nameTable(ctx, &state, result.Identity, identityOf(name, found.Home))...)
	}
	if err == nil && req.IncludeResource {
		var imported model
		diags.Append(state.Get(ctx, &imported)...)
		err = r.takeOver(ctx, api, found, &imported)
		diags.Append(result.Resource.Set(ctx, &imported)...)
	}
	if err != nil {
		diags.AddError(operation.CannotTable("read", name), operation.Sentence(err))
	}
	return result, !errors.Is(err, table.ErrNotFound)
}
