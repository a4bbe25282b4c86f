package bulk_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
)

// over returns the world at the end of a line, with a client that times out as the provider's does.
func (w world) over(line faultproxy.Line) world {
	w.proxy.Set(faultproxy.Faults{Line: line})
	w.api = dynamodb.New(w.api.Options(), func(options *dynamodb.Options) {
		options.HTTPClient = connect.TimeOutOnSilence(testenv.PipedClient(w, w.proxy))
	})
	return w.with(bulk.Options{})
}

func (w world) expectNearLineTime(took time.Duration, bytes int, bitsPerSecond float64) {
	w.Helper()
	ratio, retries := took.Seconds()/(float64(8*bytes)/bitsPerSecond), w.client.Totals().Retries
	if ratio < 0.99 || ratio > 1.5 || retries > 0 {
		w.Errorf("took %s, which is %.2f times the line's time, and %d retries", took, ratio, retries)
	}
}

func jsonBytes(items []item.Item) (total int) {
	for _, it := range items {
		total += len(it.AppendDynamoDBJSON(nil))
	}
	return total
}

func TestReadsTakeAboutTheTimeOfASlowLine(t *testing.T) {
	for name, c := range map[string]struct {
		reader        string
		count, size   int
		bitsPerSecond float64
	}{
		"an export":              {"scan", 8000, 5000, 10e6},
		"a plan":                 {"lookup", 20_000, 2000, 2e6},
		"a plan by key":          {"by key", 2000, 2000, 0.5e6},
		"the largest items":      {"scan", 20, 399 << 10, 0.2e6},
		"one page after another": {"page by page", 500, 5000, 0.2e6},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w world) {
				items := padded(c.count, c.size)
				w.load(items)
				w = w.over(faultproxy.Line{Down: c.bitsPerSecond})
				w.expectNearLineTime(w.read(c.reader, items), jsonBytes(items), c.bitsPerSecond)
			})
		})
	}
}

func TestWritesTakeAboutTheTimeOfASlowLine(t *testing.T) {
	for name, c := range map[string]struct {
		count, size   int
		bitsPerSecond float64
	}{
		"one batch of large items": {20, 50_000, 0.5e6},
		"many large items":         {200, 50_000, 0.5e6},
		"the largest items":        {10, 399 << 10, 0.2e6},
		"small items":              {20_000, 200, 0.2e6},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w world) {
				items := padded(c.count, c.size)
				w = w.over(faultproxy.Line{Up: c.bitsPerSecond})
				w.expectNearLineTime(w.load(items), jsonBytes(items), c.bitsPerSecond)
			})
		})
	}
}
