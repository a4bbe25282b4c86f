package operation

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressIsSentOnATimerUntilStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent := ""
		stop := ReportProgress(t.Context(), func() string { return "x" }, func(status string) { sent += status })
		time.Sleep(3*progressInterval + time.Millisecond)
		stop()
		time.Sleep(time.Minute)
		if sent != "xxx" {
			t.Errorf("sent %q", sent)
		}
	})
}

func TestABlockedSendDoesNotHoldUpACancelledAction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		stop := ReportProgress(ctx, func() string { return "" }, func(string) { time.Sleep(time.Hour) })
		time.Sleep(2 * progressInterval)
		cancel()
		start := time.Now()
		stop()
		if time.Since(start) > 0 {
			t.Error("stop waited for the send")
		}
		time.Sleep(2 * time.Hour)
	})
}
