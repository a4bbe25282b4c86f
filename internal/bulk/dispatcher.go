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
	// The window is how many calls may be in flight. It starts small, so that a small
	// table is not flooded before it can throttle.
	firstWindow = 16
	maxWindow   = 256

	maxBytesInFlight = 8 << 20

	// A call that fails this slowly may have been starved by the others on a slow network.
	slowCall = 10 * time.Second
)

var errUnprocessed = errors.New("the table keeps handing items back unprocessed")

// batch holds the tasks of one call, and later its reply.
type batch[T any] struct {
	tasks []*task[T]
	size  int
	units float64
	round *round

	reply[T]
	took time.Duration
}

// reply is the result of a call. Unless err is set, every task not in remaining is done.
type reply[T any] struct {
	remaining []*task[T]
	consumed  float64
	err       error
}

// dispatcher carries tasks to the table in concurrent calls, and sends again what did not
// get through. Only send runs on other goroutines, so nothing here needs a lock.
type dispatcher[T any] struct {
	client      *Client
	batchSize   int
	ceiling     float64 // The ceiling is in units a second. Zero means none.
	send        func(context.Context, []*task[T]) reply[T]
	onDone      func(*task[T]) error
	onAbandoned func(*task[T]) // If the job fails, this gets each task that was tried and is not done.

	queue           queue[T]
	freeTasks       *task[T] // This list holds finished tasks, whose memory new ones reuse.
	pacer           pacer
	ceilingSchedule schedule // This spaces calls out to stay under the ceiling.
	window          float64
	inFlight        int
	bytesInFlight   int
	workers         int
	calls           chan batch[T]
	replies         chan batch[T]
}

func (d *dispatcher[T]) newTask() *task[T] {
	t := d.freeTasks
	if t == nil {
		return &task[T]{}
	}
	d.freeTasks = t.next
	*t = task[T]{encoded: t.encoded[:0]}
	return t
}

// run sends every task that produce submits. When it returns, no call is in flight.
func (d *dispatcher[T]) run(ctx context.Context, produce func(submit func(*task[T]) error) error) error {
	d.window = firstWindow
	d.calls, d.replies = make(chan batch[T], maxWindow), make(chan batch[T], maxWindow)
	defer close(d.calls)

	err := produce(func(t *task[T]) error {
		d.queue.push(t)
		for d.queue.readyToSend(d.batchSize) {
			if err := d.step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	for err == nil && d.queue.length+d.inFlight > 0 {
		err = d.step(ctx)
	}
	if err != nil {
		d.drain(ctx)
	}
	return err
}

// step does one thing: it takes in a reply, sends a batch, or waits until it may send one.
func (d *dispatcher[T]) step(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var turn <-chan time.Time
	if len(d.replies) == 0 && d.queue.length > 0 && d.inFlight < int(d.window) && d.bytesInFlight < maxBytesInFlight {
		wait := max(time.Until(d.pacer.next), time.Until(d.ceilingSchedule.next))
		if wait <= 0 {
			d.dispatch(ctx)
			return nil
		}
		turn = time.After(wait)
	}
	select {
	case b := <-d.replies:
		return d.receive(ctx, b)
	case <-turn:
	case <-ctx.Done():
	}
	return nil
}

func (d *dispatcher[T]) dispatch(ctx context.Context) {
	maxUnits := math.Inf(1)
	if d.ceiling > 0 {
		maxUnits = d.ceiling / 10
	}
	b := d.queue.nextBatch(d.batchSize, maxUnits)
	b.round = d.pacer.recordCall(b.units)
	d.chargeToCeiling(b.units)
	d.inFlight++
	d.bytesInFlight += b.size
	if d.workers < d.inFlight {
		d.workers++
		go d.runWorker(ctx)
	}
	d.calls <- b
}

func (d *dispatcher[T]) chargeToCeiling(units float64) {
	if d.ceiling > 0 && units > 0 {
		d.ceilingSchedule.reserve(timeFor(units, d.ceiling))
	}
}

func (d *dispatcher[T]) runWorker(ctx context.Context) {
	for b := range d.calls {
		failures := slices.MinFunc(b.tasks, func(a, b *task[T]) int { return a.failures - b.failures }).failures
		if failures > 1 {
			_ = connect.Sleep(ctx, connect.Backoff(failures)) // If ctx ends the sleep, send reports that.
		}
		began := time.Now()
		b.reply = d.send(ctx, b.tasks)
		b.took = time.Since(began)
		d.replies <- b
	}
}

// receive takes in a reply. It returns an error only if the job must stop.
func (d *dispatcher[T]) receive(ctx context.Context, b batch[T]) error {
	d.inFlight--
	d.bytesInFlight -= b.size
	if b.err != nil {
		b.remaining = b.tasks
	}
	progress := len(b.remaining) < len(b.tasks)
	d.requeue(b, progress)
	if progress {
		d.client.stalls.recordProgress(b.consumed)
		d.chargeToCeiling(b.consumed - b.units) // Indexes and replaced items cost more than the estimate.
		d.window = min(d.window+0.5, maxWindow)
	}

	switch {
	case b.err == nil || connect.Throttled(b.err):
		d.pacer.recordReply(b.round, len(b.tasks), len(b.remaining))
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(b.err, errSplitBatch):
		return nil
	case !connect.Transient(b.err):
		return b.err
	case b.took > slowCall:
		d.window = max(d.window/2, 1)
	}
	if len(b.remaining) > 0 {
		d.client.addTotals(Totals{Retries: 1})
	}
	switch {
	case progress:
		return d.finish(b)
	case b.err != nil:
		return d.client.stalls.recordFailure(b.err)
	}
	return d.client.stalls.recordFailure(errUnprocessed)
}

// errSplitBatch asks for the batch's tasks to be sent again one by one, to find the invalid one.
var errSplitBatch = errors.New("one task spoils the batch")

func (d *dispatcher[T]) requeue(b batch[T], progress bool) {
	for _, t := range b.remaining {
		t.tried = true
		t.sendAlone = t.sendAlone || errors.Is(b.err, errSplitBatch)
		if progress {
			t.failures = 0
		} else {
			t.failures++
		}
		d.queue.push(t)
	}
}

// finish reports every task that the batch got done, and returns the first error from onDone.
func (d *dispatcher[T]) finish(b batch[T]) (err error) {
	for _, t := range b.tasks {
		if !slices.Contains(b.remaining, t) {
			failure := d.onDone(t)
			if err == nil {
				err = failure
			}
			if t.size < smallBodyBytes { // Keeping large tasks for reuse would hold too much memory.
				t.next = d.freeTasks
				d.freeTasks = t
			}
		}
	}
	return err
}

// drain lets the calls in flight come back, so that the caller learns of every write.
func (d *dispatcher[T]) drain(ctx context.Context) {
	for d.inFlight > 0 {
		_ = d.receive(ctx, <-d.replies) // The job already has an error to report.
	}
	for _, l := range d.queue.turns {
		for t := l.first; t != nil; t = t.next {
			if t.tried {
				d.onAbandoned(t)
			}
		}
	}
}
