package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Sizes that bound the memory which reading takes.
const (
	ChunkBytes  = 64 << 10
	MaxRowBytes = 16 << 20
	// The largest window that the zstd command reads without being asked to.
	maxZstdWindow = 128 << 20
	// Formats that are read out of order are unpacked into memory.
	MaxUnpackedBytes = 256 << 20
)

// ErrRowTooLarge marks a row of more than MaxRowBytes.
var ErrRowTooLarge = errors.New("the row is larger than the limit of 16 MB")

// Stream is an open file, which can be read from its start more than once.
type Stream struct {
	Origin   *Origin
	ctx      context.Context
	raw      *io.SectionReader
	encoding string
}

// NewStream returns the stream of a file's stored bytes. An empty encoding is UTF-8.
// Reading fails once the context ends, even in a file that never comes to a row.
func NewStream(ctx context.Context, name string, raw *io.SectionReader, encoding string) *Stream {
	raw = io.NewSectionReader(cancellableFile{ctx, raw}, 0, raw.Size())
	return &Stream{Origin: &Origin{Name: name}, ctx: ctx, raw: raw, encoding: encoding}
}

type cancellableFile struct {
	ctx context.Context
	io.ReaderAt
}

func (f cancellableFile) ReadAt(to []byte, offset int64) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	return f.ReaderAt.ReadAt(to, offset)
}

// unpack returns the file's bytes, and whether they had to be decompressed.
func (s *Stream) unpack() (unpacked io.Reader, compressed bool, err error) {
	raw := io.NewSectionReader(s.raw, 0, s.raw.Size())
	switch {
	case s.StartsWith("\x1f\x8b"):
		unpacked, err = gzip.NewReader(raw)
	case s.StartsWith("\x28\xb5\x2f\xfd"), s.StartsWith("\x50\x2a\x4d\x18"):
		// At a concurrency of one the decoder starts no goroutine, and needs no Close.
		unpacked, err = zstd.NewReader(bufio.NewReader(raw), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	default:
		return raw, false, nil
	}
	return decompressor{s.ctx, unpacked}, true, damaged(err)
}

// StartsWith reports whether the stored bytes begin with magic.
func (s *Stream) StartsWith(magic string) bool {
	head := make([]byte, len(magic))
	n, _ := s.raw.ReadAt(head, 0)
	return string(head[:n]) == magic
}

// decompressor keeps a cut archive from passing for the end of a row.
type decompressor struct {
	ctx context.Context // A few stored bytes may unpack to very many.
	io.Reader
}

func (d decompressor) Read(to []byte) (int, error) {
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := d.Reader.Read(to)
	return n, damaged(err)
}

func damaged(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return errors.New("the compressed data is damaged or cut short: " + err.Error())
}

// RandomAccess returns the file's bytes for a format that jumps about in them.
func (s *Stream) RandomAccess() (*io.SectionReader, error) {
	unpacked, compressed, err := s.unpack()
	if err != nil || !compressed {
		return s.raw, err
	}
	tooLarge := errors.New("the file unpacks to more than the limit of 256 MB for its format; decompress it first")
	all, err := io.ReadAll(&Budget{reader: unpacked, limit: MaxUnpackedBytes, exceeded: tooLarge})
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}

// Budget fails once more than limit bytes are read between two renewals. That keeps a
// parser from gathering a value of any size. It allows for one chunk of read-ahead.
type Budget struct {
	reader       io.Reader
	limit, spent int
	exceeded     error
}

// RowBudget returns a budget for one row at a time.
func RowBudget(reader io.Reader) *Budget {
	return &Budget{reader: reader, limit: MaxRowBytes, exceeded: ErrRowTooLarge}
}

func (b *Budget) Read(to []byte) (int, error) {
	if b.spent > b.limit+ChunkBytes {
		return 0, b.exceeded
	}
	n, err := b.reader.Read(to[:min(len(to), ChunkBytes)])
	b.spent += n
	return n, err
}

// Renew starts the count again.
func (b *Budget) Renew() { b.spent = 0 }
