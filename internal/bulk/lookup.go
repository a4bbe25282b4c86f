package bulk

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/item"
)

const keysPerSegment = 500

var (
	errMostlyOthers = errors.New("the scan finds mostly other items")
	errOtherItem    = errors.New("the table has another item")
)

// Lookup does what Get does, but uses a scan where that is cheaper. The keys must be sorted.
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
	seen := make([]bool, len(keys))
	sawOthers, err := c.scanFor(ctx, schema, keys, func(i int, it item.Item) {
		seen[i] = true
		visit(i, it)
	})
	if !errors.Is(err, errMostlyOthers) && !connect.Denied(err) {
		return err == nil && !sawOthers, err
	}
	var rest []item.Key
	var positions []int
	for i, key := range keys {
		if !seen[i] {
			rest, positions = append(rest, key), append(positions, i)
		}
	}
	return false, c.Get(ctx, schema, rest, func(i int, it item.Item) { visit(positions[i], it) })
}

// scanFor scans for keys, and gives up with errMostlyOthers once it has read too many other items.
func (c *Client) scanFor(ctx context.Context, schema item.KeySchema, keys []item.Key, visit func(int, item.Item)) (sawOthers bool, err error) {
	segments := c.segmentsFor(len(keys))
	var others atomic.Bool
	// credit is how many more unwanted items the scan may read. Each wanted item earns one.
	var credit atomic.Int64
	credit.Store(int64(len(keys)/8 + 4))
	limit := func() int { return min(max(int(credit.Load())/segments, 1), maxPageItems) }

	err = c.scan(ctx, segments, limit, func(page Page) error {
		earned := 0
		for _, it := range page.Items {
			key, err := schema.KeyOf(it)
			if err != nil {
				return err
			}
			if i, wanted := slices.BinarySearch(keys, key); wanted {
				earned++
				visit(i, it)
			} else {
				others.Store(true)
				earned -= 1 + it.Size()/readUnitBytes
			}
		}
		creditLeft := credit.Add(int64(earned))
		wholeTableRead := page.Last && segments == 1
		if creditLeft <= 0 && !wholeTableRead {
			return errMostlyOthers
		}
		return nil
	})
	return others.Load(), err
}

func (c *Client) segmentsFor(items int) int {
	return c.segmentsUpTo(min(items/keysPerSegment+1, maxSegments))
}

// HoldsOnly reports whether every item of the table has one of the keys, which must be
// sorted. It stops at the first other item. If the scan is denied, the answer is no.
func (c *Client) HoldsOnly(ctx context.Context, schema item.KeySchema, keys []item.Key) (bool, error) {
	segments := c.segmentsFor(len(keys))
	limit := func() int { return min(len(keys)/segments+1, maxPageItems) }
	err := c.scan(ctx, segments, limit, func(page Page) error {
		for _, it := range page.Items {
			key, err := schema.KeyOf(it)
			if err != nil {
				return err
			}
			if _, found := slices.BinarySearch(keys, key); !found {
				return errOtherItem
			}
		}
		return nil
	})
	if errors.Is(err, errOtherItem) || connect.Denied(err) {
		return false, nil
	}
	return err == nil, err
}
