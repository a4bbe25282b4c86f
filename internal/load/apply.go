package load

import (
	"context"
	"time"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// applier carries out one change set. Its steps are the only keys that it writes or deletes.
type applier struct {
	target   Target
	client   *bulk.Client
	loads    *tableLoads
	member   *member
	progress *Progress

	// These are about one part at a time, if the load is in parts.
	set *ChangeSet
	// next starts as the base manifest and follows each reply, so it is true whenever the apply stops.
	next *manifest.Manifest
	// rowSteps are the changes that have a row, and removals those that remove an item.
	rowSteps, removals []step
	leftAlone          []change // Someone has changed these items.

	comparison
	tally
}

// step is a change on its way to the table.
type step struct {
	found    item.Digest // This is the whole item before the apply, or manifest.NoItem.
	position int32       // This is the change's position in the set.
	at       int32       // This is the key's position in the next manifest.

	verdict     verdict
	untouched   bool
	tried, done bool
}

func (s *step) exists() bool { return s.found != manifest.NoItem }

// Apply makes the table hold the input, given what prior says was loaded. prior is nil for a
// first load. approved is what the plan showed, or nil if it could show nothing.
func (l *Load) Apply(ctx context.Context, target Target, prior *manifest.Manifest, approved *Summary) (Result, error) {
	return l.apply(ctx, target, prior, approved, false)
}

// ApplyOnce is a first Apply whose manifest is not kept, so its rows need fit neither in state nor in memory.
func (l *Load) ApplyOnce(ctx context.Context, target Target) (Result, error) {
	l.OnDrift = DriftIgnore // It never looks at its items again, so a later load may undo its work.
	return l.apply(ctx, target, nil, nil, true)
}

func (l *Load) apply(ctx context.Context, target Target, prior *manifest.Manifest, approved *Summary, stateless bool) (Result, error) {
	began := time.Now()
	defer l.source.Close()
	l.Progress.begin("Reading the input", 0)
	set, err := l.changeSet(ctx, target, prior, stateless)
	if err == nil {
		defer set.index.close()
		err = set.checkWithin(approved)
	}
	if err != nil {
		return Result{Manifest: l.loads().abandon(prior)}, err
	}
	var result Result
	if set.index.parts != nil {
		result, err = l.applyParts(ctx, set, target)
	} else {
		result, err = l.applyWhole(ctx, set, target, prior)
	}
	if err != nil {
		return result, err
	}
	if approved == nil {
		result.Warnings = append(set.inputWarnings(), result.Warnings...) // No plan has read the input.
		result.Summary = set.summary()
	}
	result.Statistics.Elapsed = time.Since(began)
	return result, nil
}

func (l *Load) applyWhole(ctx context.Context, set *ChangeSet, target Target, prior *manifest.Manifest) (Result, error) {
	a := newApplier(newMember(set, target.Identity, prior), target, l.loads(), &l.Progress)
	a.layOut(set)
	if err := a.compare(ctx); err != nil {
		// Nothing was written, so nothing was adopted either.
		return a.failed(prior), err
	}
	err := a.write(ctx)
	if err == nil {
		err = a.remove(ctx)
	}
	if err != nil {
		err = a.explain(err)
		return a.failed(a.next), err
	}
	result := a.succeeded()
	result.Manifest = a.finishManifest(l.fingerprintToSave(set, target))
	return result, nil
}

// newApplier tells the table's other loads that m starts.
func newApplier(m *member, target Target, loads *tableLoads, progress *Progress) *applier {
	loads.start(m)
	a := &applier{target: target, client: target.client(m.set.Options), loads: loads, member: m, progress: progress, set: m.set, next: &manifest.Manifest{}}
	a.steps = m.set.itemsReached()
	return a
}

// layOut makes the steps of a set, and the next manifest, with a place for every row.
func (a *applier) layOut(set *ChangeSet) {
	a.set = set
	target := a.target
	var rows []row
	if set.index != nil {
		rows = set.index.rows
	}
	size := max(len(rows), len(set.base.Keys))
	next := &manifest.Manifest{Header: set.base.Header, Keys: make([]item.Key, 0, size), Entries: make([]manifest.Entry, 0, size)}
	next.TableIdentity, next.TableGone, next.Account, next.Region = target.Identity, false, target.Home.Account, target.Home.Region
	next.Action, next.TTLAttribute = string(set.Action), target.TTLAttribute
	a.rowSteps = make([]step, 0, len(set.changes)-set.counts[removeItem])

	position := 0
	for c := range pairs(rows, set.base.Keys) {
		e := set.entryOf(c)
		if c.row != absent && e.Row == rows[c.row].digest {
			e.Expiry = rows[c.row].expiry // The table may have got its TTL after the row was loaded.
		}
		if position < len(set.changes) && set.changes[position].row == c.row && set.changes[position].entry == c.entry {
			s := step{position: int32(position), at: int32(len(next.Keys))}
			switch kind := set.changes[position].kind; {
			case kind.hasRow():
				a.rowSteps = append(a.rowSteps, s)
			case kind == removeItem:
				a.removals = append(a.removals, s)
			case kind == forgetRow && !set.isDestroy:
				e = manifest.Entry{}
			}
			position++
		}
		next.Keys, next.Entries = append(next.Keys, set.keyOf(c)), append(next.Entries, e)
	}
	a.next = next
}

func (a *applier) changeOf(s *step) change { return a.set.changes[s.position] }

func (a *applier) entryOf(s *step) *manifest.Entry { return &a.next.Entries[s.at] }

func (a *applier) rowOf(s *step) *row { return a.set.rowOf(a.changeOf(s)) }

func (a *applier) shapeOf(s *step) *manifest.Shape { return a.set.index.shapeOf(a.rowOf(s)) }

func (a *applier) finishManifest(fingerprint string) *manifest.Manifest {
	report := a.set.index.report
	a.next.Fingerprint, a.next.BadRows, a.next.GuessedParts = fingerprint, a.set.index.badDigest, partDigests(report)
	a.next.FullPaths, a.next.EmptyPaths, a.next.EmptyNames = pathDigests(report.FullFiles), pathDigests(report.EmptyFiles), nil
	a.next.Compact()
	return a.next
}
