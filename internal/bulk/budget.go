package bulk

import (
	"math"
	"sync"
	"time"
)

const (
	// Under a rate, a call costs what this much time allows. A table may save up little
	// unused capacity, so a larger call would be refused in part.
	timePerCall = 50 * time.Millisecond
	// timerSlack lets a schedule make up for a timer that fired late.
	timerSlack = 10 * time.Millisecond
)

// schedule spaces calls out evenly.
type schedule struct {
	mu   sync.Mutex
	rate float64 // The rate is in units a second. Zero means no limit.
	next time.Time
}

// reserve puts off the next call for as long as the units take. The caller holds the lock.
func (s *schedule) reserve(units float64) {
	if s.rate == 0 {
		return
	}
	if earliest := time.Now().Add(-timerSlack); s.next.Before(earliest) {
		s.next = earliest
	}
	s.next = s.next.Add(time.Duration(units / s.rate * float64(time.Second)))
}

// allowance returns when the next call may go, and the rate, which is infinite without a limit.
func (s *schedule) allowance() (next time.Time, rate float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rate == 0 {
		return s.next, math.Inf(1)
	}
	return s.next, s.rate
}

// ceiling is a rate that is given, where that of a pacer is found.
type ceiling struct {
	schedule
	onceThrottled float64 // If this is set, it becomes the rate at the first throttle.
}

// charge gives time back if units is negative.
func (c *ceiling) charge(units float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reserve(units)
}

func (c *ceiling) recordThrottle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.onceThrottled > 0 {
		c.rate = c.onceThrottled
	}
}

// usage is what a reply says of one direction. It is zero if the reply says nothing.
type usage struct {
	items, refused int
	units          float64
}

// budget keeps the calls of one direction to both the table's pace and a ceiling.
type budget struct {
	pacer   *pacer
	ceiling *ceiling
}

// allowance returns how long the next call must wait, and the lower of the two rates.
func (b budget) allowance() (wait time.Duration, rate float64) {
	paced, pace := b.pacer.allowance()
	capped, ceiling := b.ceiling.allowance()
	return max(time.Until(paced), time.Until(capped)), min(pace, ceiling)
}

// spend reserves time for a call's estimated units, and returns the round to settle it in.
func (b budget) spend(estimate float64) *round {
	b.ceiling.charge(estimate)
	return b.pacer.recordCall(estimate)
}

// settle takes in the reply to a call.
func (b budget) settle(r *round, estimate float64, used usage) {
	if used.refused > 0 {
		b.ceiling.recordThrottle()
	}
	if used.units > 0 {
		b.ceiling.charge(used.units - estimate)
	}
	if used.items > 0 {
		b.pacer.recordReply(r, estimate, used)
	}
}
