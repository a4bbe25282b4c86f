package bulk

import (
	"fmt"
	"sync"
	"time"
)

const (
	stallTimeout    = time.Minute
	maxStallTimeout = 8 * time.Minute // A table with one write unit needs this long for a 400 KB item.
)

// stallDetector decides when a job gives up. It never does while something gets through.
type stallDetector struct {
	mu           sync.Mutex
	failingSince time.Time
	lastUnits    float64
}

func (s *stallDetector) recordProgress(units float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failingSince, s.lastUnits = time.Time{}, units
}

// recordFailure notes a call that achieved nothing, and returns an error once that has
// gone on for too long.
func (s *stallDetector) recordFailure(cause error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failingSince.IsZero() {
		s.failingSince = time.Now()
	}
	// The smallest table regains one unit a second, so a costly call can block it for this long.
	debt := time.Duration(s.lastUnits * float64(time.Second))
	if waited := time.Since(s.failingSince); waited > min(max(stallTimeout, debt+stallTimeout/2), maxStallTimeout) {
		return fmt.Errorf("no progress for %s: %w", waited.Round(time.Second), cause)
	}
	return nil
}
