package dataload

import (
	"context"
	"errors"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/source"
)

type fromTableArguments struct {
	Name               types.String  `tfsdk:"name"`
	Region             types.String  `tfsdk:"region"`
	RoleARN            types.String  `tfsdk:"role_arn"`
	ExternalID         types.String  `tfsdk:"external_id"`
	PartitionKeyValues types.List    `tfsdk:"partition_key_values"`
	SamplePercent      types.Float64 `tfsdk:"sample_percent"`
}

func fromTableSchema() schema.Attribute {
	matching := func(pattern, message string) []validator.String {
		return []validator.String{stringvalidator.RegexMatches(regexp.MustCompile(`^(`+pattern+`)?$`), message)}
	}
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "Another table to copy. The copy is a snapshot, and a plan never reads the source. " +
			"A table can be its own source only in a `delete` load. The [guide](../guides/sources.md#another-table) has the details.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{Required: true, MarkdownDescription: "The source table's name or ARN."},
			"region": schema.StringAttribute{
				Optional: true, Validators: matching(`[a-z0-9-]+`, "must be a region such as eu-west-1"),
				MarkdownDescription: "The source's region. By default, the one in its ARN, or else the provider's.",
			},
			"role_arn": schema.StringAttribute{
				Optional: true, Validators: matching(`arn:[\w-]+:iam::\d{12}:role/.+`, "must be the ARN of a role"),
				MarkdownDescription: "A role to read as, which is assumed with the provider's credentials. Its account need not be in `allowed_account_ids`. None by default.",
			},
			"external_id": schema.StringAttribute{Optional: true, MarkdownDescription: "The external id that the role demands. None by default."},
			"partition_key_values": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Read only these partitions, by Query. A binary key is given as base64. By default, the whole table is read.",
			},
			"sample_percent": schema.Float64Attribute{
				Optional: true,
				MarkdownDescription: "Read about this share of the partitions, from `0.01` to `100`, at about that share of the cost. " +
					"Each partition is read whole, and every run picks the same ones. By default, the whole table is read.",
			},
		},
	}
}

// fromTable returns nil if the argument is not set.
func (a *inputArguments) fromTable(ctx context.Context) (*source.FromTable, error) {
	if a.FromTable.IsNull() {
		return nil, nil
	}
	var from fromTableArguments
	if a.FromTable.As(ctx, &from, basetypes.ObjectAsOptions{UnhandledUnknownAsEmpty: true}).HasError() {
		return nil, errors.New("`from_table` has an unexpected type")
	}
	table := &source.FromTable{
		Name: from.Name.ValueString(), Region: from.Region.ValueString(), RoleARN: from.RoleARN.ValueString(),
		ExternalID: from.ExternalID.ValueString(), SamplePercent: from.SamplePercent.ValueFloat64Pointer(),
	}
	if !from.PartitionKeyValues.IsNull() { // An empty list must not pass for none, which reads everything.
		table.PartitionKeyValues = append([]string{}, values.Strings(from.PartitionKeyValues.Elements())...)
	}
	return table, nil
}
