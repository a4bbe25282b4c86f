package load

import (
	"time"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// offer is an item that a load is giving up.
type offer struct {
	from   *ChangeSet
	change change
}

func (o offer) entry() manifest.Entry { return o.from.entryOf(o.change) }

// takeOver finds the load that is giving up the key's item. If none is, and m cannot have the
// item otherwise, m stops claiming it. Both happen under one lock, so an item that its load
// has spared for m is always one that m takes over.
func (t *tableLoads) takeOver(m *member, key item.Key, withdrawOtherwise bool) (offer, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, other := range t.members {
		if !m.sharesTableWith(other) || other.set.isWorstCase {
			continue
		}
		position, kind := other.set.find(key)
		if (kind == removeItem || (kind == forgetRow && other.set.isDestroy)) && !other.offerEnded[position] {
			return offer{other.set, other.set.changes[position]}, true
		}
	}
	if withdrawOtherwise {
		m.withdrawn[key] = true
	}
	return offer{}, false
}

// accept takes over an offered item for a row. It returns the entry to go on from, and the row's verdict.
func (s *ChangeSet) accept(offered offer, c change, it item.Item, now time.Time) (manifest.Entry, verdict) {
	theirs := offered.entry()
	entry := manifest.Entry{Row: theirs.Row, Item: theirs.Item, Shape: theirs.Shape, Status: manifest.Loaded, Owner: theirs.Owner}
	touched := !theirs.Untouched(it)
	if touched {
		entry.Owner = manifest.Adopted
	}
	verdict := s.classify(c, entry, it)
	stays := offered.change.kind == forgetRow || offered.from.spares(theirs, it, now)
	// An item that was adopted for some of its attributes has always had others.
	hasOthersData := touched || (theirs.Shape != nil && theirs.Owner == manifest.Adopted)
	if verdict != needsWrite || !stays || !hasOthersData || s.replacesOnly(theirs, c, it) {
		return entry, verdict
	}
	// A later apply would write the whole row over the item. Let on_conflict decide that.
	if s.respectsOthersItems() && (s.OnDrift == DriftRepair || theirs.Shape != nil) {
		return manifest.Entry{}, isLeftAlone
	}
	return entry, isLeftAlone
}

// replacesOnly reports whether a row would replace no value of the item but those that the row of theirs set.
func (s *ChangeSet) replacesOnly(theirs manifest.Entry, c change, it item.Item) bool {
	replaced := s.index.shapeOf(s.rowOf(c)).Part(it, manifest.Compared)
	return theirs.HoldsRow(it) && len(theirs.Shape.Part(replaced, manifest.Compared)) == len(replaced)
}

// endOffer follows a removal whose item is gone. Whatever has its key later is not m's to offer.
func (t *tableLoads) endOffer(m *member, position int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m.offerEnded[position] = true
}

// fail ends the offers of a load that has failed, and returns its manifest without the
// items that other loads are taking over. Otherwise its next apply would delete them.
func (t *tableLoads) fail(m *member, current *manifest.Manifest) *manifest.Manifest {
	t.mu.Lock()
	defer t.mu.Unlock()
	remaining := current.Edited(func(key item.Key, e manifest.Entry) manifest.Entry {
		position, kind := m.set.find(key)
		if kind != removeItem || e.Status == manifest.Untracked {
			return e
		}
		if t.claimed(m, key) {
			return manifest.Entry{}
		}
		m.offerEnded[position] = true
		return e
	})
	remaining.Fingerprint = "" // The entries may no longer be those of any one input.
	return remaining
}

// Abandon is for a load that was planned in this run, and has failed before it could start.
// It returns the manifest to save in place of prior.
func (c *Coordinator) Abandon(tableName string, prior *manifest.Manifest) *manifest.Manifest {
	return c.table(tableName).abandon(prior)
}

func (t *tableLoads) abandon(prior *manifest.Manifest) *manifest.Manifest {
	if prior == nil {
		return nil
	}
	t.mu.Lock()
	planned := t.removePlanned(prior.Checksum, nil)
	if planned != nil {
		planned.started = true
		t.members = append(t.members, planned) // It still holds the items that it keeps.
	}
	t.mu.Unlock()
	if planned == nil {
		return prior
	}
	return t.fail(planned, prior)
}
