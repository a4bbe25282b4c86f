package load

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/source"
)

const (
	rowsInChunk = 8192
	// A name that other shapes have too takes less than this in a manifest.
	packedNameBytes = 4
)

var errTooManyKeys = fmt.Errorf("the rows' keys and digests take more than the %d MiB that one resource can keep in state. "+
	"Split the input among several loads, or use the dynamodb_data_load action, which has no limit", manifest.MaxBytes>>20)

// indexBuilder takes in the rows of one pass over an input.
type indexBuilder struct {
	index   *inputIndex
	options Options
	partial bool
	coder   shapeCoder
	shapes  shapeTable
	columns columns

	// Full chunks of rows wait here, because growing one slice would take half of the time.
	chunks [][]row
	// Keys compress, so their raw size only says when it is time to encode them and see.
	rawBytes, nextSizeCheck int
}

// buildIndex reads the input. Unless the load is stateless, its rows must fit in a manifest.
func buildIndex(ctx context.Context, l *Load, target source.Target, stateless bool) (*inputIndex, error) {
	index := &inputIndex{source: l.source, target: target, name: inputName(l.input), emptyOnPurpose: l.input.Items != nil && len(l.input.Items) == 0}
	names := new(manifest.Names)
	b := indexBuilder{
		index: index, options: l.Options, partial: l.policy().writes == someAttributes,
		coder:  shapeCoder{names: names, initialOnly: l.InitialOnly, removed: slices.Sorted(slices.Values(l.RemoveAttributes)), declared: l.input.Schema},
		shapes: newShapeTable(names), nextSizeCheck: manifest.MaxBytes,
	}
	if stateless {
		b.nextSizeCheck = math.MaxInt
	}
	var err error
	index.report, err = l.source.Read(ctx, target, b.add)
	if err != nil {
		return nil, err
	}
	if err := l.checkInitialOnly(slices.Sorted(maps.Keys(b.columns.byName))); err != nil {
		return nil, err
	}
	index.columns, index.shapes = b.columns.types(), b.shapes.all
	b.sortRows()
	b.rejectDuplicates()
	if index.bad.rows > 0 && !l.SkipBadRows {
		return nil, index.bad.asBadRows()
	}
	if !stateless && b.rawBytes > manifest.MaxBytes {
		return index, b.checkSize()
	}
	return index, nil
}

func (b *indexBuilder) add(in source.Row) error {
	for _, name := range b.options.RemoveAttributes {
		if in.Item.Get(name).Kind() != item.KindAbsent {
			return in.Place.Errorf("the row sets %q, which `remove_attributes` takes off the items; leave the column out with `remove_fields`", name)
		}
	}
	index := b.index
	r := row{key: in.Key, ordinal: int32(index.rowCount), bad: in.Err != nil}
	index.rowCount++
	index.places.Append(in.Place)
	if r.bad {
		b.noteBad(in.Key, 1, in.Err.Error())
	} else {
		b.describe(&r, in)
	}
	if in.Key == "" {
		index.keyless++
		return nil
	}
	index.rows = append(index.rows, r)
	if len(index.rows) >= rowsInChunk {
		b.chunks = append(b.chunks, index.rows)
		index.rows = make([]row, 0, rowsInChunk)
	}
	b.rawBytes += len(r.key) + 8
	if b.rawBytes > b.nextSizeCheck {
		b.nextSizeCheck += b.nextSizeCheck / 2
		return b.checkSize()
	}
	return nil
}

func (b *indexBuilder) describe(r *row, in source.Row) {
	whole := in.Item.Digest()
	b.index.goodDigest += uint64(whole)
	b.columns.add(in.Item)
	r.digest, r.units = whole, uint16(in.Item.WriteUnits())
	if b.partial {
		code, known := b.coder.codeOf(in), len(b.shapes.all)
		r.shape = b.shapes.positionOf(code)
		if len(b.shapes.all) > known {
			b.rawBytes += packedNameBytes * len(in.Item)
		}
		if len(b.options.InitialOnly) > 0 {
			r.digest = b.shapes.all[r.shape].Digest(in.Item)
		}
	}
	if name := b.index.target.TTLAttribute; name != "" {
		r.expiry = expiryOf(in.Item.Get(name))
	}
}

// expiryOf is zero for a value by which DynamoDB deletes nothing in this century.
func expiryOf(value item.Value) manifest.Expiry {
	whole, _, _ := strings.Cut(value.Text(), ".")
	seconds, err := strconv.ParseUint(whole, 10, 32)
	if value.Kind() != item.KindNumber || err != nil {
		return 0
	}
	return manifest.Expiry(seconds)
}

func (b *indexBuilder) noteBad(key item.Key, rows int, message string) {
	b.index.bad.add(rows, message)
	b.index.badDigest += uint64(rows) * (xxh3.HashString(string(key)) | 1)
}

func (b *indexBuilder) sortRows() {
	b.index.rows = slices.Concat(append(b.chunks, b.index.rows)...)
	b.chunks = nil
	slices.SortFunc(b.index.rows, func(a, b row) int {
		if order := strings.Compare(string(a.key), string(b.key)); order != 0 {
			return order
		}
		return cmp.Compare(a.ordinal, b.ordinal)
	})
}

func (b *indexBuilder) checkSize() error {
	b.sortRows()
	rows := b.index.rows
	m := manifest.Manifest{Keys: make([]item.Key, len(rows)), Entries: make([]manifest.Entry, len(rows))}
	for i, r := range rows {
		m.Keys[i], m.Entries[i] = r.key, manifest.Entry{Shape: b.shapes.all[r.shape], Expiry: r.expiry}
	}
	encoded, err := m.Encode()
	if len(encoded) > manifest.MaxBytes {
		return errTooManyKeys
	}
	return err
}
