package provider

import (
	"sync"

	"terraform-provider-dynamodb/internal/table"
)

// tableLedger lets the dynamodb_table resources of one process see what the
// others do to a name. A replacement is two resources to the provider, and
// Terraform tells neither about the other. The zero value is ready for use.
type tableLedger struct {
	mu     sync.Mutex
	byName map[string]*tableEntry
}

// tableEntry is what has happened to one table name in this plan or apply.
type tableEntry struct {
	mu sync.Mutex

	holder  *tableHolder // the resource that has the name in state
	kept    string       // identity of the table that this apply made or adopted
	dropped bool         // a Delete has dropped the table
}

// tableHolder is a dynamodb_table in state, which may be on its way out.
type tableHolder struct {
	name, identity string
	deletes        bool
	record         tableRecord
}

// open gives the caller the name's entry to itself, until it calls release.
func (l *tableLedger) open(name string) (entry *tableEntry, release func()) {
	l.mu.Lock()
	if l.byName == nil {
		l.byName = map[string]*tableEntry{}
	}
	if entry = l.byName[name]; entry == nil {
		entry = &tableEntry{}
		l.byName[name] = entry
	}
	l.mu.Unlock()
	entry.mu.Lock()
	return entry, entry.mu.Unlock
}

func (l *tableLedger) holder(name string) *tableHolder {
	entry, release := l.open(name)
	defer release()
	return entry.holder
}

// hold notes a resource in state. One that only uses the table, under `none`,
// must not hide the one that manages it.
func (l *tableLedger) hold(state *tableModel, record tableRecord) *tableHolder {
	holder := &tableHolder{name: state.name(), identity: state.TableID.ValueString(), deletes: state.DeleteOnDestroy.ValueBool(), record: record}
	entry, release := l.open(holder.name)
	defer release()
	if holder.deletes || state.action() != table.None {
		entry.holder = holder
	}
	return holder
}
