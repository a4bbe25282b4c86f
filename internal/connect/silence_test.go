package connect_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/item"
)

// putThrough sends an item of the given size to handler, once.
func putThrough(ctx context.Context, t *testing.T, handler http.HandlerFunc, size int) error {
	api := testenv.Client("http://127.0.0.1", withoutRetries, func(options *dynamodb.Options) {
		options.HTTPClient = connect.TimeOutOnSilence(testenv.PipedClient(t, handler))
	})
	_, err := api.PutItem(ctx, &dynamodb.PutItemInput{TableName: new("things"), Item: item.Item{{Name: "id", Value: item.String(strings.Repeat("x", size))}}.SDK()})
	return err
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// trickle sends a space every ten seconds.
func trickle(w http.ResponseWriter, spaces int) {
	for range spaces {
		time.Sleep(10 * time.Second)
		_, _ = io.WriteString(w, " ")
		_ = http.NewResponseController(w).Flush()
	}
}

func TestACallTimesOutOnSilenceAlone(t *testing.T) {
	for name, c := range map[string]struct {
		size     int
		handler  http.HandlerFunc
		seconds  int
		timesOut bool
	}{
		"no reply":                    {1, neverAnswer, 15, true},
		"no reply to a large request": {1 << 20, neverAnswer, 79, true},
		"a reply that stops": {1, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			trickle(w, 3)
			<-r.Context().Done()
		}, 45, true},
		"a slow reply": {1, func(w http.ResponseWriter, _ *http.Request) {
			trickle(w, 30)
			_, _ = io.WriteString(w, "{}")
		}, 300, false},
		"a request that waits in buffers": {400 << 10, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			time.Sleep(time.Minute)
		}, 60, false},
		"a slow request": {400 << 10, func(_ http.ResponseWriter, r *http.Request) {
			for range 10 {
				time.Sleep(30 * time.Second)
				_, _ = io.CopyN(io.Discard, r.Body, 41<<10)
			}
		}, 300, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			err := putThrough(t.Context(), t, c.handler, c.size)
			expect(t, name+": seconds", int(time.Since(began).Seconds()), c.seconds)
			expect(t, name+": failed", err != nil, c.timesOut)
			if c.timesOut {
				expectError(t, err, "the connection went silent")
				expect(t, name+": classes", classesOf(err), "transient")
			}
		})
	}
}

func TestTheCallersDeadlineIsFinal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := putThrough(ctx, t, neverAnswer, 1)
		expectError(t, err, "deadline exceeded")
		expect(t, "classes", classesOf(err), "")
	})
}
