// Package storage lists, opens and creates files, on this machine and in S3.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// ErrMissing marks a path without a file, or a glob without a match.
var ErrMissing = errors.New("no such file")

// Store reaches files by path: local ones, and S3 objects by their s3:// URLs.
// The zero Store has only local files. Several goroutines may use it at once.
type Store struct {
	// SignIn is called only when an S3 URL is used.
	SignIn func(context.Context) (*s3.Client, error)

	clientsLock sync.Mutex
	clients     map[string]*s3.Client // Each bucket has a client for its region.

	downloads downloads
}

// Entry is a file that has been found.
type Entry struct {
	Path string
	// These pin an S3 object to the version that was listed. A local file has neither.
	ETag string
	Size int64
}

// File is an open file's bytes as they are stored.
type File struct {
	*io.SectionReader
	io.Closer
}

// Open opens a listed file. A local one that has gone since gives ErrMissing. One in S3 must have been fetched.
func (s *Store) Open(entry Entry) (File, error) {
	if !IsS3(entry.Path) {
		return openLocal(entry.Path)
	}
	object, _, err := s.downloads.of(entry)
	if err != nil {
		return File{}, err
	}
	object.Lock()
	defer object.Unlock()
	if object.content == nil {
		return File{}, fmt.Errorf("%s has not been downloaded", entry.Path)
	}
	return File{io.NewSectionReader(object.content, 0, entry.Size), io.NopCloser(nil)}, nil
}

// Text returns a file that holds the text.
func Text(content string) File {
	text := strings.NewReader(content)
	return File{io.NewSectionReader(text, 0, text.Size()), io.NopCloser(text)}
}
