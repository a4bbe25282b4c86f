// Package xlsx reads the sheets of a workbook as rows of cells.
package xlsx

import (
	"encoding/xml"
	"errors"
	"strconv"

	"terraform-provider-dynamodb/internal/format"
)

// The last column of a sheet, XFD.
const maxSheetColumns = 16384

var errFoundRow = errors.New("the sheet has a row")

// Options says what to read of a workbook.
type Options struct {
	Selection format.Selection
}

// Sheet visits the rows of one sheet that are not empty.
type Sheet func(visit func(*format.Cells) error) error

// Read visits the chosen sheets, in the order of the workbook.
func Read(s *format.Stream, options Options, visit func(Sheet) error) error {
	book, err := openWorkbook(s)
	if err != nil {
		return err
	}
	parts := make([]format.Part, len(book.sheets))
	for i, sheet := range book.sheets {
		// A sheet that cannot be read stays a candidate, and fails if it is chosen.
		isEmpty := len(parts) > 1 && book.eachRow(sheet, func(*format.Cells) error { return errFoundRow }) == nil
		parts[i] = format.Part{Name: sheet.Name, Minor: isEmpty || (len(parts) > 1 && sheet.isHidden())}
	}
	chosen, err := options.Selection.Choose(parts, "sheets")
	if err != nil {
		return err
	}
	for _, i := range chosen {
		rows := func(visitRow func(*format.Cells) error) error { return book.eachRow(book.sheets[i], visitRow) }
		if err := visit(rows); err != nil {
			return err
		}
	}
	return nil
}

// eachRow visits the rows that are not empty. It reuses the row.
func (b *workbook) eachRow(sheet sheet, visit func(*format.Cells) error) error {
	from := &format.Origin{Name: b.name + ", sheet " + strconv.Quote(sheet.Name), HasRows: true}
	row := format.Cells{Place: from.At(0)}
	err := b.readPart(sheet.path, func(tokens *xmlTokens) error {
		return tokens.each("row", func(start xml.StartElement) error {
			tokens.budget.Renew()
			row.Place.Line++
			if number, err := strconv.Atoi(attribute(start, "r")); err == nil {
				row.Place = from.At(number)
			}
			row.Text, row.Typed = row.Text[:0], row.Typed[:0]
			if err := b.readCells(tokens, &row); err != nil || format.IsEmptyRow(row.Text) {
				return err
			}
			return visit(&row)
		})
	})
	return row.Place.Wrap(err)
}

func (b *workbook) readCells(tokens *xmlTokens, row *format.Cells) error {
	position, size := -1, 0
	return tokens.children(func(start xml.StartElement) error {
		if start.Name.Local != "c" {
			return tokens.skip()
		}
		position++
		if attribute(start, "r") != "" {
			position = columnIndex(attribute(start, "r"))
		}
		text, value, err := b.readCell(tokens, start)
		size += len(text)
		switch {
		case err != nil || text == "":
			return err
		case position < 0 || position >= maxSheetColumns:
			return errNotWorkbook
		case size > format.MaxRowBytes:
			return format.ErrRowTooLarge
		}
		row.Widen(position + 1)
		row.Text[position], row.Typed[position] = text, value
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
