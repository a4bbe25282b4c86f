package source

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// Few, as a batch of the largest rows must fit in memory.
const parquetBatchRows = 16

func readParquet(p *pipeline, s *stream) error {
	data, err := s.randomAccess()
	if err != nil {
		return err
	}
	var file *parquet.File
	if err := guardParquet(func() (err error) {
		file, err = parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(chunkBytes))
		return err
	}); err != nil {
		return err
	}
	root := newParquetField(file.Root())
	place := (&origin{name: s.origin.name, hasRows: true}).at(0)
	for i, group := range file.RowGroups() {
		if err := checkParquetSizes(data, &file.Metadata().RowGroups[i]); err != nil {
			return err
		}
		if err := p.readRowGroup(group, root, &place); err != nil {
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
		if group.NumRows > 0 && max(chunk.TotalUncompressedSize, chunk.NumValues)/group.NumRows > maxRowBytes {
			return errRowTooLarge
		}
		if chunk.TotalUncompressedSize <= maxUnpackedBytes {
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
		} else if header.UncompressedPageSize > maxUnpackedBytes {
			return true
		}
		if _, err := pages.Seek(int64(header.CompressedPageSize), io.SeekCurrent); err != nil {
			return false
		}
	}
}

// readRowGroup emits a group's rows, and counts them in place.
func (p *pipeline) readRowGroup(group parquet.RowGroup, root *parquetField, place *Place) error {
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
			left, place.line = left-1, place.line+1
			it, err := record.assemble(root, row)
			if err != nil {
				return place.wrap(err)
			}
			if err := p.emitTyped(*place, it, false); err != nil {
				return err
			}
		}
	}
	return nil
}
