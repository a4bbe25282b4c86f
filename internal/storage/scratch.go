package storage

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
)

// Scratch is a private temporary file. Its bytes are encrypted with a key that is only in
// memory, and the system removes it when it is closed or the process ends, however that ends.
// Several goroutines may use it at once.
type Scratch struct {
	file *os.File
	key  cipher.Block
	size atomic.Int64
}

// NewScratch makes an empty file in the system's temporary folder.
func NewScratch() (*Scratch, error) {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // This never fails.
	key, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	file, err := createTransient(filepath.Join(os.TempDir(), "terraform-provider-dynamodb-"+rand.Text()))
	if err != nil {
		return nil, scratchError(err)
	}
	return &Scratch{file: file, key: key}, nil
}

func scratchError(err error) error {
	return fmt.Errorf("cannot write a temporary file (set TMPDIR to a folder that has room): %w", err)
}

// Write appends to the file. Each call is a system call, so small writes want a bufio.Writer.
func (s *Scratch) Write(plain []byte) (int, error) {
	if _, err := s.Append(plain); err != nil {
		return 0, err
	}
	return len(plain), nil
}

// Append is Write, but returns the offset at which the bytes now are.
func (s *Scratch) Append(plain []byte) (offset int64, err error) {
	offset = s.reserve(int64(len(plain)))
	_, err = s.writeAt(plain, offset)
	return offset, err
}

// reserve lengthens the file, and returns the offset of the new part.
func (s *Scratch) reserve(length int64) int64 { return s.size.Add(length) - length }

// writeAt fills a reserved part. An offset must never be given two different bytes, as they would share their key stream.
func (s *Scratch) writeAt(plain []byte, offset int64) (int, error) {
	sealed := make([]byte, len(plain))
	s.keyStream(offset).XORKeyStream(sealed, plain)
	n, err := s.file.WriteAt(sealed, offset)
	if err != nil {
		return n, scratchError(err)
	}
	return n, nil
}

// ReadAt implements io.ReaderAt.
func (s *Scratch) ReadAt(to []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(to, offset)
	s.keyStream(offset).XORKeyStream(to[:n], to[:n])
	return n, err
}

// keyStream returns AES in counter mode, advanced to the offset.
func (s *Scratch) keyStream(offset int64) cipher.Stream {
	var counter, skipped [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(s.key, counter[:])
	stream.XORKeyStream(skipped[:], skipped[:offset%aes.BlockSize])
	return stream
}

// Size returns the number of bytes written.
func (s *Scratch) Size() int64 { return s.size.Load() }

// Reader returns a new reader of all that has been written so far.
func (s *Scratch) Reader() *io.SectionReader { return io.NewSectionReader(s, 0, s.Size()) }

// Close frees the file's space.
func (s *Scratch) Close() error { return s.file.Close() }
