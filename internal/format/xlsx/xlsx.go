// Package xlsx reads the sheets of a workbook as rows of cells.
package xlsx

import (
	"strconv"

	"terraform-provider-dynamodb/internal/format"
)

// The last column of a sheet, XFD.
const maxSheetColumns = 16384

// Options says what to read of a workbook.
type Options struct {
	Selection format.Selection
	IsHeader  func(*format.Cells) bool // The row has the key columns. It is nil if sheets have no header.
	Warn      func(warning string)
}

// Sheet visits the rows of one sheet that are not empty.
type Sheet func(visit func(*format.Cells) error) error

// Read visits the chosen sheets, in the order of the workbook.
func Read(s *format.Stream, options Options, visit func(Sheet) error) error {
	book, err := openWorkbook(s)
	if err != nil {
		return err
	}
	chosen, err := book.chooseSheets(options)
	if err != nil {
		return err
	}
	book.hasUncheckedResult = false // Other sheets do not matter.
	for _, sheet := range chosen {
		merged, err := book.readMerges(sheet, options.IsHeader)
		if err != nil {
			return err
		}
		err = visit(func(visitRow func(*format.Cells) error) error {
			return book.eachRow(sheet, func(row *format.Cells) error {
				if err := merged.apply(row); err != nil {
					return err
				}
				return visitRow(row)
			})
		})
		if err != nil {
			return err
		}
	}
	if book.hasUncheckedResult {
		options.Warn(book.name + ": the workbook asks to be calculated again, so the saved results of its formulas may be out of date; open it in a spreadsheet and save it")
	}
	return nil
}

// eachRow visits the rows that are not empty. It reuses the row.
func (b *workbook) eachRow(sheet sheet, visit func(*format.Cells) error) error {
	from := &format.Origin{Name: b.name + ", sheet " + strconv.Quote(sheet.Name), HasRows: true}
	row := format.Cells{Place: from.At(0)}
	err := b.readPart(sheet.path, func(tokens *xmlTokens) error {
		return tokens.each("row", func(start element) error {
			tokens.budget.Renew()
			row.Place.Line++
			if number, err := strconv.Atoi(start.r); err == nil {
				row.Place = from.At(number)
			}
			row.Text, row.Typed, row.Displays = row.Text[:0], row.Typed[:0], row.Displays[:0]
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
	return tokens.children(func(start element) error {
		if start.name != "c" {
			return tokens.skip()
		}
		position++
		if start.r != "" {
			position = columnIndex(start.r)
		}
		content, err := b.readCell(tokens, start)
		size += len(content.text)
		switch {
		case err != nil || content.text == "":
			return err
		case position < 0 || position >= maxSheetColumns:
			return errNotWorkbook
		case size > format.MaxRowBytes:
			return format.ErrRowTooLarge
		}
		putCell(row, position, content)
		return nil
	})
}

func putCell(row *format.Cells, position int, content cell) {
	row.Widen(position + 1)
	row.Text[position], row.Typed[position], row.Displays[position] = content.text, content.value, content.display
}

func cellAt(row *format.Cells, position int) cell {
	if position >= len(row.Text) {
		return cell{}
	}
	return cell{row.Text[position], row.Typed[position], row.Displays[position]}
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
