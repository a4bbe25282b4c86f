package bulk

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"terraform-provider-dynamodb/internal/connect"
)

const (
	// Calls in flight start few, so that a small table is not flooded before it can object.
	firstWindow = 16
	maxWindow   = 256

	maxBytesInFlight = 8 << 20

	// A call that fails this slowly may have been starved by the others on a thin line.
	slowCall = 10 * time.Second
)

var errHandedBack = errors.New("the table keeps handing items back unprocessed")

// batch is the tasks of one call and, once it is back, what became of them.
type batch[T any] struct {
	tasks []*task[T]
	size  int
	units float64
	round *round

	reply[T]
	took time.Duration
}

// reply is the result of a call. Unless err is set, every task not in left is done.
type reply[T any] struct {
	left     []*task[T]
	consumed float64
	err      error
}

// pump carries tasks to the table in concurrent calls, and sends again what did not
// get through. Only send runs on other goroutines, so nothing here needs a lock.
type pump[T any] struct {
	client    *Client
	batchSize int
	ceiling   float64 // units a second; zero is none
	send      func(context.Context, []*task[T]) reply[T]
	finished  func(*task[T]) error
	abandoned func(*task[T]) // for each unfinished task that was tried, if the pump fails

	queue     queue[T]
	spare     *task[T] // finished tasks, linked, whose memory new ones take over
	pacer     pacer
	allowance schedule // under the ceiling
	window    float64
	inFlight  int
	bytesOut  int
	workers   int
	calls     chan batch[T]
	replies   chan batch[T]
}

func (p *pump[T]) newTask() *task[T] {
	t := p.spare
	if t == nil {
		return &task[T]{}
	}
	p.spare, *t = t.next, task[T]{request: t.request[:0]}
	return t
}

// run sends every task that produce submits. When it returns, no call is in flight.
func (p *pump[T]) run(ctx context.Context, produce func(submit func(*task[T]) error) error) error {
	p.window = firstWindow
	p.calls, p.replies = make(chan batch[T], maxWindow), make(chan batch[T], maxWindow)
	defer close(p.calls)

	err := produce(func(t *task[T]) error {
		p.queue.push(t)
		for p.queue.ripe(p.batchSize) {
			if err := p.step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	for err == nil && p.queue.length+p.inFlight > 0 {
		err = p.step(ctx)
	}
	if err != nil {
		p.windDown(ctx)
	}
	return err
}

// step does one thing: it takes in a reply, sends a batch, or waits for its turn to.
func (p *pump[T]) step(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var turn <-chan time.Time
	if len(p.replies) == 0 && p.queue.length > 0 && p.inFlight < int(p.window) && p.bytesOut < maxBytesInFlight {
		wait := max(time.Until(p.pacer.next), time.Until(p.allowance.next))
		if wait <= 0 {
			p.dispatch(ctx)
			return nil
		}
		turn = time.After(wait)
	}
	select {
	case b := <-p.replies:
		return p.receive(ctx, b)
	case <-turn:
	case <-ctx.Done():
	}
	return nil
}

func (p *pump[T]) dispatch(ctx context.Context) {
	maxUnits := math.Inf(1)
	if p.ceiling > 0 {
		maxUnits = p.ceiling / 10
	}
	b := p.queue.take(p.batchSize, maxUnits)
	b.round = p.pacer.sending(b.units)
	p.spend(b.units)
	p.inFlight++
	p.bytesOut += b.size
	if p.workers < p.inFlight {
		p.workers++
		go p.work(ctx)
	}
	p.calls <- b
}

func (p *pump[T]) spend(units float64) {
	if p.ceiling > 0 && units > 0 {
		p.allowance.book(timeFor(units, p.ceiling))
	}
}

func (p *pump[T]) work(ctx context.Context) {
	for b := range p.calls {
		strikes := slices.MinFunc(b.tasks, func(a, b *task[T]) int { return a.strikes - b.strikes }).strikes
		if strikes > 1 {
			_ = connect.Sleep(ctx, connect.Backoff(strikes)) // if it is cut short, send fails for the same reason
		}
		began := time.Now()
		b.reply = p.send(ctx, b.tasks)
		b.took = time.Since(began)
		p.replies <- b
	}
}

func (p *pump[T]) receive(ctx context.Context, b batch[T]) error {
	p.inFlight--
	p.bytesOut -= b.size
	if b.err != nil {
		b.left = b.tasks
	}
	progress := len(b.left) < len(b.tasks)
	p.requeue(b, progress)
	if progress {
		p.client.watch.progressed(b.consumed)
		p.spend(b.consumed - b.units) // indexes and replaced items cost extra
		p.window = min(p.window+0.5, maxWindow)
	}

	switch {
	case b.err == nil || connect.Throttled(b.err):
		p.pacer.answered(b.round, len(b.tasks), len(b.left))
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(b.err, errSplit):
		return nil
	case !connect.Transient(b.err):
		return b.err
	case b.took > slowCall:
		p.window = max(p.window/2, 1)
	}
	if len(b.left) > 0 {
		p.client.count(Totals{Retries: 1})
	}
	switch {
	case progress:
		return p.finish(b)
	case b.err != nil:
		return p.client.watch.failed(b.err)
	}
	return p.client.watch.failed(errHandedBack)
}

// errSplit is the reply of a send that wants the batch's tasks again, one by one.
var errSplit = errors.New("one task spoils the batch")

func (p *pump[T]) requeue(b batch[T], progress bool) {
	for _, t := range b.left {
		t.tried = true
		t.alone = t.alone || errors.Is(b.err, errSplit)
		if t.strikes++; progress {
			t.strikes = 0
		}
		p.queue.push(t)
	}
}

// finish reports all that the batch got done, even past an error.
func (p *pump[T]) finish(b batch[T]) (err error) {
	for _, t := range b.tasks {
		if !slices.Contains(b.left, t) {
			if failure := p.finished(t); err == nil {
				err = failure
			}
			if t.size < smallBodyBytes { // spare tasks that once were large would add up
				t.next, p.spare = p.spare, t
			}
		}
	}
	return err
}

// windDown lets the calls in flight come back, so that the caller learns of every write.
func (p *pump[T]) windDown(ctx context.Context) {
	for p.inFlight > 0 {
		_ = p.receive(ctx, <-p.replies) // the first error is the one to report
	}
	for _, l := range p.queue.turns {
		for t := l.first; t != nil; t = t.next {
			if t.tried {
				p.abandoned(t)
			}
		}
	}
}
