package bulk

import (
	"context"
	"errors"
	"sync/atomic"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/item"
)

const keysPerSegment = 500

var (
	errMostlyOthers = errors.New("the scan finds mostly other items")
	errOtherItem    = errors.New("the table has another item")
)

// Lookup does what Get does, but uses a scan where that is cheaper.
//
// A scan reads small items for a twentieth of the units, but it pays for the whole table.
// The table's item count is hours old, so it cannot tell which is cheaper. Lookup therefore
// scans while most of what it finds is wanted, and then gets the rest by key. It also gets
// by key if the scan is denied.
//
// sawAll is true if visit has seen every item of the table.
func (c *Client) Lookup(ctx context.Context, schema item.KeySchema, keys []item.Key, visit func(int, item.Item)) (sawAll bool, err error) {
	if len(keys) == 0 {
		return false, nil
	}
	finder := NewFinder(keys, visit)
	scanned, err := c.ScanForWanted(ctx, schema, len(keys), func(found []item.Key, items []item.Item) ([]item.Item, error) {
		return finder.Offer(found, items), nil
	})
	if err == nil && scanned == Partly {
		err = c.GetRest(ctx, schema, finder)
	}
	return scanned == AllWanted, err
}

// GetRest reads by key the items that a finder has not seen, and has it visit them.
func (c *Client) GetRest(ctx context.Context, schema item.KeySchema, finder *Finder) error {
	var rest []item.Key
	var positions []int
	for i, key := range finder.keys {
		if !finder.seen[i] {
			rest, positions = append(rest, key), append(positions, i)
		}
	}
	return c.Get(ctx, schema, rest, func(i int, it item.Item) { finder.visit(positions[i], it) })
}

// Scanned says how much of a table a scan has read.
type Scanned uint8

// A scan that is denied has read the table Partly.
const (
	Partly    Scanned = iota
	Wholly            // Some of the items were not wanted.
	AllWanted         // The scan has read every item, and each was wanted.
)

// ScanForWanted is the scan of Lookup, for a caller that wants up to count items. It calls
// offer, concurrently, with each page's keys and items, and gives up once too many were not wanted.
func (c *Client) ScanForWanted(
	ctx context.Context, schema item.KeySchema, count int, offer func([]item.Key, []item.Item) (unwanted []item.Item, err error),
) (Scanned, error) {
	segments := c.segmentsFor(count)
	var others atomic.Bool
	// credit is how many more unwanted items the scan may read. Each wanted item earns one.
	var credit atomic.Int64
	credit.Store(int64(count/8 + 4))
	limit := func() int { return min(max(int(credit.Load())/segments, 1), maxPageItems) }

	err := c.scan(ctx, segments, limit, func(page Page) error {
		keys, err := schema.KeysOf(page.Items)
		if err != nil {
			return err
		}
		unwanted, err := offer(keys, page.Items)
		if err != nil {
			return err
		}
		earned := len(page.Items) - len(unwanted)
		for _, it := range unwanted {
			others.Store(true)
			earned -= 1 + it.Size()/readUnitBytes
		}
		creditLeft := credit.Add(int64(earned))
		wholeTableRead := page.Last && segments == 1
		if creditLeft <= 0 && !wholeTableRead {
			return errMostlyOthers
		}
		return nil
	})
	switch {
	case errors.Is(err, errMostlyOthers) || connect.Denied(err):
		return Partly, nil
	case err != nil:
		return Partly, err
	case others.Load():
		return Wholly, nil
	}
	return AllWanted, nil
}

func (c *Client) segmentsFor(items int) int {
	return c.segmentsUpTo(min(items/keysPerSegment+1, maxSegments))
}

// HoldsOnly reports whether every item of the table has one of the keys.
// It stops at the first other item. If the scan is denied, the answer is no.
func (c *Client) HoldsOnly(ctx context.Context, schema item.KeySchema, keys []item.Key) (bool, error) {
	finder, segments := NewFinder(keys, func(int, item.Item) {}), c.segmentsFor(len(keys))
	limit := func() int { return min(len(keys)/segments+1, maxPageItems) }
	err := c.scan(ctx, segments, limit, func(page Page) error {
		found, err := schema.KeysOf(page.Items)
		if err == nil && len(finder.Offer(found, page.Items)) > 0 {
			return errOtherItem
		}
		return err
	})
	if errors.Is(err, errOtherItem) || connect.Denied(err) {
		return false, nil
	}
	return err == nil, err
}
