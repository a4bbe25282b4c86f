package load

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/source"
)

// alwaysAllowedRemovals is how many items may go with their rows, however small the load.
const alwaysAllowedRemovals = 20

// LimitError is a change set that deletes more than max_deletions allows.
type LimitError struct {
	message string
}

func (e *LimitError) Error() string { return e.message }

// checkGuards refuses a change set that looks like an accident. The plan calls it, and the
// apply calls it again before its first write, since the plan may not have had the input.
func (s *ChangeSet) checkGuards() error {
	return cmp.Or(s.checkEmptiedFiles(), s.checkSwappedParts(), s.checkDeletionLimit())
}

// deletionLimit is the most items that the set may delete, if there is a limit.
func (s *ChangeSet) deletionLimit() (limit int, limited bool) {
	switch {
	case s.MaxDeletions != nil:
		return *s.MaxDeletions, true
	case s.isDestroy, s.policy().writes == noItem, s.index != nil && s.index.emptyOnPurpose:
		return 0, false
	}
	items := 0
	for _, e := range s.base.Entries {
		if e.Owner != manifest.NotOurs {
			items++
		}
	}
	return max(items/2, alwaysAllowedRemovals), true
}

func (s *ChangeSet) checkDeletionLimit() error {
	deletions := s.deletions()
	if deletions == 0 {
		return nil
	}
	limit, limited := s.deletionLimit()
	if !limited || deletions <= limit {
		return nil
	}
	rule, remedy := fmt.Sprintf("`max_deletions` is %d", limit), fmt.Sprintf("set `max_deletions = %d`", deletions)
	switch {
	case s.isDestroy:
		rule, remedy = rule+" in state", "first apply a `max_deletions` of at least "+grouped(deletions)+", or `on_destroy = \"keep\"`"
	case s.MaxDeletions == nil:
		rule = fmt.Sprintf("with `max_deletions` unset, rows that leave may delete %s: half of the load's, or %d if that is more",
			Count(limit, "item"), alwaysAllowedRemovals)
		remedy += ". Otherwise see whether the input is cut short"
	}
	doomed := s.filter(func(c change) bool { return c.kind.deletes() })
	return &LimitError{fmt.Sprintf("this would delete %s, and %s. Nothing is written or deleted.%s\n\nIf that is what you want, %s",
		Count(deletions, "item"), rule, s.listInOrder(" These items would go:\n", s.firstNamed(doomed), deletions), remedy)}
}

// checkEmptiedFiles stops a file that has lost all its rows, as after a failed export,
// from deleting items.
func (s *ChangeSet) checkEmptiedFiles() error {
	if s.counts[removeItem] == 0 || s.index == nil {
		return nil
	}
	emptied := emptiedFiles(s.base.Header, s.index.report.EmptyFiles, len(s.index.report.FullFiles))
	if len(emptied) == 0 {
		return nil
	}
	return fmt.Errorf("there are no rows in %s, and loading that would delete %s. If that is what you want, take it out of `files`, or make `items = []` the input",
		printable(strings.Join(emptied, ", ")), Count(s.counts[removeItem], "item"))
}

// emptiedFiles picks out the empty files that may have had rows at the last apply.
func emptiedFiles(before manifest.Header, empty []string, fullFiles int) (emptied []string) {
	// Exports name their parts anew each time, so a new name is suspect only if there are fewer full parts.
	noPartLost := len(before.FullPaths) > 0 && fullFiles >= len(before.FullPaths)
	emptyNames := slices.Clone(before.EmptyNames)
	for _, path := range empty {
		namesake := slices.Index(emptyNames, xxh3.HashString(filepath.Base(path)))
		switch digest := pathDigest(path); {
		case fullFiles == 0 || hasDigest(before.FullPaths, digest):
			emptied = append(emptied, path)
		case hasDigest(before.EmptyPaths, digest) || noPartLost:
		case namesake >= 0:
			emptyNames = slices.Delete(emptyNames, namesake, namesake+1) // Each name stands for one file.
		default:
			emptied = append(emptied, path)
		}
	}
	return emptied
}

// checkSwappedParts stops one set of rows from taking the place of another, as the messages
// of a failed export would, or another sheet once the data's header is broken.
func (s *ChangeSet) checkSwappedParts() error {
	if s.counts[removeItem] == 0 || s.index == nil {
		return nil
	}
	now := partDigests(s.index.report)
	oneIsGone := slices.ContainsFunc(s.base.GuessedParts, func(digest uint64) bool { return !hasDigest(now, digest) })
	for _, name := range slices.Sorted(maps.Keys(s.index.report.GuessedParts)) {
		if oneIsGone && !hasDigest(s.base.GuessedParts, xxh3.HashString(name)) {
			return fmt.Errorf("the rows now come from another sheet or member than at the last apply, %q, and loading that would delete %s. "+
				"If that is what you want, set `select = \"*\"` or name it in `select`", name, Count(s.counts[removeItem], "item"))
		}
	}
	return nil
}

// partDigests returns the digests of the names of the parts that were guessed, sorted.
func partDigests(report source.Report) (digests []uint64) {
	for name := range report.GuessedParts {
		digests = append(digests, xxh3.HashString(name))
	}
	slices.Sort(digests)
	return digests
}

func pathDigest(path string) uint64 { return xxh3.HashString(filepath.ToSlash(filepath.Clean(path))) }

// pathDigests returns the digests of paths, sorted.
func pathDigests(paths []string) (digests []uint64) {
	for _, path := range paths {
		digests = append(digests, pathDigest(path))
	}
	slices.Sort(digests)
	return digests
}

func hasDigest(sorted []uint64, digest uint64) bool {
	_, found := slices.BinarySearch(sorted, digest)
	return found
}

// checkWithin refuses a change set that goes beyond the plan that Terraform has shown.
func (s *ChangeSet) checkWithin(approved *Summary) error {
	if approved == nil {
		return nil
	}
	if s.index.rowsDigest() != approved.SourceDigest {
		return errInputChangedSincePlan
	}
	shown := approved.Changes
	writes := s.counts[addRow] + s.counts[changeRow] + s.counts[recheckRow]
	if s.deletions() > shown.Remove || writes > shown.Add+shown.Change+shown.Recheck {
		return errTableChangedSincePlan
	}
	return nil
}
