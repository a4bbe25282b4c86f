package table

import (
	"context"
	"fmt"
	"time"
)

// An emulator is ready within milliseconds, and AWS takes seconds to minutes.
const (
	firstPause   = 10 * time.Millisecond
	longestPause = 5 * time.Second
)

// poll calls done until it reports true or fails, or ctx ends.
func poll(ctx context.Context, awaited string, done func() (bool, error)) error {
	for pause := firstPause; ; pause = min(pause*4/3, longestPause) {
		finished, err := done()
		if finished || (err != nil && ctx.Err() == nil) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting for %s: %w", awaited, context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}
