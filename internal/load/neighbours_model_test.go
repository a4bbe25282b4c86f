package load_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/source"
)

// Few keys make the loads meet, and let `changes.keys` name every row.
var teamsKeys = []string{"a", "b", "c", "d", "e", "f", "g", "h"}

// team makes random changes to several loads of one table, while an application uses that table.
type team struct {
	*referee
	versions map[string]int64 // Loads that have one key agree on its row.

	dice   sync.Mutex
	random *rand.Rand
	// trouble decides the fault of each call during an apply.
	trouble faultproxy.Hook
}

func (t *team) oneIn(n int) bool { return t.roll(n) == 0 }

func (t *team) roll(n int) int {
	t.dice.Lock()
	defer t.dice.Unlock()
	return t.random.IntN(n)
}

func (t *team) connect(r *resource) *resource {
	proxy := faultproxy.New(t.watch(r))
	proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
		time.Sleep(time.Duration(t.roll(1_000_000)) * time.Microsecond)
		return t.trouble(call)
	}})
	r.api, r.SkipBadRows = testenv.InProcessClient(proxy), true
	return r
}

func (t *team) choosePolicies(r *resource) {
	r.OnConflict = pick(t.random, load.ConflictError, load.ConflictSkip, load.ConflictSkip, load.ConflictOverwrite)
	r.OnDrift = pick(t.random, load.DriftRepair, load.DriftRepair, load.DriftRepair, load.DriftIgnore, load.DriftIgnore, load.DriftError)
	r.OnRemove = pick(t.random, load.RemoveDelete, load.RemoveDelete, load.RemoveDelete, load.RemoveKeep)
	r.OnDestroy = pick(t.random, load.DestroyCreated, load.DestroyCreated, load.DestroyAll, load.DestroyKeep)
	r.Batching = pick(t.random, load.BatchWhereSafe, load.BatchWhereSafe, load.BatchWhereSafe, load.BatchNever, load.BatchAlways)
	r.createLast = t.oneIn(2)
	if r.Action == load.Delete {
		r.OnDrift = load.DriftIgnore
	}
}

func (t *team) anyAction() load.Action {
	return pick(t.random, load.Insert, load.Insert, load.Insert, load.Insert, load.Upsert, load.Upsert, load.Upsert, load.Update, load.Delete)
}

func (t *team) configured() []*resource {
	return slices.DeleteFunc(slices.Clone(t.resources), func(r *resource) bool { return r.removed })
}

func (t *team) editRows() {
	id, r := pick(t.random, teamsKeys...), pick(t.random, t.configured()...)
	switch t.roll(6) {
	case 0:
		t.versions[id]++
	case 1:
		delete(t.rows[r], id)
	case 2:
		t.rows[r][id] = true
	default:
		for _, rows := range t.rows {
			delete(rows, id)
		}
		t.rows[r][id] = true
	}
}

func (t *team) editLoad() {
	switch r := pick(t.random, t.configured()...); t.roll(8) {
	case 0:
		r.Action = t.anyAction()
		t.choosePolicies(r)
	case 1, 2:
		t.choosePolicies(r)
	case 3:
		r.replace = r.state != nil
	case 4:
		r.recheck = true
	case 5:
		r.unknown = true
	default:
		renamed := t.connect(t.rename(r))
		t.rows[renamed] = maps.Clone(t.rows[r])
	}
}

func (t *team) writeInputs() {
	for _, r := range t.resources {
		r.input = source.Input{Items: []source.Literal{}}
		for _, id := range slices.Sorted(maps.Keys(t.rows[r])) {
			r.input.Items = append(r.input.Items, source.Literal{Label: id, Value: item.Map(itemWithID(id).With("v", item.Int(t.versions[id])))})
		}
	}
}

func (t *team) useTable() {
	id, deletes, mark := teamsKeys[t.roll(len(teamsKeys))], t.oneIn(2), item.Int(int64(t.roll(1<<30)))
	t.act(id, func(it item.Item) item.Item {
		switch {
		case deletes:
			return nil
		case it == nil:
			it = itemWithID(id)
		}
		return slices.Clone(it).With(applicationsMark, mark)
	})
}

