package source

import (
	"encoding/xml"
	"errors"
	"slices"
	"strconv"

	"terraform-provider-dynamodb/internal/item"
)

// The last column of a sheet, XFD.
const maxSheetColumns = 16384

var errFoundRow = errors.New("the sheet has a row")

func readXLSX(p *pipeline, s *stream) error {
	book, err := openWorkbook(s)
	if err != nil {
		return err
	}
	parts := make([]part, len(book.sheets))
	for i, sheet := range book.sheets {
		// A sheet that cannot be read stays a candidate, and fails if it is chosen.
		isEmpty := len(parts) > 1 && book.eachRow(sheet, func(*sheetRow) error { return errFoundRow }) == nil
		parts[i] = part{name: sheet.Name, minor: isEmpty || (len(parts) > 1 && sheet.isHidden())}
	}
	chosen, err := p.selectParts(parts, "sheets")
	if err != nil {
		return err
	}
	for _, i := range chosen {
		if err := p.readSheet(book, book.sheets[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) readSheet(book *workbook, sheet sheet) error {
	search, header, titles := headerSearch{pipeline: p}, p.input.CSV.Columns, 0
	var table *columns
	err := book.eachRow(sheet, func(row *sheetRow) (err error) {
		if len(header) == 0 {
			if titles++; titles > maxTitleRows {
				return search.failure("")
			} else if search.accepts(row.place, row.cells) {
				header = slices.Clone(row.cells)
				table, err = p.newColumns(row.place, header)
			}
			return err
		}
		// Columns beyond the header are there all the same, without a name.
		if table == nil || len(row.cells) > len(header) {
			header = slices.Concat(header, make([]string, max(0, len(row.cells)-len(header))))
			if table, err = p.newColumns(row.place, header); err != nil {
				return err
			}
		}
		row.widen(len(header))
		return table.emitCells(row.place, row.cells, row.typed)
	})
	if err == nil && table == nil {
		return search.failure("")
	}
	return err
}

// sheetRow has each cell's text and, if the cell is not text, its value.
type sheetRow struct {
	place Place
	cells []string
	typed []item.Value
}

func (r *sheetRow) widen(width int) {
	for len(r.cells) < width {
		r.cells, r.typed = append(r.cells, ""), append(r.typed, item.Value{})
	}
}

// eachRow visits the rows that are not empty. It reuses the row.
func (b *workbook) eachRow(sheet sheet, visit func(*sheetRow) error) error {
	from := &origin{name: b.name + ", sheet " + strconv.Quote(sheet.Name), hasRows: true}
	row := sheetRow{place: from.at(0)}
	err := b.readPart(sheet.path, func(tokens *xmlTokens) error {
		return tokens.each("row", func(start xml.StartElement) error {
			tokens.budget.renew()
			row.place.line++
			if number, err := strconv.Atoi(attribute(start, "r")); err == nil {
				row.place = from.at(number)
			}
			row.cells, row.typed = row.cells[:0], row.typed[:0]
			if err := b.readCells(tokens, &row); err != nil || isEmptyRow(row.cells) {
				return err
			}
			return visit(&row)
		})
	})
	return row.place.wrap(err)
}

func (b *workbook) readCells(tokens *xmlTokens, row *sheetRow) error {
	position, size := -1, 0
	return tokens.children(func(start xml.StartElement) error {
		if start.Name.Local != "c" {
			return tokens.skip()
		}
		if position++; attribute(start, "r") != "" {
			position = columnIndex(attribute(start, "r"))
		}
		text, value, err := b.readCell(tokens, start)
		size += len(text)
		switch {
		case err != nil || text == "":
			return err
		case position < 0 || position >= maxSheetColumns:
			return errNotWorkbook
		case size > maxRowBytes:
			return errRowTooLarge
		}
		row.widen(position + 1)
		row.cells[position], row.typed[position] = text, value
		return nil
	})
}

// columnIndex turns a reference such as C7 into 2.
func columnIndex(reference string) int {
	number := 0
	for _, letter := range reference {
		if letter < 'A' || letter > 'Z' || number > maxSheetColumns {
			break
		}
		number = number*26 + int(letter-'A') + 1
	}
	return number - 1
}
