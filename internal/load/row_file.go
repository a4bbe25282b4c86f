package load

import (
	"encoding/binary"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/spill"
)

// rowFile holds the rows of an index, without their values, in numbered buckets on disk.
type rowFile struct {
	*spill.Buckets
	names  *manifest.Names
	record []byte
}

func newRowFile(buckets int, names *manifest.Names) (*rowFile, error) {
	file, err := spill.NewBuckets(buckets)
	if err != nil {
		return nil, err
	}
	return &rowFile{Buckets: file, names: names}, nil
}

// A record has these fields at these offsets. The key and the code of the shape follow them.
const (
	digestAt, foundAt                  = 0, 8
	ordinalAt, lineAt, nthAt, expiryAt = 16, 20, 24, 28
	unitsAt, keyLengthAt, badAt        = 32, 34, 36
	keyAt                              = 37
)

// add files a row of x. found is the digest of its item, once that has been looked up.
func (f *rowFile) add(bucket int, x *inputIndex, r *row, found item.Digest) error {
	var fields [keyAt]byte
	order := binary.LittleEndian
	order.PutUint64(fields[digestAt:], uint64(r.digest))
	order.PutUint64(fields[foundAt:], uint64(found))
	order.PutUint32(fields[ordinalAt:], uint32(r.ordinal))
	order.PutUint32(fields[lineAt:], r.line)
	order.PutUint32(fields[nthAt:], r.nth)
	order.PutUint32(fields[expiryAt:], uint32(r.expiry))
	order.PutUint16(fields[unitsAt:], r.units)
	order.PutUint16(fields[keyLengthAt:], uint16(len(r.key)))
	if r.bad {
		fields[badAt] = 1
	}
	f.record = append(append(append(f.record[:0], fields[:]...), r.key...), x.shapeOf(r).Code()...)
	return f.Add(bucket, f.record)
}

// each visits a bucket's rows, and enters their shapes in a table.
func (f *rowFile) each(bucket int, shapes *shapeTable, visit func(r row, found item.Digest)) error {
	return f.Each(bucket, func(record string) error {
		fields, order := []byte(record[:keyAt]), binary.LittleEndian
		keyEnd := keyAt + int(order.Uint16(fields[keyLengthAt:]))
		visit(row{
			key: item.Key(record[keyAt:keyEnd]), shape: shapes.positionOf([]byte(record[keyEnd:])),
			digest: item.Digest(order.Uint64(fields[digestAt:])), ordinal: int32(order.Uint32(fields[ordinalAt:])),
			line: order.Uint32(fields[lineAt:]), nth: order.Uint32(fields[nthAt:]),
			expiry: manifest.Expiry(order.Uint32(fields[expiryAt:])), units: order.Uint16(fields[unitsAt:]), bad: fields[badAt] == 1,
		}, item.Digest(order.Uint64(fields[foundAt:])))
		return nil
	})
}

// load returns a copy of whole that has only a bucket's rows, and what add was told of their items.
func (f *rowFile) load(bucket, expectedRows int, whole *inputIndex) (part *inputIndex, found []item.Digest, err error) {
	part, shapes := new(*whole), newShapeTable(f.names)
	part.rows, part.parts, found = make([]row, 0, expectedRows), nil, make([]item.Digest, 0, expectedRows)
	err = f.each(bucket, &shapes, func(r row, digest item.Digest) { part.rows, found = append(part.rows, r), append(found, digest) })
	part.shapes = shapes.all
	return part, found, err
}
