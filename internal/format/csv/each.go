package csv

import (
	"errors"
	"io"

	"terraform-provider-dynamodb/internal/format"
)

type splitRow struct {
	place    format.Place
	lastLine int
	text     []string
	err      error
}

// Each visits the remaining rows, each with the line that it ends on, while another core reads on. It reuses the row.
func (r *Reader) Each(visit func(row *format.Cells, lastLine int) error) error {
	var row format.Cells
	return format.Ahead(r.emitRows, nil, func(split splitRow) error {
		row.Place, row.Text, row.Err = split.place, split.text, split.err
		return visit(&row, split.lastLine)
	})
}

func (r *Reader) emitRows(emit format.Emit[splitRow]) error {
	const cellOverhead = 16
	var split splitRow
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		split = splitRow{row.Place, r.Line(), row.Text, row.Err}
		if err := emit(&split, r.size+cellOverhead*len(row.Text)); err != nil {
			return err
		}
		row.Text = split.text // The row's own cells now belong to the consumer.
	}
}
