package provider

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/provider/values"
)

type providerModel struct {
	Region            types.String `tfsdk:"region"`
	Profile           types.String `tfsdk:"profile"`
	AccessKey         types.String `tfsdk:"access_key"`
	SecretKey         types.String `tfsdk:"secret_key"`
	Token             types.String `tfsdk:"token"`
	InheritRole       types.Bool   `tfsdk:"inherit_role_credentials"`
	Endpoint          types.String `tfsdk:"endpoint"`
	STSEndpoint       types.String `tfsdk:"sts_endpoint"`
	STSRegion         types.String `tfsdk:"sts_region"`
	AllowedAccountIDs types.Set    `tfsdk:"allowed_account_ids"`
	AssumeRole        types.List   `tfsdk:"assume_role"`
	DefaultTags       types.Object `tfsdk:"default_tags"`
}

type assumeRoleModel struct {
	RoleARN           types.String `tfsdk:"role_arn"`
	SessionName       types.String `tfsdk:"session_name"`
	Duration          types.String `tfsdk:"duration"`
	ExternalID        types.String `tfsdk:"external_id"`
	SourceIdentity    types.String `tfsdk:"source_identity"`
	Tags              types.Map    `tfsdk:"tags"`
	TransitiveTagKeys types.Set    `tfsdk:"transitive_tag_keys"`
	Policy            types.String `tfsdk:"policy"`
	PolicyARNs        types.Set    `tfsdk:"policy_arns"`
	MFASerial         types.String `tfsdk:"mfa_serial_number"`
	MFACode           types.String `tfsdk:"mfa_token_code"`
}

func unknownConnectionArguments(config tfsdk.Config) []string {
	var arguments map[string]tftypes.Value
	if err := config.Raw.As(&arguments); err != nil {
		return []string{"configuration"}
	}
	var unknown []string
	for name, value := range arguments {
		if name != "default_tags" && !value.IsFullyKnown() {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	return unknown
}

func (m providerModel) defaultTags() types.Map {
	if m.DefaultTags.IsUnknown() {
		return types.MapUnknown(types.StringType)
	}
	if tags, ok := m.DefaultTags.Attributes()["tags"].(types.Map); ok {
		return tags
	}
	return types.MapNull(types.StringType)
}

// roles gives nothing for blocks that are unknown as a whole.
func (m providerModel) roles(ctx context.Context, diags *diag.Diagnostics) []assumeRoleModel {
	var roles []assumeRoleModel
	diags.Append(m.AssumeRole.ElementsAs(ctx, &roles, true)...)
	return roles
}

// settings needs a model that is known and valid.
func (m providerModel) settings(ctx context.Context, diags *diag.Diagnostics) connect.Settings {
	settings := connect.Settings{
		Region:            m.Region.ValueString(),
		Profile:           m.Profile.ValueString(),
		AccessKey:         m.AccessKey.ValueString(),
		SecretKey:         m.SecretKey.ValueString(),
		Token:             m.Token.ValueString(),
		InheritRole:       m.InheritRole.ValueBool(),
		Endpoint:          m.Endpoint.ValueString(),
		STSEndpoint:       m.STSEndpoint.ValueString(),
		STSRegion:         m.STSRegion.ValueString(),
		AllowedAccountIDs: knownSetStrings(m.AllowedAccountIDs),
	}
	for _, role := range m.roles(ctx, diags) {
		settings.Roles = append(settings.Roles, role.role())
	}
	return settings
}

// role leaves out what is unknown or malformed, which validation reports.
func (m assumeRoleModel) role() connect.Role {
	duration, _ := time.ParseDuration(m.Duration.ValueString())
	// STS counts a policy's blanks against its limit.
	policy := jsontext.Value(m.Policy.ValueString())
	_ = policy.Compact()
	return connect.Role{
		ARN:               m.RoleARN.ValueString(),
		SessionName:       m.SessionName.ValueString(),
		Duration:          duration,
		ExternalID:        m.ExternalID.ValueString(),
		SourceIdentity:    m.SourceIdentity.ValueString(),
		Tags:              values.StringMap(m.Tags),
		TransitiveTagKeys: knownSetStrings(m.TransitiveTagKeys),
		Policy:            string(policy),
		PolicyARNs:        knownSetStrings(m.PolicyARNs),
		MFASerial:         m.MFASerial.ValueString(),
		MFACode:           m.MFACode.ValueString(),
	}
}

// knownSetStrings gives "" for a null member, so that validation refuses it.
func knownSetStrings(set types.Set) []string {
	var known []string
	for _, element := range set.Elements() {
		if text, ok := element.(types.String); ok && !text.IsUnknown() {
			known = append(known, text.ValueString())
		}
	}
	return known
}
