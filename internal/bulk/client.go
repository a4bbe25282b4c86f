// Package bulk reads and writes many items at once. It is the only place that
// paces those calls, and it retries them for as long as there is progress.
package bulk

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Client does one job on one table, and keeps that job's totals.
type Client struct {
	api         *dynamodb.Client
	table       string
	limits      *Limits
	readCeiling *ceiling
	itemSize    atomic.Int64 // This is the mean size of the items read last, or zero before any.
	// A job that writes in several parts goes on with the window that it has reached, and under one ceiling.
	writeWindow  window
	writeCeiling ceiling

	mu     sync.Mutex
	totals Totals
}

// Options say how much of a table a client may use.
type Options struct {
	// Limits are shared with the table's other clients. If they are nil, the client learns alone.
	Limits *Limits
	// MaxReadUnits is a ceiling in units a second. If it is zero, a throttle on a
	// provisioned table holds the reads to half of its capacity.
	MaxReadUnits float64
}

// Totals sums up a client's calls.
type Totals struct {
	// Retries counts the calls that failed or left something to send again.
	Retries    int
	WriteUnits float64
}

// New returns a client for the named table.
func New(api *dynamodb.Client, table string, options Options) *Client {
	forBulk := func(options *dynamodb.Options) {
		options.Retryer, options.RetryMaxAttempts = aws.NopRetryer{}, 0
		options.HTTPClient = singleWrite{HTTPClient: options.HTTPClient}
	}
	c := &Client{api: dynamodb.New(api.Options(), forBulk), table: table, limits: cmp.Or(options.Limits, newLimits(0))}
	c.readCeiling, c.writeWindow.calls = &c.limits.readCeiling, firstWindow
	if options.MaxReadUnits > 0 {
		c.readCeiling = &ceiling{rate: options.MaxReadUnits}
	}
	return c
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

func (c *Client) readBudget() budget { return budget{&c.limits.pacers[reads], c.readCeiling} }

func (c *Client) recordItemSizes(items, bytes int) {
	if items > 0 {
		c.itemSize.Store(int64(bytes / items))
	}
}

func capacityUnits(consumed *types.ConsumedCapacity) float64 {
	if consumed == nil {
		return 0
	}
	return aws.ToFloat64(consumed.CapacityUnits)
}
