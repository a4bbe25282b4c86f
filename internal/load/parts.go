package load

import (
	"cmp"
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/spill"
)

const (
	// While the input is read, its size is not known. So rows first go to this many buckets,
	// by the hashes of their keys. Each part is then a run of buckets.
	bucketBits  = 10
	hashBuckets = 1 << bucketBits

	// A row of an index takes about this much memory in an apply, beside its key and its shape.
	rowOverhead = 160
	// A stateless load's index stays in memory up to the size of partsInMemory parts.
	defaultPartBytes = 32 << 20
	partsInMemory    = 6
)

func hashOf(key item.Key) uint64 { return xxh3.HashString(string(key)) }

func bucketOf(hash uint64) int { return int(hash >> (64 - bucketBits)) }

// parts holds the rows of a stateless load whose index is too large for memory. Each part is
// sorted, and has each of its keys once. The index itself then has only a sample of the rows.
type parts struct {
	rows  *rowFile // It has a bucket for each part.
	count int
	// rowsInEach is the mean, and a little more.
	rowsInEach int
	// The rows are written a stretch of the input at a time. Each takes as much memory as a part, and ends at one of these ordinals.
	stretchEnds []int32

	// These are about the good rows.
	keys            *spill.HashSet
	goodRows, units int
}

// of returns the number of the part that a bucket belongs to. It rises with the bucket.
func (p *parts) of(bucket int) int { return bucket * p.count / hashBuckets }

func (p *parts) stretchOf(r *row) int {
	stretch, _ := slices.BinarySearch(p.stretchEnds, r.ordinal)
	return stretch
}

// partMaker moves the rows of an index to disk as they are read, and then makes the parts.
type partMaker struct {
	partBytes int
	names     *manifest.Names
	byHash    *rowFile // It is nil until rows have been moved.

	stretchEnds  []int32
	stretchBytes int // This is the size of the rows after the last end.
}

// isFull counts a row that memory now holds, and reports whether it is time to move the rows.
func (m *partMaker) isFull(r *row, shape *manifest.Shape) bool {
	m.stretchBytes += rowOverhead + len(r.key) + len(shape.Code())
	if m.stretchBytes < m.partBytes {
		return false
	}
	m.stretchEnds, m.stretchBytes = append(m.stretchEnds, r.ordinal), 0
	return len(m.stretchEnds) >= partsInMemory
}

func (m *partMaker) move(x *inputIndex, chunks [][]row) (err error) {
	if m.byHash == nil {
		m.byHash, err = newRowFile(hashBuckets, m.names)
		if err != nil {
			return err
		}
	}
	for _, rows := range chunks {
		for i := range rows {
			if err := m.byHash.add(bucketOf(hashOf(rows[i].key)), x, &rows[i], manifest.NoItem); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *partMaker) close() {
	if m.byHash != nil {
		m.byHash.Close()
	}
}

// finish takes an index whose rows have all been moved, and gives it its parts and its sample.
func (m *partMaker) finish(ctx context.Context, x *inputIndex) error {
	p := &parts{count: min(len(m.stretchEnds)+1, hashBuckets), stretchEnds: m.stretchEnds}
	p.rowsInEach = x.rowCount/p.count + x.rowCount/hashBuckets + 1
	var rowsErr, keysErr error
	p.rows, rowsErr = newRowFile(p.count, m.names)
	p.keys, keysErr = spill.NewHashSet()
	if err := cmp.Or(rowsErr, keysErr); err != nil {
		return err
	}
	sample := sampler{stride: x.rowCount/maxComparedRows + 1}
	for number := range p.count {
		part, err := m.sortedPart(x, p, number)
		if err == nil {
			err = cmp.Or(p.add(number, part), ctx.Err())
		}
		if err != nil {
			return err
		}
		sample.add(part)
	}
	x.parts = p
	x.rows, x.shapes = sample.rows(m.names)
	return nil
}

// sortedPart loads the buckets of one part, and rejects its duplicate keys in x.
func (m *partMaker) sortedPart(x *inputIndex, p *parts, number int) (*inputIndex, error) {
	rows, shapes, repeated := make([]row, 0, p.rowsInEach), newShapeTable(m.names), duplicates{}
	merge := func() {
		sortRows(rows)
		rows = repeated.merge(rows)
	}
	for bucket := range hashBuckets {
		if p.of(bucket) != number {
			continue
		}
		err := m.byHash.each(bucket, &shapes, func(r row, _ item.Digest) {
			if len(rows) == cap(rows) { // Every row of the input may have this one key.
				merge()
				rows = slices.Grow(rows, len(rows))
			}
			rows = append(rows, r)
		})
		if err != nil {
			return nil, err
		}
	}
	merge()
	repeated.reject(x)
	return &inputIndex{target: x.target, rows: rows, shapes: shapes.all}, nil
}

func (p *parts) add(number int, part *inputIndex) error {
	hashes := make([]uint64, 0, len(part.rows))
	for i := range part.rows {
		if r := &part.rows[i]; !r.bad {
			if err := p.rows.add(number, part, r, manifest.NoItem); err != nil {
				return err
			}
			hashes, p.units = append(hashes, hashOf(r.key)), p.units+int(r.units)
		}
	}
	p.goodRows += len(hashes)
	return p.keys.Add(hashes)
}
