package bulk

import (
	"sync"
	"sync/atomic"
	"time"
)

// direction tells reads from writes, which a table limits separately.
type direction int

const (
	reads direction = iota
	writes
)

var directions = [...]direction{reads, writes}

// units is a cost in each direction. A deletion that looks at its item first has both.
type units [len(directions)]float64

// readShare is the part of a table's read capacity that throttled readers hold to. It is a
// little under half, so that a full half is left despite the calls that overdraw it.
const readShare = 0.48

// Limits is what the clients of one table have learnt of its capacity.
type Limits struct {
	readCapacity float64 // This is in units a second. It is zero on demand.
	pacers       [len(directions)]pacer
	readCeiling  ceiling // All the readers without a ceiling of their own are under this one.
	progress     atomic.Pointer[progress]
}

// progress is the latest call that got something done.
type progress struct {
	at    time.Time
	units float64
}

func newLimits(readCapacity int64) *Limits {
	return &Limits{readCapacity: float64(readCapacity), readCeiling: ceiling{onceThrottled: readShare * float64(readCapacity)}}
}

// LimitsByTable hands the same Limits to all the clients of a table. Its zero value is ready for use.
type LimitsByTable struct {
	mu    sync.Mutex
	known map[limitsKey]*Limits
}

type limitsKey struct {
	resource     string
	readCapacity int64
}

// Of takes the ARN of a table or of a global index, and its read capacity, which is zero
// on demand. After a change of that capacity, learning starts anew.
func (l *LimitsByTable) Of(resource string, readCapacity int64) *Limits {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.known == nil {
		l.known = map[limitsKey]*Limits{}
	}
	key := limitsKey{resource, readCapacity}
	if l.known[key] == nil {
		l.known[key] = newLimits(readCapacity)
	}
	return l.known[key]
}
