package bulk

import (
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

	// slots is a hash table of positions in keys, each plus one. A map would take six times the memory,
	// and a search of sorted keys would miss the cache at nearly every step. An empty table needs neither.
	slots []int32
	fill  sync.Once
}

// NewFinder returns a finder that calls visit with each such item and the position of its key.
func NewFinder(keys []item.Key, visit func(int, item.Item)) *Finder {
	return &Finder{keys: keys, seen: make([]bool, len(keys)), visit: visit}
}

// Offer visits the item if its key is wanted, and reports whether it was.
func (f *Finder) Offer(key item.Key, it item.Item) bool {
	f.fill.Do(func() {
		f.slots = make([]int32, 2*len(f.keys)+1)
		for i, key := range f.keys {
			*f.slotOf(key) = int32(i + 1)
		}
	})
	position := int(*f.slotOf(key)) - 1
	if position >= 0 {
		f.seen[position] = true
		f.visit(position, it)
	}
	return position >= 0
}

// slotOf returns the slot that has the key, or else the free one that would.
func (f *Finder) slotOf(key item.Key) *int32 {
	for at := xxh3.HashString(string(key)) >> 1; ; at++ {
		if slot := &f.slots[at%uint64(len(f.slots))]; *slot == 0 || f.keys[*slot-1] == key {
			return slot
		}
	}
}
