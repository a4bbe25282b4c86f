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

var errMostlyOthers = errors.New("the scan finds mostly other items")

// Lookup does what Get does for sorted keys, at the lower cost. A scan reads small
// items for a twentieth of the units but pays for the whole table, and the table's
// item count is hours old. So Lookup scans for as long as that mostly finds what it
// wants, and gets the rest by key, as it does when Scan is denied.
func (c *Client) Lookup(ctx context.Context, schema item.KeySchema, keys []item.Key, visit func(int, item.Item)) error {
	if len(keys) == 0 {
		return nil
	}
	seen := make([]bool, len(keys))
	err := c.scanFor(ctx, schema, keys, func(i int, it item.Item) {
		seen[i] = true
		visit(i, it)
	})
	if !errors.Is(err, errMostlyOthers) && !connect.Refused(err) {
		return err
	}
	var rest []item.Key
	var positions []int
	for i, key := range keys {
		if !seen[i] {
			rest, positions = append(rest, key), append(positions, i)
		}
	}
	return c.Get(ctx, schema, rest, func(i int, it item.Item) { visit(positions[i], it) })
}

func (c *Client) scanFor(ctx context.Context, schema item.KeySchema, keys []item.Key, visit func(int, item.Item)) error {
	segments := min(len(keys)/keysPerSegment+1, maxSegments)
	// credit is how many more of other people's items the scan may read.
	var credit atomic.Int64
	credit.Store(int64(len(keys)/8 + 4))
	limit := func() int { return min(max(int(credit.Load())/segments, 1), maxPageItems) }

	return c.scan(ctx, segments, limit, func(page Page) error {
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
				earned -= 1 + it.Size()/readUnitBytes
			}
		}
		if credit.Add(int64(earned)) <= 0 && (!page.Last || segments > 1) {
			return errMostlyOthers
		}
		return nil
	})
}
