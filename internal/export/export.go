// Package export writes a table to a file of DynamoDB JSON lines, the format of AWS's own exports.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
)

// Export writes one table to one file, once.
type Export struct {
	Path      string
	Overwrite bool

	items atomic.Int64
}

// Items is the number written so far. It may be called during Run.
func (e *Export) Items() int64 { return e.items.Load() }

// Run writes a hidden file beside Path, and gives it that name once it is whole.
func (e *Export) Run(ctx context.Context, client *bulk.Client) error {
	if err := e.checkPath(); err != nil {
		return err
	}
	folder := filepath.Dir(e.Path)
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return fmt.Errorf("cannot make the folder of `path`: %w", err)
	}
	partial, err := os.CreateTemp(folder, ".export-*.partial") // Only its owner can read it.
	if err != nil {
		return fmt.Errorf("cannot write in the folder of `path`: %w", err)
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	if err := errors.Join(e.write(ctx, client, partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	// A link, unlike a rename, cannot replace a file that has appeared meanwhile.
	// Not every file system has links, so a failure falls back on a check and a rename.
	if !e.Overwrite {
		if err := os.Link(partial.Name(), e.Path); err == nil {
			return nil
		}
	}
	if err := e.checkPath(); err != nil {
		return err
	}
	return os.Rename(partial.Name(), e.Path)
}

func (e *Export) checkPath() error {
	existing, err := os.Lstat(e.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !os.IsPathSeparator(e.Path[len(e.Path)-1]):
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot use `path`: %w", err)
	case err != nil || !existing.Mode().IsRegular():
		return fmt.Errorf("%s is a folder, a link or a device: `path` must name a file", e.Path)
	case !e.Overwrite:
		return fmt.Errorf("%s already exists: set `overwrite = true` to replace it, or choose another `path`", e.Path)
	}
	return nil
}

func (e *Export) write(ctx context.Context, client *bulk.Client, file io.Writer) error {
	var compressor io.WriteCloser
	switch strings.ToLower(filepath.Ext(e.Path)) {
	case ".gz":
		compressor = gzip.NewWriter(file)
	case ".zst":
		compressor, _ = zstd.NewWriter(file) // This fails only for a bad option.
	default:
		return e.writeLines(ctx, client, file)
	}
	return errors.Join(e.writeLines(ctx, client, compressor), compressor.Close())
}

func (e *Export) writeLines(ctx context.Context, client *bulk.Client, out io.Writer) error {
	var writing sync.Mutex
	err := client.Scan(ctx, func(items []item.Item) error {
		var lines []byte
		for _, it := range items {
			lines = append(it.AppendDynamoDBJSON(append(lines, `{"Item":`...)), "}\n"...)
		}
		writing.Lock()
		defer writing.Unlock()
		e.items.Add(int64(len(items)))
		_, err := out.Write(lines)
		return err
	})
	if err == nil && e.Items() == 0 {
		// A load treats a file of zero bytes as a failed write, so an empty table gets a blank line.
		_, err = io.WriteString(out, "\n")
	}
	return err
}
