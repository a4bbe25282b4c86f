package xlsx

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/nfp"

	"terraform-provider-dynamodb/internal/item"
)

// shownNumber is a format as it applies to a number. It works on decimal digits, so that
// long codes stay whole and halves round as they do in a spreadsheet.
type shownNumber numberFormat

// Show takes a number in canonical form. It marks decimals with a point, and thousands with a comma.
func (f *shownNumber) Show(number string) item.Value {
	tokens, needsSign := f.sectionFor(number)
	layout, isSupported := layoutOf(tokens)
	if f.isUnsupported || !isSupported {
		return item.Invalid(errUnsupportedFormat)
	}
	shown, isZero := layout.show(strings.TrimPrefix(number, "-"))
	shown = strings.TrimSpace(shown)
	switch {
	case shown == "":
		return item.Invalid(errHidden)
	case needsSign && !isZero:
		return item.String("-" + shown)
	}
	return item.String(shown)
}

// sectionFor also says whether the section leaves the minus sign to be added.
func (f *shownNumber) sectionFor(number string) (tokens []nfp.Token, needsSign bool) {
	isNegative := number[0] == '-'
	for i, section := range f.sections {
		at := slices.IndexFunc(section, isType(nfp.TokenTypeCondition))
		isLast := i == len(f.sections)-1
		switch {
		case at >= 0 && meets(number, section[at]):
			return section, isNegative && meets("0", section[at])
		case at >= 0:
		case i == 0 && (isLast || (!isNegative && (number != "0" || len(f.sections) == 2))):
			return section, isNegative
		case i == 1 && isNegative && (!isLast || !slices.ContainsFunc(f.sections[0], isType(nfp.TokenTypeCondition))):
			return section, false
		case i > 0 && isLast:
			return section, isNegative
		}
	}
	return []nfp.Token{{TType: nfp.TokenTypeGeneral}}, isNegative
}

func meets(number string, condition nfp.Token) bool {
	if len(condition.Parts) != 2 {
		return false
	}
	operator, operand := condition.Parts[0].Token.TValue, item.Number(condition.Parts[1].Token.TValue)
	order := item.Compare(item.Number(number), operand)
	return strings.Contains(operator, [...]string{"<", "=", ">"}[order+1])
}

// Slots of a layout other than literal text.
const (
	slotDigit    = "\x00#" // a digit if there is one
	slotZero     = "\x000" // a digit, or else 0
	slotGeneral  = "\x00G"
	slotExponent = "\x00E"
)

// numberLayout is a section with a slot for each digit.
type numberLayout struct {
	whole, fraction []string // literal texts and slots, on each side of the point
	hasPoint        bool
	isGrouped       bool
	shift           int // by how many places the point moves to the right
	exponentWidth   int
}

func layoutOf(tokens []nfp.Token) (layout numberLayout, isSupported bool) {
	side := &layout.whole
	isDigits := func(token nfp.Token) bool {
		return token.TType == nfp.TokenTypeZeroPlaceHolder || token.TType == nfp.TokenTypeHashPlaceHolder
	}
	for i, token := range tokens {
		follows := func(tokenType string) bool { return i > 0 && tokens[i-1].TType == tokenType }
		switch token.TType {
		case nfp.TokenTypeZeroPlaceHolder, nfp.TokenTypeHashPlaceHolder:
			if follows(nfp.TokenTypeExponential) {
				layout.exponentWidth = len(token.TValue)
				continue
			}
			for _, slot := range token.TValue {
				*side = append(*side, "\x00"+string(slot))
			}
		case nfp.TokenTypeDecimalPoint:
			if layout.hasPoint || token.TValue != "." {
				return layout, false
			}
			layout.hasPoint, side = true, &layout.fraction
		case nfp.TokenTypeThousandsSeparator:
			if i+1 < len(tokens) && isDigits(tokens[i+1]) {
				layout.isGrouped = true
			} else {
				layout.shift -= 3 // A comma after the digits counts in thousands.
			}
		case nfp.TokenTypeLiteral:
			if token.TValue == "," && follows(nfp.TokenTypeThousandsSeparator) {
				layout.shift -= 3
			} else {
				*side = append(*side, token.TValue)
			}
		case nfp.TokenTypePercent:
			layout.shift += 2
			*side = append(*side, token.TValue)
		case nfp.TokenTypeCurrencyLanguage:
			currency, _ := currencyAndLocale(token.TValue)
			*side = append(*side, currency)
		case nfp.TokenTypeGeneral:
			*side = append(*side, slotGeneral)
		case nfp.TokenTypeExponential:
			layout.exponentWidth = 1
			*side = append(*side, token.TValue[:1], slotExponent)
		case nfp.TokenTypeColor, nfp.TokenTypeCondition:
		default:
			if !strings.HasPrefix(strings.ToLower(token.TValue), "color") {
				return layout, false
			}
		}
	}
	return layout, true
}

