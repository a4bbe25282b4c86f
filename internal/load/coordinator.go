package load

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/spill"
	"terraform-provider-dynamodb/internal/table"
)

// Coordinator is what the loads of one provider configuration know of each other during
// one plan or one apply. The zero Coordinator is ready for use.
//
// No load ever waits for another to start, because Terraform may start it later or never.
// So each rule holds in either order, and the plan refuses what would not.
type Coordinator struct {
	mu        sync.Mutex
	tables    map[string]*tableLoads
	summaries map[string]int

	keptRowBytes atomic.Int64
	partBytes    int // Tests set this, in place of defaultPartBytes.
}

// tableLoads is the loads of the tables that have one name.
type tableLoads struct {
	mu        sync.Mutex
	indexes   map[string]*inputIndex
	members   []*member
	adoptions []adoptions
	// stateOptions holds the options in each load's state, by the checksum of its manifest.
	stateOptions map[uint64]Options

	// deleting holds the keys of the deletions in flight. deletionEnded is closed when one ends.
	deleting      map[item.Key]int
	deletionEnded chan struct{}
}

// member is a load that has been planned or started. The lock of its tableLoads guards what changes in it.
type member struct {
	set *ChangeSet
	// tableIdentity is empty while the table is yet to be created.
	tableIdentity string
	// priorChecksum is that of the manifest in the load's state, or zero.
	priorChecksum uint64

	started bool
	// withdrawn holds the keys of new rows that met someone else's item.
	withdrawn map[item.Key]bool
	// withdrawnEarlier holds those of the parts that are done, if the load is in parts.
	withdrawnEarlier *spill.HashSet
	// offerEnded marks, by position in the set, the removals whose item no other load can take over.
	offerEnded []bool
}

func newMember(set *ChangeSet, tableIdentity string, prior *manifest.Manifest) *member {
	m := &member{set: set, tableIdentity: tableIdentity, withdrawn: map[item.Key]bool{}, offerEnded: make([]bool, len(set.changes))}
	if prior != nil {
		m.priorChecksum = prior.Checksum
	}
	return m
}

func (c *Coordinator) table(nameOrARN string) *tableLoads {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := table.NameOf(nameOrARN)
	if c.tables == nil {
		c.tables = map[string]*tableLoads{}
	}
	if c.tables[name] == nil {
		c.tables[name] = &tableLoads{indexes: map[string]*inputIndex{}, stateOptions: map[uint64]Options{}, deleting: map[item.Key]int{}}
	}
	return c.tables[name]
}

// DistinctSummary numbers a warning's summary if it has been given before, because
// Terraform shows only the first of the warnings that share one.
func (c *Coordinator) DistinctSummary(summary string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.summaries == nil {
		c.summaries = map[string]int{}
	}
	c.summaries[summary]++
	if n := c.summaries[summary]; n > 1 {
		return fmt.Sprintf("%s (%d)", summary, n)
	}
	return summary
}

func (t *tableLoads) savedIndex(id string) *inputIndex {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.indexes[id]
}

func (t *tableLoads) saveIndex(id string, index *inputIndex) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.indexes[id] = index
}

// sharesTableWith reports whether other is another load of the same table.
func (m *member) sharesTableWith(other *member) bool {
	return m != other && (m.tableIdentity == other.tableIdentity || m.tableIdentity == "" || other.tableIdentity == "")
}

// neighbours returns the other loads of m's table so far.
func (t *tableLoads) neighbours(m *member) []*member {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.members), func(other *member) bool { return !m.sharesTableWith(other) })
}

// join adds a load that has been planned. It returns the loads of its table that came before,
// so of any two loads, exactly one sees the other.
func (t *tableLoads) join(m *member) (earlier []*member) {
	t.mu.Lock()
	defer t.mu.Unlock()
	earlier = slices.DeleteFunc(slices.Clone(t.members), func(other *member) bool { return !m.sharesTableWith(other) })
	t.members = append(t.members, m)
	return earlier
}

// start adds a load that is being applied, in place of the plan that was made for it.
func (t *tableLoads) start(m *member) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m.started = true
	if !m.set.isDestroy {
		t.removePlanned(m.priorChecksum, m.set.index)
	}
	t.members = append(t.members, m)
}

