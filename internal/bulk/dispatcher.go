package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-dynamodb/internal/connect"
)

var errUnprocessed = errors.New("the table keeps handing items back unprocessed")

// batch holds the tasks of one call, and later its reply.
type batch[T any] struct {
	tasks       []*task[T]
	size        int
	units       units
	rounds      [len(directions)]*round
	bytesAtCall int

	reply[T]
	took time.Duration
}

// reply is the result of a call. Unless err is set, every task not in remaining is done.
type reply[T any] struct {
	remaining []*task[T]
	used      [len(directions)]usage
	err       error
}

// failedReply is the reply to a call for that many items that failed as a whole.
func failedReply[T any](way direction, items int, err error) reply[T] {
	r := reply[T]{err: err}
	if connect.Throttled(err) {
		r.used[way] = usage{items: items, refused: items}
	}
	return r
}

// dispatcher carries tasks to the table in concurrent calls, and sends again what did not
// get through. Only send runs on other goroutines, so nothing here needs a lock.
type dispatcher[T any] struct {
	client      *Client
	batchSize   int
	budgets     [len(directions)]budget
	line        line
	window      *window
	send        func(context.Context, []*task[T]) reply[T]
	onDone      func(*task[T]) error
	onAbandoned func(*task[T]) // If the job fails, this gets each task that was tried and is not done.
	// If a task can take any size, resize fits its batch to the limits of the moment.
	resize func(b *batch[T], maxBytes int, maxUnits units)

	queue       queue[T]
	freeTasks   *task[T] // This list holds finished tasks, whose memory new ones reuse.
	stalls      stallDetector
	throttledBy string // This is what the latest throttle with reasons has named.
	inFlight    int
	workers     int
	calls       chan batch[T]
	replies     chan batch[T]
}

// newDispatcher returns a dispatcher that is ready to read.
func newDispatcher[T any](c *Client, batchSize int, send func(context.Context, []*task[T]) reply[T]) *dispatcher[T] {
	return &dispatcher[T]{
		client: c, batchSize: batchSize, send: send,
		budgets: [...]budget{reads: c.readBudget(), writes: {}},
		line:    line{maxBytes: maxBytesInFlight}, window: &window{calls: firstWindow}, stalls: stallDetector{limits: c.limits},
		onDone: func(*task[T]) error { return nil }, onAbandoned: func(*task[T]) {},
	}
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
	d.calls, d.replies = make(chan batch[T], maxSingleWindow), make(chan batch[T], maxSingleWindow)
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
	ranOutOfTime := errors.Is(err, errStalled) || (err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded))
	if ranOutOfTime && d.throttledBy != "" {
		return fmt.Errorf("%w (throttled by %s)", err, d.throttledBy)
	}
	return err
}

// step does one thing: it takes in a reply, sends a batch, or waits until it may send one.
func (d *dispatcher[T]) step(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var turn <-chan time.Time
	if len(d.replies) == 0 && d.queue.length > 0 && d.inFlight < int(d.window.calls) && d.line.hasRoom() {
		wait, maxUnits := d.allowance()
		if wait <= 0 {
			d.dispatch(ctx, maxUnits)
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

// allowance returns how long the next call must wait, and what it may cost. It may cost
// nothing in a direction that its first task does not use, as it has not waited for that.
func (d *dispatcher[T]) allowance() (wait time.Duration, maxUnits units) {
	for _, way := range directions {
		if d.queue.head().units[way] > 0 {
			waitHere, rate := d.budgets[way].allowance()
			wait, maxUnits[way] = max(wait, waitHere), rate*timePerCall.Seconds()
		}
	}
	return wait, maxUnits
}

func (d *dispatcher[T]) dispatch(ctx context.Context, maxUnits units) {
	b := d.queue.nextBatch(d.batchSize, d.line.bytesPerCall(), maxUnits)
	if d.resize != nil {
		d.resize(&b, d.line.bytesPerCall(), maxUnits)
	}
	for _, way := range directions {
		if b.units[way] > 0 {
			b.rounds[way] = d.budgets[way].spend(b.units[way])
		}
	}
	b.bytesAtCall = d.line.recordCall(b.size)
	d.inFlight++
	if d.workers < d.inFlight {
		d.workers++
		go d.runWorker(ctx)
	}
	d.calls <- b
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
	d.line.recordReply(b.size, b.bytesAtCall, b.took)
	for _, way := range directions {
		if b.units[way] > 0 {
			d.budgets[way].settle(b.rounds[way], b.units[way], b.used[way])
		}
	}
	if b.err != nil {
		b.remaining = b.tasks
	}
	progress := len(b.remaining) < len(b.tasks)
	d.requeue(b)

	switch {
	case b.err == nil:
	case connect.Throttled(b.err):
		d.throttledBy = cmp.Or(connect.ThrottledBy(b.err), d.throttledBy)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(b.err, errSplitBatch):
		return nil
	case !connect.Transient(b.err):
		return b.err
	}
	if len(b.remaining) > 0 {
		d.client.addTotals(Totals{Retries: 1})
	}
	if !progress {
		return d.stalls.recordFailure(cmp.Or(b.err, errUnprocessed))
	}
	d.stalls.recordProgress(max(b.used[reads].units, b.used[writes].units))
	d.window.recordProgress(len(b.tasks), b.took)
	return d.finish(b)
}

// errSplitBatch asks for the batch's tasks to be sent again one by one, to find the invalid one.
var errSplitBatch = errors.New("one task spoils the batch")

func (d *dispatcher[T]) requeue(b batch[T]) {
	for _, t := range b.remaining {
		t.tried = true
		t.sendAlone = t.sendAlone || errors.Is(b.err, errSplitBatch)
		if b.err == nil || connect.Throttled(b.err) {
			t.failures = 0 // The pacer spaces these out.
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
