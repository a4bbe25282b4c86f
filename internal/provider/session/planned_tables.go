package session

import (
	"sync"

	"terraform-provider-dynamodb/internal/item"
)

// PlannedTable is what a dynamodb_table's plan tells the loads of that table.
// It comes from configuration and state only, never from a live query, so that
// the process that plans and the one that applies agree.
type PlannedTable struct {
	Creates  bool        // the resource is being created or replaced, with any action but `none`
	MayAdopt bool        // with creates: the table may already be there, and would be kept
	Unknown  bool        // the keys or index keys are not known yet
	Layout   item.Layout // declared keys and indexes
	Dropped  []string    // indexes that an update in place removes
}

// PlannedTables holds the tables that this process has planned, by name. The
// zero value is ready for use.
type PlannedTables struct {
	mu     sync.Mutex
	byName map[string]PlannedTable
}

// Lookup returns the zero value for a table that this process has not planned.
func (p *PlannedTables) Lookup(name string) PlannedTable {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.byName[name]
}

// Record notes what the plan does to a table.
func (p *PlannedTables) Record(name string, planned PlannedTable) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byName == nil {
		p.byName = map[string]PlannedTable{}
	}
	p.byName[name] = planned
}
