package bulk

import (
	"math/bits"
	"sync"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/item"
)

// Finder picks the items that have one of some keys, and remembers which keys it has seen.
// Several goroutines may offer it different items at once.
type Finder struct {
	keys  []item.Key
	seen  []bool
	visit func(int, item.Item)

	// slots is a hash table, as a map would take six times the memory. Under positionMask a slot
	// has a position in keys plus one, and above that a part of the key's hash. An empty table needs no slots.
	slots        []uint32
	positionMask uint32
	fill         sync.Once
}

// NewFinder returns a finder that calls visit with each such item and the position of its key.
func NewFinder(keys []item.Key, visit func(int, item.Item)) *Finder {
	return &Finder{keys: keys, seen: make([]bool, len(keys)), visit: visit, positionMask: 1<<bits.Len(uint(len(keys))) - 1}
}

// Offer visits the items whose keys are wanted, and returns the others.
func (f *Finder) Offer(keys []item.Key, items []item.Item) (others []item.Item) {
	if len(keys) == 0 {
		return nil
	}
	f.fill.Do(f.fillSlots)
	// Each of these loops misses the cache at every step. As they are short, the processor waits for several misses at once.
	probes := make([]probe, len(keys))
	for i, key := range keys {
		probes[i] = f.probeFor(key)
	}
	for i := range probes {
		f.advance(&probes[i])
	}
	candidates := make([]item.Key, len(keys))
	for i, p := range probes {
		candidates[i] = f.keyAt(p)
	}
	for i, key := range keys {
		for p := &probes[i]; candidates[i] != key && p.position >= 0; candidates[i] = f.keyAt(*p) {
			f.advance(p)
		}
	}
	for i, p := range probes {
		if p.position < 0 {
			others = append(others, items[i])
			continue
		}
		f.seen[p.position] = true
		f.visit(p.position, items[i])
	}
	return others
}

// probe is the search for one key.
type probe struct {
	tag      uint32
	slot     int // The search goes on here.
	position int // This is the latest position in keys whose slot has the tag, or -1 once there is no more.
}

func (f *Finder) probeFor(key item.Key) probe {
	hash := xxh3.HashString(string(key))
	return probe{tag: uint32(hash>>32) &^ f.positionMask, slot: int(uint32(hash) % uint32(len(f.slots)))}
}

// advance moves a probe past the next slot that has its tag, or else up to a free one.
func (f *Finder) advance(p *probe) {
	for p.position = -1; p.position < 0 && f.slots[p.slot] != 0; p.slot = (p.slot + 1) % len(f.slots) {
		if slot := f.slots[p.slot]; slot&^f.positionMask == p.tag {
			p.position = int(slot&f.positionMask) - 1
		}
	}
}

func (f *Finder) keyAt(p probe) item.Key {
	if p.position < 0 {
		return ""
	}
	return f.keys[p.position]
}

func (f *Finder) fillSlots() {
	f.slots = make([]uint32, 2*len(f.keys)+1)
	for i, key := range f.keys {
		p := f.probeFor(key)
		for p.position >= 0 {
			f.advance(&p)
		}
		f.slots[p.slot] = p.tag | uint32(i+1)
	}
}
