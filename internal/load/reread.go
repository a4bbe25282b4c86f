package load

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

var (
	errReadEnough   = errors.New("no need to read on")
	errInputChanged = errors.New("the input changed while it was being read")
)

// reread calls visit with the position and the item of each of rows, in the input's order.
// It fails if one is no longer what the index has. The rows must be good ones.
func (x *inputIndex) reread(ctx context.Context, rows []*row, visit func(int, item.Item) error) error {
	again := x.startRereading(ctx)
	defer again.stop()
	return again.read(x, rows, visit)
}

// rereading goes through an input once more. It starts to read only when it needs a row that was not kept.
type rereading struct {
	ctx    context.Context
	next   func() (source.Row, bool)
	stop   func()
	err    error // This is why the input has ended early.
	passed int32 // This counts the rows that next has given.
}

func (x *inputIndex) startRereading(ctx context.Context) *rereading {
	r := &rereading{ctx: ctx}
	r.next, r.stop = iter.Pull(func(yield func(source.Row) bool) {
		_, r.err = x.source.Read(ctx, x.target, func(in source.Row) error {
			if !yield(in) {
				return errReadEnough
			}
			return nil
		})
	})
	return r
}

// read is reread for rows of x that all come after those of the call before.
func (r *rereading) read(x *inputIndex, rows []*row, visit func(int, item.Item) error) error {
	for position := range inInputOrder(rows) {
		it, err := r.itemOf(x, rows[position])
		if err != nil {
			return err
		}
		if err := visit(position, it); err != nil {
			return err
		}
	}
	return nil
}

func (r *rereading) itemOf(x *inputIndex, wanted *row) (item.Item, error) {
	if it := x.kept.item(wanted.ordinal); it != nil {
		return it, r.ctx.Err()
	}
	var in source.Row
	for ; r.passed <= wanted.ordinal; r.passed++ {
		next, more := r.next()
		if !more {
			return nil, cmp.Or(r.err, errInputChanged)
		}
		in = next
	}
	if in.Err != nil || in.Key != wanted.key || x.shapeOf(wanted).Digest(in.Item) != wanted.digest {
		return nil, errInputChanged
	}
	return in.Item, nil
}

// inInputOrder yields the positions of rows by their ordinals.
func inInputOrder(rows []*row) iter.Seq[int] {
	// Plain numbers sort many times faster than rows behind pointers.
	pairs := make([]uint64, len(rows))
	for position, r := range rows {
		pairs[position] = uint64(r.ordinal)<<32 | uint64(position)
	}
	slices.Sort(pairs)
	return func(yield func(int) bool) {
		for _, pair := range pairs {
			if !yield(int(uint32(pair))) {
				return
			}
		}
	}
}
