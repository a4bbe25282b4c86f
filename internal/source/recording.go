package source

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/storage"
)

var errNoRoomToRecord = errors.New("the rows cannot be kept for a second reading")

// reading visits the rows of an input.
type reading func(visit func(Row) error) (Report, error)

// recording keeps the rows of one whole reading, already reshaped, so that later readings can replay them.
type recording struct {
	mu      sync.Mutex
	rows    *storage.Scratch // This is nil until the input has been read to its end.
	origins []*format.Origin
	report  Report
}

func (r *recording) read(ctx context.Context, first reading, visit func(Row) error) (Report, error) {
	r.mu.Lock()
	if r.rows != nil {
		r.mu.Unlock()
		return r.report, r.replay(ctx, visit)
	}
	defer r.mu.Unlock()
	rows, err := storage.NewScratch()
	if err != nil {
		return Report{}, errors.Join(errNoRoomToRecord, err)
	}
	kept := bufio.NewWriterSize(rows, format.ChunkBytes)
	var encoded []byte
	r.report, err = first(func(row Row) error {
		encoded = r.appendRow(encoded[:0], row)
		if _, err := kept.Write(encoded); err != nil {
			return err
		}
		return visit(row)
	})
	if err := cmp.Or(err, kept.Flush()); err != nil {
		_ = rows.Close()
		return Report{}, err
	}
	r.rows = rows
	return r.report, nil
}

// A recorded row starts with these numbers, of four bytes each. Its key, its error and its item follow.
const (
	originField = iota
	lineField
	nthField
	fromCellsField
	keyLengthField
	errorLengthField
	itemLengthField
	headerFields
)

func (r *recording) appendRow(to []byte, row Row) []byte {
	if len(r.origins) == 0 || r.origins[len(r.origins)-1] != row.Place.Origin {
		r.origins = append(r.origins, row.Place.Origin)
	}
	header := [headerFields]int{originField: len(r.origins) - 1, lineField: int(row.Place.Line), nthField: int(row.Place.Nth), keyLengthField: len(row.Key)}
	if row.FromCells {
		header[fromCellsField] = 1
	}
	to = append(append(to, make([]byte, 4*headerFields)...), row.Key...)
	if row.Err != nil {
		cause := row.Err.Error()
		to, header[errorLengthField] = append(to, cause...), len(cause)
	}
	itemStart := len(to)
	to = row.Item.AppendBinary(to)
	header[itemLengthField] = len(to) - itemStart
	for i, number := range header {
		binary.LittleEndian.PutUint32(to[4*i:], uint32(number))
	}
	return to
}

func (r *recording) replay(ctx context.Context, visit func(Row) error) error {
	kept := bufio.NewReaderSize(r.rows.Reader(), format.ChunkBytes)
	header := make([]byte, 4*headerFields)
	field := func(i int) uint32 { return binary.LittleEndian.Uint32(header[4*i:]) }
	var body []byte
	for ctx.Err() == nil {
		if _, err := io.ReadFull(kept, header); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		keyEnd := field(keyLengthField)
		itemStart := keyEnd + field(errorLengthField)
		body = append(body[:0], make([]byte, itemStart+field(itemLengthField))...)
		if _, err := io.ReadFull(kept, body); err != nil {
			return err
		}
		row := Row{
			Place: Place{Origin: r.origins[field(originField)], Line: field(lineField), Nth: field(nthField)},
			Key:   item.Key(body[:keyEnd]), FromCells: field(fromCellsField) == 1,
		}
		if itemStart > keyEnd {
			row.Err = errors.New(string(body[keyEnd:itemStart]))
		} else {
			row.Item = item.FromBinary(string(body[itemStart:]))
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return ctx.Err()
}
