package load

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/source"
)

const (
	maxRows     = 2_000_000_000 // An ordinal has 31 bits.
	rowsInChunk = 8192
	// A name that other shapes have too takes about this much in a manifest.
	packedNameBytes = 4
)

var errTooManyKeys = fmt.Errorf("the rows' keys and digests take more than the %d MiB that one resource can keep in state. "+
	"Split the input among several loads, or use the dynamodb_data_load action, which keeps no state", manifest.MaxBytes>>20)

// indexBuilder takes in the rows of one pass over an input.
type indexBuilder struct {
	index   *inputIndex
	options Options
	partial bool
	coder   shapeCoder
	shapes  shapeTable
	columns columns
	keeper  *keeper
	keys    item.KeyArena

	// Full chunks of rows wait here, because growing one slice would take half of the time.
	chunks [][]row
	// parts is nil unless the load is stateless. If it is, the rows need not fit in a manifest.
	parts *partMaker
	// Keys compress, so their raw size only says when it is time to encode them and see.
	rawBytes, nextSizeCheck int
}

// buildIndex reads the input. prior, which may be nil, only makes that quicker.
func buildIndex(ctx context.Context, l *Load, target source.Target, prior *manifest.Manifest, stateless bool) (*inputIndex, error) {
	index := &inputIndex{source: l.source, target: target, name: inputName(l.input), emptyOnPurpose: l.input.Items != nil && len(l.input.Items) == 0}
	names := new(manifest.Names)
	b := indexBuilder{
		index: index, options: l.Options, partial: l.policy().writes == someAttributes,
		coder:  shapeCoder{names: names, initialOnly: l.InitialOnly, removed: slices.Sorted(slices.Values(l.RemoveAttributes)), declared: l.input.Schema},
		shapes: newShapeTable(names), keeper: newKeeper(&l.run.keptRowBytes, prior, l.OnDrift), nextSizeCheck: manifest.MaxBytes,
	}
	if prior != nil { // The input is likely to have about as many rows as before.
		index.rows = make([]row, 0, len(prior.Keys)+len(prior.Keys)/64+1)
	}
	if stateless {
		b.parts = &partMaker{partBytes: cmp.Or(l.run.partBytes, defaultPartBytes), names: names}
		defer b.parts.close()
	}
	var err error
	index.report, err = l.source.Read(ctx, target, b.add)
	if err != nil {
		return nil, err
	}
	if err := l.checkInitialOnly(slices.Sorted(maps.Keys(b.columns.byName))); err != nil {
		return nil, err
	}
	index.columns, index.kept = b.columns.types(), b.keeper.keptRows
	if err := b.finishRows(ctx); err != nil {
		return nil, err
	}
	if index.bad.rows > 0 && !l.SkipBadRows {
		return nil, index.bad.asBadRows()
	}
	if b.rawBytes > manifest.MaxBytes && !stateless {
		return index, b.checkSize()
	}
	return index, nil
}

// finishRows sorts the rows, and rejects those that share a key.
func (b *indexBuilder) finishRows(ctx context.Context) error {
	if b.parts != nil && b.parts.byHash != nil {
		if err := b.moveRows(); err != nil {
			return err
		}
		return b.parts.finish(ctx, b.index)
	}
	b.sortRows()
	repeated := duplicates{}
	b.index.rows, b.index.shapes = repeated.merge(b.index.rows), b.shapes.all
	repeated.reject(b.index)
	return nil
}

func (b *indexBuilder) moveRows() error {
	b.index.shapes = b.shapes.all
	err := b.parts.move(b.index, append(b.chunks, b.index.rows))
	b.chunks, b.index.rows, b.shapes = nil, nil, newShapeTable(b.shapes.names)
	return err
}

func (b *indexBuilder) add(in source.Row) error {
	for _, name := range b.options.RemoveAttributes {
		if in.Item.Get(name).Kind() != item.KindAbsent {
			return in.Place.Errorf("the row sets %q, which `remove_attributes` takes off the items; leave the column out with `remove_fields`", name)
		}
	}
	index := b.index
	if index.rowCount == maxRows {
		return fmt.Errorf("the input has more than the limit of %s. Split it among several actions", Count(maxRows, "row"))
	}
	r := row{key: b.keys.Join(in.Key, nil), ordinal: int32(index.rowCount), line: in.Place.Line, nth: in.Place.Nth, bad: in.Err != nil}
	index.origins.Note(index.rowCount, in.Place.Origin)
	index.rowCount++
	if r.bad {
		index.noteBad(in.Key, 1, in.Err.Error())
	} else {
		b.describe(&r, in)
		b.keeper.add(&r, in.Item)
	}
	if in.Key == "" {
		index.keyless++
		return nil
	}
	index.rows = append(index.rows, r)
	if len(index.rows) == cap(index.rows) && len(index.rows) >= rowsInChunk {
		b.chunks = append(b.chunks, index.rows)
		index.rows = make([]row, 0, rowsInChunk)
	}
	b.rawBytes += len(r.key) + 8
	switch {
	case b.parts != nil && b.parts.isFull(&r, b.shapes.all[r.shape]):
		return b.moveRows()
	case b.parts == nil && b.rawBytes > b.nextSizeCheck:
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
		r.shape = b.shapeOf(in)
		if len(b.options.InitialOnly) > 0 {
			r.digest = b.shapes.all[r.shape].Digest(in.Item)
		}
	}
	if name := b.index.target.TTLAttribute; name != "" {
		r.expiry = expiryOf(in.Item.Get(name))
	}
}

// shapeOf returns the position of a row's shape. A new shape counts towards the manifest's size.
func (b *indexBuilder) shapeOf(in source.Row) int32 {
	shapesBefore, nameBytesBefore := len(b.shapes.all), b.shapes.names.Bytes()
	position := b.shapes.positionOf(b.coder.codeOf(in))
	if len(b.shapes.all) > shapesBefore {
		b.rawBytes += packedNameBytes*len(in.Item) + b.shapes.names.Bytes() - nameBytesBefore
	}
	return position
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

func (b *indexBuilder) sortRows() {
	if len(b.chunks) > 0 {
		b.index.rows, b.chunks = slices.Concat(append(b.chunks, b.index.rows)...), nil
	}
	sortRows(b.index.rows)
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
