package load_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
)

// applicationsMark is an attribute that only the application writes.
const applicationsMark = "balance"

// referee watches every change to a table, and reports each that breaks a promise. It goes
// by what it has seen happen, and never reads a manifest.
type referee struct {
	*world
	mu   sync.Mutex // Each write and its verdict are one step.
	rows map[*resource]map[string]bool

	// mayOwn has the items that a load has some reason to think its own, and holds those
	// that its last successful apply left it sure of.
	mayOwn, holds map[*resource]map[string]bool
	// theirs has the items that the application created under a key that no load may own.
	theirs map[string]bool
	// excused has the keys whose item was last deleted by the application or by a `delete` load.
	excused map[string]bool

	// These three are about the apply that is running.
	before      map[*resource]load.Options
	marked      map[string]bool // The application had added to these items when it began.
	writtenKeys map[*resource]map[string]bool
}

func newReferee(w *world) *referee {
	return &referee{
		world: w, rows: map[*resource]map[string]bool{}, mayOwn: map[*resource]map[string]bool{}, holds: map[*resource]map[string]bool{},
		theirs: map[string]bool{}, excused: map[string]bool{}, marked: map[string]bool{},
	}
}

func isMarked(it item.Item) bool { return it.Get(applicationsMark).Kind() != item.KindAbsent }

func creates(action load.Action) bool { return action == load.Insert || action == load.Upsert }

// watch returns the table as one load reaches it.
func (f *referee) watch(r *resource) http.Handler {
	f.rows[r], f.mayOwn[r], f.holds[r] = map[string]bool{}, map[string]bool{}, map[string]bool{}
	return http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		before := f.items()
		f.db.ServeHTTP(reply, request)
		after := f.items()
		for id, it := range after {
			if !it.Equal(before[id]) {
				f.judge(r, id, before[id], it)
			}
		}
		for id, it := range before {
			if after[id] == nil {
				f.judge(r, id, it, nil)
			}
		}
	})
}

// act is a write by the application. It deletes the item if change returns nil.
func (f *referee) act(id string, change func(item.Item) item.Item) {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.items()[id]
	after := change(before)
	if after == nil {
		f.remove(id)
		f.gone(id, true)
		return
	}
	f.putItem(after)
	if before == nil {
		f.theirs[id] = !slices.ContainsFunc(f.resources, func(r *resource) bool { return f.mayOwn[r][id] })
	}
}

func (f *referee) gone(id string, excused bool) {
	f.excused[id], f.theirs[id], f.marked[id] = excused, false, false
	for _, held := range f.holds {
		delete(held, id)
	}
}

func (f *referee) judge(r *resource, id string, before, after item.Item) {
	f.checkWithinPlan(r, id, after == nil)
	if fault := f.lossIn(r, id, before, after); fault != "" {
		f.Errorf("load %d (%s) %s: %s", slices.Index(f.resources, r), r.Action, fault, before.AppendDynamoDBJSON(nil))
	}
	f.mayOwn[r][id] = after != nil
	switch {
	case after == nil:
		f.gone(id, r.Action == load.Delete)
	case !isMarked(after):
		f.theirs[id], f.marked[id] = false, false
	}
}

func (f *referee) checkWithinPlan(r *resource, id string, deletes bool) {
	changes, named := r.planned.Changes, func(sign string) bool { return slices.Contains(r.planned.Changes.Keys, sign+" id="+id) }
	var within bool
	switch {
	case deletes && (r.replace || r.removed):
		// Terraform drops the warnings of a replacement, and its own plan says that the load is destroyed.
		within = r.replace || named("-") || strings.Contains(r.shown(), "- id="+id)
	case deletes && r.unknown:
		within = strings.Contains(r.shown(), "may delete")
	case deletes:
		within = named("-")
	default:
		f.writtenKeys[r][id] = true
		within = f.rows[r][id] && (named("+") || named("~") || changes.Recheck > 0) && len(f.writtenKeys[r]) <= changes.Add+changes.Change+changes.Recheck
	}
	if !within {
		f.Errorf("load %d went beyond its plan at id=%s: %+v\n%s", slices.Index(f.resources, r), id, changes, r.shown())
	}
}

// lossIn says what a change loses that it may not, if anything.
func (f *referee) lossIn(r *resource, id string, before, after item.Item) string {
	old, ending := f.before[r], r.removed || r.replace
	takesAll := ending && old.OnDestroy == load.DestroyAll
	switch {
	case before == nil, after != nil && (isMarked(after) || !isMarked(before)), after == nil && r.Action == load.Delete && !r.removed:
		return ""
	case after != nil && f.theirs[id] && r.OnConflict != load.ConflictOverwrite && r.Batching != load.BatchAlways:
		return "has overwritten the application's item"
	case after != nil:
		return ""
	case f.theirs[id] && !takesAll:
		return "has deleted the application's item"
	case f.marked[id] && ending && old.Action == load.Upsert && !takesAll, f.marked[id] && ending && old.OnDrift != load.DriftRepair && !takesAll,
		f.marked[id] && !ending && r.OnDrift != load.DriftRepair:
		return "has deleted an item that the application added to"
	}
	for i, other := range f.resources {
		// Under -target, the provider never hears of the other load.
		if other != r && f.holds[other][id] && f.rows[other][id] && creates(other.Action) && !other.removed && !other.replace && !other.untargeted {
			return fmt.Sprintf("has deleted an item that load %d holds", i)
		}
	}
	return ""
}

// apply plans and applies. It reports whether the plan was accepted, and whether the apply succeeded.
func (f *referee) apply(ctx context.Context, beforeWrites func()) (planned, applied bool) {
	restore := f.forgetting()
	if err := f.planAndKeep(f.Context()); err != nil {
		f.Log("the plan stops: ", err)
		restore()
		return false, false
	}
	f.before, f.writtenKeys = map[*resource]load.Options{}, map[*resource]map[string]bool{}
	items := f.items()
	for id, it := range items {
		f.marked[id] = isMarked(it)
	}
	for _, r := range f.resources {
		f.writtenKeys[r] = map[string]bool{}
		if r.state == nil {
			continue
		}
		f.before[r] = r.state.options
		if !r.untargeted && r.state.options.OnDrift != load.DriftIgnore {
			maps.DeleteFunc(f.mayOwn[r], func(id string, _ bool) bool { return items[id] == nil })
		}
	}
	beforeWrites()
	err := f.applyPlan(ctx)
	f.Log("applied: ", err)
	f.noteOwners()
	return true, err == nil
}

func (f *referee) noteOwners() {
	items := f.items()
	for _, r := range f.resources {
		switch {
		case r.untargeted:
			continue
		case r.state == nil:
			clear(f.mayOwn[r])
		case r.err == nil:
			maps.DeleteFunc(f.mayOwn[r], func(id string, _ bool) bool { return !f.rows[r][id] })
		}
		f.noteRowsOf(r, items)
	}
}

func (f *referee) noteRowsOf(r *resource, items map[string]item.Item) {
	held := f.holds[r]
	maps.DeleteFunc(held, func(id string, _ bool) bool {
		return !f.rows[r][id] || r.err != nil || r.state == nil || !creates(r.Action)
	})
	for id := range f.rows[r] {
		if items[id] == nil || r.state == nil || f.theirs[id] {
			continue
		}
		f.mayOwn[r][id] = true
		if r.err == nil && creates(r.Action) && (f.writtenKeys[r][id] || slices.Contains(r.planned.Changes.Keys, "+ id="+id) && r.result.Statistics.Skipped == 0) {
			held[id] = true
		}
	}
}
