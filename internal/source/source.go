// Package source reads files, text, literals and tables as rows for one table. The
// readers of package format find the records, and one pipeline converts and checks them.
package source

import (
	"cmp"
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
	input     Input
	files     []file
	store     *storage.Store
	openTable TableOpener
	isSlow    bool
	recording recording
}

// Access reaches the inputs that are not on this machine.
type Access struct {
	Files     *storage.Store // If it is nil, only local files can be read.
	OpenTable TableOpener
}

// ErrMissing marks a path without a file, or a glob without a match.
var ErrMissing = storage.ErrMissing

// Place is where a row is.
type Place = format.Place

// file is a path in a store, or the text of `content`.
type file struct {
	name       string // Messages call the file by this name.
	entry      storage.Entry
	partitions []partition
	store      *storage.Store
	content    *string
	// If the file is the summary of a DynamoDB export, these are the export's other files.
	exportParts []file
}

func (f file) open() (storage.File, error) {
	if f.content != nil {
		return storage.Text(*f.content), nil
	}
	return f.store.Open(f.entry)
}

// size is zero if the file cannot be opened, which reading it then reports.
func (f file) size() int64 {
	if storage.IsS3(f.entry.Path) {
		return f.entry.Size
	}
	raw, err := f.open()
	if err != nil {
		return 0
	}
	defer raw.Close()
	return raw.Size()
}

// Target is the table that the rows must fit.
type Target struct {
	Table    string
	Layout   item.Layout
	KeysOnly bool // A delete load ignores the other columns, even bad ones.

	TTLAttribute string   // It is empty if the table has no TTL.
	KnownColumns []string // The load had attributes of these names before.
	HidesKeys    bool     // No message may quote a line that could be a row.
}

// Row is an item, or a bad row.
type Row struct {
	Place     Place
	Key       item.Key  // It is empty if a bad row has no readable key.
	Item      item.Item // It is valid for the table and its indexes. Clone it to keep it past the visit.
	Err       error     // It says why the row is bad, with its place and without its values.
	FromCells bool      // The strings came from cells, which have no types.
}

// Report is what a whole reading found, besides rows.
type Report struct {
	Warnings   []string
	EmptyFiles []string // These files, or the source table, have no row.
	FullFiles  []string // These have at least one row.
	// GuessedParts has the names of the sheets and sets of rows that were read without a `select`.
	GuessedParts map[string]bool
}

func (r *Report) noteInput(name string, rows int) {
	if rows == 0 {
		r.EmptyFiles = append(r.EmptyFiles, name)
	} else {
		r.FullFiles = append(r.FullFiles, name)
	}
}

// Open checks the arguments and finds the files. It downloads nothing, and makes no call for
// a source table. A path or a glob that finds no file gives ErrMissing.
func Open(ctx context.Context, in Input, access Access) (*Source, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	source := &Source{input: in, store: cmp.Or(access.Files, &storage.Store{}), openTable: access.OpenTable}
	switch {
	case in.Content != nil:
		source.files = []file{{name: "content", content: in.Content}}
	case in.Files != nil:
		files, err := findFiles(ctx, source.store, in)
		if err != nil {
			return nil, printableError{err}
		}
		source.files = files
		source.isSlow = source.isSlowToRead()
	}
	return source, nil
}

// IsSnapshot reports whether the input is a table. Its digest says nothing about the items.
func (s *Source) IsSnapshot() bool { return s.input.FromTable != nil }

// Close frees the temporary file of a snapshot, after which the source cannot be read.
func (s *Source) Close() error {
	if !s.IsSnapshot() || s.recording.rows == nil {
		return nil
	}
	return s.recording.rows.Close()
}

// A path has no line end, and does not start as JSON does.
var looksLikeContent = regexp.MustCompile(`\n|\r|^\s*(?:\[\s*)?\{\s*"`)

