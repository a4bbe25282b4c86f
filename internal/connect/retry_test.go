package connect_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"terraform-provider-dynamodb/internal/connect"
)

func clientFor(t *testing.T, handler http.HandlerFunc) *dynamodb.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	api, err := connect.Open(t.Context(), connect.Settings{Endpoint: server.URL, AccessKey: "key", SecretKey: "secret", Token: "session-token"})
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func refuse(status int, code, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"__type":"x#%s","message":%q}`, code, message)
	}
}

func replyWith(header, value string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(header, value)
		_, _ = io.WriteString(w, "{}")
	}
}

func TestWhichFailuresAreTransientAndWhichAreRetried(t *testing.T) {
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	for name, c := range map[string]struct {
		fault              http.HandlerFunc
		transient, retried bool
	}{
		"500":             {refuse(500, "InternalServerError", ""), true, true},
		"cut connection":  {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true, true},
		"cut body":        {replyWith("Content-Length", "99"), true, true},
		"wrong checksum":  {replyWith("X-Amz-Crc32", "1"), true, true},
		"expired":         {refuse(400, "ExpiredTokenException", ""), true, true},
		"transaction":     {refuse(400, "TransactionConflictException", ""), true, true},
		"replication":     {refuse(400, "ReplicatedWriteConflictException", ""), true, true},
		"throttled":       {refuse(400, "ThrottlingException", ""), false, true},
		"denied":          {refuse(400, "AccessDeniedException", ""), false, false},
		"not implemented": {refuse(501, "UnknownOperationException", ""), false, false},
	} {
		var calls atomic.Int64
		api := clientFor(t, func(w http.ResponseWriter, r *http.Request) {
			if calls.Add(1) <= 2 {
				c.fault(w, r)
			}
		})
		_, err := api.ListTables(t.Context(), nil, withoutRetries)
		expect(t, name+" is transient", connect.Transient(err), c.transient)
		_, err = api.ListTables(t.Context(), nil)
		expect(t, name+" is retried", err == nil, c.retried)
	}
}

func TestAStalledAttemptIsGivenUpAndACancelledOneIsFinal(t *testing.T) {
	api := clientFor(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	client, ok := api.Options().HTTPClient.(*awshttp.BuildableClient)
	if !ok || client.GetTimeout() != 15*time.Second || client.GetTransport().MaxIdleConnsPerHost < 512 {
		t.Fatalf("the HTTP client is %+v", api.Options().HTTPClient)
	}
	_, err := api.ListTables(t.Context(), nil, withoutRetries, func(options *dynamodb.Options) {
		options.HTTPClient = client.WithTimeout(10 * time.Millisecond)
	})
	expect(t, "a stall is transient", connect.Transient(err), true)

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = api.ListTables(ctx, nil)
	expect(t, "the caller's deadline is transient", connect.Transient(err), false)
}

func TestAnErrorNeverQuotesTheSessionToken(t *testing.T) {
	for _, message := range []string{
		"The signature does not match.\n\nThe Canonical String for this request should have been\n'x-amz-security-token:session-token'",
		"The signature does not match session-token",
	} {
		_, err := clientFor(t, refuse(400, "InvalidSignatureException", message)).ListTables(t.Context(), nil)
		expectError(t, err, "The signature does not match")
		expect(t, "token in the error", strings.Contains(err.Error(), "session-token"), false)
	}
}

func TestCallsAreLoggedAtDebugLevelWithoutValues(t *testing.T) {
	for level, wantLines := range map[string]int{"": 0, "INFO": 0, "debug": 1, "JSON": 1} {
		t.Setenv("TF_LOG", level)
		var log bytes.Buffer
		_, _ = clientFor(t, refuse(400, "ValidationException", "private")).
			ListTables(tflogtest.RootLogger(t.Context(), &log), &dynamodb.ListTablesInput{ExclusiveStartTableName: new("private")})
		for text, want := range map[string]int{`"operation":"ListTables"`: wantLines, "ValidationException": wantLines, "private": 0, "session-token": 0} {
			expect(t, "TF_LOG="+level+": "+text, strings.Count(log.String(), text), want)
		}
	}
}
