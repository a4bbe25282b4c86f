package bulk

const (
	// The queue reads ahead until it has this many partition keys, or holds this much.
	enoughLanes    = 256
	readAheadBytes = 48 << 20

	// JSON can take six bytes for one, and a request may have 16 MB.
	maxBatchBytes = 1 << 20
)

// task is one item's part of a call.
type task[T any] struct {
	work      T
	partition string // empty if there is no need to spread tasks out
	size      int
	units     float64

	failures  int  // calls in a row that achieved nothing
	tried     bool // it was in a call
	inDoubt   bool // a call may have been carried out without a reply
	sendAlone bool // it shared a batch that was refused as invalid

	encoded  []byte // its part of a batch's body
	attrsSet int    // how far a wide update has come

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
		l.last.next, l.last = t, t
		return
	}
	if q.lanes == nil {
		q.lanes = map[string]*lane[T]{}
	}
	l := &lane[T]{first: t, last: t}
	q.lanes[t.partition] = l
	q.turns = append(q.turns, l)
}

// readyToSend reports whether reading further ahead would not make the next batch better.
func (q *queue[T]) readyToSend(batchSize int) bool {
	if q.bytes >= readAheadBytes {
		return true
	}
	return q.length >= batchSize && (len(q.turns) >= enoughLanes || q.turns[0].first.partition == "")
}

// nextBatch removes the next batch: at least one task, and more within the limits.
func (q *queue[T]) nextBatch(maxTasks int, maxUnits float64) batch[T] {
	b := batch[T]{tasks: make([]*task[T], 0, min(maxTasks, q.length))}
	for q.length > 0 && len(b.tasks) < maxTasks {
		t := q.turns[0].first
		if len(b.tasks) > 0 && (t.sendAlone || b.tasks[0].sendAlone || b.size+t.size > maxBatchBytes || b.units+t.units > maxUnits) {
			break
		}
		q.pop()
		b.tasks, b.size, b.units = append(b.tasks, t), b.size+t.size, b.units+t.units
	}
	return b
}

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
