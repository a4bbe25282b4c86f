package provider

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/connect"
)

// STS's limits on AssumeRole.
const (
	minRoleDuration   = 15 * time.Minute
	maxRoleDuration   = 12 * time.Hour
	maxSessionTags    = 50
	maxPolicyARNs     = 10
	maxPolicyChars    = 2048
	sessionTagCharset = `^[\pL\pZ\pN_.:/=+\-@]*$`
)

// textRule keeps its pattern as text, so that only those in use are ever compiled.
type textRule struct {
	pattern  string
	min, max int
	expected string
}

var (
	regionRule      = textRule{`^[a-zA-Z0-9][a-zA-Z0-9-]*$`, 1, 63, `a region such as "eu-west-1"`}
	accountRule     = textRule{`^\d*$`, 12, 12, "account ids of 12 digits, in quotes to keep leading zeros"}
	roleARNRule     = textRule{`^arn:[\w-]+:iam::\d{12}:role/\S+$`, 20, 2048, `an ARN such as "arn:aws:iam::111122223333:role/seeder"`}
	policyARNRule   = textRule{`^arn:[\w-]+:iam::[\w-]+:policy/\S+$`, 20, 2048, `ARNs such as "arn:aws:iam::aws:policy/ReadOnlyAccess"`}
	sessionNameRule = textRule{`^[\w+=,.@-]*$`, 2, 64, "2 to 64 letters, digits or _+=,.@-"}
	externalIDRule  = textRule{`^[\w+=,.@:/-]*$`, 2, 1224, "2 to 1,224 letters, digits or _+=,.@:/-"}
	mfaSerialRule   = textRule{`^[\w+=,.@:/-]*$`, 9, 256, "the ARN or serial number of an MFA device, 9 to 256 characters"}
	mfaCodeRule     = textRule{`^\d*$`, 6, 6, "six digits, in quotes to keep leading zeros"}
	tagKeyRule      = textRule{sessionTagCharset, 1, 128, "keyed by 1 to 128 letters, digits, spaces or _.:/=+-@"}
	tagValueRule    = textRule{sessionTagCharset, 0, 256, "values of up to 256 letters, digits, spaces or _.:/=+-@"}
)

// Terraform prints the line of an argument that an error points at, so none points at these.
var secretArguments = []string{"access_key", "secret_key", "token", "external_id", "mfa_token_code", "web_identity_token", "web_identity_token_file", "endpoint", "s3_endpoint", "sts_endpoint"}

// argumentCheck reports faults in the arguments of one block. It never quotes a
// value, which may be a secret.
type argumentCheck struct {
	block path.Path
	diags *diag.Diagnostics
}

func (c argumentCheck) fail(name, format string, args ...any) {
	at := c.block.AtName(name)
	problem := diag.NewErrorDiagnostic("Invalid provider argument", fmt.Sprintf("`%s` %s.", at, fmt.Sprintf(format, args...)))
	if slices.Contains(secretArguments, name) {
		c.diags.Append(problem)
	} else {
		c.diags.Append(diag.WithPath(at, problem))
	}
}

func (c argumentCheck) each(name string, rule textRule, texts ...string) {
	for _, text := range texts {
		if n := utf8.RuneCountInString(text); n < rule.min || n > rule.max || !regexp.MustCompile(rule.pattern).MatchString(text) {
			c.fail(name, "must be %s", rule.expected)
		}
	}
}

func (c argumentCheck) optional(name string, rule textRule, value types.String) {
	if value.ValueString() != "" {
		c.each(name, rule, value.ValueString())
	}
}

// needs passes while the other argument is unknown.
func (c argumentCheck) needs(name string, value types.String, otherName string, other types.String) {
	if value.ValueString() != "" && !other.IsUnknown() && other.ValueString() == "" {
		c.fail(name, "needs `%s` too", otherName)
	}
}

func (*dynamoDBProvider) ValidateConfig(ctx context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	var config providerModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if resp.Diagnostics.HasError() {
		return
	}
	config.validate(argumentCheck{path.Empty(), &resp.Diagnostics})
	if identity := config.webIdentity(ctx, &resp.Diagnostics); identity != nil {
		identity.validate(argumentCheck{path.Root("assume_role_with_web_identity"), &resp.Diagnostics})
	}
	var inherited []string
	for i, role := range config.roles(ctx, &resp.Diagnostics) {
		check := argumentCheck{path.Root("assume_role").AtListIndex(i), &resp.Diagnostics}
		role.validate(check)
		role.validateTags(check, inherited)
		inherited = append(inherited, knownSetStrings(role.TransitiveTagKeys)...)
	}
}

