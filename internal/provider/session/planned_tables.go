package session

import (
	"context"
	"sync"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

// PlannedTable is what a dynamodb_table tells the loads of that table. All but Created comes from
// configuration and state, never from a live query, so that the process that plans and the one
// that applies agree. The process that applies knows nothing of a resource without changes.
type PlannedTable struct {
	Creates  bool        // The resource is being created or replaced, with any action but `none`.
	MayAdopt bool        // With Creates: the table may already be there, and would be kept.
	Unknown  bool        // The keys, the index keys, the action or the TTL attribute are not known yet.
	Layout   item.Layout // The declared keys and indexes.
	Dropped  []string    // The indexes that an update in place removes.

	TTLAttribute string // As declared. If it is empty, the table's TTL stays as it is, unless TurnsTTLOff.
	TurnsTTLOff  bool   // An update in place removes `ttl_attribute`.

	// Created means that this process's apply made the table, and did not adopt it.
	// The table is then empty, unless `import_from_s3` filled it.
	Created bool

	Account string // From the table's ARN. It is empty until the resource has a table.
}

// PlannedTables holds the tables that this process has planned, by name. The
// zero value is ready for use.
type PlannedTables struct {
	mu     sync.Mutex
	byName map[string]PlannedTable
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

// RecordOutcome adds what the apply has found out to a table that was recorded.
func (p *PlannedTables) RecordOutcome(name string, outcome table.Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if planned, exists := p.byName[name]; exists {
		planned.Created = planned.Created || outcome.Made
		planned.Account = outcome.Table.Home.Account
		p.byName[name] = planned
	}
}

func (p *PlannedTables) lookup(name string) (PlannedTable, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	planned, exists := p.byName[name]
	return planned, exists
}

// PlannedTable returns what this process has planned for a table, given by name or by ARN,
// or the zero value if nothing. If it cannot tell whether an ARN is that of a planned table,
// only Unknown is set.
func (s *Session) PlannedTable(ctx context.Context, tableName string) PlannedTable {
	planned, exists := s.Tables.lookup(table.NameOf(tableName))
	named := table.HomeOf(tableName).Account
	if !exists || named == "" {
		return planned
	}
	own := planned.Account
	if own == "" {
		own = s.account(ctx)
	}
	if own != named {
		return PlannedTable{Unknown: own == ""}
	}
	return planned
}
