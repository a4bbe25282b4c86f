package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

const maxDuplicatePlaces = 5

// duplicates holds the keys that several rows have. Every such row is bad: to let one win
// would make the result depend on the order of rows.
type duplicates map[item.Key]*repeatedKey

type repeatedKey struct {
	first          []row
	rows, wereGood int
}

// merge takes sorted rows, and leaves one bad row of each repeated key. Rows that have
// been through it may come again, with more.
func (d duplicates) merge(rows []row) []row {
	kept := 0
	for start, end := 0, 0; start < len(rows); start = end {
		first := rows[start]
		for end < len(rows) && rows[end].key == first.key {
			end++
		}
		if end-start > 1 {
			d.count(rows[start:end])
			first.bad = true
		}
		rows[kept] = first
		kept++
	}
	return rows[:kept]
}

func (d duplicates) count(rows []row) {
	repeated := d[rows[0].key]
	if repeated == nil {
		repeated = new(repeatedKey)
		d[rows[0].key] = repeated
	} else {
		rows = rows[1:] // The first stands for those that are counted already.
	}
	repeated.first = append(repeated.first, rows[:min(len(rows), maxDuplicatePlaces-len(repeated.first))]...)
	repeated.rows += len(rows)
	for _, r := range rows {
		if !r.bad {
			repeated.wereGood++
		}
	}
}

// reject notes the rows of the repeated keys as bad rows of x.
func (d duplicates) reject(x *inputIndex) {
	byPlace := func(a, b *repeatedKey) int { return cmp.Compare(a.first[0].ordinal, b.first[0].ordinal) }
	for _, repeated := range slices.SortedFunc(maps.Values(d), byPlace) {
		message := "" // Only the first messages are kept, and there may be millions.
		if len(x.bad.messages) < maxKept {
			message = repeated.describe(x)
		}
		x.noteBad(repeated.first[0].key, repeated.wereGood, message)
	}
}

func (k *repeatedKey) describe(x *inputIndex) string {
	var others []string
	for _, r := range k.first[1:] {
		others = append(others, x.place(&r).String())
	}
	if more := k.rows - len(k.first); more > 0 {
		others = append(others, Count(more, "more row"))
	}
	first, shownKey := &k.first[0], ""
	if !x.target.HidesKeys {
		shownKey = " " + x.target.Layout.Keys.Format(first.key)
	}
	return fmt.Sprintf("%s: duplicate key%s, also at %s", x.place(first), shownKey, strings.Join(others, " and "))
}
