package format

import (
	"fmt"
	"strings"
)

// Part is a sheet, a table or a member of a file that may have several.
type Part struct {
	Name  string
	Minor bool // It is empty or hidden, and so no rival to the only part that has rows.
}

// Selection says which parts of a file are wanted.
type Selection struct {
	Select string // the argument: a name, "*" or ""
	Table  string // A part of this name is the default.
	// Guessed, if set, gathers the names of the parts that were read without a `select`.
	Guessed map[string]bool
}

// Note records that a part is read.
func (s Selection) Note(name string) {
	if s.Select == "" && s.Guessed != nil {
		s.Guessed[name] = true
	}
}

// Choose returns the indexes of the parts to read. The noun says what they are.
func (s Selection) Choose(parts []Part, noun string) ([]int, error) {
	var all, major []int
	var names []string
	for i, part := range parts {
		all, names = append(all, i), append(names, part.Name)
		if !part.Minor {
			major = append(major, i)
		}
	}
	switch chosen := s.Select; {
	case chosen == "*":
		return all, nil
	case chosen != "":
		if found := FindPart(parts, chosen); found != nil {
			return found, nil
		}
		return nil, fmt.Errorf("`select` is %q, which is not one of the file's %s: %s", chosen, noun, QuoteAll(names))
	}
	switch found := FindPart(parts, s.Table); {
	case found != nil:
		s.Note(names[found[0]])
		return found, nil
	case len(major) == 1:
		s.Note(names[major[0]])
		return major, nil
	case len(major) == 0:
		return nil, nil
	}
	return nil, fmt.Errorf("the file has several %s: %s; set `select` to one of them, or to \"*\" for all", noun, QuoteAll(names))
}

// FindPart returns the index of the one part that name stands for, or nil.
func FindPart(parts []Part, name string) []int {
	for _, matches := range []func(string) bool{
		func(candidate string) bool { return candidate == name },
		func(candidate string) bool { return strings.HasSuffix(candidate, "."+name) },
		func(candidate string) bool { return Fold(candidate) == Fold(name) },
	} {
		var found []int
		for i, part := range parts {
			if matches(part.Name) {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return found
		}
	}
	return nil
}
