package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// rejectDuplicates makes every row of a repeated key bad. To let one win would make
// the result depend on the order of rows.
func (b *indexBuilder) rejectDuplicates() {
	rows := b.index.rows
	var repeated [][]row
	kept := 0
	for start, end := 0, 0; start < len(rows); start = end {
		first := rows[start]
		for end < len(rows) && rows[end].key == first.key {
			end++
		}
		if end-start > 1 {
			repeated = append(repeated, slices.Clone(rows[start:end]))
			first.bad = true
		}
		rows[kept] = first
		kept++
	}
	b.index.rows = rows[:kept]
	slices.SortFunc(repeated, func(a, b []row) int { return cmp.Compare(a[0].ordinal, b[0].ordinal) })
	for _, duplicates := range repeated {
		b.noteDuplicates(duplicates)
	}
}

func (b *indexBuilder) noteDuplicates(duplicates []row) {
	const maxPlaces = 5
	var others []string
	newlyBad := 0
	for i, duplicate := range duplicates {
		if i > 0 && i < maxPlaces {
			others = append(others, b.index.place(&duplicate).String())
		}
		if !duplicate.bad {
			newlyBad++
		}
	}
	if len(duplicates) > maxPlaces {
		others = append(others, Count(len(duplicates)-maxPlaces, "more row"))
	}
	first, shownKey := &duplicates[0], ""
	if b.options.ShowKeys {
		shownKey = " " + b.index.target.Layout.Keys.Format(first.key)
	}
	b.noteBad(first.key, newlyBad, fmt.Sprintf("%s: duplicate key%s, also at %s", b.index.place(first), shownKey, strings.Join(others, " and ")))
}
