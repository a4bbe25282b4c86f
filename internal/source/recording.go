package source

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/storage"
)

// snapshot is the rows of a source table. A table changes, and has no fixed order, so it is
// read once and later readings replay that one. Only reshaped rows are kept.
type snapshot struct {
	open   TableOpener
	origin *format.Origin

	rows   *storage.Scratch // This is nil until the table has been read to its end.
	report Report
}

func (s *snapshot) read(ctx context.Context, in Input, target Target, visit func(Row) error) (Report, error) {
	if s.rows != nil {
		return s.report, s.replay(ctx, visit)
	}
	rows, err := storage.NewScratch()
	if err != nil {
		return Report{}, err
	}
	s.report, err = s.capture(ctx, in, target, bufio.NewWriterSize(rows, format.ChunkBytes), visit)
	if err != nil {
		_ = rows.Close()
		return Report{}, err
	}
	s.rows = rows
	return s.report, nil
}

func (s *snapshot) capture(ctx context.Context, in Input, target Target, kept *bufio.Writer, visit func(Row) error) (Report, error) {
	var encoded []byte
	p, err := newPipeline(ctx, in, target, func(row Row) error {
		encoded = appendRow(encoded[:0], row)
		if _, err := kept.Write(encoded); err != nil {
			return err
		}
		return visit(row)
	})
	if err != nil {
		return Report{}, err
	}
	err = p.scanTable(s.open, s.origin)
	if p.stopped != nil {
		return Report{}, p.stopped
	} else if err != nil {
		return Report{}, printableError{fmt.Errorf("cannot read `from_table` %q: %w", in.FromTable.Name, err)}
	}
	p.report.noteInput(s.origin.Name, p.rows)
	return p.report, errors.Join(p.checkUnseenNames(), kept.Flush())
}

// A kept row starts with four numbers of four bytes: its line, and the lengths of its key, its error and its item.
const rowHeaderBytes = 16

func appendRow(to []byte, row Row) []byte {
	var cause string
	if row.Err != nil {
		cause = row.Err.Error()
	}
	to = append(to, make([]byte, rowHeaderBytes)...)
	to = append(append(to, row.Key...), cause...)
	itemStart := len(to)
	to = row.Item.AppendBinary(to)
	for i, number := range [...]int{int(row.Place.Line), len(row.Key), len(cause), len(to) - itemStart} {
		binary.LittleEndian.PutUint32(to[4*i:], uint32(number))
	}
	return to
}

func (s *snapshot) replay(ctx context.Context, visit func(Row) error) error {
	kept := bufio.NewReaderSize(s.rows.Reader(), format.ChunkBytes)
	header := make([]byte, rowHeaderBytes)
	number := func(i int) int { return int(binary.LittleEndian.Uint32(header[4*i:])) }
	var body []byte
	for ctx.Err() == nil {
		if _, err := io.ReadFull(kept, header); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		keyEnd, itemStart := number(1), number(1)+number(2)
		body = append(body[:0], make([]byte, itemStart+number(3))...)
		if _, err := io.ReadFull(kept, body); err != nil {
			return err
		}
		row := Row{Place: s.origin.At(number(0)), Key: item.Key(body[:keyEnd])}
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
