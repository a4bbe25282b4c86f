package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	chunkBytes  = 64 << 10
	maxRowBytes = 16 << 20
	// The largest window that the zstd command reads without being asked to.
	maxZstdWindow = 128 << 20
	// Formats that are read out of order are unpacked into memory.
	maxUnpackedBytes = 256 << 20
)

var errRowTooLarge = errors.New("the row is larger than the limit of 16 MB")

// stream is an open file, which can be read from its start more than once.
type stream struct {
	origin   *origin
	raw      rawFile
	encoding string
}

// close has nothing to report, as the file was only read.
func (s *stream) close() { _ = s.raw.Close() }

// unpack returns the file's bytes, and whether they had to be decompressed.
func (s *stream) unpack() (unpacked io.Reader, compressed bool, err error) {
	raw := io.NewSectionReader(s.raw, 0, s.raw.Size())
	switch {
	case s.startsWith("\x1f\x8b"):
		unpacked, err = gzip.NewReader(raw)
	case s.startsWith("\x28\xb5\x2f\xfd"), s.startsWith("\x50\x2a\x4d\x18"):
		// At a concurrency of one the decoder starts no goroutine, and needs no Close.
		unpacked, err = zstd.NewReader(bufio.NewReader(raw), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	default:
		return raw, false, nil
	}
	return decompressor{unpacked}, true, damaged(err)
}

func (s *stream) startsWith(magic string) bool {
	head := make([]byte, len(magic))
	n, _ := s.raw.ReadAt(head, 0)
	return string(head[:n]) == magic
}

// decompressor keeps a cut archive from passing for the end of a row.
type decompressor struct{ io.Reader }

func (d decompressor) Read(to []byte) (int, error) {
	n, err := d.Reader.Read(to)
	return n, damaged(err)
}

func damaged(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return errors.New("the compressed data is damaged or cut short: " + err.Error())
}

// randomAccess returns the file's bytes for a format that jumps about in them.
func (s *stream) randomAccess() (*io.SectionReader, error) {
	unpacked, compressed, err := s.unpack()
	if err != nil || !compressed {
		return s.raw.SectionReader, err
	}
	tooLarge := errors.New("the file unpacks to more than the limit of 256 MB for its format; decompress it first")
	all, err := io.ReadAll(&budget{reader: unpacked, limit: maxUnpackedBytes, exceeded: tooLarge})
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}

// budget fails once more than limit bytes are read between two renewals. That keeps a
// parser from gathering a value of any size. It allows for one chunk of read-ahead.
type budget struct {
	reader       io.Reader
	limit, spent int
	exceeded     error
}

func rowBudget(reader io.Reader) *budget {
	return &budget{reader: reader, limit: maxRowBytes, exceeded: errRowTooLarge}
}

func (b *budget) Read(to []byte) (int, error) {
	if b.spent > b.limit+chunkBytes {
		return 0, b.exceeded
	}
	n, err := b.reader.Read(to[:min(len(to), chunkBytes)])
	b.spent += n
	return n, err
}

func (b *budget) renew() { b.spent = 0 }