func (m providerModel) validate(check argumentCheck) {
	check.optional("region", regionRule, m.Region)
	check.optional("sts_region", regionRule, m.STSRegion)
	check.each("allowed_account_ids", accountRule, knownSetStrings(m.AllowedAccountIDs)...)
	check.needs("access_key", m.AccessKey, "secret_key", m.SecretKey)
	check.needs("secret_key", m.SecretKey, "access_key", m.AccessKey)
	check.needs("token", m.Token, "access_key", m.AccessKey)
	for name, endpoint := range map[string]types.String{"endpoint": m.Endpoint, "s3_endpoint": m.S3Endpoint, "sts_endpoint": m.STSEndpoint} {
		if _, err := connect.EndpointURL(endpoint.ValueString()); err != nil {
			check.fail(name, "%v", err)
		}
	}
	for name, given := range map[string]bool{
		"profile":                       m.Profile.ValueString() != "",
		"access_key":                    m.AccessKey.ValueString() != "",
		"shared_config_files":           len(paths(m.ConfigFiles)) > 0,
		"shared_credentials_files":      len(paths(m.CredentialsFiles)) > 0,
		"assume_role_with_web_identity": !m.WebIdentity.IsNull() && !m.WebIdentity.IsUnknown(),
	} {
		if m.InheritRole.ValueBool() && given {
			check.fail(name, "conflicts with `inherit_role_credentials`; remove one of them")
		}
	}
}

func (m webIdentityModel) validate(check argumentCheck) {
	check.optional("role_arn", roleARNRule, m.RoleARN)
	m.validateSession(check)
	if m.Token.ValueString() != "" && m.TokenFile.ValueString() != "" {
		check.fail("web_identity_token", "conflicts with `web_identity_token_file`; remove one of them")
	}
}

func (m assumeRoleModel) validate(check argumentCheck) {
	if !m.RoleARN.IsUnknown() && !m.RoleARN.IsNull() {
		check.each("role_arn", roleARNRule, m.RoleARN.ValueString())
	}
	m.validateSession(check)
	check.optional("source_identity", sessionNameRule, m.SourceIdentity)
	check.optional("external_id", externalIDRule, m.ExternalID)
	check.optional("mfa_serial_number", mfaSerialRule, m.MFASerial)
	check.optional("mfa_token_code", mfaCodeRule, m.MFACode)
	check.needs("mfa_token_code", m.MFACode, "mfa_serial_number", m.MFASerial)
}

func (m roleModel) validateSession(check argumentCheck) {
	role := m.role()
	check.optional("session_name", sessionNameRule, m.SessionName)
	if m.Duration.ValueString() != "" && (role.Duration < minRoleDuration || role.Duration > maxRoleDuration) {
		check.fail("duration", `must be from 15 minutes to 12 hours, written like "15m" or "1h30m"`)
	}
	check.each("policy_arns", policyARNRule, role.PolicyARNs...)
	if len(role.PolicyARNs) > maxPolicyARNs {
		check.fail("policy_arns", "has %d policies, and STS allows %d", len(role.PolicyARNs), maxPolicyARNs)
	}
	if policy := jsontext.Value(role.Policy); role.Policy != "" && (!policy.IsValid() || policy.Kind() != '{') {
		check.fail("policy", "must be one JSON object, such as jsonencode() returns")
	}
	if strings.ContainsFunc(role.Policy, func(r rune) bool { return r > unicode.MaxLatin1 }) {
		check.fail("policy", "has a character beyond U+00FF, which STS refuses")
	}
	if n := utf8.RuneCountInString(role.Policy + strings.Join(role.PolicyARNs, "")); n > maxPolicyChars {
		check.fail("policy", "and `policy_arns` take %d characters together, and STS allows %d", n, maxPolicyChars)
	}
}

// validateTags takes the transitive keys of the roles earlier in the chain.
func (m assumeRoleModel) validateTags(check argumentCheck, inherited []string) {
	role := m.role()
	keys := slices.Sorted(maps.Keys(role.Tags))
	if len(keys) > maxSessionTags {
		check.fail("tags", "has %d tags, and STS allows %d", len(keys), maxSessionTags)
		return
	}
	check.each("tags", tagKeyRule, keys...)
	check.each("tags", tagValueRule, slices.Collect(maps.Values(role.Tags))...)
	for i, key := range keys {
		if hasTagKey(keys[:i], key) {
			check.fail("tags", "has key %q twice, as STS ignores case", key)
		}
		if hasTagKey(inherited, key) {
			check.fail("tags", "cannot set %q, which is in `transitive_tag_keys` of an earlier role", key)
		}
	}
	for _, key := range role.TransitiveTagKeys {
		if !m.Tags.IsUnknown() && !hasTagKey(keys, key) && !hasTagKey(inherited, key) {
			check.fail("transitive_tag_keys", "names %q, which is not in `tags`", key)
		}
	}
}

func hasTagKey(keys []string, key string) bool {
	return slices.ContainsFunc(keys, func(other string) bool { return strings.EqualFold(other, key) })
}
