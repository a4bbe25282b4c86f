package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go/middleware"
)

const (
	defaultSessionName = "terraform-provider-dynamodb"
	defaultDuration    = 15 * time.Minute
	// An MFA session cannot renew, so it asks for the hour that every role allows.
	defaultMFADuration = time.Hour
	// STS denies a new role for about ten seconds.
	newRoleDelay = 20 * time.Second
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
	if identity := s.webIdentity(); identity != nil {
		source = &renewingCache{
			source:         &roleSession{assume: identity.assume, client: sts.NewFromConfig(config, s.stsOptions)},
			failureMessage: fmt.Sprintf("cannot assume role %q with a web identity", identity.Role.ARN),
		}
	}
	config.Credentials = source
	for i, role := range s.Roles {
		client := sts.NewFromConfig(config, s.stsOptions)
		var session aws.CredentialsProvider = &roleSession{assume: role.assume, client: client}
		if role.MFASerial != "" {
			session = &mfaSession{source: source, roles: s.Roles[:i+1], client: client}
		}
		config.Credentials = &renewingCache{source: session, failureMessage: fmt.Sprintf("cannot assume role %q", role.ARN)}
	}
	return config.Credentials
}

// roleSession assumes a role without MFA. The same apply may just have created the role,
// and the provider cannot tell, so a denial is final only once IAM has had time to spread it.
type roleSession struct {
	assume  func(context.Context, *sts.Client) (aws.Credentials, error)
	client  *sts.Client
	renewal atomic.Bool
}

// Retrieve implements aws.CredentialsProvider.
func (r *roleSession) Retrieve(ctx context.Context) (aws.Credentials, error) {
	isRenewal, start := r.renewal.Swap(true), time.Now()
	for denials := 1; ; denials++ {
		credentials, err := r.assume(ctx, r.client)
		if !Denied(err) || isRenewal || time.Since(start) > newRoleDelay {
			return credentials, err
		}
		if err := Sleep(ctx, Backoff(denials)); err != nil {
			return aws.Credentials{}, err
		}
	}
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
	return r.session(reply.Credentials, reply.ResultMetadata)
}

// session reads what STS has issued, and puts its expiry on the local clock.
func (r Role) session(issued *types.Credentials, reply middleware.Metadata) (aws.Credentials, error) {
	if issued == nil || issued.Expiration == nil {
		return aws.Credentials{}, errors.New("the reply holds no credentials; check `sts_endpoint`")
	}
	credentials := aws.Credentials{
		AccessKeyID:     aws.ToString(issued.AccessKeyId),
		SecretAccessKey: aws.ToString(issued.SecretAccessKey),
		SessionToken:    aws.ToString(issued.SessionToken),
		CanExpire:       true,
		Expires:         *issued.Expiration,
	}
	// The reply gives its time in whole seconds, so a small difference means nothing.
	if skew, _ := awsmiddleware.GetAttemptSkew(reply); skew.Abs() > time.Minute {
		credentials.Expires = credentials.Expires.Add(-skew)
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
