package operation

import (
	"context"
	"time"
)

const progressInterval = 2 * time.Second

// ReportProgress sends status on a timer until stop is called or ctx ends. It sends
// from a goroutine of its own, because an action's SendProgress can block for good
// once the action is cancelled. Unless ctx has ended, nothing is sent after stop returns.
func ReportProgress(ctx context.Context, status func() string, send func(string)) (stop func()) {
	running, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for running.Err() == nil {
			select {
			case <-ticker.C:
				send(status())
			case <-running.Done():
			}
		}
	}()
	return func() {
		cancel()
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}
