package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
)

const (
	defaultSessionName = "terraform-provider-dynamodb"
	defaultDuration    = 15 * time.Minute
	// An MFA session cannot renew, so it asks for the hour that every role allows.
	defaultMFADuration = time.Hour
)

// Role is one `assume_role` block. An empty field is unset.
type Role struct {
	ARN, SessionName           string
	Duration                   time.Duration
	ExternalID, SourceIdentity string
	Tags                       map[string]string
	TransitiveTagKeys          []string
	Policy                     string
	PolicyARNs                 []string
	MFASerial, MFACode         string
}

// chainRoles returns the credentials of the last role, or the source's if there is none.
func (s Settings) chainRoles(config aws.Config) aws.CredentialsProvider {
	source := &renewingCache{source: config.Credentials, failureMessage: s.sourceFailureMessage()}
	config.Credentials = source
	for i, role := range s.Roles {
		client := sts.NewFromConfig(config, s.stsOptions)
		var session aws.CredentialsProvider = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
			return role.assume(ctx, client)
		})
		if role.MFASerial != "" {
			session = &mfaSession{source: source, roles: s.Roles[:i+1], client: client}
		}
		config.Credentials = &renewingCache{source: session, failureMessage: fmt.Sprintf("cannot assume role %q", role.ARN)}
	}
	return config.Credentials
}

func (r Role) duration() time.Duration {
	if r.MFASerial != "" {
		return cmp.Or(r.Duration, defaultMFADuration)
	}
	return cmp.Or(r.Duration, defaultDuration)
}

func (r Role) input() *sts.AssumeRoleInput {
	input := &sts.AssumeRoleInput{
		RoleArn:           &r.ARN,
		RoleSessionName:   new(cmp.Or(r.SessionName, defaultSessionName)),
		DurationSeconds:   new(int32(r.duration() / time.Second)),
		ExternalId:        optional(r.ExternalID),
		SourceIdentity:    optional(r.SourceIdentity),
		TransitiveTagKeys: slices.Sorted(slices.Values(r.TransitiveTagKeys)),
		Policy:            optional(r.Policy),
		SerialNumber:      optional(r.MFASerial),
		TokenCode:         optional(r.MFACode),
	}
	for _, key := range slices.Sorted(maps.Keys(r.Tags)) {
		input.Tags = append(input.Tags, types.Tag{Key: &key, Value: new(r.Tags[key])})
	}
	for _, policy := range slices.Sorted(slices.Values(r.PolicyARNs)) {
		input.PolicyArns = append(input.PolicyArns, types.PolicyDescriptorType{Arn: &policy})
	}
	return input
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (r Role) assume(ctx context.Context, client *sts.Client) (aws.Credentials, error) {
	reply, err := client.AssumeRole(ctx, r.input())
	if err != nil {
		return aws.Credentials{}, r.withRemedy(err)
	}
	if reply.Credentials == nil || reply.Credentials.Expiration == nil {
		return aws.Credentials{}, errors.New("the reply holds no credentials; check `sts_endpoint`")
	}
	credentials := aws.Credentials{
		AccessKeyID:     aws.ToString(reply.Credentials.AccessKeyId),
		SecretAccessKey: aws.ToString(reply.Credentials.SecretAccessKey),
		SessionToken:    aws.ToString(reply.Credentials.SessionToken),
		CanExpire:       true,
		Expires:         *reply.Credentials.Expiration,
	}
	if parts := strings.Split(r.ARN, ":"); len(parts) > 4 {
		credentials.AccountID = parts[4] // The SDK picks the account's own DynamoDB host by this.
	}
	return credentials, nil
}

func (r Role) withRemedy(err error) error {
	switch code := ErrorCode(err); {
	case code == "ValidationError" && strings.Contains(err.Error(), "DurationSeconds"):
		return fmt.Errorf("%w. Lower `duration` to the role's maximum; a role assumed from another role allows one hour", err)
	case strings.HasPrefix(code, "PackedPolicyTooLarge"):
		return fmt.Errorf("%w. Shorten `policy`, `policy_arns` or `tags`", err)
	case Denied(err) && r.MFASerial != "":
		return fmt.Errorf("%w. A code works once, and for one role: set `mfa_token_code` to a new one", err)
	}
	return err
}
