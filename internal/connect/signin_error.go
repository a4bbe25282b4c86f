package connect

import (
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
)

// signInError hides its cause from errors.As, so that a refusal by STS or SSO is
// never taken for DynamoDB's "access denied" or "not found".
type signInError struct {
	message   string
	transient bool
}

func (e *signInError) Error() string { return e.message }

// RetryableError is how the SDK, and Transient, ask whether to try again.
func (e *signInError) RetryableError() bool { return e.transient }

// signInFailed explains a failure to get credentials. In a chain of roles, it keeps the
// explanation of the first link that failed.
func signInFailed(what string, cause error) error {
	if earlier, ok := errors.AsType[*signInError](cause); ok {
		return earlier
	}
	reason := cause.Error()
	if errors.As(cause, new(*processcreds.ProviderError)) && strings.Contains(reason, "parse failed") {
		// The SDK quotes the whole output, secrets included.
		reason = "the output of credential_process is not the JSON that AWS specifies"
	}
	return &signInError{
		message:   what + ": " + reason,
		transient: Throttled(cause) || (Transient(cause) && !tokenExpired(cause)),
	}
}
