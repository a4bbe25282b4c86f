package source

import (
	"regexp"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
)

// The most that `csv.footer_rows` may leave out, as those rows are held in memory.
const maxFooterRows = 1000

// footer follows the last rows of a table.
type footer struct {
	held []*format.Cells // `csv.footer_rows` leaves these rows out if no more follow.

	last     []string // This is the last row, notes below it aside.
	place    Place
	lastLine uint32
	inNotes  bool
}

// delay takes a row and returns one that is not part of the footer, or nil.
func (f *footer) delay(row *format.Cells, footerRows *int) *format.Cells {
	if footerRows == nil {
		f.remember(row)
		return row
	}
	if *footerRows == 0 {
		return row
	}
	f.held = append(f.held, row.Clone())
	if len(f.held) <= *footerRows {
		return nil
	}
	row, f.held = f.held[0], f.held[1:]
	return row
}

// remember passes over notes, which are single cells below an empty line or a total, so that they cannot hide a total.
func (f *footer) remember(row *format.Cells) {
	isSetOff := f.inNotes || row.Place.Line > f.lastLine+1
	isSingle := (isSetOff || (len(row.Text) > 1 && row.Text[1] == "")) && filledCells(row.Text) == 1
	f.inNotes = isSingle && filledCells(f.last) > 1 && (isSetOff || readsAsTotal(firstFilled(f.last))) && !readsAsTotal(firstFilled(row.Text))
	f.lastLine = row.Place.Line
	if !f.inNotes {
		f.last, f.place = append(f.last[:0], row.Text...), row.Place
	}
}

// checkForTotal refuses a last row whose first cell or key reads as a total.
func (f *footer) checkForTotal(keyPositions []int) error {
	isTotal := readsAsTotal(firstFilled(f.last)) ||
		slices.ContainsFunc(keyPositions, func(i int) bool { return i < len(f.last) && readsAsTotal(f.last[i]) })
	if !isTotal {
		return nil
	}
	return f.place.Errorf("the row reads like a total below the data; set `csv.footer_rows` to the number of last rows to leave out, or to 0 to load them all")
}

func firstFilled(cells []string) string {
	if i := slices.IndexFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }); i >= 0 {
		return cells[i]
	}
	return ""
}

// totalLabel matches the whole of a cell, so that "Total Recall" is not one. Its last
// forms are the counts that database clients print.
var totalLabel = regexp.MustCompile(`^[*=\- ]*(?:` +
	`(?:(?:grand|overall|sub)[- ]?)?totals?(?: (?:rows|records|items|count|amount|sum|sales|revenue|costs?|price|value|stock|quantity|qty|` +
	`général|general|geral|\d{4}|(?:in )?(?:eur|usd|gbp|chf|jpy|[$€£])|\(.*\)))?|somme|sum(?: total)?|average|` +
	`(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|insgesamt|totale(?: complessivo)?|totales|(?:eind)?totaal|totalt|totaux|` +
	`summa?|suma|razem|celkem|yhteensä|összesen|toplam|итого?|общий итог|всего|合計|合计|総計|总计|總計|합계|총계` +
	`)[*=\-. ]*(?:[:：](?: ?[\d$€£-].*)?|\(\d.*\))?$|^\(?\d+ (?:rows?|records?)(?: affected| selected)?[.)]?$`)

func readsAsTotal(cell string) bool { return totalLabel.MatchString(format.NameKey(cell)) }
