package connect

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// DebugLogging reports whether Terraform keeps a provider's debug lines. The log
// library cannot tell: it formats every line and leaves the filtering to Terraform.
func DebugLogging() bool {
	for _, name := range []string{"TF_LOG_PROVIDER_DYNAMODB", "TF_LOG_PROVIDER", "TF_LOG"} {
		if level := strings.ToLower(os.Getenv(name)); level != "" {
			return !slices.Contains([]string{"off", "error", "warn", "info"}, level)
		}
	}
	return false
}

func userAgent(version string) func(*middleware.Stack) error {
	return awsmiddleware.AddUserAgentKeyValue("terraform-provider-dynamodb", version)
}

// attemptMiddleware returns the steps that run around each attempt of a call.
func attemptMiddleware() []func(*middleware.Stack) error {
	steps := []middleware.DeserializeMiddleware{middleware.DeserializeMiddlewareFunc("RedactError", redactError)}
	if DebugLogging() {
		steps = append(steps, middleware.DeserializeMiddlewareFunc("LogAttempt", logAttempt))
	}
	var options []func(*middleware.Stack) error
	for _, step := range steps {
		options = append(options, func(stack *middleware.Stack) error { return stack.Deserialize.Add(step, middleware.Before) })
	}
	return options
}

// redactError takes secrets out of an error. AWS answers a bad signature by quoting
// the request, which includes the session token.
func redactError(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (
	middleware.DeserializeOutput, middleware.Metadata, error,
) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	if reply, ok := errors.AsType[*smithy.GenericAPIError](err); ok {
		reply.Message, _, _ = strings.Cut(reply.Message, "\n\nThe Canonical String")
		if request, ok := in.Request.(*smithyhttp.Request); ok {
			for _, header := range []string{"X-Amz-Security-Token", "Authorization"} {
				if secret := request.Header.Get(header); secret != "" {
					reply.Message = strings.ReplaceAll(reply.Message, secret, "(redacted)")
				}
			}
		}
	}
	return out, metadata, err
}

// logAttempt logs no body and no error message, as either may quote an item.
func logAttempt(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (
	middleware.DeserializeOutput, middleware.Metadata, error,
) {
	start := time.Now()
	out, metadata, err := next.HandleDeserialize(ctx, in)
	fields := map[string]any{
		"service":      middleware.GetServiceID(ctx),
		"operation":    middleware.GetOperationName(ctx),
		"milliseconds": time.Since(start).Milliseconds(),
	}
	if request, ok := in.Request.(*smithyhttp.Request); ok {
		fields["host"], fields["request_bytes"] = request.URL.Host, request.ContentLength
	}
	if response, ok := out.RawResponse.(*smithyhttp.Response); ok {
		fields["status"], fields["request_id"] = response.StatusCode, response.Header.Get("X-Amzn-Requestid")
	}
	if err != nil {
		fields["error"] = cmp.Or(ErrorCode(err), "no complete reply")
	}
	tflog.Debug(ctx, "AWS call", fields)
	return out, metadata, err
}