// removePlanned takes out the plan of the load that has this manifest, and returns it, or nil.
// Two loads may have equal manifests, so the one with this index is preferred. The caller holds the lock.
func (t *tableLoads) removePlanned(priorChecksum uint64, index *inputIndex) *member {
	planned := func(m *member) bool { return !m.started && !m.set.isDestroy && m.priorChecksum == priorChecksum }
	at := slices.IndexFunc(t.members, func(m *member) bool { return planned(m) && m.set.index == index })
	if at < 0 && priorChecksum != 0 {
		at = slices.IndexFunc(t.members, planned)
	}
	if at < 0 {
		return nil
	}
	removed := t.members[at]
	t.members = slices.Delete(t.members, at, at+1)
	return removed
}

func (t *tableLoads) hasStarted(m *member) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return m.started
}

// needs reports whether the load wants the key's item to be there when the run ends, and
// whether it holds that item already.
func (s *ChangeSet) needs(key item.Key) (needs, holds bool) {
	if !s.policy().creates || s.isDestroy {
		return false, false
	}
	if s.index != nil && s.index.parts != nil {
		found, err := s.index.parts.keys.Has(hashOf(key))
		return found || err != nil, false // Doubt leaves the item.
	}
	holds = s.base.Find(key).Owner != manifest.NotOurs
	switch _, kind := s.find(key); {
	case s.isWorstCase || kind == noChange || kind == holdItem:
		return holds, holds
	case kind.hasRow():
		return true, holds
	}
	return false, false
}

func (m *member) hasWithdrawn(key item.Key) bool {
	if m.withdrawn[key] || m.withdrawnEarlier == nil {
		return m.withdrawn[key]
	}
	found, _ := m.withdrawnEarlier.Has(hashOf(key)) // After an error the load still claims the item, which then stays.
	return found
}

// claimed reports whether a load other than m needs the key's item. The caller holds the lock.
func (t *tableLoads) claimed(m *member, key item.Key) bool {
	return slices.ContainsFunc(t.members, func(other *member) bool {
		if !m.sharesTableWith(other) || other.hasWithdrawn(key) {
			return false
		}
		needs, _ := other.set.needs(key)
		return needs
	})
}

// permission is the answer to a load that is about to delete an item.
type permission uint8

const (
	mayDelete permission = iota
	isClaimed            // Another load takes the item over.
	isAwaited            // Another load needs the item, but came too early to take it over, and has failed.
)

// beginDeletion says whether m may delete the key's item now. If so, endDeletion must follow.
func (t *tableLoads) beginDeletion(m *member, key item.Key) permission {
	t.mu.Lock()
	defer t.mu.Unlock()
	failedAt := func(other *member) bool {
		return m.sharesTableWith(other) && other.hasWithdrawn(key) && other.set.OnConflict == ConflictError
	}
	switch {
	case t.claimed(m, key):
		return isClaimed
	case slices.ContainsFunc(t.members, failedAt):
		return isAwaited
	}
	t.deleting[key]++
	return mayDelete
}

func (t *tableLoads) endDeletion(key item.Key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.deleting[key]--
	if t.deleting[key] == 0 {
		delete(t.deleting, key)
	}
	if t.deletionEnded != nil {
		close(t.deletionEnded)
		t.deletionEnded = nil
	}
}

// awaitDeletions waits for the deletions of m's keys that were in flight when it joined. No new
// one can begin. So each item is either spared, or gone before m looks for it.
func (t *tableLoads) awaitDeletions(ctx context.Context, m *member) error {
	for {
		ended := t.deletionAmong(m)
		if ended == nil {
			return nil
		}
		select {
		case <-ended:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// deletionAmong returns nil if no item that m needs is being deleted, and otherwise a channel to wait on.
func (t *tableLoads) deletionAmong(m *member) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key := range t.deleting {
		if needs, _ := m.set.needs(key); needs {
			if t.deletionEnded == nil {
				t.deletionEnded = make(chan struct{})
			}
			return t.deletionEnded
		}
	}
	return nil
}