func findFiles(ctx context.Context, store *storage.Store, in Input) ([]file, error) {
	if len(in.Files) == 0 {
		return nil, fmt.Errorf("%w: `files` is an empty list", ErrMissing)
	}
	entries, err := store.List(ctx, in.Files...)
	if i := slices.IndexFunc(in.Files, looksLikeContent.MatchString); err != nil && i >= 0 {
		return nil, fmt.Errorf("`files[%d]` holds the text of a file, not its path; leave out the call of file(), or give the text as `content`", i)
	}
	if err != nil {
		return nil, err
	}
	if err := refuseManagedTables(ctx, store, entries, in.Format); err != nil {
		return nil, err
	}
	files := make([]file, len(entries))
	for i, entry := range entries {
		files[i] = file{name: format.Printable(entry.Path), entry: entry, store: store, partitions: partitionsOf(entry.Path, in.Files)}
	}
	return withExportParts(ctx, store, files)
}

// Digest hashes the input's bytes as they are now, except that an ETag stands for the bytes of
// an object in S3. Of the paths, only the extensions and the folders that stand for columns count.
func (s *Source) Digest() (string, error) {
	var parts []byte
	for _, literal := range s.input.Items {
		parts = binary.BigEndian.AppendUint64(parts, uint64(item.Item{{Value: literal.Value}}.Digest()))
	}
	hasher, buffer := xxh3.New(), make([]byte, format.ChunkBytes)
	for _, f := range s.files {
		for _, part := range append([]file{f}, f.exportParts...) {
			hasher.Reset()
			if err := part.hash(hasher, buffer); err != nil {
				return "", printableError{err}
			}
			sum := hasher.Sum128().Bytes()
			parts = append(parts, sum[:]...)
		}
		parts = append(parts, extension(f.name)...)
		for _, folder := range f.partitions {
			parts = fmt.Appendf(parts, "%q=%q", folder.name, folder.text)
		}
	}
	sum := xxh3.Hash128(parts).Bytes()
	return hex.EncodeToString(sum[:]), nil
}

func (f file) hash(hasher io.Writer, buffer []byte) error {
	if storage.IsS3(f.entry.Path) {
		_, err := fmt.Fprint(hasher, f.entry.ETag, f.entry.Size)
		return err
	}
	raw, err := f.open()
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(hasher, raw, buffer)
	if err := errors.Join(err, raw.Close()); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return nil
}

// fetch downloads those of the files that are in S3.
func fetch(ctx context.Context, store *storage.Store, files []file) error {
	entries := make([]storage.Entry, len(files))
	for i, f := range files {
		entries[i] = f.entry
	}
	if err := store.Fetch(ctx, entries); err != nil {
		return printableError{err}
	}
	return nil
}

// Read visits every row, good or bad, in the same order each time. Every call must have the
// same Target, as the rows may be replayed. Its error is that of visit, or says why the input as a whole cannot be read.
func (s *Source) Read(ctx context.Context, target Target, visit func(Row) error) (Report, error) {
	first := func(visit func(Row) error) (Report, error) { return s.readFiles(ctx, target, visit) }
	switch {
	case s.IsSnapshot():
		// A table changes, and has no fixed order, so it is read only once.
		first = func(visit func(Row) error) (Report, error) { return s.readTable(ctx, target, visit) }
	case !s.isSlow:
		return first(visit)
	}
	report, err := s.recording.read(ctx, first, visit)
	if errors.Is(err, errNoRoomToRecord) && !s.IsSnapshot() {
		return first(visit)
	}
	return report, err
}

// Below this size, an input is not worth a temporary file.
const minRecordedBytes = 256 << 10

// isSlowToRead reports whether replaying the rows takes a small part of the time of reading them again.
func (s *Source) isSlowToRead() bool {
	var size int64
	for _, f := range s.files {
		if chosen, err := chooseFormat(s.input.Format, f.name); err == nil && chosen.isSlow {
			size += f.size()
		}
	}
	return size >= minRecordedBytes
}

func (s *Source) readFiles(ctx context.Context, target Target, visit func(Row) error) (Report, error) {
	p, err := newPipeline(ctx, s.input, target, visit)
	if err != nil {
		return Report{}, err
	}
	if err := fetch(ctx, s.store, s.files); err != nil {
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
		p.report.noteInput(f.name, p.rows-rowsBefore)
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
