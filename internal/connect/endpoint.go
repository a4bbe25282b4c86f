package connect

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/smithy-go/middleware"
)

// EndpointURL checks an endpoint and returns it as a URL. A bare host name means https.
func EndpointURL(endpoint string) (string, error) {
	if endpoint == "" {
		return "", nil
	}
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") ||
		parsed.Hostname() == "" || parsed.User != nil || parsed.RawQuery != "" {
		return "", errors.New(`must be a host name or an http or https URL without a user or a query, such as "http://localhost:8000"`)
	}
	return endpoint, nil
}

// notTLS reports whether a server answered an https call with something other than TLS.
// net/http names the cause only if the answer starts with an HTTP status line.
func notTLS(err error) bool {
	return errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(tls.RecordHeaderError))
}

// suggestHTTP makes a call say how to write the named argument, if its server does not speak TLS.
func suggestHTTP(argument, endpoint string) func(*middleware.Stack) error {
	_, address, _ := strings.Cut(endpoint, "://")
	step := middleware.InitializeMiddlewareFunc("SuggestHTTP", func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (
		middleware.InitializeOutput, middleware.Metadata, error,
	) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		if notTLS(err) {
			err = fmt.Errorf("the server does not speak https, which a bare host name also means: write `%s = %q` (%w)",
				argument, "http://"+address, err)
		}
		return out, metadata, err
	})
	return func(stack *middleware.Stack) error { return stack.Initialize.Add(step, middleware.Before) }
}