// troubled makes calls fail, lets the application write between them, and may press Ctrl-C.
func (t *team) troubled(interrupt func()) faultproxy.Hook {
	return func(faultproxy.Call) faultproxy.Fault {
		switch t.roll(30) {
		case 0, 1, 2:
			return faultproxy.AccessDenied
		case 3, 4, 5, 6:
			return faultproxy.LostReply
		case 7, 8:
			return faultproxy.Throttling
		case 9:
			interrupt()
		case 10, 11, 12, 13:
			t.useTable()
		}
		return faultproxy.None
	}
}

// snapshot returns a function that takes the configuration back to what it is now.
func (t *team) snapshot() (revert func()) {
	resources, versions := slices.Clone(t.resources), maps.Clone(t.versions)
	configurations, rows := map[*resource]configuration{}, map[*resource]map[string]bool{}
	for _, r := range resources {
		configurations[r], rows[r] = r.configuration, maps.Clone(t.rows[r])
	}
	return func() {
		t.resources, t.versions = resources, versions
		for _, r := range resources {
			r.configuration, t.rows[r] = configurations[r], rows[r]
		}
	}
}

// round edits the configuration and applies it. An edit whose plan stops is taken back.
func (t *team) round() (planned bool) {
	revert := t.snapshot()
	for range t.roll(5) {
		t.editRows()
	}
	if t.oneIn(2) {
		t.editLoad()
	}
	for range t.roll(3) {
		t.useTable()
	}
	t.writeInputs()
	t.resources = slices.DeleteFunc(slices.Clone(t.resources), func(r *resource) bool { return r.removed && r.state == nil })
	t.random.Shuffle(len(t.resources), func(i, j int) { t.resources[i], t.resources[j] = t.resources[j], t.resources[i] })
	t.parallel = t.oneIn(2)
	targets, troubled := t.oneIn(6), t.oneIn(2)
	for i, r := range t.resources {
		r.untargeted = targets && t.oneIn(2)
		t.Logf("load %d has %v: %+v", i, slices.Sorted(maps.Keys(t.rows[r])), r.summary())
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	t.trouble = faultproxy.On(faultproxy.None)
	planned, applied := t.apply(ctx, func() {
		if troubled {
			t.trouble = t.troubled(interrupt)
		}
	})
	if !planned {
		revert()
		for _, r := range t.resources {
			if r.OnDrift == load.DriftError {
				r.OnDrift = load.DriftRepair
			}
		}
	}
	if applied && !targets && !troubled {
		t.checkEveryRowHasAnItem()
	}
	return planned
}

func (c configuration) summary() configuration {
	c.input = source.Input{}
	return c
}

func (t *team) checkEveryRowHasAnItem() {
	items := t.items()
	for i, r := range t.resources {
		for id := range t.rows[r] {
			if items[id] == nil && !t.excused[id] && !r.removed && creates(r.Action) && r.OnDrift != load.DriftIgnore && !r.skips(id) {
				t.Errorf("after a clean apply, row %s of load %d has no item", id, i)
			}
		}
	}
}

// skips reports whether another's item was in the way of a row. If that item goes, the row is written in the apply after.
func (r *resource) skips(id string) bool {
	key, _ := byID.KeyOf(itemWithID(id))
	return r.state.decode().Find(key).Status == manifest.Skipped
}

func TestSeveralLoadsKeepWithinTheirPlansAndLoseNothing(t *testing.T) {
	const seeds, rounds = 40, 25
	var accepted atomic.Int64
	t.Cleanup(func() {
		if !t.Failed() && accepted.Load() < seeds*rounds/2 {
			t.Errorf("only %d plans were accepted, so little was tested", accepted.Load())
		}
	})
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				w.put(othersItem)
				w.rereads = seed%2 == 1
				team := &team{referee: newReferee(w), versions: map[string]int64{}, random: rand.New(rand.NewPCG(uint64(seed), 1))}
				w.addLoad(team.anyAction())
				w.addLoad(team.anyAction())
				for _, r := range w.resources {
					team.choosePolicies(team.connect(r))
				}
				for round := 0; round < rounds && !w.Failed(); round++ {
					if team.round() {
						accepted.Add(1)
					}
				}
			})
		})
	}
}
