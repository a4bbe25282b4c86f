package load

import (
	"context"
	"fmt"
	"sync"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// hazard is why an item cannot pass from a giver to a taker in one apply. Terraform may apply
// either of them first, and does not call a load without changes at all.
//
//	The taker        The item                        Hazard
//	holds it         would be deleted                the giver alone cannot know of the taker
//	gains its row    is in conflict with that row    the taker, if first, cannot know of the giver
//	gains its row    has the application's data      the giver, if first, deletes that data
type hazard uint8

const (
	noHazard hazard = iota
	stillHeld
	wouldConflict
	losesAttributes
)

// checkNeighbours adds a planned load to its table's, and refuses what the loads cannot do safely together.
func (t *tableLoads) checkNeighbours(ctx context.Context, m *member, target Target) (warnings []Warning, err error) {
	for _, earlier := range t.join(m) {
		found, err := checkDisagreement(ctx, earlier.set, m.set)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, found...)
		// Once a load has started, the other knows of it, and either order is safe.
		if t.hasStarted(earlier) {
			continue
		}
		for _, pair := range [][2]*ChangeSet{{earlier.set, m.set}, {m.set, earlier.set}} {
			if err := checkHandover(ctx, target, pair[0], pair[1]); err != nil {
				return nil, err
			}
		}
	}
	return warnings, nil
}

// checkHandover looks at the items that giver removes and taker needs.
func checkHandover(ctx context.Context, target Target, giver, taker *ChangeSet) error {
	if giver.counts[removeItem] == 0 {
		return nil
	}
	passes := false
	contested := giver.filter(func(c change) bool {
		if c.kind != removeItem {
			return false
		}
		needs, holds := taker.needs(giver.keyOf(c))
		// No plan can see whether rows move from an unread input.
		moves := needs && !holds && !giver.isWorstCase
		passes = passes || moves
		// A load that meets a destroy's item before that destroy has started fails, and the destroy
		// then keeps the item. Only one that skips such a row would let the item go for good.
		return holds || (moves && (!giver.isDestroy || taker.OnConflict == ConflictSkip))
	})
	if passes {
		if err := checkSuccessor(ctx, target, giver, taker); err != nil {
			return err
		}
	}
	endangered, err := hazardsByItem(ctx, target, giver, taker, contested)
	if err != nil {
		return err
	}
	for _, found := range []hazard{stillHeld, wouldConflict, losesAttributes} {
		if changes := endangered[found]; len(changes) > 0 {
			return found.explain(giver, taker, changes)
		}
	}
	return nil
}

// checkSuccessor refuses a taker that is bound to stop, since the items that it is to write
// again would be deleted all the same. giver is nil if it is in another table.
func checkSuccessor(ctx context.Context, target Target, giver, taker *ChangeSet) error {
	if target.API == nil || target.Fate != TableStays {
		return nil
	}
	newRows := taker.filter(func(c change) bool {
		return c.kind.hasRow() && taker.entryOf(c).Owner == manifest.NotOurs && (giver == nil || giver.base.Find(taker.keyOf(c)).Owner == manifest.NotOurs)
	})
	blocked, err := taker.filterByItem(ctx, target, newRows, func(c change, it item.Item) bool {
		return taker.stopsAt(taker.classify(c, manifest.Entry{}, it))
	})
	switch {
	case connect.Denied(err):
		return nil
	case err != nil || len(blocked) == 0:
		return err
	}
	return fmt.Errorf("%s is bound to stop at %s, in conflict with the table or unfit for it. The items that it takes over would be deleted all the same.%s\n\n"+
		"Fix these rows, or set `on_conflict` or `on_error`", taker.loadName(), Count(len(blocked), "row"), taker.list("\n", blocked))
}

func hazardsByItem(ctx context.Context, target Target, giver, taker *ChangeSet, contested []change) (map[hazard][]change, error) {
	if target.API == nil {
		return hazardsByManifest(giver, taker, contested), nil
	}
	var mu sync.Mutex
	endangered := map[hazard][]change{}
	_, err := target.client(giver.Options).Lookup(ctx, giver.base.KeySchema, giver.keysOf(contested), func(i int, it item.Item) {
		found := hazardOf(giver, taker, contested[i], it, target)
		mu.Lock()
		defer mu.Unlock()
		endangered[found] = append(endangered[found], contested[i])
	})
	if connect.Denied(err) {
		return hazardsByManifest(giver, taker, contested), nil
	}
	return endangered, err
}

