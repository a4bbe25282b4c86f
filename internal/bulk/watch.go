package bulk

import (
	"fmt"
	"sync"
	"time"
)

const (
	patience    = time.Minute
	maxPatience = 8 * time.Minute // a 400 KB item on one write unit
)

// watch decides when to give up: never while something gets through.
type watch struct {
	mu           sync.Mutex
	failingSince time.Time
	lastUnits    float64
}

func (w *watch) progressed(units float64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failingSince, w.lastUnits = time.Time{}, units
}

// failed notes a call that achieved nothing, and returns an error once that has
// gone on for too long.
func (w *watch) failed(cause error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failingSince.IsZero() {
		w.failingSince = time.Now()
	}
	// The smallest table pays off a call at one unit a second.
	debt := time.Duration(w.lastUnits * float64(time.Second))
	if waited := time.Since(w.failingSince); waited > min(max(patience, debt+patience/2), maxPatience) {
		return fmt.Errorf("no progress for %s: %w", waited.Round(time.Second), cause)
	}
	return nil
}
