// Package application stands for the traffic that a table serves beside a load.
package application

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/item"
)

// Reads are the times of an application's reads that were served.
type Reads []time.Time

// Start reads a small item at a steady rate, for one unit each time, and never retries.
// The returned function stops that.
func Start(ctx context.Context, api *dynamodb.Client, table string, key item.Item, perSecond float64) (stop func() Reads) {
	stopped, result := make(chan struct{}), make(chan Reads)
	input := &dynamodb.GetItemInput{TableName: &table, Key: key.SDK(), ConsistentRead: aws.Bool(true)}
	go func() {
		var served Reads
		for ticks := time.Tick(time.Duration(float64(time.Second) / perSecond)); ; {
			select {
			case <-ticks:
				if _, err := api.GetItem(ctx, input, func(o *dynamodb.Options) { o.Retryer = aws.NopRetryer{} }); err == nil {
					served = append(served, time.Now())
				}
			case <-stopped:
				result <- served
				return
			}
		}
	}()
	return func() Reads {
		close(stopped)
		return <-result
	}
}

// RateSince returns the units a second that the application has had from then until now.
func (r Reads) RateSince(then time.Time) float64 {
	count := 0
	for _, at := range r {
		if at.After(then) {
			count++
		}
	}
	return float64(count) / time.Since(then).Seconds()
}
