// Package parquet reads the rows of a Parquet file, nested ones included.
package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"terraform-provider-dynamodb/internal/format"
)

// Few, as a batch of the largest rows must fit in memory.
const parquetBatchRows = 16

// Read visits every row of the file.
func Read(s *format.Stream, visit func(format.Record) error) error {
	data, err := s.RandomAccess()
	if err != nil {
		return err
	}
	var file *parquet.File
	if err := guardParquet(func() (err error) {
		file, err = parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(format.ChunkBytes))
		return err
	}); err != nil {
		return err
	}
	root := newParquetField(file.Root())
	place := (&format.Origin{Name: s.Origin.Name, HasRows: true}).At(0)
	for i, group := range file.RowGroups() {
		if err := checkParquetSizes(data, &file.Metadata().RowGroups[i]); err != nil {
			return err
		}
		if err := readRowGroup(group, root, &place, visit); err != nil {
			return err
		}
	}
	return nil
}

// guardParquet runs the library, which may panic on a damaged file.
func guardParquet(run func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the Parquet file is damaged")
		}
	}()
	if err := run(); err != nil {
		return fmt.Errorf("not a Parquet file, or a damaged one: %w", err)
	}
	return nil
}

// checkParquetSizes refuses what is too large before the library unpacks it.
func checkParquetSizes(data *io.SectionReader, group *parquetformat.RowGroup) error {
	for i := range group.Columns {
		chunk := &group.Columns[i].MetaData
		if group.NumRows > 0 && max(chunk.TotalUncompressedSize, chunk.NumValues)/group.NumRows > format.MaxRowBytes {
			return format.ErrRowTooLarge
		}
		if chunk.TotalUncompressedSize <= format.MaxUnpackedBytes {
			continue
		}
		start := chunk.DataPageOffset
		if chunk.DictionaryPageOffset > 0 {
			start = min(start, chunk.DictionaryPageOffset)
		}
		if hasHugePage(io.NewSectionReader(data, start, chunk.TotalCompressedSize)) {
			return errors.New("a page unpacks to more than the limit of 256 MB; either a row is larger than the limit of 16 MB, or the file must be written with smaller pages")
		}
	}
	return nil
}

// hasHugePage leaves damage for the library to report.
func hasHugePage(pages *io.SectionReader) bool {
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	for {
		var header parquetformat.PageHeader
		if headers.Decode(&header) != nil || header.CompressedPageSize < 0 {
			return false
		} else if header.UncompressedPageSize > format.MaxUnpackedBytes {
			return true
		}
		if _, err := pages.Seek(int64(header.CompressedPageSize), io.SeekCurrent); err != nil {
			return false
		}
	}
}

// readRowGroup visits a group's rows, and counts them in place.
func readRowGroup(group parquet.RowGroup, root *parquetField, place *format.Place, visit func(format.Record) error) error {
	var rows parquet.Rows
	if err := guardParquet(func() error { rows = group.Rows(); return nil }); err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // it only gives back buffers

	buffer := make([]parquet.Row, parquetBatchRows)
	var record parquetRecord
	for left := group.NumRows(); left > 0; {
		var batch []parquet.Row
		if err := guardParquet(func() error {
			n, err := rows.ReadRows(buffer[:min(left, parquetBatchRows)])
			if batch = buffer[:n]; n > 0 && errors.Is(err, io.EOF) {
				return nil
			} else if n == 0 && err == nil {
				return io.ErrNoProgress
			}
			return err
		}); err != nil {
			return err
		}
		for _, row := range batch {
			left, place.Line = left-1, place.Line+1
			it, err := record.assemble(root, row)
			if err != nil {
				return place.Wrap(err)
			}
			if err := visit(format.Record{Place: *place, Item: it}); err != nil {
				return err
			}
		}
	}
	return nil
}
