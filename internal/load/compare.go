package load

import (
	"context"
	"sync"
	"time"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// comparison is what the items have shown so far, in all parts.
type comparison struct {
	conflicts   problems
	reverted    []change
	newKeys     int
	foundOthers bool
	// conditional means that a new key is written only if it is still free.
	conditional bool
}

// compare looks up the item of each row step, and gives the step its verdict. Whatever can
// be known to fail the load fails it here, before any write.
func (a *applier) compare(ctx context.Context) error {
	if err := a.beginComparing(ctx); err != nil {
		return err
	}
	var sawAll bool
	err := a.judgeSteps(func(keys []item.Key, visit func(int, item.Item)) (err error) {
		sawAll, err = a.client.Lookup(ctx, a.next.KeySchema, keys, visit)
		return err
	})
	if err != nil {
		return err
	}
	return a.endComparing(sawAll, func() (bool, error) { return a.holdsOnlyOurs(ctx) })
}

func (a *applier) beginComparing(ctx context.Context) error {
	a.progress.begin("Comparing "+Count(a.steps-len(a.removals), "row")+" with the table", 0)
	return a.loads.awaitDeletions(ctx, a.member)
}

// judgeSteps gives each row step its verdict, and finishes those that need no write.
// lookUp visits, perhaps concurrently, the items that have the keys.
func (a *applier) judgeSteps(lookUp func(keys []item.Key, visit func(int, item.Item)) error) error {
	keys := a.next.Keys
	if len(a.rowSteps) < len(keys) {
		keys = make([]item.Key, len(a.rowSteps))
		for i, s := range a.rowSteps {
			keys[i] = a.next.Keys[s.at]
		}
	}
	now := a.target.expiryTime()
	var mu sync.Mutex
	typeClashes := map[int]error{}
	err := lookUp(keys, func(i int, it item.Item) {
		s := &a.rowSteps[i]
		a.inspect(s, it, now)
		if s.verdict == clashesInType {
			mu.Lock()
			defer mu.Unlock()
			typeClashes[i] = typeClash(a.shapeOf(s), it)
		}
	})
	if err != nil {
		return err
	}

	for i := range a.rowSteps {
		s := &a.rowSteps[i]
		if !s.exists() {
			a.inspect(s, nil, now)
			a.newKeys++
		}
		switch s.verdict {
		case needsWrite:
		case needsNothing:
			a.recordLanded(s, a.digestAfterNoWrite(s))
		case isLeftAlone:
			a.recordLeftAlone(s)
		case isSkipped:
			a.record(s, manifest.RowSkipped, s.found)
		case isConflict:
			a.conflicts.add(1, a.set.placeAndKey(a.changeOf(s)))
		case lacksItem:
			a.reject(s, errNoItem)
		case clashesInType:
			a.reject(s, typeClashes[i])
		case revertsDrift:
			a.reverted = append(a.reverted, a.changeOf(s))
		}
		a.foundOthers = a.foundOthers || (s.exists() && a.entryOf(s).Owner == manifest.NotOurs)
		if s.verdict != needsWrite {
			a.finish(s)
		}
	}
	return nil
}

// endComparing fails the load if a verdict calls for that, and otherwise decides how new keys are
// written. A batch cannot have conditions, so by default it is only for a table that no one else
// is seen to write to. sawAll means that the table has no items but those that were looked up.
func (a *applier) endComparing(sawAll bool, holdsOnlyOurs func() (bool, error)) error {
	switch {
	case len(a.reverted) > 0:
		return a.set.driftError(a.reverted)
	case a.conflicts.rows > 0:
		return a.conflicts.asConflicts("so nothing was written")
	case a.rejected.rows > 0 && !a.set.SkipBadRows:
		return a.rejected.asBadRows()
	}
	switch {
	case !a.set.respectsOthersItems() || a.set.Batching == BatchAlways:
	case a.set.Batching == BatchNever:
		a.conditional = true
	case a.newKeys == 0 || a.target.JustCreated:
	case a.foundOthers || sawAll:
		a.conditional = a.foundOthers
	default:
		onlyOurs, err := holdsOnlyOurs()
		a.conditional = !onlyOurs
		return err
	}
	return nil
}

// inspect gives a step its verdict, and brings its entry up to date with the item, which is
// nil if there is none. It touches nothing of another step, so steps can be inspected at once.
func (a *applier) inspect(s *step, it item.Item, now time.Time) {
	c, before := a.changeOf(s), *a.entryOf(s)
	entry := before.Seeing(it, now)
	s.found, s.verdict = manifest.DigestOf(it), a.set.classify(c, entry, it)
	if it != nil && entry.Owner == manifest.NotOurs && a.set.policy().creates {
		offered, found := a.loads.takeOver(a.member, a.set.keyOf(c), s.verdict.meetsOthersItem())
		if found && offered.entry().Seeing(it, now).Owner != manifest.NotOurs {
			entry, s.verdict = a.set.accept(offered, c, it, now)
		}
	}
	if s.verdict == needsWrite && a.set.OnDrift == DriftError && a.set.policy().hasDrifted(before, it, now) && !a.set.holdsRow(c, it) {
		s.verdict = revertsDrift
	}
	s.untouched, *a.entryOf(s) = entry.Untouched(it), entry
}

// Scanning a table to see whose its items are must not cost much more than the conditional
// writes that it may save. A scan reads about twenty items for the price of one write.
const (
	alwaysWorthScanning = 10_000
	itemsScannedPerKey  = 20
)

// holdsOnlyOurs is false also where it would cost too much to find out.
func (a *applier) holdsOnlyOurs(ctx context.Context) (bool, error) {
	if len(a.next.Keys) > alwaysWorthScanning+itemsScannedPerKey*a.newKeys {
		return false, nil
	}
	var ours []item.Key
	for i, e := range a.next.Entries {
		if e.Owner != manifest.NotOurs {
			ours = append(ours, a.next.Keys[i])
		}
	}
	return a.client.HoldsOnly(ctx, a.next.KeySchema, ours)
}
