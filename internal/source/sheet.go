package source

import (
	"slices"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/format/xlsx"
)

func (p *pipeline) readSheet(eachRow xlsx.Sheet) error {
	search, header, titles := headerSearch{pipeline: p}, p.input.CSV.Columns, 0
	var table *columns
	err := eachRow(func(row *format.Cells) (err error) {
		if len(header) == 0 {
			if titles++; titles > maxTitleRows {
				return search.failure("")
			} else if search.accepts(row.Place, row.Text) {
				header = slices.Clone(row.Text)
				table, err = p.newColumns(row.Place, header)
			}
			return err
		}
		// Columns beyond the header are there all the same, without a name.
		if table == nil || len(row.Text) > len(header) {
			header = slices.Concat(header, make([]string, max(0, len(row.Text)-len(header))))
			if table, err = p.newColumns(row.Place, header); err != nil {
				return err
			}
		}
		row.Widen(len(header))
		return table.emitCells(row.Place, row.Text, row.Typed)
	})
	if err == nil && table == nil {
		return search.failure("")
	}
	return err
}
