// Package export writes a table to a file in the order of its keys, as DynamoDB JSON lines or as YAML.
package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/storage"
)

// Export writes one table to one file, once.
type Export struct {
	Path      string
	Overwrite bool
	Table     source.Target
	Reshaping source.Input // Only its reshaping arguments count.

	// Warnings is set by Run.
	Warnings []string

	items atomic.Int64
}

// Items is the number of items for the file so far. It may be called during Run.
func (e *Export) Items() int64 { return e.items.Load() }

// IsYAML reports whether an export to the path is YAML.
func IsYAML(name string) bool {
	extension := path.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst"))
	return extension == ".yaml" || extension == ".yml"
}

// encoding is how a file holds items.
type encoding struct {
	encode func(item.Item) ([]byte, error)
	// empty is the file of a table without items, as a load takes zero bytes for a failed write.
	empty string
	// separator stands between two items once in about partBytes.
	separator string
}

// A load parses each YAML document whole, and refuses a large one.
const partBytes = 4 << 20

var jsonLines = encoding{empty: "\n", encode: func(it item.Item) ([]byte, error) {
	line := append(make([]byte, 0, 512), `{"Item":`...)
	return append(it.AppendDynamoDBJSON(line), "}\n"...), nil
}}

// Run writes the file, which appears only once it is whole.
func (e *Export) Run(ctx context.Context, client *bulk.Client, files *storage.Store) error {
	as := jsonLines
	if IsYAML(e.Path) {
		as = yamlList(e.Table)
	}
	return files.Create(ctx, e.Path, e.Overwrite, func(file io.Writer) error {
		sorted := &sorter{runBytes: 16 << 20, fanIn: 32}
		defer sorted.close()
		if err := e.read(ctx, client, as, sorted); err != nil {
			return err
		}
		var compressor io.WriteCloser
		switch strings.ToLower(path.Ext(e.Path)) {
		case ".gz":
			compressor = gzip.NewWriter(file)
		case ".zst":
			compressor, _ = zstd.NewWriter(file) // This fails only for a bad option.
		default:
			return e.write(ctx, file, as, sorted)
		}
		return errors.Join(e.write(ctx, compressor, as, sorted), compressor.Close())
	})
}

// read sorts by the reshaped keys, since the order of the original ones would tell of masked values.
func (e *Export) read(ctx context.Context, client *bulk.Client, as encoding, sorted *sorter) error {
	scan := func(visit func(item.Item) error) error {
		var turn sync.Mutex // Pages arrive side by side.
		return client.Scan(ctx, func(items []item.Item) (err error) {
			turn.Lock()
			defer turn.Unlock()
			for i := 0; i < len(items) && err == nil; i++ {
				err = visit(items[i])
			}
			return err
		})
	}
	keys := e.Table.Layout.Keys
	partitionKey, sortKey := e.Reshaping.NewName(keys.Partition.Name), e.Reshaping.NewName(keys.Sort.Name)
	report, err := source.Reshape(ctx, e.Reshaping, "an item", scan, func(row source.Row) error {
		if row.Err != nil {
			return row.Err
		}
		text, err := as.encode(row.Item)
		if err != nil {
			return fmt.Errorf("cannot encode an item: %w", err)
		}
		e.items.Add(1)
		return sorted.add(ctx, record{row.Item.Get(partitionKey), row.Item.Get(sortKey), string(text)})
	})
	e.Warnings = report.Warnings
	return err
}

func (e *Export) write(ctx context.Context, file io.Writer, as encoding, sorted *sorter) error {
	out := bufio.NewWriterSize(file, format.ChunkBytes) // It keeps its first error for the next write, and for Flush.
	if e.Items() == 0 {
		_, _ = out.WriteString(as.empty)
	}
	inPart := 0
	err := sorted.each(ctx, func(r record) error {
		if inPart > partBytes {
			_, _ = out.WriteString(as.separator)
			inPart = 0
		}
		inPart += len(r.text)
		_, err := out.WriteString(r.text)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
