package storage

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"terraform-provider-dynamodb/internal/connect"
)

const globCharacters = "*?[{"

// tree is what the rules for paths and globs ask of a place that keeps files.
type tree interface {
	// file returns the file that has exactly this path, or ErrMissing.
	file(ctx context.Context, path string) (Entry, error)
	isFolder(ctx context.Context, path string) bool
	// glob returns the files that match, with paths that are relative to the folder.
	glob(ctx context.Context, folder, glob string) ([]Entry, error)
}

func (s *Store) treeOf(ctx context.Context, path string) (tree, error) {
	if !IsS3(path) {
		return localTree{}, nil
	}
	at, err := ParseS3(path)
	if err != nil {
		return nil, err
	}
	api, err := s.clientFor(ctx, at.Bucket)
	return bucketTree{api, at.Bucket}, err
}

// List returns the files that the paths and globs name: sorted, and each once.
// A path or a glob that names none gives ErrMissing.
func (s *Store) List(ctx context.Context, patterns ...string) ([]Entry, error) {
	var entries []Entry
	seen := map[string]bool{}
	for _, pattern := range patterns {
		matches, err := s.expand(ctx, pattern)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			if full := FullPath(match.Path); !seen[full] {
				seen[full] = true
				entries = append(entries, match)
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, nil
}

// expand takes a file or a folder that exists as it is spelled, glob characters and all.
func (s *Store) expand(ctx context.Context, pattern string) ([]Entry, error) {
	files, err := s.treeOf(ctx, pattern)
	if err != nil {
		return nil, err
	}
	entry, err := files.file(ctx, pattern)
	switch {
	case err == nil:
		return []Entry{entry}, nil
	case files.isFolder(ctx, pattern):
		return nil, fmt.Errorf("%s is a folder; name its files with a glob, such as %q", pattern, Join(strings.TrimSuffix(pattern, "/"), "*.csv"))
	case !strings.ContainsAny(pattern, globCharacters):
		return nil, err
	}
	folder, glob := Split(pattern)
	for strings.ContainsAny(folder, globCharacters) && !files.isFolder(ctx, folder) {
		parent, name := Split(folder)
		folder, glob = parent, name+"/"+glob
	}
	matches, err := files.glob(ctx, folder, glob)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	} else if err != nil {
		return nil, err
	}
	matches = slices.DeleteFunc(matches, func(match Entry) bool { return isPassedOver(glob, match.Path) })
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s: %w matches the glob", pattern, ErrMissing)
	}
	for i := range matches {
		matches[i].Path = Join(folder, matches[i].Path)
	}
	return matches, nil
}

// isPassedOver reports whether a glob's match is a tool's own file: the lock that Excel keeps
// beside an open workbook, Hadoop's marker of a folder, or a name such as .git or _SUCCESS
// whose first character a wildcard matched. As in Spark, _name=value is a folder of data.
func isPassedOver(glob, match string) bool {
	if strings.HasPrefix(filepath.Base(match), "~$") || strings.HasSuffix(match, "_$folder$") {
		return true
	}
	names := strings.Split(match, "/")
	for i, name := range names {
		isHidden := strings.HasPrefix(name, ".") || (strings.HasPrefix(name, "_") && !strings.Contains(name, "="))
		if !isHidden {
			continue
		}
		// Only a wildcard would also match another character in that place.
		other := slices.Clone(names)
		other[i] = "\x00" + name[1:]
		if doublestar.MatchUnvalidated(glob, strings.Join(other, "/")) {
			return true
		}
	}
	return false
}

// Exists reports whether the glob matches a file in the folder. What may not be looked at counts as absent.
func (s *Store) Exists(ctx context.Context, folder, glob string) (bool, error) {
	files, err := s.treeOf(ctx, folder)
	if err != nil {
		return false, err
	}
	matches, err := files.glob(ctx, folder, glob)
	if connect.Denied(err) || !IsS3(folder) {
		err = nil
	}
	return len(matches) > 0, err
}

// Split returns a path's folder and its last name. The top folder, or a bucket, is its own folder.
func Split(path string) (folder, name string) {
	if !IsS3(path) {
		return filepath.Dir(path), filepath.Base(path)
	}
	if slash := strings.LastIndex(path, "/"); slash >= len(s3Scheme) {
		return path[:slash], path[slash+1:]
	}
	return path, ""
}

// Join returns the path of a name in a folder. A key in S3 is never cleaned, as its dots and double slashes count.
func Join(folder, name string) string {
	if IsS3(folder) {
		return folder + "/" + name
	}
	return filepath.Join(folder, name)
}

// FullPath returns the same text for every spelling of a path.
func FullPath(path string) string {
	if IsS3(path) {
		return s3Scheme + path[len(s3Scheme):]
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
