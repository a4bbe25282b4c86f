package load

import (
	"slices"
	"sync/atomic"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

const (
	// All the loads of a run may keep this much of their rows.
	maxKeptRowBytes = 32 << 20
	keptRowOverhead = 32
)

// keptRows are the values of the rows that are new or edited, if those are few. With them,
// the report and the write need not read the input again. The zero keptRows has none.
type keptRows struct {
	ordinals []int32 // They are sorted.
	encoded  []string
}

// item returns nil if the row was not kept.
func (k keptRows) item(ordinal int32) item.Item {
	if at, found := slices.BinarySearch(k.ordinals, ordinal); found {
		return item.FromBinary(k.encoded[at])
	}
	return nil
}

// keeper gathers keptRows, and gives up all of them once there is no more room.
type keeper struct {
	keptRows
	settled map[item.Digest]struct{} // These rows are in the table as they should be.
	gaveUp  bool

	runBytes *atomic.Int64 // This is what the run's loads have kept so far.
	ownBytes int64
	buffer   []byte
}

// newKeeper takes the manifest that the rows will be set against, or nil.
func newKeeper(runBytes *atomic.Int64, prior *manifest.Manifest, onDrift OnDrift) *keeper {
	k := &keeper{runBytes: runBytes}
	if prior == nil {
		return k
	}
	k.settled = make(map[item.Digest]struct{}, len(prior.Entries))
	for _, e := range prior.Entries {
		if e.Status == manifest.Loaded && (e.Drift == manifest.InStep || onDrift == DriftIgnore) {
			k.settled[e.Row] = struct{}{}
		}
	}
	return k
}

func (k *keeper) add(r *row, it item.Item) {
	if _, settled := k.settled[r.digest]; settled || k.gaveUp {
		return
	}
	k.buffer = it.AppendBinary(k.buffer[:0])
	size := int64(len(k.buffer) + keptRowOverhead)
	k.ordinals, k.encoded, k.ownBytes = append(k.ordinals, r.ordinal), append(k.encoded, string(k.buffer)), k.ownBytes+size
	if k.runBytes.Add(size) > maxKeptRowBytes {
		k.runBytes.Add(-k.ownBytes)
		*k = keeper{gaveUp: true}
	}
}
