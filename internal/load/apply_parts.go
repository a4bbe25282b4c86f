package load

import (
	"cmp"
	"context"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/spill"
)

// partsApplier carries out a stateless load whose index is in parts. It gives one applier each
// part in turn: first all of them to compare, so that nothing is written if one of them fails,
// and then the rows that need a write, in the input's order.
type partsApplier struct {
	*applier
	whole *ChangeSet
	parts *parts

	// pending has a bucket for each stretch of the input.
	pending *rowFile
}

func (l *Load) applyParts(ctx context.Context, whole *ChangeSet, target Target) (Result, error) {
	parts := whole.index.parts
	withdrawn, setErr := spill.NewHashSet()
	pending, fileErr := newRowFile(len(parts.stretchEnds)+1, parts.rows.names)
	if err := cmp.Or(setErr, fileErr); err != nil {
		return Result{}, err
	}
	defer pending.Close()
	m := newMember(whole, target.Identity, nil)
	m.withdrawnEarlier = withdrawn
	a := partsApplier{applier: newApplier(m, target, l.loads(), &l.Progress), whole: whole, parts: parts, pending: pending}

	if err := a.compareAll(ctx); err != nil {
		return a.failed(nil), err
	}
	if err := a.writeAll(ctx); err != nil {
		err = a.explain(err)
		return a.failed(nil), err
	}
	return a.succeeded(), nil
}

// layOutBucket makes the rows of a bucket the applier's steps. It returns the digests that were filed with them.
func (a *partsApplier) layOutBucket(file *rowFile, bucket int) (found []item.Digest, err error) {
	a.sumUpPart()
	a.set, a.next, a.rowSteps = nil, nil, nil // The part before must not take memory any longer.
	part, found, err := file.load(bucket, a.parts.rowsInEach, a.whole.index)
	a.layOut(diff(a.whole.Options, part, nil, a.target, false))
	return found, err
}

func (a *partsApplier) compareAll(ctx context.Context) error {
	if err := a.beginComparing(ctx); err != nil {
		return err
	}
	items, err := spill.NewBuckets(a.parts.count)
	if err != nil {
		return err
	}
	defer items.Close()
	scanned, err := a.scan(ctx, items)
	for number := 0; err == nil && number < a.parts.count; number++ {
		err = cmp.Or(a.comparePart(ctx, number, items, scanned), ctx.Err())
	}
	if err != nil {
		return err
	}
	// A scan that has not shown the table to be the load's alone has met other items, or was denied.
	return a.endComparing(scanned == bulk.AllWanted, func() (bool, error) { return false, nil })
}

// scan files the table's items with the parts that have their rows. One scan serves all parts,
// where a scan for each would read the table many times, and reads by key would cost twenty times as much.
func (a *partsApplier) scan(ctx context.Context, items *spill.Buckets) (bulk.Scanned, error) {
	return a.client.ScanForWanted(ctx, a.target.Layout.Keys, a.parts.goodRows, func(keys []item.Key, page []item.Item) (unwanted []item.Item, err error) {
		for i, it := range page {
			wanted, err := a.fileIfWanted(items, keys[i], it)
			if err != nil {
				return nil, err
			}
			if !wanted {
				unwanted = append(unwanted, it)
			}
		}
		return unwanted, nil
	})
}

func (a *partsApplier) fileIfWanted(items *spill.Buckets, key item.Key, it item.Item) (wanted bool, err error) {
	hash := hashOf(key)
	wanted, err = a.parts.keys.Has(hash)
	if !wanted {
		return false, err
	}
	if !a.whole.policy().creates { // Such a load takes no item over, so only what its rows name can matter.
		it = it.Filter(func(name string) bool { return a.target.Layout.Keys.Has(name) || a.parts.rows.names.Has(name) })
	}
	return true, items.Add(a.parts.of(bucketOf(hash)), it.AppendBinary(make([]byte, 0, 2*it.Size())))
}

func (a *partsApplier) comparePart(ctx context.Context, number int, items *spill.Buckets, scanned bulk.Scanned) error {
	if _, err := a.layOutBucket(a.parts.rows, number); err != nil {
		return err
	}
	schema := a.target.Layout.Keys
	err := a.judgeSteps(func(keys []item.Key, visit func(int, item.Item)) error {
		finder := bulk.NewFinder(keys, visit)
		err := items.Each(number, func(record string) error {
			it := item.FromBinary(record)
			key, err := schema.KeyOf(it)
			finder.Offer([]item.Key{key}, []item.Item{it})
			return err
		})
		if err != nil || scanned != bulk.Partly {
			return err
		}
		return a.client.GetRest(ctx, schema, finder)
	})
	if err != nil {
		return err
	}
	for i := range a.rowSteps {
		if s := &a.rowSteps[i]; !s.done {
			if err := a.pending.add(a.parts.stretchOf(a.rowOf(s)), a.set.index, a.rowOf(s), s.found); err != nil {
				return err
			}
		}
	}
	return a.loads.fileWithdrawn(a.member)
}

func (a *partsApplier) writeAll(ctx context.Context) error {
	a.progress.begin("Writing", a.steps-a.stepsDone)
	again := a.whole.index.startRereading(ctx)
	defer again.stop()
	for bucket := 0; a.stepsDone < a.steps; bucket++ {
		// These rows are not sorted by key, which only matters to a set with a base, or one that other loads search.
		found, err := a.layOutBucket(a.pending, bucket)
		for i := range found {
			a.rowSteps[i].found = found[i]
		}
		if err == nil {
			err = a.writeSteps(ctx, again)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fileWithdrawn moves the keys that one part of m has withdrawn out of memory.
func (t *tableLoads) fileWithdrawn(m *member) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	hashes := make([]uint64, 0, len(m.withdrawn))
	for key := range m.withdrawn {
		hashes = append(hashes, hashOf(key))
	}
	if err := m.withdrawnEarlier.Add(hashes); err != nil {
		return err
	}
	clear(m.withdrawn)
	return nil
}
