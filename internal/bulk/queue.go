package bulk

const (
	// The queue reads ahead until it has this many partition keys, or this many bytes.
	enoughLanes    = 256
	readAheadBytes = 48 << 20

	// A request may have 16 MB, and JSON can take six bytes to escape one.
	maxBatchBytes = 1 << 20
)

// task is one item's part of a call.
type task[T any] struct {
	work      T
	partition string // This is empty if tasks need not be spread over partition keys.
	size      int
	units     units // This is an estimate.

	failures  int  // This counts its calls in a row that failed, apart from throttles.
	tried     bool // It has been in a call.
	inDoubt   bool // A call may have written it, though no reply said so.
	sendAlone bool // It cannot go in a batch, or was in one that was refused as invalid.

	encoded  []byte // This is its part of a batch's body.
	attrsSet int    // This counts the attributes that earlier calls of a wide update have set.

	next *task[T]
}

// footprint estimates the memory that a waiting task holds on to.
func (t *task[T]) footprint() int { return 3*t.size + 256 }

// lane is the line of tasks under one partition key.
type lane[T any] struct {
	first, last *task[T]
}

// queue hands out tasks from each partition key in turn. One partition takes only
// 1,000 writes a second, and files tend to be grouped by it.
type queue[T any] struct {
	lanes  map[string]*lane[T]
	turns  []*lane[T]
	length int
	bytes  int
}

func (q *queue[T]) push(t *task[T]) {
	q.length++
	q.bytes += t.footprint()
	t.next = nil
	if l := q.lanes[t.partition]; l != nil {
		l.last.next = t
		l.last = t
		return
	}
	if q.lanes == nil {
		q.lanes = map[string]*lane[T]{}
	}
	l := &lane[T]{first: t, last: t}
	q.lanes[t.partition] = l
	q.turns = append(q.turns, l)
}

// head returns the task whose turn it is. The queue must not be empty.
func (q *queue[T]) head() *task[T] { return q.turns[0].first }

// readyToSend reports whether the queue has read far enough ahead to make a good batch.
func (q *queue[T]) readyToSend(batchSize int) bool {
	if q.bytes >= readAheadBytes {
		return true
	}
	return q.length >= batchSize && (len(q.turns) >= enoughLanes || q.head().partition == "")
}

// nextBatch removes and returns the next batch. It has at least one task, even if that passes a limit.
func (q *queue[T]) nextBatch(maxTasks, maxBytes int, maxUnits units) batch[T] {
	b := batch[T]{tasks: make([]*task[T], 0, min(maxTasks, q.length))}
	for q.length > 0 && len(b.tasks) < maxTasks {
		t := q.head()
		cost := units{reads: b.units[reads] + t.units[reads], writes: b.units[writes] + t.units[writes]}
		fits := b.size+t.size <= maxBytes && cost[reads] <= maxUnits[reads] && cost[writes] <= maxUnits[writes]
		if len(b.tasks) > 0 && (t.sendAlone || b.tasks[0].sendAlone || !fits) {
			break
		}
		q.pop()
		b.tasks = append(b.tasks, t)
		b.size += t.size
		b.units = cost
	}
	return b
}

// pop removes the first task of the first lane, and sends that lane to the back.
func (q *queue[T]) pop() {
	l := q.turns[0]
	t := l.first
	q.length--
	q.bytes -= t.footprint()
	l.first, t.next = t.next, nil
	switch {
	case l.first == nil:
		delete(q.lanes, t.partition)
		q.turns = q.turns[1:]
	case len(q.turns) > 1:
		q.turns = append(q.turns[1:], l)
	}
}
