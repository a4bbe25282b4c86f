package load

import (
	"slices"
	"sync/atomic"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

const (
	// All the loads of a run may keep this much of their rows.
	maxKeptRowBytes = 8 << 20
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
	settled digestFilter // These rows are in the table as they should be.
	gaveUp  bool

	runBytes *atomic.Int64 // This is what the run's loads have kept so far.
	ownBytes int64
	buffer   []byte
}

// newKeeper takes the manifest that the rows will be set against, or nil.
func newKeeper(runBytes *atomic.Int64, prior *manifest.Manifest, onDrift OnDrift) *keeper {
	k := &keeper{runBytes: runBytes, settled: make(digestFilter, 1)}
	if prior == nil {
		return k
	}
	k.settled = make(digestFilter, len(prior.Entries)/2+1)
	for _, e := range prior.Entries {
		if e.Status == manifest.Loaded && (e.Drift == manifest.InStep || onDrift == DriftIgnore) {
			k.settled.add(e.Row)
		}
	}
	return k
}

func (k *keeper) add(r *row, it item.Item) {
	if k.gaveUp || k.settled.mayHave(r.digest) {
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

// digestFilter is a Bloom filter, which stays in the processor's cache where a map would not.
// About one edited row in a thousand passes for settled, and then has to be read again.
type digestFilter []uint64

func (f digestFilter) bitsOf(digest item.Digest) (word *uint64, bits uint64) {
	for shift := 40; shift < 64; shift += 6 {
		bits |= 1 << (digest >> shift % 64)
	}
	return &f[uint32(digest)%uint32(len(f))], bits
}

func (f digestFilter) add(digest item.Digest) {
	word, bits := f.bitsOf(digest)
	*word |= bits
}

func (f digestFilter) mayHave(digest item.Digest) bool {
	word, bits := f.bitsOf(digest)
	return *word&bits == bits
}
