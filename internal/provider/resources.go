package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

var _ provider.ProviderWithListResources = (*dynamoDBProvider)(nil)

func (*dynamoDBProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{newTableResource, newDataLoadResource}
}

func (*dynamoDBProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{newTableList}
}
