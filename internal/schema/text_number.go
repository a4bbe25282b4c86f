package schema

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"terraform-provider-dynamodb/internal/item"
)

// DecimalMarks says which conventions some numbers followed. 1,234,567 counts for the
// point, as it leaves no other mark for decimals.
type DecimalMarks struct{ Point, Comma bool }

func (m *DecimalMarks) note(mark string) {
	if m != nil {
		m.Point = m.Point || mark == "."
		m.Comma = m.Comma || mark == ","
	}
}

var (
	errNotNumber       = errors.New("not a number: write it in digits, without a unit")
	errNotNumberInCell = fmt.Errorf("%w; a mark for no value belongs in `csv.null_values`", errNotNumber)
	errUnclearComma    = errors.New("the comma may mark decimals or thousands; set `csv.decimal_separator` to \",\" for decimals, or to \".\" for thousands")
)

func (n Notation) parseNumber(text string) item.Value {
	// Most numbers are written as a program writes them.
	hasPoint := strings.IndexByte(text, '.') >= 0
	if !hasPoint || n.DecimalSeparator != "," {
		if number := item.Number(text); number.Kind() == item.KindNumber {
			if hasPoint {
				n.Seen.note(".")
			}
			return number
		}
	}

	text = plainSigns(text)
	withPoint, fitsPoint := pointConvention.plain(text)
	withComma, fitsComma := commaConvention.plain(text)
	switch {
	case !fitsPoint && !fitsComma && n.InCells:
		return item.Invalid(errNotNumberInCell)
	case !fitsPoint && !fitsComma:
		return item.Invalid(errNotNumber)
	case n.DecimalSeparator == "." && !fitsPoint, n.DecimalSeparator == "," && !fitsComma:
		return item.Invalid(fmt.Errorf("not a number while `csv.decimal_separator` is %q", n.DecimalSeparator))
	case withPoint == withComma:
		return item.Number(withPoint)
	case n.DecimalSeparator == "," || !fitsPoint:
		n.Seen.note(",")
		return item.Number(withComma)
	case n.DecimalSeparator == "" && fitsComma && strings.Contains(text, ","):
		return item.Invalid(errUnclearComma)
	}
	n.Seen.note(".")
	return item.Number(withPoint)
}

var lookalikes = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u2009", " ", "\u202f", " ", "\u2019", "'")

// plainSigns writes digits, signs and blanks in ASCII, and moves to the front the minus
// that accountants write as (7.25) or 7.25-.
func plainSigns(text string) string {
	text = lookalikes.Replace(width.Fold.String(text))
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return "-" + text[1:len(text)-1]
	}
	if digits, found := strings.CutSuffix(text, "-"); found {
		return "-" + digits
	}
	return text
}

// convention is a decimal mark, with the marks that may then part thousands.
type convention struct {
	form    *regexp.Regexp
	toPlain *strings.Replacer
}

var (
	pointConvention = newConvention(".", ",")
	commaConvention = newConvention(",", ".")
)

func newConvention(decimal, thousands string) convention {
	grouped := func(mark string) string { return `|[1-9]\d{0,2}(?:[` + mark + `]\d{3})+` }
	whole := `\d+` + grouped(thousands) + grouped(" ") + grouped("'")
	if thousands == "," {
		whole += `|[1-9]\d?(?:,\d\d)+,\d{3}` // India groups digits as in 12,34,567.
	}
	return convention{
		form:    regexp.MustCompile(`^[-+]?(?:(?:` + whole + `)(?:[` + decimal + `]\d*)?|[` + decimal + `]\d+)(?:[eE][-+]?\d+)?$`),
		toPlain: strings.NewReplacer(decimal, ".", thousands, "", " ", "", "'", ""),
	}
}

// plain returns the number as a program writes it, if the text follows the convention.
func (c convention) plain(text string) (string, bool) {
	if !c.form.MatchString(text) {
		return "", false
	}
	return c.toPlain.Replace(text), true
}
