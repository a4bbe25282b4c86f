// Package spill holds, in temporary files, what is too large for memory.
package spill

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/klauspost/compress/snappy"

	"terraform-provider-dynamodb/internal/storage"
)

// blockBytes is about what each bucket holds in memory.
const blockBytes = 16 << 10

// Buckets are numbered lists of records, which share one file. Several goroutines may use them at once.
type Buckets struct {
	file    *storage.Scratch
	buckets []bucket
}

type bucket struct {
	mu      sync.Mutex
	blocks  []block
	waiting []byte // Each record follows its length.
}

// block is the place of some compressed records in the file.
type block struct {
	offset int64
	length int
}

// NewBuckets returns count empty buckets.
func NewBuckets(count int) (*Buckets, error) {
	file, err := storage.NewScratch()
	if err != nil {
		return nil, err
	}
	return &Buckets{file, make([]bucket, count)}, nil
}

// Add appends a copy of a record to a bucket.
func (b *Buckets) Add(number int, record []byte) error {
	to := &b.buckets[number]
	to.mu.Lock()
	defer to.mu.Unlock()
	to.waiting = append(binary.AppendUvarint(to.waiting, uint64(len(record))), record...)
	if len(to.waiting) < blockBytes {
		return nil
	}
	packed := snappy.Encode(nil, to.waiting)
	offset, err := b.file.Append(packed)
	to.blocks, to.waiting = append(to.blocks, block{offset, len(packed)}), to.waiting[:0]
	if cap(to.waiting) > 2*blockBytes { // One large record must not take its room for good.
		to.waiting = nil
	}
	return err
}

// Each visits a bucket's records in order. A record shares its memory with its neighbours.
func (b *Buckets) Each(number int, visit func(record string) error) error {
	from := &b.buckets[number]
	from.mu.Lock()
	defer from.mu.Unlock()
	var packed, records []byte
	for _, stored := range from.blocks {
		packed = append(packed[:0], make([]byte, stored.length)...)
		_, err := b.file.ReadAt(packed, stored.offset)
		if err == nil {
			records, err = snappy.Decode(records[:cap(records)], packed)
		}
		if err != nil {
			return readError(err)
		}
		if err := eachRecord(records, visit); err != nil {
			return err
		}
	}
	return eachRecord(from.waiting, visit)
}

func readError(err error) error { return fmt.Errorf("cannot read a temporary file back: %w", err) }

func eachRecord(records []byte, visit func(string) error) error {
	text := string(records)
	for at := 0; at < len(records); {
		length, size := binary.Uvarint(records[at:])
		start := at + size
		at = start + int(length)
		if err := visit(text[start:at]); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the buckets' memory and their file.
func (b *Buckets) Close() {
	_, b.buckets = b.file.Close(), nil // The records are no longer needed.
}
