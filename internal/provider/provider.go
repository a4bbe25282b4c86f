// Package provider holds the provider block and the plugin server. Each Terraform type has a package
// below this one, and no package elsewhere imports the framework.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/provider/bulkputaction"
	"terraform-provider-dynamodb/internal/provider/dataload"
	"terraform-provider-dynamodb/internal/provider/exportaction"
	"terraform-provider-dynamodb/internal/provider/functions"
	"terraform-provider-dynamodb/internal/provider/items"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/tableresource"
	"terraform-provider-dynamodb/internal/provider/tableschema"
)

type dynamoDBProvider struct {
	version string
}

var (
	_ provider.ProviderWithValidateConfig = (*dynamoDBProvider)(nil)
	_ provider.ProviderWithFunctions      = (*dynamoDBProvider)(nil)
	_ provider.ProviderWithActions        = (*dynamoDBProvider)(nil)
	_ provider.ProviderWithListResources  = (*dynamoDBProvider)(nil)
)

// New returns the provider's constructor, as the framework takes it.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return &dynamoDBProvider{version: version} }
}

func (p *dynamoDBProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "dynamodb"
	resp.Version = p.version
}

func (p *dynamoDBProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var config providerModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if resp.Diagnostics.HasError() {
		return
	}
	var settings connect.Settings
	unknown := unknownConnectionArguments(req.Config)
	if len(unknown) == 0 {
		settings = config.settings(ctx, &resp.Diagnostics)
		settings.Version = p.version
	} else if req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
	}
	if resp.Diagnostics.HasError() {
		return
	}
	s := session.New(settings, unknown, config.defaultTags())
	s.PseudonymKey = expression.Key(config.PseudonymKey.ValueString())
	resp.ResourceData, resp.DataSourceData, resp.ActionData, resp.ListResourceData = s, s, s, s
	// These two cannot wait for the first call, which may not come before the apply:
	// by then a code is stale, and a plan for the wrong account has been approved.
	if settings.UsesMFA() || len(settings.AllowedAccountIDs) > 0 {
		if _, err := s.Client(ctx); err != nil {
			resp.Diagnostics.AddError("Cannot sign in to AWS", operation.Sentence(err))
		}
	}
}

func (*dynamoDBProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{tableresource.New, dataload.NewResource}
}

func (*dynamoDBProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{tableresource.NewList}
}

func (*dynamoDBProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{tableschema.New, items.New}
}

func (*dynamoDBProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{functions.NewEncodeItem, functions.NewDecodeItem}
}

func (*dynamoDBProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{dataload.NewAction, exportaction.New, bulkputaction.New}
}
