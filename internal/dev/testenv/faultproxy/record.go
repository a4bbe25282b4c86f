package faultproxy

import (
	"slices"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// Call is the record of one request.
type Call struct {
	Operation, Table string
	Items            int    // This counts the items or keys in the request.
	Options          string // These are the request's other parameters, as a JSON object.
	Bytes            int    // This is the size of the request's body.
	At               time.Time
	Entries          []wire.Entry

	// The remaining fields are the outcome, which a Hook does not see yet.
	Fault            Fault
	Written, Deleted int  // These count what the endpoint carried out, even if the reply was lost.
	Refused          int  // This counts the items or keys that were handed back or throttled.
	Throttled        bool // The call, or a part of it, was refused for capacity, here or by the endpoint.
}

// Calls is a record in order of arrival.
type Calls []Call

// Of returns the calls of these operations.
func (c Calls) Of(operations ...string) Calls {
	return slices.DeleteFunc(slices.Clone(c), func(call Call) bool { return !slices.Contains(operations, call.Operation) })
}

// Written counts the items put or updated.
func (c Calls) Written() int { return c.sum(func(call Call) int { return call.Written }) }

// Deleted counts the deletes carried out, whether or not there was an item.
func (c Calls) Deleted() int { return c.sum(func(call Call) int { return call.Deleted }) }

// Refused counts the items and keys handed back or throttled.
func (c Calls) Refused() int { return c.sum(func(call Call) int { return call.Refused }) }

// Bytes sums the sizes of the requests.
func (c Calls) Bytes() int { return c.sum(func(call Call) int { return call.Bytes }) }

// FirstThrottle returns when a call was first throttled. It is the zero time if none was.
func (c Calls) FirstThrottle() time.Time {
	if i := slices.IndexFunc(c, func(call Call) bool { return call.Throttled }); i >= 0 {
		return c[i].At
	}
	return time.Time{}
}

func (c Calls) sum(of func(Call) int) (total int) {
	for _, call := range c {
		total += of(call)
	}
	return total
}

// Calls returns the record so far.
func (p *Proxy) Calls() Calls {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.snapshot()
}

// TakeCalls returns the record and starts a new one.
func (p *Proxy) TakeCalls() Calls {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := p.snapshot()
	p.calls = nil
	return calls
}

func (p *Proxy) snapshot() Calls {
	calls := make(Calls, len(p.calls))
	for i, call := range p.calls {
		calls[i] = *call
	}
	return calls
}

// AwaitHeld returns once calls are held or stalled, and all others have been answered.
func (p *Proxy) AwaitHeld(t testing.TB) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for held := p.held.Load(); held == 0 || held != p.open.Load(); held = p.held.Load() {
		if time.Now().After(deadline) {
			t.Fatal("no call was held")
		}
		time.Sleep(2 * time.Millisecond)
	}
}
