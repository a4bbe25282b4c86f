// Package bulk reads and writes many items at once. It is the only place that
// retries and paces those calls: it goes on for as long as there is progress.
package bulk

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
)

// Client does one job on one table, and keeps that job's totals.
type Client struct {
	api   *dynamodb.Client
	table string
	watch watch

	mu     sync.Mutex
	totals Totals
}

// Totals sums up a client's calls.
type Totals struct {
	Retries    int // calls that failed or left something to send again
	WriteUnits float64
}

// New returns a client for the named table.
func New(api *dynamodb.Client, table string) *Client {
	forBulk := func(options *dynamodb.Options) {
		options.Retryer, options.RetryMaxAttempts = aws.NopRetryer{}, 0
		options.HTTPClient = singleWrite{HTTPClient: options.HTTPClient}
	}
	return &Client{api: dynamodb.New(api.Options(), forBulk), table: table}
}

// Totals returns the totals so far.
func (c *Client) Totals() Totals {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.totals
}

func (c *Client) count(more Totals) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.totals.Retries += more.Retries
	c.totals.WriteUnits += more.WriteUnits
}

// retry repeats call until it succeeds, fails for good, or the job has stalled.
func (c *Client) retry(ctx context.Context, call func() (units float64, err error)) error {
	for strikes := 1; ; strikes++ {
		units, err := call()
		switch {
		case err == nil:
			c.watch.progressed(units)
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !isThrottle(err) && !connect.Transient(err):
			return err
		}
		c.count(Totals{Retries: 1})
		if err := c.watch.failed(err); err != nil {
			return err
		}
		if err := sleep(ctx, backoff(strikes)); err != nil {
			return err
		}
	}
}

func backoff(strikes int) time.Duration {
	const first, longest = 10 * time.Millisecond, 2 * time.Second
	limit := min(first<<min(strikes, 10), longest)
	return limit/2 + rand.N(limit/2)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func isThrottle(err error) bool {
	switch connect.ErrorCode(err) {
	case "ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded":
		return true
	}
	return false
}

func capacityUnits(consumed *types.ConsumedCapacity) float64 {
	if consumed == nil {
		return 0
	}
	return aws.ToFloat64(consumed.CapacityUnits)
}
