package format

import (
	"errors"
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
type Emit[T any] func(value T, size int) error

// Ahead runs produce on another core, and consumes its values in their order. In between, prepare,
// if set, gets them on any core. The error is the one that would come first if each value were
// consumed at once. Produce must end when emit fails, and has ended when Ahead returns.
func Ahead[T any](produce func(Emit[T]) error, prepare func(*T), consume func(T) error) error {
	batches := make(chan *batch[T], batchesAhead)
	var isStopped atomic.Bool
	var produceErr error
	go func() {
		defer close(batches)
		next := new(batch[T])
		produceErr = produce(func(value T, size int) error {
			next.values, next.bytes = append(next.values, value), next.bytes+size
			if length := len(next.values); next.bytes >= batchBytes || length == batchLength {
				batches <- next.start(prepare)
				next = &batch[T]{values: make([]T, 0, length+length/8)}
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
	}
	return produceErr
}

type batch[T any] struct {
	values   []T
	bytes    int
	prepared sync.WaitGroup
}

func (b *batch[T]) start(prepare func(*T)) *batch[T] {
	if prepare != nil {
		b.prepared.Go(func() {
			for i := range b.values {
				prepare(&b.values[i])
			}
		})
	}
	return b
}