func isDigitSlot(slot string) bool { return slot == slotDigit || slot == slotZero }

func countDigitSlots(slots []string) int {
	return len(slices.DeleteFunc(slices.Clone(slots), func(slot string) bool { return !isDigitSlot(slot) }))
}

// round moves the point of a number, and rounds halves up.
func round(number string, shift, places int) (whole, fraction string) {
	exact, _ := new(big.Rat).SetString(number + "e" + strconv.Itoa(shift))
	whole, fraction, _ = strings.Cut(exact.FloatString(places), ".")
	return strings.TrimLeft(whole, "0"), fraction
}

// show lays out a number that has no sign, and reports whether it has become zero.
func (l numberLayout) show(number string) (shown string, isZero bool) {
	width, places, exponent := countDigitSlots(l.whole), countDigitSlots(l.fraction), 0
	if l.exponentWidth > 0 && number != "0" {
		exponent = l.exponentOf(number, max(1, width), places)
	}
	whole, fraction := round(number, l.shift-exponent, places)
	shown = l.showWhole(whole)
	if l.hasPoint {
		shown += "." + l.showFraction(fraction)
	}
	shown = strings.ReplaceAll(shown, slotExponent, fmt.Sprintf("%+0*d", l.exponentWidth+1, exponent))
	isZero = width+places > 0 && strings.Trim(whole+fraction, "0") == ""
	return strings.ReplaceAll(shown, slotGeneral, number), isZero
}

// exponentOf returns a multiple of the width, so that ##0.0E+0 counts in thousands.
func (l numberLayout) exponentOf(number string, width, places int) int {
	whole, fraction, _ := strings.Cut(number, ".")
	magnitude := len(whole) - 1
	if whole == "0" {
		magnitude = len(strings.TrimLeft(fraction, "0")) - len(fraction) - 1
	}
	magnitude += l.shift
	exponent := magnitude - (magnitude%width+width)%width
	if rounded, _ := round(number, l.shift-exponent, places); len(rounded) > width {
		return exponent + width
	}
	return exponent
}

// showWhole fills the slots from the right. The first takes all digits that are left.
func (l numberLayout) showWhole(digits string) string {
	var parts []string
	written := 0
	write := func(digit string) {
		if l.isGrouped && written > 0 && written%3 == 0 {
			parts = append(parts, ",")
		}
		parts, written = append(parts, digit), written+1
	}
	writeNext := func() {
		write(digits[len(digits)-1:])
		digits = digits[:len(digits)-1]
	}
	first := slices.IndexFunc(l.whole, isDigitSlot)
	for first < 0 && l.hasPoint && digits != "" {
		writeNext()
	}
	for i, slot := range slices.Backward(l.whole) {
		switch {
		case !isDigitSlot(slot):
			parts = append(parts, slot)
		case digits != "":
			writeNext()
		case slot == slotZero:
			write("0")
		}
		for i == first && digits != "" {
			writeNext()
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, "")
}

func (l numberLayout) showFraction(digits string) string {
	var shown strings.Builder
	for _, slot := range l.fraction {
		if !isDigitSlot(slot) {
			shown.WriteString(slot)
			continue
		}
		if slot == slotZero || strings.Trim(digits, "0") != "" {
			shown.WriteString(digits[:1])
		}
		digits = digits[1:]
	}
	return shown.String()
}
