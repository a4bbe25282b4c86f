package connect

import (
	"crypto/tls"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
)

// limitExceeded stands for waits of seconds, waits of days and fixed quotas alike.
// The SDK counts it as a throttle, but a slower pace cures none of them.
const limitExceeded = "LimitExceededException"

// ErrorCode returns the service's name for err, or "" if err is not its reply.
func ErrorCode(err error) string {
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		return apiErr.ErrorCode()
	}
	return ""
}

// ErrorMessage returns the service's own words for err, or "" if err is not its reply.
func ErrorMessage(err error) string {
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		return apiErr.ErrorMessage()
	}
	return ""
}

// httpStatus returns the status of the reply behind err, or zero if none came.
func httpStatus(err error) int {
	var reply interface{ HTTPStatusCode() int }
	if errors.As(err, &reply) {
		return reply.HTTPStatusCode()
	}
	return 0
}

// Throttled reports whether the service asks for a slower pace.
// A gateway may ask with status 429 alone, without a body.
func Throttled(err error) bool {
	code := ErrorCode(err)
	if code == limitExceeded {
		return false
	}
	_, isThrottleCode := retry.DefaultThrottleErrorCodes[code]
	return isThrottleCode || httpStatus(err) == http.StatusTooManyRequests
}

// Transient reports whether the call that gave err is worth another try as it is.
// A throttle is not transient, because it calls for a slower pace.
func Transient(err error) bool { return err != nil && transientRules.IsErrorRetryable(err).Bool() }

// transientRules are asked in order, and the first that has an answer decides.
var transientRules = retry.IsErrorRetryables{
	retry.NoRetryCanceledError{},
	retry.RetryableError{}, // A failed checksum, a corrected clock and a signInError answer for themselves.
	retry.IsErrorRetryableFunc(transientByReply),
	retry.RetryableConnectionError{},
}

func transientByReply(err error) aws.Ternary {
	switch ErrorCode(err) {
	case "RequestTimeout", "RequestTimeoutException", "TransactionConflictException", "ReplicatedWriteConflictException":
		return aws.TrueTernary
	}
	switch status := httpStatus(err); {
	case errors.As(err, new(*tls.CertificateVerificationError)), notTLS(err), Throttled(err):
		return aws.FalseTernary
	case tokenExpired(err), errors.As(err, new(*smithy.DeserializationError)):
		return aws.TrueTernary
	case status >= http.StatusInternalServerError:
		return aws.BoolTernary(status != http.StatusNotImplemented)
	}
	return aws.UnknownTernary
}

func tokenExpired(err error) bool { return strings.HasPrefix(ErrorCode(err), "ExpiredToken") }

// briefLimits are phrases from the messages of the limits that clear within minutes.
var briefLimits = []string{"tags are being updated", "online index", "simultaneously", "too many operations"}

// Busy reports whether a call that describes or changes a table was refused only for
// the moment, so that waiting will cure it.
func Busy(err error) bool {
	switch ErrorCode(err) {
	case "ResourceInUseException", "ContinuousBackupsUnavailableException":
		return true
	case limitExceeded:
		message := strings.ToLower(ErrorMessage(err))
		return slices.ContainsFunc(briefLimits, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	return Throttled(err)
}

// Refused reports whether the service said that it did nothing. After any other
// error, a write may have been carried out.
func Refused(err error) bool {
	return httpStatus(err)/100 == 4 && (ErrorCode(err) != "" || Throttled(err))
}

// Denied reports whether the credentials lack the permission for the call.
// A failure to sign in does not count.
func Denied(err error) bool {
	code := ErrorCode(err)
	return code == "AccessDeniedException" || code == "AccessDenied"
}

// ConditionFailed reports whether a write was refused because its condition did not hold.
func ConditionFailed(err error) bool { return ErrorCode(err) == "ConditionalCheckFailedException" }

// Invalid reports whether DynamoDB will never take the request as it is.
func Invalid(err error) bool {
	code := ErrorCode(err)
	return code == "ValidationException" || code == "ItemCollectionSizeLimitExceededException"
}
