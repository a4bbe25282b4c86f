package connect

import (
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
)

const (
	maxAttempts  = 10
	firstBackoff = 25 * time.Millisecond
	maxBackoff   = 2 * time.Second
)

// The first rule with an opinion decides.
var transientRules = retry.IsErrorRetryables{
	retry.NoRetryCanceledError{},
	retry.RetryableError{}, // a failed checksum, a corrected clock, a signInError
	retry.IsErrorRetryableFunc(judge),
	retry.RetryableConnectionError{},
}

// Transient reports whether the call that gave err is worth another try as it is.
// Throttling is not transient: it calls for a slower pace.
func Transient(err error) bool { return err != nil && transientRules.IsErrorRetryable(err).Bool() }

func judge(err error) aws.Ternary {
	switch ErrorCode(err) {
	case "RequestTimeout", "RequestTimeoutException", "TransactionConflictException", "ReplicatedWriteConflictException":
		return aws.TrueTernary
	}
	var reply interface{ HTTPStatusCode() int }
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.Is(err, http.ErrSchemeMismatch), throttled(err):
		return aws.FalseTernary
	case expired(err), errors.As(err, new(*smithy.DeserializationError)):
		return aws.TrueTernary
	case errors.As(err, &reply) && reply.HTTPStatusCode() >= http.StatusInternalServerError:
		return aws.BoolTernary(reply.HTTPStatusCode() != http.StatusNotImplemented)
	}
	return aws.UnknownTernary
}

// ErrorCode is the service's name for err, or "" if err is not its reply.
func ErrorCode(err error) string {
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		return apiErr.ErrorCode()
	}
	return ""
}

func expired(err error) bool { return strings.HasPrefix(ErrorCode(err), "ExpiredToken") }

func throttled(err error) bool {
	_, found := retry.DefaultThrottleErrorCodes[ErrorCode(err)]
	return found
}

// newRetryer serves single calls. Bulk work brings its own, which goes by progress.
func newRetryer() aws.Retryer {
	return retry.NewStandard(func(options *retry.StandardOptions) {
		options.MaxAttempts = maxAttempts
		options.RateLimiter = ratelimit.None
		options.Retryables = []retry.IsErrorRetryable{retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
			return aws.BoolTernary(Transient(err) || throttled(err))
		})}
		options.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
			return rand.N(min(firstBackoff<<min(attempt, maxAttempts), maxBackoff)), nil
		})
	})
}

// signInError hides its cause from errors.As, so that a refusal by STS or SSO is
// never taken for DynamoDB's "access denied" or "not found".
type signInError struct {
	message   string
	transient bool
}

func (e *signInError) Error() string { return e.message }

// RetryableError is how the SDK, and Transient, ask whether to try again.
func (e *signInError) RetryableError() bool { return e.transient }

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
		transient: throttled(cause) || (Transient(cause) && !expired(cause)),
	}
}
