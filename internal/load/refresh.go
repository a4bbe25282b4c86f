package load

import (
	"context"
	"slices"
	"time"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// Refresh notes in the manifest how the table now differs from what was loaded, and reports
// whether that changed the manifest. It needs no input. Under DriftIgnore it reads no items.
// target is nil if there is no table.
func (c *Coordinator) Refresh(ctx context.Context, options Options, target *Target, m *manifest.Manifest) (changed bool, err error) {
	gone := target == nil || target.replaces(m)
	changed, m.TableGone = gone != m.TableGone, gone
	if gone {
		return changed, nil
	}
	if options.OnDrift != DriftIgnore {
		drifted, err := findDrift(ctx, options, *target, m)
		if err != nil {
			return false, err
		}
		changed = changed || drifted
	}
	return c.table(options.Table).markShared(m) || changed, nil
}

func findDrift(ctx context.Context, options Options, target Target, m *manifest.Manifest) (changed bool, err error) {
	policy, now := policyOf(m), target.expiryTime()
	type finding struct {
		exists bool
		drift  manifest.Drift
		lost   bool
	}
	findings := make([]finding, len(m.Entries))
	_, err = target.client(options).Lookup(ctx, m.KeySchema, m.Keys, func(i int, it item.Item) {
		e := m.Entries[i]
		findings[i] = finding{exists: true, drift: policy.driftOf(e, it, now), lost: e.Seeing(it, now).Owner == manifest.NotOurs}
	})
	if err != nil {
		return false, err
	}
	for i, found := range findings {
		before := m.Entries[i]
		if !found.exists {
			// An item that has expired leaves no mark, or a drift job would report it.
			found.drift = policy.driftOf(before, nil, now)
			found.lost = found.drift == manifest.Missing
		}
		after := before
		after.Drift = found.drift
		if found.lost {
			after = after.After(manifest.ItemLost)
		}
		if found.exists && found.drift == manifest.InStep && after.Status == manifest.Loaded {
			after = after.After(manifest.ItemMatches) // Someone may have put the row back.
		}
		if after.Drift == manifest.Missing && before.Drift != manifest.Missing {
			m.MissingAt = max(now.Unix(), 0)
		}
		m.Entries[i], changed = after, changed || after != before
	}
	return changed, nil
}

// driftOf compares an entry with its item, which is nil if there is none.
func (p policy) driftOf(e manifest.Entry, it item.Item, now time.Time) manifest.Drift {
	var inStep bool
	switch {
	case e.Status == manifest.Skipped || e.Status == manifest.Rejected:
		inStep = e.Item == manifest.DigestOf(it)
	case it == nil:
		inStep = p.writes == noItem || e.Expiry.Passed(now)
	default:
		inStep = p.writes != noItem && e.HoldsRow(it)
	}
	switch {
	case inStep:
		return manifest.InStep
	case it == nil:
		return manifest.Missing
	}
	return manifest.Changed
}

// hasDrifted reports whether someone has changed or deleted an item since its row was loaded.
func (p policy) hasDrifted(e manifest.Entry, it item.Item, now time.Time) bool {
	return e.Status == manifest.Loaded && p.driftOf(e, it, now) != manifest.InStep
}

// Drift is what the last refresh found.
type Drift struct {
	Changed, Missing int
	Keys             []string
}

// DriftIn sums up the drift that a manifest records.
func DriftIn(m *manifest.Manifest, options Options) (drift Drift) {
	tableGone := m.TableGone && policyOf(m).writes != noItem
	if options.OnDrift == DriftIgnore && !tableGone {
		return drift
	}
	isMissing := func(i int) bool { return tableGone || m.Entries[i].Drift == manifest.Missing }
	var first []int
	for i, e := range m.Entries {
		switch {
		case e.Status != manifest.Loaded:
			continue
		case isMissing(i):
			drift.Missing++
		case e.Drift == manifest.Changed:
			drift.Changed++
		default:
			continue
		}
		if options.ShowKeys {
			first = keepSmallest(first, i, maxListed, func(a, b int) int { return m.KeySchema.Compare(m.Keys[a], m.Keys[b]) })
		}
	}
	for _, i := range first {
		sign := "~ "
		if isMissing(i) {
			sign = "- "
		}
		drift.Keys = append(drift.Keys, sign+m.KeySchema.Format(m.Keys[i]))
	}
	return drift
}

// adoptions is the items that one load has adopted, as its state has them.
type adoptions struct {
	tableIdentity string
	keys          []item.Key // The keys are sorted.
	rows          []item.Digest
}

// NoteAdoptions tells the other loads which items a manifest has adopted. A refresh calls it
// first, so that the refreshes which run at the same time see it.
func (c *Coordinator) NoteAdoptions(tableName string, m *manifest.Manifest) {
	noted := adoptions{tableIdentity: m.TableIdentity}
	for i, e := range m.Entries {
		if e.Owner == manifest.Adopted && policyOf(m).creates {
			noted.keys, noted.rows = append(noted.keys, m.Keys[i]), append(noted.rows, e.Row)
		}
	}
	if len(noted.keys) == 0 {
		return
	}
	t := c.table(tableName)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.adoptions = append(t.adoptions, noted)
}

// markShared marks the items that m created and another load has since adopted with the same row:
// a move that is half done. A refresh is the only step whose findings reach the apply, where that
// other load may not be called. If this refresh comes too early to see it, the plan stops instead.
func (t *tableLoads) markShared(m *manifest.Manifest) (changed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, other := range t.adoptions {
		for i, key := range other.keys {
			at, found := slices.BinarySearch(m.Keys, key)
			if !found || other.tableIdentity != m.TableIdentity {
				continue
			}
			if e := &m.Entries[at]; e.Owner == manifest.Created && e.Row == other.rows[i] && !e.Shared {
				e.Shared, changed = true, true
			}
		}
	}
	return changed
}