func hazardOf(giver, taker *ChangeSet, removal change, it item.Item, target Target) hazard {
	key, entry := giver.keyOf(removal), giver.entryOf(removal)
	spared := giver.spares(entry, it, target.expiryTime())
	_, holds := taker.needs(key)
	position, _ := taker.find(key)
	switch {
	case spared && (holds || giver.isDestroy):
		return noHazard
	case holds:
		return stillHeld
	case taker.classify(taker.changes[position], manifest.Entry{}, it).meetsOthersItem():
		return wouldConflict
	case giver.policy().sharesItems && !spared && !entry.Untouched(it):
		return losesAttributes
	}
	return noHazard
}

// hazardsByManifest is for a plan that cannot read items. It takes each item to be as its load left it.
func hazardsByManifest(giver, taker *ChangeSet, contested []change) map[hazard][]change {
	endangered := map[hazard][]change{}
	for _, c := range contested {
		position, _ := taker.find(giver.keyOf(c))
		switch _, holds := taker.needs(giver.keyOf(c)); {
		case holds:
			endangered[stillHeld] = append(endangered[stillHeld], c)
		case taker.respectsOthersItems() && taker.rowOf(taker.changes[position]).digest != giver.entryOf(c).Item:
			endangered[wouldConflict] = append(endangered[wouldConflict], c)
		}
	}
	return endangered
}

func (h hazard) explain(giver, taker *ChangeSet, changes []change) error {
	items, from, to := Count(len(changes), "item"), giver.loadName(), taker.loadName()
	keys := taker.listFrom(giver, changes)
	keepOnce := fmt.Sprintf("Set `on_remove = \"keep\"` on %s for one apply. Remove its other rows in an apply of their own", from)
	switch {
	case h == wouldConflict && giver.isDestroy:
		return fmt.Errorf("%s takes over %s from %s, with rows that differ from the items. If Terraform ran it first, it would skip them, and they would be deleted.%s\n\n"+
			"If the load is being renamed, add a `moved` block. Otherwise bring the items in step with the rows in an apply of their own", to, items, from, keys)
	case h == wouldConflict:
		return fmt.Errorf("%s takes over %s from %s, with rows that differ from the items. If Terraform ran it first, it would find conflicts.%s\n\n"+
			"Move the rows unedited, apply, and then edit them. Or set `on_conflict = \"overwrite\"` on %[1]s for one apply", to, items, from, keys)
	case h == losesAttributes:
		return fmt.Errorf("%s takes over %s from %s, with attributes that someone else has set. If Terraform ran it second, those would be lost.%s\n\n%s",
			to, items, from, keys, keepOnce)
	case giver.isDestroy:
		return fmt.Errorf("%s would delete %s that %s holds too.%s\n\n"+
			"To leave its items in the table, first apply `on_destroy = \"keep\"` on it, or remove it with `terraform state rm`", from, items, to, keys)
	case giver.isWorstCase:
		return fmt.Errorf("%s may delete %s that %s holds too.%s\n\n"+
			"First apply what it depends on, with -target, or set `on_remove = \"keep\"` on it", from, items, to, keys)
	}
	return fmt.Errorf("%s would delete %s that %s holds too.%s\n\n%s", from, items, to, keys, keepOnce)
}

// loadName tells a load from the others of its table, as far as a provider can. Terraform gives it no address.
func (s *ChangeSet) loadName() string {
	rows := len(s.base.Keys)
	switch {
	case s.isDestroy:
		return "the load that is being destroyed"
	case s.isWorstCase:
		return "the load whose input cannot be read yet"
	case s.index != nil:
		rows = s.index.rowCount
	}
	return fmt.Sprintf("the load of %s (%s)", s.inputName, Count(rows, "row"))
}
