package bulk

import "time"

const (
	// A round needs roundReplies replies to judge by. It then ends after roundLength,
	// or sooner once roundRefusals units were refused.
	roundReplies  = 12
	roundLength   = 250 * time.Millisecond
	roundRefusals = 50

	// Fewer replies are enough if nearly all were refusals, or if none was for slowRoundLength.
	floodedReplies  = 4
	slowRoundLength = time.Second

	// A round that has been idle for this long says nothing of the table, and starts again.
	idleTime = 5 * time.Second

	// These are the shares by which the rate rises after a round: at first, and at most.
	firstSpeedUp = 0.03
	maxSpeedUp   = 0.5

	minRate = 1 // No table has less capacity.
)

// pacer finds the rate that a table takes. It sets no limit until items are refused.
// Then it works in rounds. After a round with refusals, it drops to just under the rate
// that got through. After each round without, it speeds up by a larger step.
type pacer struct {
	schedule
	speedUp   float64
	round     *round
	lastTaken progress // This is the latest call of which the table took something.

	// backgroundShare is the share of items that is still refused after slowing down.
	// The rate is not its cause, so slowing down further would only stall the load.
	backgroundShare float64
	// lastShare is the share that was refused in the latest round that followed a slowdown.
	lastShare float64
}

// round gathers the replies to the calls sent at one rate.
type round struct {
	began, lastCall         time.Time
	afterSlowing            bool
	sentUnits, refusedUnits float64
	pending, replies        int
	answered, refused       int
}

func newRound(afterSlowing bool) *round {
	now := time.Now()
	return &round{began: now, lastCall: now, afterSlowing: afterSlowing}
}

// isFlooded reports whether next to nothing got through. Refusals come back first, so they
// prove little while other calls are pending, or where many are refused whatever the rate.
func (r *round) isFlooded(backgroundShare float64) bool {
	return backgroundShare < 0.1 && r.replies >= floodedReplies && r.pending <= 1 && 10*r.refused >= 9*r.answered
}

func (r *round) isOver(backgroundShare float64) bool {
	elapsed := time.Since(r.began)
	if r.replies >= roundReplies {
		return elapsed >= roundLength || r.refusedUnits >= roundRefusals
	}
	return r.isFlooded(backgroundShare) || (r.refused == 0 && elapsed >= slowRoundLength)
}

// recordCall reserves time for a call, and returns the round to report its reply to.
func (p *pacer) recordCall(units float64) *round {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.round == nil || min(time.Since(p.round.lastCall), time.Since(p.next)) > idleTime {
		p.round = newRound(false)
	}
	p.reserve(units)
	p.round.lastCall = time.Now()
	p.round.sentUnits += units
	p.round.pending++
	return p.round
}

// recordReply adds a reply to its round, and sets a new rate if that ends the round.
// It ignores a reply to an earlier round, which was sent at another rate.
func (p *pacer) recordReply(r *round, estimate float64, used usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if used.refused < used.items {
		p.lastTaken = progress{time.Now(), used.units}
	}
	if r != p.round {
		return
	}
	r.pending--
	if p.rate == 0 && r.refused == 0 {
		// Until the first refusal, the table may be spending capacity that it saved up.
		r.replies, r.answered = 0, 0
		if used.refused == 0 {
			return
		}
	}
	r.replies++
	r.answered += used.items
	r.refused += used.refused
	r.refusedUnits += estimate * float64(used.refused) / float64(used.items)
	if r.isOver(p.backgroundShare) {
		p.endRound(r)
	}
}

func (p *pacer) endRound(r *round) {
	sentRate := r.sentUnits / max(time.Since(r.began), time.Millisecond).Seconds()
	share := float64(r.refused) / float64(r.answered)
	if r.afterSlowing && r.replies >= roundReplies && share < 0.75 {
		// One bad round may only mean that saved capacity ran out, so take the lower of two.
		p.backgroundShare = (p.backgroundShare + min(share, p.lastShare)) / 2
		p.lastShare = share
	}
	slowDown := share > min(1.5*p.backgroundShare+0.02, 0.9)
	if slowDown {
		takenRate := sentRate * max((1-share)/(1-p.backgroundShare), 0.1)
		if share == 1 {
			// A costly call overdraws the table, which then refuses any rate until it has made that up.
			overdrawnRate := p.lastTaken.units / max(time.Since(p.lastTaken.at), roundLength).Seconds() / 2
			takenRate = max(takenRate, min(overdrawnRate, sentRate))
		}
		p.rate, p.speedUp = max(0.9*takenRate, minRate), firstSpeedUp
		if share == 1 || p.rate == minRate {
			p.speedUp = maxSpeedUp // The rate is a guess, and the table may have been blocked only for a moment.
		}
	} else if p.rate > 0 {
		p.rate = max(p.rate, min(p.rate*(1+p.speedUp+p.backgroundShare), 4*sentRate))
		p.speedUp = min(1.4*p.speedUp, maxSpeedUp)
	}
	p.round = newRound(slowDown)
}
