package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/storage"
)

// record is an item as the file will have it, and its key.
type record struct {
	partition, sort item.Value
	text            string
}

// compare gives DynamoDB's order of sort keys. Reshaping can change a key's type or make two keys equal.
func (r record) compare(other record) int {
	if order := compareValues(r.partition, other.partition); order != 0 {
		return order
	}
	if order := compareValues(r.sort, other.sort); order != 0 {
		return order
	}
	return strings.Compare(r.text, other.text)
}

func compareValues(a, b item.Value) int {
	return cmp.Or(cmp.Compare(a.Kind(), b.Kind()), item.Compare(a, b))
}

// sorter is an external merge sort. It holds runBytes of records, and a buffer for each run that it merges.
type sorter struct {
	runBytes, fanIn int

	held      []record
	heldBytes int
	runs      []run // Their levels never rise from one to the next.
}

// run is a sorted file of records. Its level is the number of merges behind it.
type run struct {
	file  *storage.Scratch
	level int
}

const (
	recordOverhead = 128
	runBufferBytes = 64 << 10
)

func (s *sorter) add(ctx context.Context, r record) error {
	s.held = append(s.held, r)
	s.heldBytes += len(r.partition.Text()) + len(r.sort.Text()) + len(r.text) + recordOverhead
	if s.heldBytes < s.runBytes {
		return nil
	}
	// The last runs join the new one whenever they fill a level, as digits carry in a count.
	first, level := len(s.runs), 0
	for first >= s.fanIn-1 && s.runs[first-s.fanIn+1].level == level {
		first, level = first-s.fanIn+1, level+1
	}
	file, err := storage.NewScratch()
	if err != nil {
		return err
	}
	merged := slices.Clone(s.runs[first:])
	defer closeRuns(merged)
	s.runs = append(s.runs[:first], run{file, level})
	return s.writeRun(ctx, file, merged)
}

func (s *sorter) writeRun(ctx context.Context, file io.Writer, merged []run) error {
	out := bufio.NewWriterSize(file, runBufferBytes)
	var encoded []byte
	err := s.merge(ctx, merged, func(r record) error {
		encoded = item.Item{{Value: r.partition}, {Value: r.sort}, {Value: item.String(r.text)}}.AppendBinary(append(encoded[:0], 0, 0, 0, 0))
		binary.BigEndian.PutUint32(encoded, uint32(len(encoded)-4))
		_, err := out.Write(encoded)
		return err
	})
	s.held, s.heldBytes = nil, 0
	return cmp.Or(err, out.Flush())
}

// each visits all records in order.
func (s *sorter) each(ctx context.Context, visit func(record) error) error {
	return s.merge(ctx, s.runs, visit)
}

func (s *sorter) close() { closeRuns(s.runs) }

func closeRuns(runs []run) {
	for _, r := range runs {
		_ = r.file.Close() // Its records are no longer needed.
	}
}

// cursor is a sorted source of records, which ends with io.EOF.
type cursor struct {
	current record
	next    func() (record, error)
}

// merge visits the held records and those of the runs, in order.
func (s *sorter) merge(ctx context.Context, runs []run, visit func(record) error) error {
	var waiting []*cursor // They are sorted by their current records.
	advance := func(c *cursor) (err error) {
		c.current, err = c.next()
		if err == nil {
			at, _ := slices.BinarySearchFunc(waiting, c, func(a, b *cursor) int { return a.current.compare(b.current) })
			waiting = slices.Insert(waiting, at, c)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	}
	err := advance(s.heldCursor())
	for _, r := range runs {
		err = cmp.Or(err, advance(r.cursor()))
	}
	for err == nil && len(waiting) > 0 {
		least := waiting[0]
		waiting = slices.Delete(waiting, 0, 1)
		err = cmp.Or(visit(least.current), advance(least), ctx.Err())
	}
	return err
}

func (s *sorter) heldCursor() *cursor {
	slices.SortFunc(s.held, record.compare)
	rest := s.held
	return &cursor{next: func() (record, error) {
		if len(rest) == 0 {
			return record{}, io.EOF
		}
		first := rest[0]
		rest = rest[1:]
		return first, nil
	}}
}

func (r run) cursor() *cursor {
	in := bufio.NewReaderSize(r.file.Reader(), runBufferBytes)
	var length [4]byte
	var body []byte
	return &cursor{next: func() (record, error) {
		if _, err := io.ReadFull(in, length[:]); err != nil {
			return record{}, err
		}
		body = append(body[:0], make([]byte, binary.BigEndian.Uint32(length[:]))...)
		if _, err := io.ReadFull(in, body); err != nil {
			return record{}, errors.New("cannot read a temporary file back: " + err.Error()) // Even io.EOF is a fault here.
		}
		fields := item.FromBinary(string(body))
		return record{fields[0].Value, fields[1].Value, fields[2].Value.Text()}, nil
	}}
}
