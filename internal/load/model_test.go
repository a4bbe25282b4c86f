package load_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/source"
)

// memory is what the model's load knows of one key.
type memory struct {
	row           item.Item // This is the row of the last apply.
	written       item.Item // This is what the load's writes alone have made of an item that it created.
	ours, created bool
}

// predict is the model: what one apply makes of one key. A nil row or item is absent.
func predict(o load.Options, row, it item.Item, m memory) (item.Item, memory) {
	if row == nil {
		if m.deletes(o, it, m.created || (m.ours && o.Action == load.Insert)) {
			it = nil
		}
		return it, memory{}
	}
	if m.row.Equal(row) && o.OnDrift == load.DriftIgnore {
		return it, m
	}
	next := memory{row: row, ours: true, created: m.created || it == nil}
	switch {
	case o.Action == load.Delete, o.Action == load.Update && it == nil:
		return nil, memory{row: row}
	case o.Action != load.Insert:
		next.written = m.written
		if it == nil || it.Equal(m.written) || it.Equal(m.row) { // A row may have landed in an apply that was killed.
			next.written = merged(it, row)
		}
		return merged(it, row), next
	case it == nil || it.Equal(row) || m.ours || o.OnConflict == load.ConflictOverwrite:
		return row, next
	}
	return it, memory{row: row}
}

func merged(it, row item.Item) item.Item {
	it = slices.Clone(it)
	for _, attr := range row {
		it = it.With(attr.Name, attr.Value)
	}
	return it
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (m memory) deletes(o load.Options, it item.Item, owned bool) bool {
	return owned && (o.OnDrift == load.DriftRepair || it.Equal(m.row))
}

// trial drives a world and the model through the same random events.
type trial struct {
	*world
	random  *rand.Rand
	rows    map[string]item.Item
	known   map[string]memory
	version int

	// After a failed apply, the table does not show all that the load has learnt. So until
	// one succeeds, no row comes back, nothing is killed, and outsiders keep to their own keys.
	unsettled bool
	left      map[string]bool
	// inDoubt has the keys of the writes that got no answer in those failed applies.
	inDoubt map[string]bool
}

const keysInTrial = 70

func (t *trial) freshItem(id string) item.Item {
	t.version++
	it := itemWithID(id)
	if t.OnDrift == load.DriftRepair && t.random.IntN(2) == 0 {
		it = it.With(fmt.Sprint("extra", t.random.IntN(2)), item.Int(int64(t.version)))
	}
	return it.With("v", item.Int(int64(t.version)))
}

func (t *trial) editFile() {
	for range t.random.IntN(keysInTrial) {
		switch id := fmt.Sprint(t.random.IntN(keysInTrial)); {
		case t.random.IntN(3) == 0:
			delete(t.rows, id)
			t.left[id] = true
		case t.unsettled && t.left[id]:
		case t.Action == load.Delete:
			t.rows[id] = itemWithID(id)
		default:
			t.rows[id] = t.freshItem(id)
		}
	}
	t.input.Items = []source.Literal{}
	for _, id := range slices.Sorted(maps.Keys(t.rows)) {
		t.input.Items = append(t.input.Items, source.Literal{Label: id, Value: item.Map(t.rows[id])})
	}
}

func (t *trial) writeOutside() {
	for range t.random.IntN(keysInTrial / 2) {
		id := fmt.Sprint(t.random.IntN(keysInTrial))
		switch choice := t.random.IntN(5); {
		case t.unsettled || choice == 0:
			t.putItem(t.freshItem("theirs" + id))
		case choice == 1:
			t.remove(id)
		case choice == 2 && t.rows[id] != nil && !t.known[id].ours:
			t.putItem(t.rows[id])
		default:
			t.putItem(t.freshItem(id).With("outside", item.Bool(true)))
		}
	}
}

// run applies once, amid faults, and perhaps not to the end.
func (t *trial) run(mayFail bool) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	const denied, interrupted, killed = 0, 1, 2
	ending, callsLeft := t.random.IntN(5), atomic.Int64{}
	callsLeft.Store(t.random.Int64N(6))
	t.proxy.Set(faultproxy.Faults{Unprocessed: 0.2, Throttle: 0.05, ServerError: 0.05, LostReply: 0.1, Hook: func(call faultproxy.Call) faultproxy.Fault {
		if !mayFail || ending > killed || !wire.Writes(call.Operation) || callsLeft.Add(-1) >= 0 {
			return faultproxy.None
		} else if ending == denied {
			return faultproxy.AccessDenied
		}
		interrupt()
		return faultproxy.None
	}})

	before, stateBefore := t.items(), t.state
	t.proxy.TakeCalls()
	err := t.tryApply(ctx)
	if err != nil && callsLeft.Load() >= 0 {
		t.Fatal(err)
	}
	forgotten := err != nil && ((ending == killed && !t.unsettled) || stateBefore == nil)
	if forgotten {
		t.state = stateBefore
	}

	after, want := t.items(), maps.Clone(before)
	for i := range keysInTrial {
		id := fmt.Sprint(i)
		it, learnt := predict(t.Options, t.rows[id], before[id], t.known[id])
		if err != nil && !after[id].Equal(it) {
			continue // The apply did not reach the item, so it must be as it was.
		}
		// A call without a reply leaves an item in doubt. If it is then not the row that was loaded, it may outlast that row.
		mayStay := t.inDoubt[id] && t.rows[id] == nil && !before[id].Equal(t.known[id].row)
		if !mayStay || !after[id].Equal(before[id]) {
			want[id] = it
		}
		if !forgotten {
			t.known[id] = learnt
		}
	}
	t.expectItems(want)
	t.unsettled = err != nil
	if t.unsettled {
		t.noteDoubts(ctx.Err() != nil)
		return
	}
	clear(t.left)
	clear(t.inDoubt)
	t.expectNoWork()
}

