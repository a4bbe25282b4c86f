// Package source reads files, text and literals as rows for one table. The
// readers of package format find the records, and one pipeline converts and checks them.
package source

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/storage"
)

// Source is an input whose files have been found. It can be read many times.
type Source struct {
	input Input
	files []file
}

// ErrMissing marks a path without a file, or a glob without a match.
var ErrMissing = storage.ErrMissing

type (
	// Place is where a row is.
	Place = format.Place
	// Places holds the place of each row of an input.
	Places = format.Places
)

// file is a path in a store, or the text of `content`.
type file struct {
	name       string // as messages give it
	path       string
	partitions []partition
	store      storage.Local
	content    *string
}

func (f file) open() (storage.File, error) {
	if f.content != nil {
		return storage.Text(*f.content), nil
	}
	return f.store.Open(f.path)
}

// Target is the table that the rows must fit.
type Target struct {
	Table    string
	Layout   item.Layout
	KeysOnly bool // for a delete load: other columns are ignored, even bad ones

	TTLAttribute string   // the table's TTL attribute, or ""
	KnownColumns []string // the names of the attributes that the load had before
	HidesKeys    bool     // No message may quote a line that could be a row.
}

// Row is an item, or a bad row.
type Row struct {
	Place     Place
	Key       item.Key  // "" if a bad row has no readable key
	Item      item.Item // valid for the table and its indexes; clone it to keep it past the visit
	Err       error     // why the row is bad, with its place and without its values
	FromCells bool      // its strings came from cells, which have no types
}

// Report is what a whole reading found, besides rows.
type Report struct {
	Warnings   []string
	EmptyFiles []string // files without a row
	FullFiles  []string // files with a row
	// GuessedParts has the names of the sheets and sets of rows that were read without a `select`.
	GuessedParts map[string]bool
}

// Open checks the arguments and finds the files. A path or a glob that finds none
// gives ErrMissing.
func Open(in Input) (*Source, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	source := &Source{input: in}
	switch {
	case in.Content != nil:
		source.files = []file{{name: "content", content: in.Content}}
	case in.Files != nil:
		files, err := findFiles(storage.Local{}, in)
		if err != nil {
			return nil, printableError{err}
		}
		source.files = files
	}
	return source, nil
}

// A path has no line end, and does not start as JSON does.
var looksLikeContent = regexp.MustCompile(`\n|\r|^\s*(?:\[\s*)?\{\s*"`)

func findFiles(store storage.Local, in Input) ([]file, error) {
	if len(in.Files) == 0 {
		return nil, fmt.Errorf("%w: `files` is an empty list", ErrMissing)
	}
	paths, err := store.List(in.Files)
	if i := slices.IndexFunc(in.Files, looksLikeContent.MatchString); err != nil && i >= 0 {
		return nil, fmt.Errorf("`files[%d]` holds the text of a file, not its path; leave out the call of file(), or give the text as `content`", i)
	}
	if err != nil {
		return nil, err
	}
	files := make([]file, len(paths))
	for i, path := range paths {
		files[i] = file{name: format.Printable(path), path: path, store: store, partitions: partitionsOf(path, in.Files)}
	}
	return files, refuseManagedTables(store, paths, in.Format)
}

// Digest hashes the input's bytes as they are now. Of the paths, only the folders that
// stand for columns count.
func (s *Source) Digest() (string, error) {
	var parts []byte
	for _, literal := range s.input.Items {
		parts = binary.BigEndian.AppendUint64(parts, uint64(item.Item{{Value: literal.Value}}.Digest()))
	}
	hasher, buffer := xxh3.New(), make([]byte, format.ChunkBytes)
	for _, f := range s.files {
		raw, err := f.open()
		if err != nil {
			return "", printableError{err}
		}
		hasher.Reset()
		_, err = io.CopyBuffer(hasher, raw, buffer)
		if err := errors.Join(err, raw.Close()); err != nil {
			return "", printableError{fmt.Errorf("%s: %w", f.name, err)}
		}
		sum := hasher.Sum128().Bytes()
		parts = append(parts, sum[:]...)
		for _, folder := range f.partitions {
			parts = fmt.Appendf(parts, "%q=%q", folder.name, folder.text)
		}
	}
	sum := xxh3.Hash128(parts).Bytes()
	return hex.EncodeToString(sum[:]), nil
}

// Read visits every row, good or bad, in the same order each time. Its error is that
// of visit, or says why the input as a whole cannot be read.
func (s *Source) Read(ctx context.Context, target Target, visit func(Row) error) (Report, error) {
	p, err := newPipeline(ctx, s.input, target, visit)
	if err != nil {
		return Report{}, err
	}
	if err := p.readLiterals(); err != nil {
		return Report{}, err
	}
	var zeroBytes []string
	for _, f := range s.files {
		rowsBefore := p.rows
		isZero, err := p.readFile(f)
		if err != nil {
			return Report{}, err
		}
		if isZero {
			zeroBytes = append(zeroBytes, f.name)
		}
		if p.rows == rowsBefore {
			p.report.EmptyFiles = append(p.report.EmptyFiles, f.name)
		} else {
			p.report.FullFiles = append(p.report.FullFiles, f.name)
		}
	}
	// A failed export leaves such a file. Beside files with rows, it is an empty part.
	if len(zeroBytes) > 0 && p.rows == 0 {
		return Report{}, fmt.Errorf("%s: it has zero bytes, which is never taken for an empty input", zeroBytes[0])
	}
	if err := p.checkUnseenNames(); err != nil {
		return Report{}, err
	}
	return p.report, nil
}
