package load

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// changeKind is what a load does about one key.
type changeKind uint8

const (
	noChange   changeKind = iota
	addRow                // The row's item is not there, as far as the load knows.
	changeRow             // The row's item differs from it.
	recheckRow            // The row is compared with its item, and written if they differ.
	deleteKey             // The row is one of a `delete` load.
	removeItem            // The row has left, and its item goes.
	forgetRow             // The row has left, and its item stays.
	holdItem              // The row seems to have left, but a bad row without a key may be that row.
)

// hasRow reports whether the change comes from a row of the input.
func (k changeKind) hasRow() bool { return k >= addRow && k <= deleteKey }

// deletes reports whether the change takes an item away.
func (k changeKind) deletes() bool { return k == deleteKey || k == removeItem }

// reachesItem reports whether the change needs a look at its item, and perhaps a write.
func (k changeKind) reachesItem() bool { return k.hasRow() || k == removeItem }

// absent stands for the position of a row or an entry that is not there.
const absent = -1

// change is one key's part of a ChangeSet.
type change struct {
	row   int32 // This is a position in the index, or absent.
	entry int32 // This is a position in the base manifest, or absent.
	kind  changeKind
	// drifted means that the last refresh found that someone had changed or deleted the item.
	drifted bool
}

// ChangeSet is all that one apply of a load may do. It never changes once it is made.
type ChangeSet struct {
	Options
	index     *inputIndex // It is nil if no input was read.
	inputName string
	// read is set if the input was not read only because it has not changed.
	read func(context.Context) (*ChangeSet, error)
	// base is what still holds of the prior manifest.
	base *manifest.Manifest
	// changes are in key order. A key with nothing to do has none.
	// If the index is in parts, they are those of its sample.
	changes []change
	// counts and units are those of all changes, also where the set has only a sample.
	counts [holdItem + 1]int
	units  int

	// isFirst means that the load knows nothing of the table: it is new, or the table is.
	isFirst bool
	// rechecksAll means that every good row has a change.
	rechecksAll bool
	// sparesTouched means that an item is removed only if nobody has changed it.
	sparesTouched bool
	// isDestroy and isWorstCase mark the sets that are made without an input.
	isDestroy, isWorstCase bool
}

// diff makes the change set that takes a table from what prior says to what the input says.
// prior is nil for a first load. diff is a pure function, so the plan that is approved and
// the one that Terraform makes again in the apply are the same.
func diff(options Options, index *inputIndex, prior *manifest.Manifest, target Target, recheck bool) *ChangeSet {
	s := &ChangeSet{Options: options, index: index, inputName: index.name, base: prior, rechecksAll: recheck, sparesTouched: options.OnDrift != DriftRepair}
	if startsAfresh(options.policy(), prior, target) {
		s.base = &manifest.Manifest{KeySchema: target.Layout.Keys}
		s.isFirst, s.rechecksAll = true, true
	} else {
		s.adoptAction()
	}
	s.changes = make([]change, 0, max(len(index.rows)-len(s.base.Keys), 0))
	policy := options.policy()
	for c := range pairs(index.rows, s.base.Keys) {
		e := s.entryOf(c)
		if options.OnDrift == DriftIgnore {
			e.Drift = manifest.InStep
		}
		if c.row == absent {
			c.kind, c.drifted = s.kindOfRemoval(policy, e), e.Drift == manifest.Changed
		} else {
			c.kind, c.drifted = s.kindOfRow(policy, s.rowOf(c), e, target.Fate)
		}
		c.drifted = c.drifted && e.Status == manifest.Loaded
		s.add(c)
	}
	if index.parts != nil && len(s.changes) > 0 {
		s.countAll(index.parts)
	}
	return s
}

// countAll makes a sample's totals those of all parts. In a stateless load, all changes are of one kind.
func (s *ChangeSet) countAll(p *parts) {
	kind := s.changes[0].kind
	s.counts[kind], s.units = p.goodRows, p.units
	if kind.deletes() {
		s.units = p.goodRows
	}
}

// startsAfresh reports whether prior says nothing about the target.
func startsAfresh(policy policy, prior *manifest.Manifest, target Target) bool {
	if prior == nil || target.Fate == TableIsNew || prior.KeySchema != target.Layout.Keys {
		return true
	}
	// A `delete` load does not run again on a table that someone made before this run, as by a restore.
	madeBeforeThisRun := prior.TableGone && target.Fate == TableStays
	return target.replaces(prior) && (policy.writes != noItem || !madeBeforeThisRun)
}

// adoptAction takes over a base that was made under another action.
func (s *ChangeSet) adoptAction() {
	if Action(s.base.Action) == s.Action {
		return
	}
	policy := s.policy()
	s.base = s.base.Edited(func(_ item.Key, e manifest.Entry) manifest.Entry { return policy.inherit(e) })
	s.rechecksAll = true
}

// pairs yields, in key order, the positions of each key that either side has.
func pairs(rows []row, keys []item.Key) iter.Seq[change] {
	return func(yield func(change) bool) {
		var r, k int32
		for int(r) < len(rows) || int(k) < len(keys) {
			c := change{row: r, entry: k}
			switch {
			case int(k) == len(keys):
				c.entry = absent
			case int(r) == len(rows):
				c.row = absent
			case rows[r].key == keys[k]:
			case rows[r].key < keys[k]:
				c.entry = absent
			default:
				c.row = absent
			}
			if c.row != absent {
				r++
			}
			if c.entry != absent {
				k++
			}
			if !yield(c) {
				return
			}
		}
	}
}

