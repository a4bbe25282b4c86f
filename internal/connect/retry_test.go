package connect_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"terraform-provider-dynamodb/internal/connect"
)

func clientFor(t *testing.T, handler http.HandlerFunc) *dynamodb.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	connection, err := connect.Open(t.Context(), connect.Settings{Endpoint: server.URL, AccessKey: "key", SecretKey: "secret", Token: "session-token"})
	if err != nil {
		t.Fatal(err)
	}
	return connection.DynamoDB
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

func replyWithStatus(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// classesOf names each class that err is in, in alphabetical order.
func classesOf(err error) string {
	var names []string
	for name, holds := range map[string]func(error) bool{
		"busy": connect.Busy, "condition": connect.ConditionFailed, "denied": connect.Denied, "item": connect.BadItem,
		"refused": connect.Refused, "throttled": connect.Throttled, "transient": connect.Transient,
	} {
		if holds(err) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestHowEachFailureIsClassifiedAndWhetherItIsRetried(t *testing.T) {
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	expect(t, "classes of no error", classesOf(nil), "")
	for name, c := range map[string]struct {
		fault   http.HandlerFunc
		classes string
		retried bool
	}{
		"500":               {refuse(500, "InternalServerError", ""), "transient", true},
		"cut connection":    {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "transient", true},
		"cut body":          {replyWith("Content-Length", "99"), "transient", true},
		"wrong checksum":    {replyWith("X-Amz-Crc32", "1"), "transient", true},
		"a proxy's 408":     {replyWithStatus(408, "<html>"), "transient", true},
		"expired":           {refuse(400, "ExpiredTokenException", ""), "refused transient", true},
		"transaction":       {refuse(400, "TransactionConflictException", ""), "refused transient", true},
		"replication":       {refuse(400, "ReplicatedWriteConflictException", ""), "refused transient", true},
		"throttled":         {refuse(400, "ThrottlingException", ""), "busy refused throttled", true},
		"over capacity":     {refuse(400, "ProvisionedThroughputExceededException", ""), "busy refused throttled", true},
		"over account rate": {refuse(400, "RequestLimitExceeded", ""), "busy refused throttled", true},
		"429 with no body":  {replyWithStatus(429, ""), "busy refused throttled", true},
		"429 with a page":   {replyWithStatus(429, "<html>"), "busy refused throttled", true},
		"brief limit":       {refuse(400, "LimitExceededException", "Table tags are being updated"), "busy refused", true},
		"lasting limit":     {refuse(400, "LimitExceededException", "Decreases are limited within a UTC day"), "refused", true},
		"in use":            {refuse(400, "ResourceInUseException", ""), "busy refused", false},
		"backups not ready": {refuse(400, "ContinuousBackupsUnavailableException", ""), "busy refused", false},
		"denied":            {refuse(400, "AccessDeniedException", ""), "denied refused", false},
		"denied, as by S3":  {refuse(403, "AccessDenied", ""), "denied refused", false},
		"condition":         {refuse(400, "ConditionalCheckFailedException", ""), "condition refused", false},
		"too large":         {refuse(400, "ValidationException", "Item size to update has exceeded the maximum allowed size"), "item refused", false},
		"wrong index key":   {refuse(400, "ValidationException", "One or more parameter values were invalid: Type mismatch for Index Key"), "item refused", false},
		"key disabled":      {refuse(400, "ValidationException", "KMS key disabled error: the key is disabled"), "refused", false},
		"unknown cause":     {refuse(400, "ValidationException", "The table is not in a state for this"), "refused", false},
		"key denied":        {refuse(400, "AccessDeniedException", "KMS key access denied error: no"), "refused", false},
		"full collection":   {refuse(400, "ItemCollectionSizeLimitExceededException", ""), "item refused", false},
		"not implemented":   {refuse(501, "UnknownOperationException", ""), "", false},
	} {
		var calls atomic.Int64
		api := clientFor(t, func(w http.ResponseWriter, r *http.Request) {
			if calls.Add(1) <= 2 {
				c.fault(w, r)
			}
		})
		_, err := api.ListTables(t.Context(), nil, withoutRetries)
		expect(t, "classes of "+name, classesOf(err), c.classes)
		_, err = api.ListTables(t.Context(), nil)
		expect(t, name+" is retried", err == nil, c.retried)
	}
}

func TestBackoffDoublesUpToTwoSeconds(t *testing.T) {
	for failures, limit := range map[int]time.Duration{
		1: 20 * time.Millisecond, 2: 40 * time.Millisecond, 7: 1280 * time.Millisecond, 8: 2 * time.Second, 1000: 2 * time.Second,
	} {
		if wait := connect.Backoff(failures); wait < limit/2 || wait >= limit {
			t.Errorf("after %d failures the wait is %s, want from %s to %s", failures, wait, limit/2, limit)
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause, began := errors.New("interrupted"), time.Now()
		ctx, cancel := context.WithTimeoutCause(t.Context(), 90*time.Second, cause)
		defer cancel()
		expect(t, "the first sleep", connect.Sleep(ctx, time.Minute), nil)
		expect(t, "the second sleep", connect.Sleep(ctx, time.Minute), cause)
		expect(t, "time slept", time.Since(began), 90*time.Second)
	})
}

func TestAThrottleNamesItsIndexAndReason(t *testing.T) {
	const reasons = `[{"reason":"TableWriteKeyRangeThroughputExceeded","resource":"arn:aws:dynamodb:r:1:table/t"},` +
		`{"reason":"IndexWriteAccountLimitExceeded","resource":"arn:aws:dynamodb:r:1:table/t/index/by-day"}]`
	for code, member := range map[string]string{
		"ProvisionedThroughputExceededException": "ThrottlingReasons", "RequestLimitExceeded": "ThrottlingReasons", "ThrottlingException": "throttlingReasons",
	} {
		api := clientFor(t, replyWithStatus(400, fmt.Sprintf(`{"__type":"x#%s",%q:%s}`, code, member, reasons)))
		_, err := api.Scan(t.Context(), &dynamodb.ScanInput{TableName: new("things")}, withoutRetries)
		expect(t, code, connect.ThrottledBy(err), `the table: TableWriteKeyRangeThroughputExceeded; index "by-day": IndexWriteAccountLimitExceeded`)
	}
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
