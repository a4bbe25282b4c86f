package bulk

import (
	"sync"

	"terraform-provider-dynamodb/internal/item"
)

// Finder picks the items that have one of some keys, and remembers which keys it has seen.
// Several goroutines may offer it different items at once.
type Finder struct {
	keys      []item.Key
	seen      []bool
	positions func() map[item.Key]int32
	visit     func(int, item.Item)
}

// NewFinder returns a finder that calls visit with each such item and the position of its key.
func NewFinder(keys []item.Key, visit func(int, item.Item)) *Finder {
	// A table gives its items in no order, and a search of a million sorted keys would miss the cache
	// at nearly every step. An empty table needs no map.
	positions := sync.OnceValue(func() map[item.Key]int32 {
		positions := make(map[item.Key]int32, len(keys))
		for i, key := range keys {
			positions[key] = int32(i)
		}
		return positions
	})
	return &Finder{keys, make([]bool, len(keys)), positions, visit}
}

// Offer visits the item if its key is wanted, and reports whether it was.
func (f *Finder) Offer(key item.Key, it item.Item) bool {
	i, wanted := f.positions()[key]
	if wanted {
		f.seen[i] = true
		f.visit(int(i), it)
	}
	return wanted
}
