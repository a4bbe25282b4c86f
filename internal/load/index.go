package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/source"
)

// inputIndex is what one pass over an input found. It holds the values of few rows, so its size
// hardly depends on how wide they are. Whoever needs other values reads the input again.
type inputIndex struct {
	source *source.Source
	target source.Target
	name   string // Messages call the input by this name.
	// emptyOnPurpose means `items = []`, which no failed export can produce.
	emptyOnPurpose bool

	rows     []row  // The rows are sorted by key, with each key once.
	parts    *parts // If there are parts, they have all rows, and rows is a sample.
	shapes   []*manifest.Shape
	origins  format.Origins
	kept     keptRows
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
	// line and nth are those of the row's place.
	line, nth uint32
	expiry    manifest.Expiry
	units     uint16 // A write of the row takes this many write units.
	bad       bool
}

// close frees the rows that are on disk. Their keys stay, as other loads may still ask for them.
func (x *inputIndex) close() {
	if x.parts != nil {
		x.parts.rows.Close()
	}
}

func (x *inputIndex) shapeOf(r *row) *manifest.Shape { return x.shapes[r.shape] }

func (x *inputIndex) place(r *row) source.Place {
	return source.Place{Origin: x.origins.Of(int(r.ordinal)), Line: r.line, Nth: r.nth}
}

func (x *inputIndex) noteBad(key item.Key, rows int, message string) {
	x.bad.add(rows, message)
	x.badDigest += uint64(rows) * (xxh3.HashString(string(key)) | 1)
}

// compareForPeople orders rows by key or, where keys are not shown, by place.
func (x *inputIndex) compareForPeople(a, b *row) int {
	if x.target.HidesKeys {
		return cmp.Compare(a.ordinal, b.ordinal)
	}
	return x.target.Layout.Keys.Compare(a.key, b.key)
}

// sortRows sorts by key, and the rows of one key by their order in the input.
func sortRows(rows []row) {
	slices.SortFunc(rows, func(a, b row) int {
		if order := strings.Compare(string(a.key), string(b.key)); order != 0 {
			return order
		}
		return cmp.Compare(a.ordinal, b.ordinal)
	})
}

// rowsDigest identifies the rows, however a file spells or orders them.
func (x *inputIndex) rowsDigest() string { return fmt.Sprintf("%016x", x.goodDigest+x.badDigest) }
