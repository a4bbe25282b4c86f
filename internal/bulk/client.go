// Package bulk reads and writes many items at once. It is the only place that
// paces those calls, and it retries them for as long as there is progress.
package bulk

import (
	"context"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
)

// Client does one job on one table, and keeps that job's totals.
type Client struct {
	api    *dynamodb.Client
	table  string
	stalls stallDetector

	mu     sync.Mutex
	totals Totals
}

// Totals sums up a client's calls.
type Totals struct {
	// Retries counts the calls that failed or left something to send again.
	Retries    int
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

func (c *Client) addTotals(more Totals) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.totals.Retries += more.Retries
	c.totals.WriteUnits += more.WriteUnits
}

// retry repeats call until it succeeds, fails for good, or the job has stalled.
func (c *Client) retry(ctx context.Context, call func() (units float64, err error)) error {
	for failures := 1; ; failures++ {
		units, err := call()
		switch {
		case err == nil:
			c.stalls.recordProgress(units)
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !connect.Throttled(err) && !connect.Transient(err):
			return err
		}
		c.addTotals(Totals{Retries: 1})
		if err := c.stalls.recordFailure(err); err != nil {
			return err
		}
		if err := connect.Sleep(ctx, connect.Backoff(failures)); err != nil {
			return err
		}
	}
}

func capacityUnits(consumed *types.ConsumedCapacity) float64 {
	if consumed == nil {
		return 0
	}
	return aws.ToFloat64(consumed.CapacityUnits)
}
