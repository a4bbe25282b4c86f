package bulk

import (
	"errors"
	"fmt"
	"time"
)

const (
	stallTimeout    = time.Minute
	maxStallTimeout = 8 * time.Minute // A table with one write unit needs this long for a 400 KB item.
)

var errStalled = errors.New("no progress")

// stallDetector decides when a job gives up. It never does while something gets through
// to the table, for this job or for another.
type stallDetector struct {
	limits       *Limits
	firstFailure time.Time
}

func (s *stallDetector) recordProgress(units float64) {
	s.firstFailure = time.Time{}
	s.limits.progress.Store(&progress{time.Now(), units})
}

// recordFailure notes a call that achieved nothing, and returns an error once that has
// gone on for too long.
func (s *stallDetector) recordFailure(cause error) error {
	if s.firstFailure.IsZero() {
		s.firstFailure = time.Now()
	}
	waited, patience := time.Since(s.firstFailure), stallTimeout
	if last := s.limits.progress.Load(); last != nil {
		// The smallest table regains one unit a second, so a costly call can block it for this long.
		debt := time.Duration(last.units * float64(time.Second))
		waited, patience = min(waited, time.Since(last.at)), min(max(patience, debt+stallTimeout/2), maxStallTimeout)
	}
	if waited > patience {
		return fmt.Errorf("%w for %s: %w", errStalled, waited.Round(time.Second), cause)
	}
	return nil
}
