package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func (*dynamoDBProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Creates DynamoDB tables, loads them from files, and reads them under a schema. " +
			"With no arguments it signs in as the AWS CLI does. An empty string counts as unset.",
		Attributes: map[string]schema.Attribute{
			"region":                   providerString("AWS region of the tables. Default: `AWS_REGION`, then the profile's region."),
			"profile":                  providerString("Profile in the shared AWS files. It takes precedence over keys in the environment. Default: `AWS_PROFILE`, then `default`."),
			"access_key":               providerSecret("Access key id, given with `secret_key`. Default: the AWS SDK's chain of environment, web identity, shared files, SSO, container role and instance role."),
			"secret_key":               providerSecret("Secret access key, given with `access_key`. Default: as for `access_key`."),
			"token":                    providerSecret("Session token, if `access_key` and `secret_key` are temporary. Default: none."),
			"shared_config_files":      providerPaths("Files to read profiles from. Default: `AWS_CONFIG_FILE`, then `~/.aws/config`."),
			"shared_credentials_files": providerPaths("Files to read the keys of profiles from. Default: `AWS_SHARED_CREDENTIALS_FILE`, then `~/.aws/credentials`."),
			"inherit_role_credentials": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Use only the role of the EKS service account, the container or the instance, and ignore profiles and keys in the environment. " +
					"Conflicts with `profile`, the keys, the shared files and `assume_role_with_web_identity`. Default `false`.",
			},
			"endpoint": providerString("URL of DynamoDB, such as `http://localhost:8000`. A bare host name means https. " +
				"It takes precedence over every environment variable, and does not apply to STS. Default: `AWS_ENDPOINT_URL_DYNAMODB`, `AWS_ENDPOINT_URL`, the profile, then AWS."),
			"s3_endpoint": providerString("URL of S3, for `s3://` paths. A bare host name means https. With an endpoint, buckets are addressed by path. " +
				"Default: `AWS_ENDPOINT_URL_S3`, `AWS_ENDPOINT_URL`, the profile, then AWS in the bucket's region."),
			"sts_endpoint": providerString("URL of STS, where roles are assumed. A bare host name means https. " +
				"Default: `AWS_ENDPOINT_URL_STS`, `AWS_ENDPOINT_URL`, the profile, then AWS in `sts_region`."),
			"sts_region": providerString("Region of STS. Default: `region`, or `us-east-1` when `sts_endpoint` is `sts.amazonaws.com`."),
			"pseudonym_key": providerSecret("Secret behind `pseudonym()` in a load's or an export's expressions, such as 32 random characters. " +
				"Whoever has it can test guesses at a masked value, and another key gives other pseudonyms. Default: none, and `pseudonym()` is an error."),
			"allowed_account_ids": providerStringSet("Refuse to plan or apply in any other account. Default, also when empty: any account."),
		},
		Blocks: map[string]schema.Block{
			"assume_role":                   assumeRoleBlock(),
			"assume_role_with_web_identity": webIdentityBlock(),
			"default_tags": schema.SingleNestedBlock{
				MarkdownDescription: "Tags for every `dynamodb_table`, except under `action_on_table = \"none\"`.",
				Attributes: map[string]schema.Attribute{
					"tags": providerStringMap("Tag keys and values. A table's own `tags` win. Default: none."),
				},
			},
		},
	}
}

var (
	sessionPolicy     = providerString("IAM policy, as JSON, that narrows the session. Default: none.")
	sessionPolicyARNs = providerStringSet("Managed policies that narrow the session, 10 at most. Default: none.")
)

func webIdentityBlock() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "A role to assume with an OpenID Connect token, as on a hosted runner. It takes precedence over keys and profiles, and `assume_role` blocks start from it.",
		Attributes: map[string]schema.Attribute{
			"role_arn":                providerString("ARN of the role. Default: `AWS_ROLE_ARN`."),
			"session_name":            providerString("Name of the session, as CloudTrail shows it. Default: `AWS_ROLE_SESSION_NAME`, then `terraform-provider-dynamodb`."),
			"duration":                providerString("Length of each session, from `15m` to `12h`. Renewing it takes a token that is still valid. Default `1h`."),
			"policy":                  sessionPolicy,
			"policy_arns":             sessionPolicyARNs,
			"web_identity_token":      providerSecret("The token, in place of `web_identity_token_file`. Default: `TF_AWS_WEB_IDENTITY_TOKEN`."),
			"web_identity_token_file": providerString("File that holds the token. It is read again for each renewal. Default: `AWS_WEB_IDENTITY_TOKEN_FILE`."),
		},
	}
}

func assumeRoleBlock() schema.Block {
	return schema.ListNestedBlock{
		MarkdownDescription: "A role to assume. Several blocks form a chain, in their order. Sessions renew before they expire, except with MFA.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"role_arn":     schema.StringAttribute{Required: true, MarkdownDescription: "ARN of the role."},
			"session_name": providerString("Name of the session, as CloudTrail shows it. Default `terraform-provider-dynamodb`."),
			"duration": providerString("Length of each session, from `15m` to `12h`; AWS allows `1h` for a role assumed from another role. " +
				"Default `15m`, or `1h` with MFA."),
			"external_id":         providerSecret("External id that the role's trust policy asks for. Default: none."),
			"source_identity":     providerString("Who is behind the session. It stays through the rest of the chain. Default: none."),
			"tags":                providerStringMap("Session tags, 50 at most. Default: none."),
			"transitive_tag_keys": providerStringSet("Keys of `tags` that pass on to later roles of the chain. Default: none."),
			"policy":              sessionPolicy,
			"policy_arns":         sessionPolicyARNs,
			"mfa_serial_number": providerString("ARN or serial number of the MFA device. The session is then kept in the user's cache folder, " +
				"so that one code serves both plan and apply. Default: no MFA."),
			"mfa_token_code": providerSecret("The device's current six digits. Default: none, which works while a cached session lasts."),
		}},
	}
}

func providerString(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func providerSecret(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
}

func providerPaths(description string) schema.Attribute {
	return schema.ListAttribute{
		Optional: true, ElementType: types.StringType,
		MarkdownDescription: description + " Each must exist, and a later one wins. `~` and environment variables are filled in.",
	}
}

func providerStringSet(description string) schema.Attribute {
	return schema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func providerStringMap(description string) schema.Attribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}
