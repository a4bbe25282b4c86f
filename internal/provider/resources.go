package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func (*dynamoDBProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{newDataLoadResource}
}
