// Package xlsx reads the sheets of a workbook as rows of cells.
package xlsx

import (
	"cmp"
	"encoding/xml"
	"slices"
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

// storedRow is a row as the file has it, without the cells that hold nothing.
type storedRow struct {
	number    int
	hasNumber bool
	cells     []storedCell
	err       error
}

// eachRow visits the rows that are not empty, while other cores read on. It reuses the row.
func (b *workbook) eachRow(sheet sheet, visit func(*format.Cells) error) error {
	from := &format.Origin{Name: b.name + ", sheet " + strconv.Quote(sheet.Name), HasRows: true}
	row := format.Cells{Place: from.At(0)}
	err := elements[storedRow]{"row", readStoredRow}.each(b, sheet.path, func(stored storedRow) error {
		row.Place.Line++
		if stored.hasNumber {
			row.Place = from.At(stored.number)
		}
		if err := cmp.Or(stored.err, b.fillRow(&row, stored)); err != nil || format.IsEmptyRow(row.Text) {
			return err
		}
		return visit(&row)
	})
	return row.Place.Wrap(err)
}

func readStoredRow(tokens *xmlTokens, start xml.StartElement) (storedRow, error) {
	number, notNumber := strconv.Atoi(attribute(start, "r"))
	var usual [32]storedCell
	cells, err := appendStoredCells(usual[:0], tokens)
	return storedRow{number, notNumber == nil, slices.Clone(cells), err}, err
}

func appendStoredCells(cells []storedCell, tokens *xmlTokens) ([]storedCell, error) {
	position := -1
	err := tokens.children(func(start xml.StartElement) error {
		if start.Name.Local != "c" {
			return tokens.skip()
		}
		position++
		if reference := attribute(start, "r"); reference != "" {
			position = columnIndex(reference)
		}
		stored, err := readStoredCell(tokens, start)
		if stored.content != "" || stored.hasFormula {
			stored.position = position
			cells = append(cells, stored)
		}
		if len(cells) > maxSheetColumns {
			return errNotWorkbook
		}
		return err
	})
	return cells, err
}

func (b *workbook) fillRow(row *format.Cells, from storedRow) error {
	row.Text, row.Typed, row.Displays = row.Text[:0], row.Typed[:0], row.Displays[:0]
	size := 0
	for _, stored := range from.cells {
		content, err := b.cellOf(stored)
		size += len(content.text)
		switch {
		case err != nil:
			return err
		case content.text == "":
		case stored.position < 0 || stored.position >= maxSheetColumns:
			return errNotWorkbook
		case size > format.MaxRowBytes:
			return format.ErrRowTooLarge
		default:
			putCell(row, stored.position, content)
		}
	}
	return nil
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
