package connect

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

const (
	maxAttempts = 10
	baseBackoff = 10 * time.Millisecond
	maxBackoff  = 2 * time.Second
)

// Backoff returns how long to wait after the given number of failures in a row. The wait
// doubles with each failure, up to two seconds. It is partly random, so that calls that
// failed together do not come back together.
func Backoff(failures int) time.Duration {
	const maxDoublings = 10 // This passes maxBackoff, and keeps the shift from overflowing.
	limit := min(baseBackoff<<min(failures, maxDoublings), maxBackoff)
	return limit/2 + rand.N(limit/2)
}

// Sleep waits for the duration. If ctx ends first, it returns the cause.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// newRetryer gives a single call a few seconds of attempts. Package bulk turns it off,
// and retries for as long as there is progress.
func newRetryer() aws.Retryer {
	return retry.NewStandard(func(options *retry.StandardOptions) {
		options.MaxAttempts = maxAttempts
		options.RateLimiter = ratelimit.None
		options.Retryables = []retry.IsErrorRetryable{retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
			// Every limit gets these attempts, because Busy may not know the message of a brief one.
			return aws.BoolTernary(Transient(err) || Throttled(err) || ErrorCode(err) == limitExceeded)
		})}
		options.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
			return Backoff(attempt), nil
		})
	})
}
