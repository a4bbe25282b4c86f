package load

import "slices"

// Summary is a change set as Terraform's attributes show it.
type Summary struct {
	RowCount     int
	Columns      map[string]string
	SourceDigest string
	Changes      Changes
}

// Changes counts what a change set does, and names its first rows.
type Changes struct {
	Add, Change, Remove, Recheck int
	WriteUnits                   int
	Keys                         []string
}

var signs = map[changeKind]string{addRow: "+", changeRow: "~", recheckRow: "~", deleteKey: "-", removeItem: "-"}

func (s *ChangeSet) summary() Summary {
	return Summary{RowCount: s.index.rowCount, Columns: s.index.columns, SourceDigest: s.index.rowsDigest(), Changes: s.count()}
}

func (s *ChangeSet) count() Changes {
	changes := Changes{Add: s.counts[addRow], Change: s.counts[changeRow], Remove: s.deletions(), Recheck: s.counts[recheckRow], WriteUnits: s.units}
	named := func(c change) bool { return c.kind != recheckRow && (s.ShowKeys || c.kind.hasRow()) }
	for _, c := range s.first(maxListed, named) {
		changes.Keys = append(changes.Keys, signs[c.kind]+" "+s.label(c))
	}
	return changes
}

// After returns the changes of a load that also ends another.
func (c Changes) After(destroy Changes) Changes {
	c.Remove, c.WriteUnits = c.Remove+destroy.Remove, c.WriteUnits+destroy.WriteUnits
	c.Keys = slices.Concat(destroy.Keys, c.Keys)
	c.Keys = c.Keys[:min(len(c.Keys), maxListed)]
	return c
}

// writeUnits is the least that a change costs. The size of the item that it replaces is not known here.
func (s *ChangeSet) writeUnits(c change) int {
	switch {
	case c.kind.deletes():
		return 1
	case c.kind == addRow || c.kind == changeRow:
		return int(s.rowOf(c).units)
	}
	return 0
}

// first returns up to limit of the changes that wanted accepts, in the order in which a
// reviewer needs them: deletions, drift, edits and additions, and then rechecks.
func (s *ChangeSet) first(limit int, wanted func(change) bool) []change {
	const deletions, drift, edits, rechecks = 0, 1, 2, 3
	var groups [4][]change
	for _, c := range s.changes {
		group := edits
		switch {
		case !c.kind.reachesItem() || !wanted(c):
			continue
		case c.kind.deletes():
			group = deletions
		case c.drifted:
			group = drift
		case c.kind == recheckRow:
			group = rechecks
		}
		groups[group] = keepSmallest(groups[group], c, limit, s.compareForPeople)
	}
	return shareOut(limit, groups[:])
}

// compareForPeople orders changes as their rows, or else by key.
func (s *ChangeSet) compareForPeople(a, b change) int {
	if a.row != absent && b.row != absent {
		return s.index.compareForPeople(s.rowOf(a), s.rowOf(b))
	}
	return s.base.KeySchema.Compare(s.keyOf(a), s.keyOf(b))
}

// keepSmallest adds an element to a sorted slice that keeps only its first limit elements.
func keepSmallest[T any](sorted []T, element T, limit int, compare func(a, b T) int) []T {
	if len(sorted) == limit {
		if compare(element, sorted[limit-1]) >= 0 {
			return sorted
		}
		sorted = sorted[:limit-1]
	}
	position, _ := slices.BinarySearchFunc(sorted, element, compare)
	return slices.Insert(sorted, position, element)
}

// shareOut joins groups in order, up to limit elements in all. The first group, which is of
// deletions, leaves up to half of the room to the second, so that drift is never crowded out.
func shareOut[T any](limit int, groups [][]T) (joined []T) {
	for i, group := range groups {
		room := limit - len(joined)
		if i == 0 {
			room -= min(len(groups[1]), limit/2)
		}
		joined = append(joined, group[:min(len(group), room)]...)
	}
	return joined
}
