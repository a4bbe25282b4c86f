package load

import (
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// sampler picks, from the parts of an index, the good rows that a plan needs: those that
// a list starts with, and others evenly.
type sampler struct {
	stride, seen  int
	first, others []sampledRow
}

// sampledRow shares no memory with its part.
type sampledRow struct {
	row
	shapeCode string
}

func (s *sampler) add(part *inputIndex) {
	var first []*row
	for i := range part.rows {
		r := &part.rows[i]
		if r.bad {
			continue
		}
		first = keepSmallest(first, r, maxReportedRows, part.compareForPeople)
		if s.seen%s.stride == 0 {
			s.others = append(s.others, sampled(part, r))
		}
		s.seen++
	}
	for _, r := range first {
		s.first = keepSmallest(s.first, sampled(part, r), maxReportedRows, func(a, b sampledRow) int { return part.compareForPeople(&a.row, &b.row) })
	}
}

func sampled(part *inputIndex, r *row) sampledRow {
	copied := sampledRow{*r, part.shapeOf(r).Code()}
	copied.key = item.Key(strings.Clone(string(r.key)))
	return copied
}

// rows returns the sample as an index has its rows.
func (s *sampler) rows(names *manifest.Names) (rows []row, shapes []*manifest.Shape) {
	table := newShapeTable(names)
	for _, r := range slices.Concat(s.first, s.others) {
		r.shape = table.positionOf([]byte(r.shapeCode))
		rows = append(rows, r.row)
	}
	sortRows(rows)
	return slices.CompactFunc(rows, func(a, b row) bool { return a.key == b.key }), table.all
}
