package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/source"
)

// inputIndex is what one pass over an input found. It holds no values, so its size does
// not depend on how wide the rows are. Whoever needs values reads the input again.
type inputIndex struct {
	source *source.Source
	target source.Target
	name   string // Messages call the input by this name.
	// emptyOnPurpose means `items = []`, which no failed export can produce.
	emptyOnPurpose bool

	rows     []row // The rows are sorted by key, with each key once.
	shapes   []*manifest.Shape
	places   source.Places
	rowCount int
	columns  map[string]string
	report   source.Report

	// Both digests are sums, so the order of the rows makes no difference.
	goodDigest, badDigest uint64
	bad                   problems
	keyless               int // This counts the bad rows that could stand for any item.
}

// row has no pointer but its key, since the garbage collector follows each one a million times.
type row struct {
	key     item.Key
	digest  item.Digest // It covers the compared attributes.
	shape   int32       // This is a position in the index's shapes.
	ordinal int32       // This is the row's position in the input.
	expiry  manifest.Expiry
	units   uint16 // A write of the row takes this many write units.
	bad     bool
}

func (x *inputIndex) shapeOf(r *row) *manifest.Shape { return x.shapes[r.shape] }

func (x *inputIndex) place(r *row) source.Place { return x.places.At(int(r.ordinal)) }

// rowsDigest identifies the rows, however a file spells or orders them.
func (x *inputIndex) rowsDigest() string { return fmt.Sprintf("%016x", x.goodDigest+x.badDigest) }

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
