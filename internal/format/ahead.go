package format

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// A batch is large enough to make a handover cheap, and small enough to stay in the cache.
const (
	batchBytes   = ChunkBytes
	batchLength  = 512
	batchesAhead = 4
)

var errNotWanted = errors.New("the consumer has stopped")

// Emit hands a value to the consumer. Its size in bytes bounds how far the producer gets ahead.
// In its place it leaves the zero value or one that has been consumed, whose memory may be reused.
type Emit[T any] func(value *T, size int) error

// Ahead runs produce on another core, and consumes its values in their order. In between, prepare,
// if set, gets them on any core. The error is the one that would come first if each value were
// consumed at once. Produce must end when emit fails, and has ended when Ahead returns.
func Ahead[T any](produce func(Emit[T]) error, prepare func(*T), consume func(T) error) error {
	batches, consumed := make(chan *batch[T], batchesAhead), make(chan *batch[T], batchesAhead+2)
	var isStopped atomic.Bool
	var produceErr error
	go func() {
		defer close(batches)
		next := new(batch[T])
		produceErr = produce(func(value *T, size int) error {
			if next.add(value, size) {
				batches <- next.start(prepare)
				select {
				case next = <-consumed:
				default:
					next = new(batch[T])
				}
			}
			if isStopped.Load() {
				return errNotWanted
			}
			return nil
		})
		batches <- next.start(prepare)
	}()
	defer func() {
		isStopped.Store(true)
		for unwanted := range batches {
			unwanted.prepared.Wait()
		}
	}()
	for next := range batches {
		next.prepared.Wait()
		for _, value := range next.values {
			if err := consume(value); err != nil {
				return err
			}
		}
		next.values, next.bytes = next.values[:0], 0
		consumed <- next
	}
	return produceErr
}

type batch[T any] struct {
	values   []T
	bytes    int
	prepared sync.WaitGroup
}

// add swaps a value into the batch, and reports whether the batch is then full.
func (b *batch[T]) add(value *T, size int) bool {
	last := len(b.values)
	b.values, b.bytes = slices.Grow(b.values, 1)[:last+1], b.bytes+size
	b.values[last], *value = *value, b.values[last]
	return b.bytes >= batchBytes || len(b.values) == batchLength
}

func (b *batch[T]) start(prepare func(*T)) *batch[T] {
	clear(b.values[len(b.values):cap(b.values)]) // Old values that are large must not pile up there.
	if prepare != nil {
		b.prepared.Go(func() {
			for i := range b.values {
				prepare(&b.values[i])
			}
		})
	}
	return b
}
