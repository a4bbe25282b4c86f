package connect

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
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

// ThrottledBy names the table or indexes behind a throttle, each with DynamoDB's reason.
// It returns "" if err gives none.
func ThrottledBy(err error) string {
	var reasons []types.ThrottlingReason
	apiErr, _ := errors.AsType[smithy.APIError](err)
	switch throttle := apiErr.(type) {
	case *types.ProvisionedThroughputExceededException:
		reasons = throttle.ThrottlingReasons
	case *types.ThrottlingException:
		reasons = throttle.ThrottlingReasons
	case *types.RequestLimitExceeded:
		reasons = throttle.ThrottlingReasons
	}
	names := make([]string, len(reasons))
	for i, reason := range reasons {
		resource := "the table"
		if _, index, found := strings.Cut(aws.ToString(reason.Resource), "/index/"); found {
			resource = fmt.Sprintf("index %q", index)
		}
		names[i] = resource + ": " + aws.ToString(reason.Reason)
	}
	return strings.Join(names, "; ")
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
		return mentions(err, briefLimits)
	}
	return Throttled(err)
}

// Refused reports whether the service said that it did nothing. After any other
// error, a write may have been carried out.
func Refused(err error) bool {
	return httpStatus(err)/100 == 4 && (ErrorCode(err) != "" || Throttled(err))
}

// Denied reports whether the credentials lack the permission for the call. A failure to
// sign in does not count. Nor does a KMS key that they may not use, as that stops every other call too.
func Denied(err error) bool {
	code := ErrorCode(err)
	return (code == "AccessDeniedException" || code == "AccessDenied") && !strings.HasPrefix(ErrorMessage(err), "KMS key")
}

// ConditionFailed reports whether a write was refused because its condition did not hold.
func ConditionFailed(err error) bool { return ErrorCode(err) == "ConditionalCheckFailedException" }

// itemFaults are phrases from the messages with which DynamoDB finds fault with an item.
var itemFaults = []string{
	"parameter values were invalid", "parameter values are not valid", "exceeded the maximum allowed size", "nesting levels",
	"secondary index key", "significant digits", "number overflow", "number underflow", "numeric value",
}

// BadItem reports whether DynamoDB will never take an item as it is. It also answers
// ValidationException when the fault is the table's, such as a disabled KMS key, so a
// message that is not known to be about the item does not count.
func BadItem(err error) bool {
	code := ErrorCode(err)
	return code == "ItemCollectionSizeLimitExceededException" || (code == "ValidationException" && mentions(err, itemFaults))
}

func mentions(err error, phrases []string) bool {
	message := strings.ToLower(ErrorMessage(err))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}
