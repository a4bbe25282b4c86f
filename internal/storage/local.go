package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Local is the file system of this machine.
type Local struct{}

// List implements Store.
func (Local) List(patterns []string) ([]string, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var paths []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		matches, err := expand(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range matches {
			absolute := filepath.Clean(path)
			if !filepath.IsAbs(path) {
				absolute = filepath.Join(workDir, path)
			}
			if !seen[absolute] {
				seen[absolute] = true
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return paths, nil
}

func expand(pattern string) ([]string, error) {
	info, err := os.Stat(pattern)
	switch {
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name its files with a glob, such as %q", pattern, filepath.Join(pattern, "*.csv"))
	case err == nil:
		return []string{strings.TrimPrefix(pattern, "./")}, nil
	case strings.ContainsAny(pattern, "*?[{"):
		return glob(pattern)
	}
	return nil, fileError(pattern, err)
}

func glob(pattern string) ([]string, error) {
	// Folders that exist are taken as they are spelled, glob characters and all.
	base, rest := filepath.Dir(pattern), filepath.Base(pattern)
	for base != filepath.Dir(base) {
		if _, err := os.Stat(base); err == nil {
			break
		}
		base, rest = filepath.Dir(base), filepath.Base(base)+"/"+rest
	}
	matches, err := doublestar.Glob(os.DirFS(base), rest,
		doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	var paths []string
	for _, match := range matches {
		if !isPassedOver(rest, match) {
			paths = append(paths, filepath.Join(base, match))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s: %w matches the glob", pattern, ErrMissing)
	}
	return paths, nil
}

// isPassedOver reports whether a glob's match is a tool's own file: the lock that Excel
// keeps beside an open workbook, or a name such as _SUCCESS whose underscore a wildcard
// matched. As in Spark, _name=value is a folder of data.
func isPassedOver(glob, match string) bool {
	if strings.HasPrefix(filepath.Base(match), "~$") {
		return true
	}
	names := strings.Split(match, "/")
	for i, name := range names {
		if !strings.HasPrefix(name, "_") || strings.Contains(name, "=") {
			continue
		}
		// Only a wildcard would also match another character in the underscore's place.
		other := slices.Clone(names)
		other[i] = "\x00" + name[1:]
		if doublestar.MatchUnvalidated(glob, strings.Join(other, "/")) {
			return true
		}
	}
	return false
}

// Exists implements Store.
func (Local) Exists(folder, glob string) bool {
	matches, _ := doublestar.Glob(os.DirFS(folder), glob) // What cannot be looked at counts as absent.
	return len(matches) > 0
}

func fileError(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, ErrMissing)
	}
	return err
}

// Open implements Store.
func (Local) Open(path string) (File, error) {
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
