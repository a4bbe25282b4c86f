package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

const tokenFileVariable = "AWS_WEB_IDENTITY_TOKEN_FILE"

// WebIdentity is the `assume_role_with_web_identity` block. An empty field is unset.
type WebIdentity struct {
	Role             Role // Only its ARN, session name, duration and policies count.
	Token, TokenFile string
}

// webIdentity returns the web identity that starts the chain, completed from the environment,
// or nil. EKS gives a pod the role of its service account as such an identity.
func (s Settings) webIdentity() *WebIdentity {
	var identity WebIdentity
	switch {
	case s.WebIdentity != nil:
		identity = *s.WebIdentity
	case !s.InheritRole || os.Getenv(tokenFileVariable) == "":
		return nil
	}
	identity.Role.ARN = cmp.Or(identity.Role.ARN, os.Getenv("AWS_ROLE_ARN"))
	// A runner's token may be too short-lived for a renewal, so the session asks for the hour that every role allows.
	identity.Role.Duration = cmp.Or(identity.Role.Duration, time.Hour)
	identity.Role.SessionName = cmp.Or(identity.Role.SessionName, os.Getenv("AWS_ROLE_SESSION_NAME"))
	if identity.Token == "" && identity.TokenFile == "" {
		identity.Token, identity.TokenFile = os.Getenv("TF_AWS_WEB_IDENTITY_TOKEN"), os.Getenv(tokenFileVariable)
	}
	return &identity
}

func (w *WebIdentity) assume(ctx context.Context, client *sts.Client) (aws.Credentials, error) {
	if w.Role.ARN == "" {
		return aws.Credentials{}, errors.New("set `role_arn`, or AWS_ROLE_ARN")
	}
	token, err := w.token()
	if err != nil {
		return aws.Credentials{}, err
	}
	role := w.Role.input()
	reply, err := client.AssumeRoleWithWebIdentity(ctx, &sts.AssumeRoleWithWebIdentityInput{
		RoleArn: role.RoleArn, RoleSessionName: role.RoleSessionName, DurationSeconds: role.DurationSeconds,
		Policy: role.Policy, PolicyArns: role.PolicyArns, WebIdentityToken: &token,
	}, func(options *sts.Options) {
		// STS gives these codes also when it could not reach the token's issuer.
		options.Retryer = retry.AddWithErrorCodes(options.Retryer, "IDPCommunicationError", "InvalidIdentityToken")
	})
	if err != nil {
		return aws.Credentials{}, w.Role.withRemedy(err)
	}
	return w.Role.session(reply.Credentials, reply.ResultMetadata)
}

// token reads the file at each renewal, because runners rotate it.
func (w *WebIdentity) token() (string, error) {
	if w.Token != "" {
		return strings.TrimSpace(w.Token), nil
	}
	if w.TokenFile == "" {
		return "", errors.New("set `web_identity_token`, `web_identity_token_file`, or " + tokenFileVariable)
	}
	token, err := os.ReadFile(expandPath(w.TokenFile))
	if err != nil {
		// The path is left out, as it may be a token that was put in the wrong argument.
		return "", fmt.Errorf("cannot read the file in `web_identity_token_file` or %s: %w", tokenFileVariable, errors.Unwrap(err))
	}
	return strings.TrimSpace(string(token)), nil
}
