package bulk

import "time"

const (
	// A round needs roundReplies replies to judge by. It then ends after roundLength,
	// or sooner once roundRefusals items were refused.
	roundReplies  = 12
	roundLength   = 250 * time.Millisecond
	roundRefusals = 50

	// longestPause limits the gap between calls, because a table may save up little unused capacity.
	longestPause = 200 * time.Millisecond
	// timerSlack lets a schedule make up for a timer that fired late.
	timerSlack = 10 * time.Millisecond

	// firstSpeedUp is the share by which the rate first rises after it was lowered.
	firstSpeedUp = 0.03
)

// schedule spaces calls out evenly.
type schedule struct {
	next time.Time
}

func (s *schedule) reserve(duration time.Duration) {
	if earliest := time.Now().Add(-timerSlack); s.next.Before(earliest) {
		s.next = earliest
	}
	s.next = s.next.Add(duration)
}

func timeFor(units, perSecond float64) time.Duration {
	return time.Duration(units / perSecond * float64(time.Second))
}

// pacer finds the rate that a table takes. It sets no limit until items are refused.
// Then it works in rounds. After a round with refusals, it drops to just under the rate
// that got through. After each round without, it speeds up by a larger step.
type pacer struct {
	schedule
	rate    float64 // The rate is in units a second. Zero means no limit.
	speedUp float64
	round   *round

	// backgroundShare is the share of items that is still refused after slowing down.
	// The rate is not its cause, so slowing down further would only stall the load.
	backgroundShare float64
	// lastShare is the share that was refused in the latest round that followed a slowdown.
	lastShare float64
}

// round gathers the replies to the calls sent at one rate.
type round struct {
	began             time.Time
	afterSlowing      bool
	sentUnits         float64
	replies           int
	answered, refused int
}

// recordCall reserves time for a call, and returns the round to report its reply to.
func (p *pacer) recordCall(units float64) *round {
	if p.round == nil {
		p.round = &round{began: time.Now()}
	}
	if p.rate > 0 {
		p.reserve(min(timeFor(units, p.rate), longestPause))
	}
	p.round.sentUnits += units
	return p.round
}

// recordReply adds a reply to its round, and sets a new rate if that ends the round.
// It ignores a reply to an earlier round, which was sent at another rate.
func (p *pacer) recordReply(r *round, items, refused int) {
	if r != p.round {
		return
	}
	if p.rate == 0 && r.refused == 0 {
		// Until the first refusal, the table may be spending capacity that it saved up.
		r.replies, r.answered = 0, 0
	}
	r.replies++
	r.answered += items
	r.refused += refused
	elapsed := time.Since(r.began)
	if r.replies < roundReplies || (elapsed < roundLength && r.refused < roundRefusals) {
		return
	}
	sentRate := r.sentUnits / max(elapsed, time.Millisecond).Seconds()
	share := float64(r.refused) / float64(r.answered)
	if r.afterSlowing && share < 0.75 {
		// One bad round may only mean that saved capacity ran out, so take the lower of two.
		p.backgroundShare = (p.backgroundShare + min(share, p.lastShare)) / 2
		p.lastShare = share
	}
	slowDown := share > min(1.5*p.backgroundShare+0.02, 0.9)
	if slowDown {
		p.rate, p.speedUp = 0.9*sentRate*max((1-share)/(1-p.backgroundShare), 0.1), firstSpeedUp
	} else if p.rate > 0 {
		p.rate = min(max(p.rate, sentRate)*(1+p.speedUp+p.backgroundShare), 4*sentRate)
		p.speedUp = min(1.4*p.speedUp, 0.5)
	}
	p.round = &round{began: time.Now(), afterSlowing: slowDown}
}
