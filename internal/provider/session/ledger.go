package session

import (
	"sync"

	"terraform-provider-dynamodb/internal/table"
)

// Ledger lets the dynamodb_table resources of one process see what the
// others do to a name. A replacement is two resources to the provider, and
// Terraform tells neither about the other. The zero value is ready for use.
type Ledger struct {
	mu     sync.Mutex
	byName map[string]*Entry
}

// Entry is what has happened to one table name in this plan or apply.
type Entry struct {
	mu sync.Mutex

	Holder  *Holder // the resource that has the name in state
	Kept    string  // identity of the table that this apply made or adopted
	Dropped bool    // a Delete has dropped the table
}

// Holder is a dynamodb_table in state, which may be on its way out.
type Holder struct {
	Name, Identity string
	Deletes        bool
	Fixed          table.Spec // the recorded keys and local indexes
}

// Open gives the caller the name's entry to itself, until it calls release.
func (l *Ledger) Open(name string) (entry *Entry, release func()) {
	l.mu.Lock()
	if l.byName == nil {
		l.byName = map[string]*Entry{}
	}
	entry = l.byName[name]
	if entry == nil {
		entry = &Entry{}
		l.byName[name] = entry
	}
	l.mu.Unlock()
	entry.mu.Lock()
	return entry, entry.mu.Unlock
}

// Holder returns the resource that has the name in state, or nil.
func (l *Ledger) Holder(name string) *Holder {
	entry, release := l.Open(name)
	defer release()
	return entry.Holder
}
