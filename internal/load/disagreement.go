package load

import (
	"context"
	"fmt"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// checkDisagreement looks for a key whose rows in two loads cannot both hold. Terraform plans
// in dependency order, so where one of the two has to run first, it is the earlier.
func checkDisagreement(ctx context.Context, earlier, later *ChangeSet) ([]Warning, error) {
	if earlier.OnDrift == DriftIgnore || (later.OnDrift == DriftIgnore && !later.hasWork()) || !mayDisagree(earlier, later) {
		return nil, nil
	}
	earlier, err := earlier.withRows(ctx)
	if err == nil {
		later, err = later.withRows(ctx)
	}
	if err != nil || earlier.index == nil || later.index == nil {
		return nil, err
	}
	earlierRow, laterRow, err := findDisagreement(ctx, earlier, later)
	if earlierRow == nil {
		return nil, err
	}
	subject := "an item"
	if earlier.ShowKeys && later.ShowKeys {
		subject = "the item " + later.base.KeySchema.Format(laterRow.key)
	}
	detail := fmt.Sprintf("two loads disagree about %s: the %s at %s and the %s at %s",
		subject, earlier.Action, earlier.index.place(earlierRow), later.Action, later.index.place(laterRow))
	const remedy = "Set `on_drift = \"ignore\"` on the one that runs first"
	if later.OnDrift != DriftIgnore {
		return nil, fmt.Errorf("%s. They would undo each other on every apply. %s", detail, remedy)
	}
	return []Warning{{
		fmt.Sprintf("One load will undo another in table %q", later.Table),
		fmt.Sprintf("In this plan, %s. The next plan would take that for drift. %s.", detail, remedy),
	}}, nil
}

// mayDisagree is false where it would be a waste to read an unchanged input. Two such inputs
// were compared when the later of them was planned, and one that shares no key cannot disagree.
func mayDisagree(a, b *ChangeSet) bool {
	if a.index == nil {
		a, b = b, a
	}
	if a.index == nil || b.index != nil {
		return a.index != nil
	}
	for c := range pairs(a.index.rows, b.base.Keys) {
		if c.row != absent && c.entry != absent {
			return true
		}
	}
	return false
}

// findDisagreement returns the two rows of such a key, or nils.
func findDisagreement(ctx context.Context, a, b *ChangeSet) (inA, inB *row, err error) {
	deletes := func(s *ChangeSet) bool { return s.policy().writes == noItem }
	yields := func(s *ChangeSet) bool { return s.respectsOthersItems() && s.OnConflict == ConflictSkip }
	if a.index == b.index || (a.Action == b.Action && (deletes(a) || yields(a) || yields(b))) {
		return nil, nil, nil
	}
	oneDeletes := deletes(a) || deletes(b)
	rowsA, rowsB := rowsWithOneKey(a.index.rows, b.index.rows, func(x, y *row) bool { return oneDeletes || x.digest != y.digest })
	if oneDeletes && len(rowsA) > 0 {
		return rowsA[0], rowsB[0], nil
	}

	// Rows agree if they do in the attributes that both compare.
	commonDigests := func(index *inputIndex, rows []*row) ([]item.Digest, error) {
		digests := make([]item.Digest, len(rows))
		return digests, index.reread(ctx, rows, func(i int, it item.Item) error {
			digests[i] = a.index.shapeOf(rowsA[i]).Digest(b.index.shapeOf(rowsB[i]).Part(it, manifest.Compared))
			return nil
		})
	}
	digestsA, err := commonDigests(a.index, rowsA)
	if err != nil {
		return nil, nil, err
	}
	digestsB, err := commonDigests(b.index, rowsB)
	if err != nil {
		return nil, nil, err
	}
	for i := range rowsA {
		if digestsA[i] != digestsB[i] {
			return rowsA[i], rowsB[i], nil
		}
	}
	return nil, nil, nil
}

// rowsWithOneKey pairs the good rows of two sorted lists by key, and returns the pairs that keep accepts.
func rowsWithOneKey(a, b []row, keep func(x, y *row) bool) (inA, inB []*row) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].key < b[0].key:
			a = a[1:]
		case a[0].key > b[0].key:
			b = b[1:]
		default:
			if !a[0].bad && !b[0].bad && keep(&a[0], &b[0]) {
				inA, inB = append(inA, &a[0]), append(inB, &b[0])
			}
			a, b = a[1:], b[1:]
		}
	}
	return inA, inB
}
