// Package parquet reads the rows of a Parquet file, nested ones included.
package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/schema"
)

// Few, as a batch of the largest rows must fit in memory.
const parquetBatchRows = 16

// Options says what the load does with columns.
type Options struct {
	TypeOf       func(column string) schema.Type // It gives the type that a column is declared to have, if any.
	IsNamed      func(column string) bool        // An argument or a key names the column, so it is wanted.
	Placeholders []string                        // Records give the spelling of these columns.
	Warn         func(warning string)
}

// Read visits every row of the file.
func Read(s *format.Stream, options Options, visit func(format.Record) error) error {
	if s.StartsWith("PARE") {
		return errors.New("the Parquet file is encrypted, which is not supported")
	}
	data, err := s.RandomAccess()
	if err != nil {
		return err
	}
	var file *parquet.File
	var root *parquetField
	err = guardParquet(func() (err error) {
		file, err = parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
			parquet.ReadBufferSize(format.ChunkBytes), parquet.FileCompressionCodecs(codecs...))
		if err == nil {
			root, err = fieldsOf(file)
		}
		return err
	})
	if err != nil {
		return err
	}
	root.children = withoutUnnamedIndex(root.children, options)
	pandas := frameOf(file)
	pandas.refuseCounts(root.children, options)
	ranges, decimals := pandas.namedRanges(file), decimalsAsText(root.children, options)
	visitRow := func(record format.Record) error {
		for _, index := range ranges {
			record.Item = record.Item.With(index.Name, index.at(int64(record.Place.Line-1)))
		}
		for _, decimal := range decimals {
			decimal.spell(&record)
		}
		return visit(record)
	}
	place := (&format.Origin{Name: s.Origin.Name, HasRows: true}).At(0)
	for i, group := range file.RowGroups() {
		if err := checkChunks(data, &file.Metadata().RowGroups[i]); err != nil {
			return err
		}
		if err := readRowGroup(group, root, &place, visitRow); err != nil {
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

// readRowGroup visits a group's rows, and counts them in place.
func readRowGroup(group parquet.RowGroup, root *parquetField, place *format.Place, visit func(format.Record) error) error {
	var rows parquet.Rows
	err := guardParquet(func() error {
		rows = group.Rows()
		return nil
	})
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // It only gives back buffers.

	buffer := make([]parquet.Row, parquetBatchRows)
	var record parquetRecord
	for left := group.NumRows(); left > 0; {
		var batch []parquet.Row
		if err := guardParquet(func() error {
			n, err := rows.ReadRows(buffer[:min(left, parquetBatchRows)])
			batch = buffer[:n]
			if n > 0 && errors.Is(err, io.EOF) {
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
