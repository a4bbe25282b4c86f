package load

import (
	"fmt"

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
