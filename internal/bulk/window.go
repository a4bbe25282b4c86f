package bulk

import "time"

const (
	// A window starts small, so that a small table is not flooded before it can throttle.
	firstWindow = 16
	maxWindow   = 256
	// Calls for one item each need more to fill a table that is far away.
	maxSingleWindow = 1024
)

// window is how many calls may be in flight.
type window struct {
	calls    float64
	quickest time.Duration
}

// recordProgress widens the window after a call for that many items has got something done.
func (w *window) recordProgress(items int, took time.Duration) {
	if w.quickest == 0 || took < w.quickest {
		w.quickest = took
	}
	// A slower call has waited for this machine, the line or the table, and more calls would only wait longer.
	hasWaited := took > w.quickest+w.quickest/8
	if w.calls < maxWindow || (items == 1 && !hasWaited && w.calls < maxSingleWindow) {
		w.calls += 0.5
	}
}
