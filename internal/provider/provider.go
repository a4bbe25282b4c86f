// Package provider holds the Terraform types. It is the only package that imports the framework.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/provider"
)

type dynamoDBProvider struct {
	version string
}

var (
	_ provider.ProviderWithValidateConfig = (*dynamoDBProvider)(nil)
	_ provider.ProviderWithFunctions      = (*dynamoDBProvider)(nil)
	_ provider.ProviderWithActions        = (*dynamoDBProvider)(nil)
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
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	s := &session{defaultTags: config.defaultTags(), unknown: unknownConnectionArguments(req.Config)}
	resp.ResourceData, resp.DataSourceData, resp.ActionData, resp.ListResourceData = s, s, s, s
	if !s.known() {
		if req.ClientCapabilities.DeferralAllowed {
			resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
		}
		return
	}
	if s.settings = config.settings(ctx, &resp.Diagnostics); resp.Diagnostics.HasError() {
		return
	}
	s.settings.Version = p.version
	// These two cannot wait for the first call, which may not come before the apply:
	// by then a code is stale, and a plan for the wrong account has been approved.
	if s.settings.UsesMFA() || len(s.settings.AllowedAccountIDs) > 0 {
		if _, err := s.client(ctx); err != nil {
			resp.Diagnostics.AddError("Cannot sign in to AWS", sentence(err))
		}
	}
}

func (*dynamoDBProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{newSchemaDataSource, newItemsDataSource}
}

func (*dynamoDBProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{newEncodeItemFunction, newDecodeItemFunction}
}

func (*dynamoDBProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{newDataLoadAction, newExportAction}
}
