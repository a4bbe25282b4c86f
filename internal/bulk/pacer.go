package bulk

import "time"

const (
	// A round needs enough replies to judge by. It then ends at this length, or
	// sooner once this many items were refused.
	roundReplies  = 12
	roundLength   = 250 * time.Millisecond
	roundRefusals = 50

	// longestPause keeps calls coming, since a table may bank little capacity.
	longestPause = 200 * time.Millisecond
	// timerSlack lets a schedule make up for a timer that fired late.
	timerSlack = 10 * time.Millisecond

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
// Then it works in rounds: after one with refusals it drops to just under what got
// through, and after clean ones it speeds up by ever larger steps.
type pacer struct {
	schedule
	rate    float64 // units a second; zero is no limit
	speedUp float64
	round   *round

	// backgroundShare is the share that is still refused after slowing down. The rate is
	// not its cause, so slowing down further would only stall the load.
	backgroundShare float64
	lastShare       float64 // refused in the last round after slowing down
}

// round gathers the replies to the calls sent at one rate.
type round struct {
	began             time.Time
	afterSlowing      bool
	sentUnits         float64
	replies           int
	answered, refused int
}

// recordCall books a call, and returns the round to report its reply to.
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

func (p *pacer) recordReply(r *round, items, refused int) {
	if r != p.round {
		return
	}
	if p.rate == 0 && r.refused == 0 {
		// Until the first refusal the table may be spending banked capacity.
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
		// Once may be the end of banked capacity; twice running is not.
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
