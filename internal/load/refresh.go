package load

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

// Refresh notes in the manifest how the table now differs from what was loaded, and
// reports whether that changed the manifest. Without RepairDrift it reads no items.
func (m *Manifest) Refresh(ctx context.Context, api *dynamodb.Client, options Options) (changed bool, err error) {
	gone, err := m.tableGone(ctx, api, options.Table)
	if err != nil {
		return false, err
	}
	changed, m.TableGone = gone != m.TableGone, gone
	if gone || !options.RepairDrift {
		return changed, nil
	}

	drifts := make([]drift, len(m.entries))
	for i, e := range m.entries {
		drifts[i] = m.driftOf(e, nil)
	}
	err = bulk.New(api, options.Table).Lookup(ctx, m.Keys, m.keys, func(i int, it item.Item) {
		drifts[i] = m.driftOf(m.entries[i], it)
	})
	if err != nil {
		return false, err
	}
	for i, found := range drifts {
		changed = changed || found != m.entries[i].drift
		m.entries[i].drift = found
	}

	m.TTLAttribute, m.RefreshedAt = "", 0
	if slices.Contains(drifts, missing) {
		// A role that may not ask about the TTL gets its expired items put back.
		if name, err := table.TTLAttribute(ctx, api, options.Table); err == nil && name != "" {
			m.TTLAttribute, m.RefreshedAt, changed = name, time.Now().Unix(), true
		}
	}
	return changed, ctx.Err()
}

// tableGone reports whether the table that was loaded is no more, even if another has its name.
func (m *Manifest) tableGone(ctx context.Context, api *dynamodb.Client, name string) (bool, error) {
	description, err := table.Describe(ctx, api, name)
	if errors.Is(err, table.ErrNotFound) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return !m.describes(description), nil
}

func (m *Manifest) describes(description *table.Description) bool {
	return description.Identity == m.TableIdentity && description.Layout.Keys == m.Keys
}

// driftOf compares an entry with its item, which is nil if there is none.
func (m *Manifest) driftOf(e entry, it item.Item) drift {
	var same bool
	switch {
	case e.status == skipped || e.status == rejected:
		same = e.stored == wholeDigest(it)
	case m.Action == Delete:
		same = it == nil
	default:
		same = it != nil && e.shape.digest(it) == e.digest
	}
	switch {
	case same:
		return inStep
	case it == nil:
		return missing
	}
	return altered
}

// noItem is the stored digest of an item that is not there.
const noItem item.Digest = 0

func wholeDigest(it item.Item) item.Digest {
	if it == nil {
		return noItem
	}
	return it.Digest()
}