func (s *ChangeSet) kindOfRow(policy policy, r *row, e manifest.Entry, fate TableFate) (kind changeKind, drifted bool) {
	if r.bad {
		return noChange, false
	}
	reshaped := !s.index.shapeOf(r).Equal(e.Shape)
	// A whole row that is now the same attributes of a partial one asks for nothing new.
	edited := r.digest != e.Row || (reshaped && e.Shape != nil)
	expired := e.Drift == manifest.Missing && r.expiry.Passed(time.Unix(s.base.MissingAt, 0))
	drifted = e.Drift != manifest.InStep && !expired
	differs := edited || drifted || s.triesAgain(e)

	switch {
	case e.Status == manifest.Untracked, fate == TableMayBeNew, differs && e.Drift == manifest.Missing && policy.creates:
		kind = addRow
	case differs:
		kind = changeRow
	case s.rechecksAll || reshaped:
		kind = recheckRow
	default:
		return noChange, false
	}
	if policy.writes == noItem {
		kind = deleteKey
	}
	return kind, drifted
}

// triesAgain reports whether an entry's row has yet to land.
func (s *ChangeSet) triesAgain(e manifest.Entry) bool {
	switch e.Status {
	case manifest.Skipped:
		return s.OnConflict != ConflictSkip
	case manifest.Rejected:
		return !s.SkipBadRows
	default:
		return e.Status == manifest.InDoubt || e.Status == manifest.Unconfirmed
	}
}

func (s *ChangeSet) kindOfRemoval(policy policy, e manifest.Entry) changeKind {
	removes := policy.removes(e.Owner) && s.OnRemove != RemoveKeep && !e.Shared
	mayBeStillThere := s.index != nil && s.index.keyless > 0
	switch {
	case removes && mayBeStillThere:
		return holdItem
	case removes:
		return removeItem
	case mayBeStillThere:
		return noChange
	}
	return forgetRow
}

// worstCase makes the change set of a load whose input cannot be read yet: every row may have left.
func worstCase(options Options, prior *manifest.Manifest) *ChangeSet {
	s := &ChangeSet{Options: options, base: prior, sparesTouched: options.OnDrift != DriftRepair, isWorstCase: true}
	s.adoptAction()
	policy := options.policy()
	for c := range pairs(nil, s.base.Keys) {
		c.kind = s.kindOfRemoval(policy, s.entryOf(c))
		s.add(c)
	}
	return s
}

// destroyChanges makes the change set that ends a load.
func destroyChanges(options Options, prior *manifest.Manifest) *ChangeSet {
	s := &ChangeSet{Options: options, base: prior, sparesTouched: options.OnDrift != DriftRepair, isDestroy: true}
	// After a failed change of action, the state has the old action and the manifest the new. The items may be of either.
	s.Action = Action(prior.Action)
	if options.policy().sharesItems || s.policy().sharesItems {
		s.sparesTouched = options.OnDestroy != DestroyAll
	}
	for c := range pairs(nil, prior.Keys) {
		switch owner := s.entryOf(c).Owner; {
		case owner == manifest.NotOurs || options.OnDestroy == DestroyKeep:
		case owner == manifest.Created || options.OnDestroy == DestroyAll:
			c.kind = removeItem
		default:
			c.kind = forgetRow
		}
		s.add(c)
	}
	return s
}

func (s *ChangeSet) add(c change) {
	if c.kind != noChange {
		s.changes = append(s.changes, c)
		s.counts[c.kind]++
		s.units += s.writeUnits(c)
	}
}

// hasWork reports whether an apply would change the table or the manifest.
func (s *ChangeSet) hasWork() bool {
	return s.rechecksAll || len(s.changes) > s.counts[holdItem] || (s.index != nil && s.index.badDigest != s.base.BadRows)
}

func (s *ChangeSet) deletions() int { return s.counts[removeItem] + s.counts[deleteKey] }

// itemsReached counts the changes that reach an item.
func (s *ChangeSet) itemsReached() int {
	return s.counts[addRow] + s.counts[changeRow] + s.counts[recheckRow] + s.deletions()
}

func (s *ChangeSet) rowOf(c change) *row { return &s.index.rows[c.row] }

func (s *ChangeSet) entryOf(c change) manifest.Entry {
	if c.entry == absent {
		return manifest.Entry{}
	}
	return s.base.Entries[c.entry]
}

func (s *ChangeSet) keyOf(c change) item.Key {
	if c.row == absent {
		return s.base.Keys[c.entry]
	}
	return s.rowOf(c).key
}

func (s *ChangeSet) keysOf(changes []change) []item.Key {
	keys := make([]item.Key, len(changes))
	for i, c := range changes {
		keys[i] = s.keyOf(c)
	}
	return keys
}

// filter returns the changes that keep accepts, in key order.
func (s *ChangeSet) filter(keep func(change) bool) (kept []change) {
	for _, c := range s.changes {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// find returns the position of a key's change, and its kind, which is noChange if it has none.
func (s *ChangeSet) find(key item.Key) (position int, kind changeKind) {
	position, found := slices.BinarySearchFunc(s.changes, key, func(c change, key item.Key) int {
		return strings.Compare(string(s.keyOf(c)), string(key))
	})
	if !found {
		return absent, noChange
	}
	return position, s.changes[position].kind
}

// removesOnlyIfUntouched reports whether the item must be looked at before it is removed.
func (s *ChangeSet) removesOnlyIfUntouched(e manifest.Entry, now time.Time) bool {
	return s.sparesTouched || e.OursOnlyIfUntouched(now)
}

// spares reports whether the removal of an entry's item would leave that item, which exists.
func (s *ChangeSet) spares(e manifest.Entry, it item.Item, now time.Time) bool {
	return s.removesOnlyIfUntouched(e, now) && !e.Untouched(it)
}
