package session

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"terraform-provider-dynamodb/internal/table"
)

// Ledger lets the dynamodb_table resources of one process see what the others do to a name.
// Terraform gives the provider no addresses, and shows it a replacement as two resources.
// The zero value is ready for use.
type Ledger struct {
	mu        sync.Mutex
	unplanned []Refreshed
	plans     []tablePlan // A PlanID is an index plus one.
	applied   map[string]*Applied
}

// Refreshed is a resource in state that this process has read.
type Refreshed struct {
	table.Prior
	Action table.Action
}

// PlanID tells the plans of one resource from those of another. Zero means none.
type PlanID int

type tablePlan struct {
	prior *table.Prior
	uses  map[string]table.Use
}

// NoteRefresh notes a resource whose plan is still to come.
func (l *Ledger) NoteRefresh(resource Refreshed) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unplanned = append(l.unplanned, resource)
}

// TakeRefreshed notes that a resource is being planned, and reports whether this process has refreshed it.
func (l *Ledger) TakeRefreshed(resource Refreshed) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.unplanned, func(other Refreshed) bool {
		return other.Name == resource.Name && other.Identity == resource.Identity && other.Deletes == resource.Deletes && other.Action == resource.Action
	})
	if at >= 0 {
		l.unplanned = slices.Delete(l.unplanned, at, at+1)
	}
	return at >= 0
}

// MaybeTainted returns a resource of this table name that was refreshed and not planned, as a tainted one is,
// or nil. It prefers one that deletes the table, and passes over one that only uses it.
func (l *Ledger) MaybeTainted(name string) (prior *table.Prior) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, resource := range l.unplanned {
		if resource.Name == name && (resource.Deletes || (prior == nil && resource.Action != table.None)) {
			prior = &resource.Prior
		}
	}
	return prior
}

// NewPlan starts the plan of a resource. prior is nil for one that is not in state.
func (l *Ledger) NewPlan(prior *table.Prior) PlanID {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.plans = append(l.plans, tablePlan{prior: prior})
	return PlanID(len(l.plans))
}

// Prior returns what NewPlan was given, and nil for an id that it did not hand out.
func (l *Ledger) Prior(id PlanID) *table.Prior {
	l.mu.Lock()
	defer l.mu.Unlock()
	if id < 1 || int(id) > len(l.plans) {
		return nil
	}
	return l.plans[id-1].prior
}

// UnknownName stands in SetUses for a name that may turn out to be any table's.
const UnknownName = ""

// SetUses notes what a plan means for each table name, in place of what was noted for it before.
// It returns the first conflict with the plan of another resource.
func (l *Ledger) SetUses(id PlanID, uses map[string]table.Use) (name string, conflict error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.plans[id-1].uses = uses
	for i, other := range l.plans {
		if PlanID(i+1) == id {
			continue
		}
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(uses)), slices.Sorted(maps.Keys(other.uses))) {
			err := cmp.Or(table.Conflict(uses[name], other.uses[name]), uses[name].Endangers(other.uses[UnknownName]), other.uses[name].Endangers(uses[UnknownName]))
			if err != nil {
				return name, err
			}
		}
	}
	return "", nil
}

// Applied is what this apply has done to one table name.
type Applied struct {
	mu sync.Mutex

	Kept    string // The identity of the table that it has made or adopted.
	Dropped bool   // A destroy has dropped the table.
}

// Lock gives the caller the name to itself, until it calls release.
func (l *Ledger) Lock(name string) (applied *Applied, release func()) {
	l.mu.Lock()
	if l.applied == nil {
		l.applied = map[string]*Applied{}
	}
	if l.applied[name] == nil {
		l.applied[name] = &Applied{}
	}
	applied = l.applied[name]
	l.mu.Unlock()
	applied.mu.Lock()
	return applied, applied.mu.Unlock
}
