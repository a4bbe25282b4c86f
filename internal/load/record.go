package load

import (
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// record moves a step's entry on by an event, and makes it that of the step's row.
func (a *applier) record(s *step, event manifest.Event, itemDigest item.Digest) {
	r, e := a.rowOf(s), a.entryOf(s).After(event)
	e.Row, e.Item, e.Shape, e.Expiry, e.Drift = r.digest, itemDigest, a.shapeOf(s), r.expiry, manifest.InStep
	*a.entryOf(s) = e
}

// recordLanded records a row whose key needed no new item.
func (a *applier) recordLanded(s *step, itemDigest item.Digest) {
	if a.changeOf(s).kind == deleteKey {
		a.record(s, manifest.KeyCleared, a.rowOf(s).digest)
	} else {
		a.record(s, manifest.ItemMatches, itemDigest)
	}
}

// recordLeftAlone records a row whose item is as someone changed it under the load before this one.
func (a *applier) recordLeftAlone(s *step) {
	if a.entryOf(s).Owner == manifest.NotOurs {
		a.record(s, manifest.RowSkipped, s.found)
	} else {
		a.recordLanded(s, a.rowOf(s).digest)
	}
	a.leftAlone = append(a.leftAlone, a.changeOf(s))
}

func (a *applier) reject(s *step, cause error) {
	a.rejected.add(1, fmt.Sprintf("%s: %v", a.set.placeAndKey(a.changeOf(s)), cause))
	a.record(s, manifest.RowRejected, s.found)
}

// tracksWholeItem reports whether the entry must tell what the load wrote from what others
// added. Elsewhere the row's own digest serves, and takes no room in the manifest.
func (a *applier) tracksWholeItem(s *step) bool {
	return a.shapeOf(s) != nil && a.entryOf(s).Owner == manifest.Created
}

// digestAfterNoWrite is the digest by which the item counts as untouched, if this apply does not change it.
func (a *applier) digestAfterNoWrite(s *step) item.Digest {
	switch before := a.entryOf(s); {
	case !a.tracksWholeItem(s):
		return a.rowOf(s).digest
	case s.untouched:
		return s.found
	case before.Status == manifest.Rejected:
		return manifest.NoItem // That entry has the digest of what it found, which may be someone else's work.
	default:
		return before.Item
	}
}

// recordWrite brings the manifest up to date with one reply.
func (a *applier) recordWrite(result bulk.Result) error {
	s := &a.rowSteps[result.ID]
	s.tried = true
	switch result.Outcome {
	case bulk.NotWritten, bulk.Withheld:
		return nil
	case bulk.InDoubt:
		a.recordDoubt(s, result)
		return nil
	case bulk.PartlyWritten:
		a.recordDoubt(s, result)
		return fmt.Errorf("%s: %w. The row is so wide that it takes several calls, and the item has the attributes of the first ones. Fix the row",
			a.set.placeAndKey(a.changeOf(s)), result.Cause)
	case bulk.Written:
		a.written++
		a.recordWritten(s, result)
	case bulk.Invalid:
		a.reject(s, result.Cause)
	case bulk.Conflict:
		if err := a.recordRace(s, result); err != nil {
			return err
		}
	}
	a.finish(s)
	a.progress.done.Add(1)
	if a.rejected.rows > 0 && !a.set.SkipBadRows {
		return fmt.Errorf("%s. Fix the row, or set `on_error = \"skip\"`", a.rejected.messages[0])
	}
	return nil
}

func (a *applier) recordWritten(s *step, result bulk.Result) {
	switch {
	case createdItem(s, result):
		a.record(s, manifest.ItemCreated, a.digestOfNewItem(s, result))
	// Someone may have added to the item since the load looked.
	case result.WantBefore && s.untouched && result.Before.Digest() == s.found:
		a.recordLanded(s, itemAfterWrite(a.shapeOf(s), result.Item, result.Before).Digest())
	default:
		a.recordLanded(s, a.digestAfterNoWrite(s))
	}
}

// createdItem reports whether a write found its key free. An upsert says so itself, since the
// application may have taken the key after the load looked.
func createdItem(s *step, result bulk.Result) bool {
	if !result.WantBefore {
		return !s.exists()
	}
	othersWork := func(attr item.Attr) bool { return !result.Item.Get(attr.Name).Equal(attr.Value) }
	ownEarlierAttempt := !s.exists() && result.Repeated && !slices.ContainsFunc(result.Before, othersWork)
	return result.Before == nil || ownEarlierAttempt
}

func (a *applier) digestOfNewItem(s *step, result bulk.Result) item.Digest {
	if result.Op == bulk.Upsert {
		return result.Item.Digest() // It has the attributes that are not compared too.
	}
	return a.rowOf(s).digest
}

// recordDoubt records a write that may have landed, in whole or in part.
func (a *applier) recordDoubt(s *step, result bulk.Result) {
	switch {
	case !s.exists() && result.Before == nil:
		a.record(s, manifest.CreateUnanswered, a.digestOfNewItem(s, result))
	case s.untouched:
		a.record(s, manifest.WriteUnanswered, s.found) // The item is now the row, or still this.
	default:
		a.record(s, manifest.WriteUnanswered, a.digestAfterNoWrite(s))
	}
}

// recordRace records a write whose item someone created or deleted after the load looked.
func (a *applier) recordRace(s *step, result bulk.Result) error {
	s.found = manifest.DigestOf(result.Before)
	*a.entryOf(s) = a.entryOf(s).After(manifest.ItemLost)
	switch {
	case result.Op == bulk.Update:
		a.reject(s, errNoItem)
	case s.found == a.rowOf(s).digest:
		a.recordLanded(s, s.found)
	case a.set.OnConflict == ConflictSkip:
		a.record(s, manifest.RowSkipped, s.found)
	default:
		var conflicts problems
		conflicts.add(1, a.set.placeAndKey(a.changeOf(s)))
		return conflicts.asConflicts("put there just now")
	}
	return nil
}
