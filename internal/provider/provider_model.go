package provider

import (
	"context"
	"encoding/json/jsontext"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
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
	ConfigFiles       types.List   `tfsdk:"shared_config_files"`
	CredentialsFiles  types.List   `tfsdk:"shared_credentials_files"`
	WebIdentity       types.Object `tfsdk:"assume_role_with_web_identity"`
	InheritRole       types.Bool   `tfsdk:"inherit_role_credentials"`
	Endpoint          types.String `tfsdk:"endpoint"`
	S3Endpoint        types.String `tfsdk:"s3_endpoint"`
	STSEndpoint       types.String `tfsdk:"sts_endpoint"`
	STSRegion         types.String `tfsdk:"sts_region"`
	AllowedAccountIDs types.Set    `tfsdk:"allowed_account_ids"`
	AssumeRole        types.List   `tfsdk:"assume_role"`
	PseudonymKey      types.String `tfsdk:"pseudonym_key"`
	DefaultTags       types.Object `tfsdk:"default_tags"`
}

// roleModel holds the arguments that both kinds of role block have.
type roleModel struct {
	RoleARN     types.String `tfsdk:"role_arn"`
	SessionName types.String `tfsdk:"session_name"`
	Duration    types.String `tfsdk:"duration"`
	Policy      types.String `tfsdk:"policy"`
	PolicyARNs  types.Set    `tfsdk:"policy_arns"`
}

type webIdentityModel struct {
	roleModel
	Token     types.String `tfsdk:"web_identity_token"`
	TokenFile types.String `tfsdk:"web_identity_token_file"`
}

type assumeRoleModel struct {
	roleModel
	ExternalID        types.String `tfsdk:"external_id"`
	SourceIdentity    types.String `tfsdk:"source_identity"`
	Tags              types.Map    `tfsdk:"tags"`
	TransitiveTagKeys types.Set    `tfsdk:"transitive_tag_keys"`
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

// webIdentity gives nil for a block that is absent, or unknown as a whole.
func (m providerModel) webIdentity(ctx context.Context, diags *diag.Diagnostics) *webIdentityModel {
	if m.WebIdentity.IsNull() || m.WebIdentity.IsUnknown() {
		return nil
	}
	var identity webIdentityModel
	diags.Append(m.WebIdentity.As(ctx, &identity, basetypes.ObjectAsOptions{})...)
	return &identity
}

// settings needs a model that is known and valid.
func (m providerModel) settings(ctx context.Context, diags *diag.Diagnostics) connect.Settings {
	settings := connect.Settings{
		Region:            m.Region.ValueString(),
		Profile:           m.Profile.ValueString(),
		AccessKey:         m.AccessKey.ValueString(),
		SecretKey:         m.SecretKey.ValueString(),
		Token:             m.Token.ValueString(),
		ConfigFiles:       paths(m.ConfigFiles),
		CredentialsFiles:  paths(m.CredentialsFiles),
		InheritRole:       m.InheritRole.ValueBool(),
		Endpoint:          m.Endpoint.ValueString(),
		S3Endpoint:        m.S3Endpoint.ValueString(),
		STSEndpoint:       m.STSEndpoint.ValueString(),
		STSRegion:         m.STSRegion.ValueString(),
		AllowedAccountIDs: knownSetStrings(m.AllowedAccountIDs),
	}
	if identity := m.webIdentity(ctx, diags); identity != nil {
		settings.WebIdentity = &connect.WebIdentity{Role: identity.role(), Token: identity.Token.ValueString(), TokenFile: identity.TokenFile.ValueString()}
	}
	for _, role := range m.roles(ctx, diags) {
		settings.Roles = append(settings.Roles, role.role())
	}
	return settings
}

// role leaves out what is unknown or malformed, which validation reports.
func (m roleModel) role() connect.Role {
	duration, _ := time.ParseDuration(m.Duration.ValueString())
	// STS counts a policy's blanks against its limit.
	policy := jsontext.Value(m.Policy.ValueString())
	_ = policy.Compact()
	return connect.Role{
		ARN:         m.RoleARN.ValueString(),
		SessionName: m.SessionName.ValueString(),
		Duration:    duration,
		Policy:      string(policy),
		PolicyARNs:  knownSetStrings(m.PolicyARNs),
	}
}

func (m assumeRoleModel) role() connect.Role {
	role := m.roleModel.role()
	role.ExternalID, role.SourceIdentity = m.ExternalID.ValueString(), m.SourceIdentity.ValueString()
	role.Tags, role.TransitiveTagKeys = values.StringMap(m.Tags), knownSetStrings(m.TransitiveTagKeys)
	role.MFASerial, role.MFACode = m.MFASerial.ValueString(), m.MFACode.ValueString()
	return role
}

// paths leaves out empty strings, which count as unset.
func paths(list types.List) []string {
	return slices.DeleteFunc(values.Strings(list.Elements()), func(path string) bool { return path == "" })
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
