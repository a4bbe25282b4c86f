package memdb

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
	"terraform-provider-dynamodb/internal/item"
)

const hashBits, shardBits = 32, 10

// table keeps rows in shards by the top bits of their hash, so that a scan sorts
// only a few rows at a time, and only after they changed.
type table struct {
	description []byte
	keys        item.KeySchema
	shards      [1 << shardBits]shard
}

type shard struct {
	mu     sync.Mutex
	rows   map[xxh3.Uint128]*row // The keys are hashes, because a map of strings reads each string again when it grows.
	sorted []*row                // A change sets this to nil, and never edits it in place.
}

// row is an item exactly as the client sent it. It never changes.
type row struct {
	position
	attributes []byte
	size       int
}

// position is a place in a scan: partition keys are scrambled, and sort keys in order.
type position struct {
	hash uint32
	key  item.Key
	sort item.Value
}

func (p position) compare(other position) int {
	if p.hash != other.hash || p.key == "" || other.key == "" {
		return cmp.Or(cmp.Compare(p.hash, other.hash), cmp.Compare(p.key, other.key))
	}
	return cmp.Or(strings.Compare(p.key.Partition(), other.key.Partition()), item.Compare(p.sort, other.sort))
}

func (p position) id() xxh3.Uint128 { return xxh3.HashString128(string(p.key)) }

func hashOf(partition string) uint32 { return uint32(xxh3.HashString(partition) >> hashBits) }

// row finds the key among attributes.
func (t *table) row(attributes []byte, size int) (*row, error) {
	if size > item.MaxSize {
		return nil, wire.Invalid("Item size has exceeded the maximum allowed size")
	}
	found := make(item.Item, 0, 2)
	for name, value := range wire.Members(attributes) {
		switch string(name) {
		case t.keys.Partition.Name:
			found = found.With(t.keys.Partition.Name, scalar(value))
		case t.keys.Sort.Name:
			found = found.With(t.keys.Sort.Name, scalar(value))
		}
		if len(found) == 2 || (len(found) == 1 && t.keys.Sort.Name == "") {
			break
		}
	}
	key, err := t.keys.KeyOf(found)
	if err != nil {
		return nil, wire.Invalid("One or more parameter values were invalid: %v", err)
	}
	return &row{position{hashOf(key.Partition()), key, found.Get(t.keys.Sort.Name)}, attributes, size}, nil
}

func scalar(value []byte) item.Value {
	switch tag, content := wire.Scalar(value); string(tag) {
	case "S":
		return item.String(string(content))
	case "N":
		return item.Number(string(content))
	case "B":
		return item.Base64(string(content))
	}
	return item.Null() // Null is never a valid key.
}

func (t *table) shard(p position) *shard { return &t.shards[p.hash>>(hashBits-shardBits)] }

func (t *table) get(p position) *row {
	s := t.shard(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rows[p.id()]
}

// change replaces a row by what edit returns, unless edit fails. A missing row is nil.
func (t *table) change(p position, edit func(old *row) (*row, error)) error {
	s := t.shard(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	changed, err := edit(s.rows[p.id()])
	switch {
	case err != nil:
		return err
	case changed == nil:
		delete(s.rows, p.id())
	case s.rows == nil:
		s.rows = map[xxh3.Uint128]*row{p.id(): changed}
	default:
		s.rows[p.id()] = changed
	}
	s.sorted = nil
	return nil
}

// from yields the rows after a position, in scan order.
func (t *table) from(after position) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for i := int(after.hash >> (hashBits - shardBits)); i < len(t.shards); i++ {
			rows := t.shards[i].inOrder()
			start, found := slices.BinarySearchFunc(rows, after, (*row).compare)
			if found {
				start++
			}
			for _, row := range rows[start:] {
				if !yield(row) {
					return
				}
			}
		}
	}
}

func (s *shard) inOrder() []*row {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sorted == nil {
		s.sorted = slices.SortedFunc(maps.Values(s.rows), func(a, b *row) int { return a.compare(b.position) })
	}
	return s.sorted
}

func sizeOf(r *row) int {
	if r == nil {
		return 0
	}
	return r.size
}

func attributesOf(r *row) []byte {
	if r == nil {
		return nil
	}
	return r.attributes
}
