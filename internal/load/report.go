package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// These bound what a report costs, however large the change set.
const (
	maxReportedRows = 100
	maxComparedRows = 10_000
	maxKeptBytes    = 32 << 20 // Items wait in memory for their rows.
	reportTime      = 20 * time.Second

	rowsInRound = 2500
)

var errReportTime = fmt.Errorf("reading takes more than %s", reportTime)

// report sets a change set against the live items, for a reviewer.
type report struct {
	set        *ChangeSet
	target     Target
	columns    []string // The load's rows had these attributes at the last apply.
	neighbours []*member

	// findings are about a sample of the set, which starts with the rows to list.
	findings []finding
	// readErr is why some findings were not compared with their items.
	readErr error
}

// finding is what the report knows of one change.
type finding struct {
	change
	// compared means that the item was read, and that no other load gets to it first.
	compared bool
	exists   bool
	isDrift  bool
	verdict  verdict
	units    int

	before      item.Item // It is kept only until the row has been read.
	differences []difference
	lostIndexes []string
}

// reportOn returns the report as a warning, or nothing if the set has no change to show.
// It never fails: it says what it could not read.
func reportOn(ctx context.Context, set *ChangeSet, target Target, columns []string, neighbours []*member) []Warning {
	if len(set.changes) == set.counts[holdItem] {
		return nil
	}
	r := &report{set: set, target: target, columns: columns, neighbours: neighbours}
	r.chooseSample()
	// A table that this run may replace says nothing of what its load will find.
	if target.API != nil && (target.Fate == TableStays || set.isFirst) {
		r.readErr = errors.Join(r.readItems(ctx), r.readRows(ctx))
	}
	return []Warning{{r.summary(), r.detail()}}
}

// chooseSample takes the rows that come first in the report, and others evenly from the whole set.
func (r *report) chooseSample() {
	sample := r.set.first(maxReportedRows, func(change) bool { return true })
	first := map[change]bool{}
	for _, c := range sample {
		first[c] = true
	}
	others := len(r.set.changes) - r.set.counts[forgetRow] - r.set.counts[holdItem] - len(sample)
	room, passed := min(others, maxComparedRows-len(sample)), 0
	for _, c := range r.set.changes {
		if !c.kind.reachesItem() || first[c] {
			continue
		}
		if (passed+1)*room/others > passed*room/others {
			sample = append(sample, c)
		}
		passed++
	}
	r.findings = make([]finding, len(sample))
	for i, c := range sample {
		r.findings[i] = r.unread(c)
	}
}

// unread is what the change set alone says of a change.
func (r *report) unread(c change) finding {
	return finding{change: c, isDrift: c.drifted, units: r.set.writeUnits(c)}
}

// readItems reads in rounds, so that a slow table still gives the rows that are listed.
func (r *report) readItems(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, reportTime, errReportTime)
	defer cancel()
	client, now := r.target.client(r.set.Options), r.target.expiryTime()
	var keptBytes atomic.Int64
	for rest, size := r.findings, maxReportedRows; len(rest) > 0 && keptBytes.Load() < maxKeptBytes; size = rowsInRound {
		round := rest[:min(size, len(rest))]
		rest = rest[len(round):]
		var wanted []*finding
		var keys []item.Key
		for i := range round {
			if key := r.set.keyOf(round[i].change); !r.dependsOnNeighbour(round[i].change, key) {
				wanted, keys = append(wanted, &round[i]), append(keys, key)
			}
		}
		err := client.Get(ctx, r.set.base.KeySchema, keys, func(i int, it item.Item) {
			wanted[i].exists = true
			if size == maxReportedRows || keptBytes.Load() < maxKeptBytes {
				r.compare(wanted[i], it, now)
				keptBytes.Add(int64(wanted[i].before.Size()))
			}
		})
		if err != nil {
			return err
		}
		for _, f := range wanted {
			if !f.exists {
				r.compare(f, nil, now)
			}
		}
	}
	return nil
}

// dependsOnNeighbour reports whether another load of this run may write or delete the item of a
// row that is new to this one, so that the item says nothing yet.
func (r *report) dependsOnNeighbour(c change, key item.Key) bool {
	return r.set.entryOf(c).Owner == manifest.NotOurs && slices.ContainsFunc(r.neighbours, func(other *member) bool {
		_, kind := other.set.find(key)
		return kind.hasRow() || (kind == removeItem && !other.set.isWorstCase)
	})
}

// compare fills in what the item alone tells. it is nil if there is none.
func (r *report) compare(f *finding, it item.Item, now time.Time) {
	set, entry := r.set, r.set.entryOf(f.change)
	f.compared, f.isDrift = true, set.policy().hasDrifted(entry, it, now)
	switch {
	case f.kind.hasRow():
		f.verdict = set.classify(f.change, entry.Seeing(it, now), it)
	case it == nil:
		f.verdict = needsNothing
	case set.spares(entry, it, now):
		f.verdict = isLeftAlone
	}
	switch {
	case f.verdict != needsWrite:
		f.units = 0
	case f.kind.deletes():
		f.units, f.lostIndexes = it.WriteUnits(), lostIndexes(r.target.Layout, it, nil)
		f.differences = differences(r.addedByOthers(f.change, it), nil, false)
	default:
		f.units = max(int(set.rowOf(f.change).units), it.WriteUnits())
	}
	if !f.kind.deletes() && f.verdict != needsNothing {
		f.before = it
	}
}

// addedByOthers returns the attributes of a removed item that no row gave it.
func (r *report) addedByOthers(c change, it item.Item) item.Item {
	entry := r.set.entryOf(c)
	switch {
	case c.kind == deleteKey, entry.Owner == manifest.Created && entry.Untouched(it):
		return nil
	case entry.Shape != nil:
		return entry.Shape.Part(it, manifest.Unnamed)
	case entry.HoldsRow(it) || len(r.columns) >= maxColumns:
		return nil
	}
	// A manifest has no names for a whole row, but a name that no row had is someone else's.
	return it.Filter(func(name string) bool { return !slices.Contains(r.columns, name) })
}

// readRows reads the rows whose items differ from them, and works out in what.
func (r *report) readRows(ctx context.Context) error {
	var differing []*finding
	var rows []*row
	for i := range r.findings {
		if f := &r.findings[i]; f.before != nil {
			differing, rows = append(differing, f), append(rows, r.set.rowOf(f.change))
		}
	}
	// The names inside a map may be data, as secret as a key.
	nested := r.set.ShowKeys || r.set.ShowValues
	return r.set.index.reread(ctx, rows, func(i int, it item.Item) error {
		f := differing[i]
		after := itemAfterWrite(r.set.index.shapeOf(rows[i]), it, f.before)
		f.differences, f.lostIndexes = differences(f.before, after, nested), lostIndexes(r.target.Layout, f.before, after)
		f.before = nil
		return nil
	})
}

// lostIndexes names the indexes that have before and would not have after.
func lostIndexes(layout item.Layout, before, after item.Item) (names []string) {
	for name, index := range layout.Indexes {
		has := func(it item.Item) bool {
			return !slices.ContainsFunc(slices.Concat(index.Partition, index.Sort), func(key item.KeyAttr) bool { return it.Get(key.Name).Kind() != key.Kind })
		}
		if has(before) && !has(after) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
