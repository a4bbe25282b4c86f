package load

import (
	"context"
	"sync"
	"time"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// compare looks up the item of each row step, and gives the step its verdict. Whatever can
// be known to fail the load fails it here, before any write.
func (a *applier) compare(ctx context.Context) error {
	a.progress.begin("Comparing "+Count(len(a.rowSteps), "row")+" with the table", 0)
	if err := a.loads.awaitDeletions(ctx, a.member); err != nil {
		return err
	}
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
	sawAll, err := a.client.Lookup(ctx, a.next.KeySchema, keys, func(i int, it item.Item) {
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

	var conflicts problems
	var reverted []change
	for i := range a.rowSteps {
		s := &a.rowSteps[i]
		if !s.exists() {
			a.inspect(s, nil, now)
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
			conflicts.add(1, a.set.placeAndKey(a.changeOf(s)))
		case lacksItem:
			a.reject(s, errNoItem)
		case clashesInType:
			a.reject(s, typeClashes[i])
		case revertsDrift:
			reverted = append(reverted, a.changeOf(s))
		}
		s.done = s.verdict != needsWrite
	}
	switch {
	case len(reverted) > 0:
		return a.set.driftError(reverted)
	case conflicts.rows > 0:
		return conflicts.asConflicts("so nothing was written")
	case a.rejected.rows > 0 && !a.set.SkipBadRows:
		return a.rejected.asBadRows()
	}
	return a.chooseConditional(ctx, sawAll)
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

// chooseConditional decides how new keys are written. A batch cannot have conditions, so by
// default it is only for a table that no one else is seen to write to.
func (a *applier) chooseConditional(ctx context.Context, lookupSawAll bool) error {
	if !a.set.respectsOthersItems() || a.set.Batching == BatchAlways {
		return nil
	}
	newKeys, foundOthers := 0, false
	for i := range a.rowSteps {
		if s := &a.rowSteps[i]; !s.exists() {
			newKeys++
		} else if a.entryOf(s).Owner == manifest.NotOurs {
			foundOthers = true
		}
	}
	switch {
	case a.set.Batching == BatchNever:
		a.conditional = true
	case newKeys == 0 || a.target.JustCreated:
	case foundOthers || lookupSawAll:
		a.conditional = foundOthers
	case len(a.next.Keys) > alwaysWorthScanning+itemsScannedPerKey*newKeys:
		a.conditional = true
	default:
		onlyOurs, err := a.client.HoldsOnly(ctx, a.next.KeySchema, a.ownKeys())
		a.conditional = !onlyOurs
		return err
	}
	return nil
}

func (a *applier) ownKeys() (keys []item.Key) {
	for i, e := range a.next.Entries {
		if e.Owner != manifest.NotOurs {
			keys = append(keys, a.next.Keys[i])
		}
	}
	return keys
}
