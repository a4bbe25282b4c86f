package load

import (
	"cmp"
	"context"
	"errors"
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
	if len(rows) == 0 {
		return nil
	}
	const unwanted = -1
	positions := slices.Repeat([]int32{unwanted}, x.rowCount)
	for i, r := range rows {
		positions[r.ordinal] = int32(i)
	}
	remaining := len(rows)
	_, err := x.source.Read(ctx, x.target, func(in source.Row) error {
		position := positions[0]
		positions = positions[1:]
		if position == unwanted {
			return nil
		}
		r := rows[position]
		if in.Err != nil || in.Key != r.key || x.shapeOf(r).Digest(in.Item) != r.digest {
			return errInputChanged
		}
		if err := visit(int(position), in.Item); err != nil {
			return err
		}
		remaining--
		if remaining == 0 {
			return errReadEnough
		}
		return nil
	})
	if errors.Is(err, errReadEnough) {
		return nil
	}
	return cmp.Or(err, errInputChanged)
}
