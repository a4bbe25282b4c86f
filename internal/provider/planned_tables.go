package provider

import (
	"sync"

	"terraform-provider-dynamodb/internal/item"
)

// plannedTable is what a dynamodb_table's plan tells the loads of that table.
// It comes from configuration and state only, never from a live query, so that
// the process that plans and the one that applies agree.
type plannedTable struct {
	creates  bool        // the resource is being created or replaced, with any action but `none`
	mayAdopt bool        // with creates: the table may already be there, and would be kept
	unknown  bool        // the keys or index keys are not known yet
	layout   item.Layout // declared keys and indexes
	dropped  []string    // indexes that an update in place removes
}

// plannedTables holds the tables that this process has planned, by name. The
// zero value is ready for use.
type plannedTables struct {
	mu     sync.Mutex
	byName map[string]plannedTable
}

// lookup returns the zero value for a table that this process has not planned.
func (p *plannedTables) lookup(name string) plannedTable {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.byName[name]
}

func (p *plannedTables) record(name string, planned plannedTable) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byName == nil {
		p.byName = map[string]plannedTable{}
	}
	p.byName[name] = planned
}