// noteDoubts goes through the calls of a failed apply. An interruption may cut off any call, even before the proxy sees it.
func (t *trial) noteDoubts(interrupted bool) {
	for i := 0; interrupted && i < keysInTrial; i++ {
		t.inDoubt[fmt.Sprint(i)] = true
	}
	unanswered := []faultproxy.Fault{faultproxy.LostReply, faultproxy.InternalError, faultproxy.Unavailable}
	for _, call := range t.proxy.Calls() {
		if wire.Writes(call.Operation) && slices.Contains(unanswered, call.Fault) {
			for _, entry := range call.Entries {
				t.inDoubt[entry.Item().Get("id").Text()] = true
			}
		}
	}
}

func TestTheTableFollowsTheModelThroughRandomEvents(t *testing.T) {
	for seed := range 48 {
		action := []load.Action{load.Insert, load.Upsert, load.Insert, load.Update, load.Insert, load.Delete}[seed%6]
		t.Run(fmt.Sprint(action, seed), func(t *testing.T) {
			simulate(t, action, func(w *world) {
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				w.SkipBadRows, w.MaxDeletions = true, new(keysInTrial)
				w.OnDrift = pick(random, load.DriftRepair, load.DriftIgnore)
				w.Batching = pick(random, load.BatchWhereSafe, load.BatchAlways, load.BatchNever)
				w.OnConflict = pick(random, load.ConflictSkip, load.ConflictOverwrite)
				w.proxy.Seed(uint64(seed))
				w.rereads = seed/6%2 == 1
				trial := trial{world: w, random: random, rows: map[string]item.Item{}, known: map[string]memory{}, left: map[string]bool{}, inDoubt: map[string]bool{}}
				for round := 8; round >= 0; round-- {
					trial.editFile()
					trial.writeOutside()
					trial.run(round > 0)
				}

				want := w.items()
				w.destroy(load.DestroyCreated)
				left := w.items()
				maps.DeleteFunc(want, func(id string, it item.Item) bool {
					known := trial.known[id]
					if action != load.Upsert || it.Equal(known.row) {
						return known.deletes(w.Options, it, known.created)
					}
					// After a lost reply, an upsert cannot tell its own earlier attributes from someone else's.
					return known.created && it.Equal(known.written) && left[id] == nil
				})
				w.expectItems(want)
			})
		})
	}
}
