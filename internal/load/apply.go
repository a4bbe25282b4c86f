package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// Statistics sum up one apply.
type Statistics struct {
	Written, Deleted, Unchanged, Skipped, Rejected int
	Retries                                        int
	WriteUnits                                     float64
	Elapsed                                        time.Duration
}

// Result is what an apply did.
type Result struct {
	// Manifest is to be saved after an error too, unless it is nil. The rest is then of no use, but for Warnings.
	Manifest *manifest.Manifest
	Warnings []Warning

	Summary    Summary
	Statistics Statistics
	Errors     []string // These are about the first bad rows.
}

// applier carries out one change set. Its steps are the only keys that it writes or deletes.
type applier struct {
	set      *ChangeSet
	target   Target
	client   *bulk.Client
	loads    *tableLoads
	member   *member
	progress *Progress

	// next starts as the base manifest and follows each reply, so it is true whenever the apply stops.
	next *manifest.Manifest
	// rowSteps are the changes that have a row, and removals those that remove an item.
	rowSteps, removals []step
	// conditional means that a new key is written only if it is still free.
	conditional bool

	written, deleted int
	rejected         problems
	leftAlone        []change // Someone has changed these items.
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

// ApplyOnce is a first Apply whose manifest is not kept, so it has no limit on rows.
func (l *Load) ApplyOnce(ctx context.Context, target Target) (Result, error) {
	return l.apply(ctx, target, nil, nil, true)
}

func (l *Load) apply(ctx context.Context, target Target, prior *manifest.Manifest, approved *Summary, stateless bool) (Result, error) {
	began := time.Now()
	defer l.source.Close()
	l.Progress.begin("Reading the input", 0)
	set, err := l.changeSet(ctx, target, prior, stateless)
	if err == nil {
		err = set.checkWithin(approved)
	}
	if err != nil {
		return Result{Manifest: l.loads.abandon(prior)}, err
	}
	a := startApplier(set, target, l.loads, prior, &l.Progress)
	if err := a.compare(ctx); err != nil {
		// Nothing was written, so nothing was adopted either.
		return a.failed(prior), err
	}
	err = a.write(ctx)
	if err == nil {
		err = a.remove(ctx)
	}
	if err != nil {
		err = a.explain(err)
		return a.failed(a.next), err
	}
	a.next.Fingerprint = l.fingerprintToSave(set, target)
	result := a.succeeded()
	if approved == nil {
		result.Warnings = append(set.inputWarnings(), result.Warnings...) // No plan has read the input.
		result.Summary = set.summary()
	}
	result.Statistics.Elapsed = time.Since(began)
	return result, nil
}

// startApplier lays out the next manifest, with a place for every row, and tells the table's other loads.
func startApplier(set *ChangeSet, target Target, loads *tableLoads, prior *manifest.Manifest, progress *Progress) *applier {
	a := &applier{set: set, target: target, client: target.client(set.Options), loads: loads, progress: progress}
	a.member = newMember(set, target.Identity, prior)
	loads.start(a.member)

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
	return a
}

func (a *applier) changeOf(s *step) change { return a.set.changes[s.position] }

func (a *applier) entryOf(s *step) *manifest.Entry { return &a.next.Entries[s.at] }

func (a *applier) rowOf(s *step) *row { return a.set.rowOf(a.changeOf(s)) }

func (a *applier) shapeOf(s *step) *manifest.Shape { return a.set.index.shapeOf(a.rowOf(s)) }

// explain says where a failed apply stands. The rows that were tried come first, as the cause is among them.
func (a *applier) explain(cause error) error {
	var tried, waiting []change
	for _, steps := range [][]step{a.rowSteps, a.removals} {
		for i := range steps {
			switch s := &steps[i]; {
			case s.done:
			case s.tried:
				tried = append(tried, a.changeOf(s))
			default:
				waiting = append(waiting, a.changeOf(s))
			}
		}
	}
	remaining := slices.Concat(tried, waiting)
	steps := len(a.rowSteps) + len(a.removals)
	if errors.Is(cause, context.Canceled) {
		cause = errors.New("the load was interrupted")
	}
	return fmt.Errorf("%w\n\n%s of %s landed.%s\n\nThe next apply resumes, and writes only what is missing",
		cause, grouped(steps-len(remaining)-a.rejected.rows), Count(steps, "row"), a.set.listInOrder(" Still to do:\n", remaining, len(remaining)))
}

// failed ends an apply that leaves the table as current says.
func (a *applier) failed(current *manifest.Manifest) Result {
	result := Result{Warnings: a.leftAloneWarning()}
	if current != nil {
		result.Manifest = a.loads.fail(a.member, current)
	}
	return result
}

func (a *applier) succeeded() Result {
	index, totals := a.set.index, a.client.Totals()
	a.next.BadRows = index.badDigest
	a.next.FullPaths, a.next.EmptyPaths, a.next.EmptyNames = pathDigests(index.report.FullFiles), pathDigests(index.report.EmptyFiles), nil
	a.next.GuessedParts = partDigests(index.report)
	a.next.Compact()

	stats := Statistics{Written: a.written, Deleted: a.deleted, Rejected: index.bad.rows, Retries: totals.Retries, WriteUnits: totals.WriteUnits}
	for _, e := range a.next.Entries {
		switch e.Status {
		case manifest.Skipped:
			stats.Skipped++
		case manifest.Rejected:
			stats.Rejected++
		}
	}
	stats.Unchanged = max(index.rowCount-a.written-stats.Skipped-stats.Rejected, 0)
	if a.set.policy().writes == noItem {
		stats.Written, stats.Deleted = 0, a.written
	}

	messages := slices.Concat(index.bad.messages, a.rejected.messages)
	result := Result{Manifest: a.next, Statistics: stats, Errors: messages[:min(len(messages), maxKept)], Warnings: a.leftAloneWarning()}
	if a.rejected.rows > 0 {
		result.Warnings = append(result.Warnings, a.rejected.asSkipped(a.set.Table, "rejected row"))
	}
	return result
}

func (a *applier) leftAloneWarning() []Warning {
	if len(a.leftAlone) == 0 {
		return nil
	}
	return []Warning{{
		fmt.Sprintf("Left %s in table %q", Count(len(a.leftAlone), "changed item"), a.set.Table),
		"Someone has changed these items or added to them since they were loaded, so they stay as they are." + a.set.list("\n", a.leftAlone),
	}}
}
