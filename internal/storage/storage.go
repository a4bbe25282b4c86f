// Package storage lists and opens the files of an input, wherever they are kept.
package storage

import (
	"errors"
	"io"
	"strings"
)

// ErrMissing marks a path without a file, or a glob without a match.
var ErrMissing = errors.New("no such file")

// Store is a place that keeps files.
type Store interface {
	// List returns the files that the paths and globs name: sorted, and each once.
	// A path or a glob that names none gives ErrMissing.
	List(patterns []string) ([]string, error)
	// Open opens a path that List has returned. One that has gone since gives ErrMissing.
	Open(path string) (File, error)
	// Exists reports whether a folder holds a file or a folder that the glob matches.
	Exists(folder, glob string) bool
}

// File is an open file's bytes as they are stored.
type File struct {
	*io.SectionReader
	io.Closer
}

// Text returns a file that holds the text.
func Text(content string) File {
	text := strings.NewReader(content)
	return File{io.NewSectionReader(text, 0, text.Size()), io.NopCloser(text)}
}
