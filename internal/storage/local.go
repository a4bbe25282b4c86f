package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// localTree is the file system of this machine.
type localTree struct{}

func (localTree) file(_ context.Context, path string) (Entry, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = fs.ErrNotExist
	}
	return Entry{Path: strings.TrimPrefix(path, "./")}, fileError(path, err)
}

func (localTree) isFolder(_ context.Context, path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (localTree) glob(_ context.Context, folder, glob string) ([]Entry, error) {
	paths, err := doublestar.Glob(os.DirFS(folder), glob,
		doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	entries := make([]Entry, len(paths))
	for i, path := range paths {
		entries[i].Path = path
	}
	return entries, err
}

func fileError(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, ErrMissing)
	}
	return err
}

func openLocal(path string) (File, error) {
	// Opening a pipe would block, and it could be read only once.
	info, err := os.Stat(path)
	if err != nil {
		return File{}, fileError(path, err)
	} else if !info.Mode().IsRegular() {
		return File{}, fmt.Errorf("%s is not a regular file", path)
	}
	opened, err := os.Open(path)
	if err != nil {
		return File{}, fileError(path, err)
	}
	info, err = opened.Stat()
	if err != nil {
		return File{}, errors.Join(err, opened.Close())
	}
	return File{io.NewSectionReader(opened, 0, info.Size()), opened}, nil
}
