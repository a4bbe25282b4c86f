package xlsx

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/nfp"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// numberFormat is what a cell's style says about its value. Only this tells a date from a number.
// The zero value is the format General.
type numberFormat struct {
	sections            [][]nfp.Token // for numbers: positive, negative and zero, unless they have conditions
	textSection         []nfp.Token
	date, time, elapsed bool
	showsISO            bool // What a date shows depends on the reader's region, or is ISO 8601 in all but details.
	isUnsupported       bool
	width               int // of a code that is only zeros
	calendar            calendar
}

// The formats that have a number and no code in the file. Those with [$-F800] follow the reader's region.
var builtInCodes = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	5: "$#,##0;($#,##0)", 6: "$#,##0;($#,##0)", 7: "$#,##0.00;($#,##0.00)", 8: "$#,##0.00;($#,##0.00)",
	14: "[$-F800]d", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "[$-F800]d h", 32: "[$-F800]h", 33: "[$-F800]h",
	18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
	37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
	41: "#,##0;(#,##0);-", 42: "$#,##0;$(#,##0);$-", 43: "#,##0.00;(#,##0.00);-", 44: "$#,##0.00;$(#,##0.00);$-", 48: "##0.0E+0",
}

func builtInCode(id int) string {
	within := func(first, last int) bool { return first <= id && id <= last }
	code, isListed := builtInCodes[id]
	if !isListed && (within(27, 36) || within(50, 58) || within(71, 81)) {
		return builtInCodes[14] // These are the dates of East Asia and Thailand.
	}
	return code
}

// codePart matches each part of a code that nfp needs in another form, and the brackets that it does not.
var codePart = regexp.MustCompile(`(?is)"[^"]*"|\[[^\]]*\]|[\\_*].|e\+|general|am/pm|a/p|[^a-z0#.,%;@]`)

// simplify escapes all literal text, as nfp takes digits and signs in quotes for codes.
// It drops the padding that only lines cells up.
func simplify(code string) string {
	return codePart.ReplaceAllStringFunc(code, func(part string) string {
		switch {
		case part == "?":
			return "#"
		case len(part) > 1 && (part[0] == '_' || part[0] == '*'):
			return ""
		case len(part) > 1 && part[0] == '"':
			return escape(part[1 : len(part)-1])
		case utf8.RuneCountInString(part) == 1:
			return escape(part)
		case part[0] != '\\' && part[0] != '[':
			return "[black]" + part // Without a token between them, nfp drops the one before a word.
		}
		return part
	})
}

func escape(text string) string {
	var escaped []rune
	for _, r := range text {
		escaped = append(escaped, '\\', r)
	}
	return string(escaped)
}

var (
	// A fraction, or a scale of a billion and more, of which nfp loses a comma.
	unsupportedCode = regexp.MustCompile(`[0#?]/[0-9#?]|,,,`)
	quotedCode      = regexp.MustCompile(`"[^"]*"|\\.`)
	isoLikeCode     = regexp.MustCompile(`(?i)^(\[[^\]]*\])*yyyy\\?-mm\\?-dd`)
	englishLocale   = regexp.MustCompile(`(?i)^([0-9a-f]?[048c]09|en(-\w+)?)$`)
)

func parseNumberFormat(code string, calendar calendar) *numberFormat {
	// Spreadsheets allow no longer code.
	const maxCodeLength = 1024
	f := &numberFormat{calendar: calendar}
	if code == "" || code == "@" || strings.EqualFold(code, "general") {
		return f
	}
	parser := nfp.NumberFormatParser()
	for i, section := range parser.Parse(simplify(code[:min(len(code), maxCodeLength)])) {
		if i == 3 || slices.ContainsFunc(section.Items, isType(nfp.TokenTypeTextPlaceHolder)) {
			f.textSection = section.Items
		} else {
			f.sections = append(f.sections, section.Items)
		}
	}
	f.isUnsupported = unsupportedCode.MatchString(quotedCode.ReplaceAllString(code, " ")) || (f.sections == nil && f.textSection == nil)
	f.showsISO = isoLikeCode.MatchString(code)
	f.noteDates(slices.Concat(f.sections...))
	if strings.Trim(code, "0") == "" {
		f.width = len(code)
	}
	return f
}

func isType(tokenType string) func(nfp.Token) bool {
	return func(token nfp.Token) bool { return token.TType == tokenType }
}

// noteDates settles whether the format is one of a date, a time or a duration.
func (f *numberFormat) noteDates(tokens []nfp.Token) {
	hasM, hasNames, locale := false, false, ""
	for _, token := range tokens {
		code := strings.ToLower(token.TValue)
		switch {
		case token.TType == nfp.TokenTypeElapsedDateTimes:
			f.elapsed = f.elapsed || strings.Trim(code, "hms") == ""
		case token.TType == nfp.TokenTypeCurrencyLanguage:
			_, locale = currencyAndLocale(code)
		case token.TType == nfp.TokenTypeDateTimes && !isMeridiem(code):
			f.date = f.date || strings.ContainsAny(code, "yd")
			f.time = f.time || strings.ContainsAny(code, "hs")
			hasM = hasM || strings.Contains(code, "m")
			hasNames = hasNames || strings.HasPrefix(code, "mmm") || strings.HasPrefix(code, "ddd")
			f.showsISO = f.showsISO || strings.Trim(code, "ymdhs") != "" // These are eras and other calendars.
		}
	}
	f.date = f.date || (hasM && !f.time && !f.elapsed)
	isSystems := locale == "f800" || locale == "f400" || strings.HasPrefix(locale, "x-sys")
	hasOtherCalendar := len(locale) > len("0409") && !strings.Contains(locale, "-")
	f.showsISO = f.showsISO || isSystems || hasOtherCalendar || (hasNames && locale != "" && !englishLocale.MatchString(locale))
}

// currencyAndLocale takes apart a token such as [$€-407].
func currencyAndLocale(token string) (currency, locale string) {
	currency, locale, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(token, "[$"), "]"), "-")
	return currency, locale
}

func (f *numberFormat) isMoment() bool { return f.date || f.time || f.elapsed }

// The digits that a spreadsheet shows. The rest is binary noise.
const sheetDigits = 15

func (f *numberFormat) numberCell(stored string) cell {
	number, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return cell{text: stored, value: item.Number(stored)}
	case f.isMoment():
		return f.momentCell(stored, number)
	}
	digits := stored
	if strings.ContainsAny(stored, ".eE") {
		digits = strconv.FormatFloat(number, 'e', sheetDigits-1, 64)
		if number == math.Trunc(number) && math.Abs(number) <= 1<<53 {
			digits = strconv.FormatFloat(number, 'f', 0, 64)
		}
	}
	value := item.Number(digits)
	if value.Kind() == item.KindInvalid {
		return cell{text: stored, value: value}
	}
	content := cell{text: value.Text(), value: value}
	if f.sections != nil || f.isUnsupported {
		content.display = format.Display{Format: (*shownNumber)(f), Stored: value.Text()}
	}
	// A header and `csv.null_values` go by the text, and a code's zeros are part of it.
	if len(content.text) < f.width && !strings.ContainsAny(content.text, "-.") {
		content.text = strings.Repeat("0", f.width-len(content.text)) + content.text
	}
	return content
}

func (f *numberFormat) textCell(text string) cell {
	if slices.ContainsFunc(f.textSection, isType(nfp.TokenTypeLiteral)) {
		return cell{text: text, display: format.Display{Format: (*shownText)(f), Stored: text}}
	}
	return cell{text: text}
}

var (
	errUnsupportedFormat = errors.New("the cell's number format, such as a fraction, is not supported as text; give the cell another format, or the column another type")
	errHidden            = errors.New("the cell's number format hides its value; give the cell another format")
)

// shownText is a format as it applies to text, as "ID-"@ does.
type shownText numberFormat

// Show puts the section's literals around the text.
func (f *shownText) Show(text string) item.Value {
	var shown strings.Builder
	for _, token := range f.textSection {
		switch token.TType {
		case nfp.TokenTypeLiteral:
			shown.WriteString(token.TValue)
		case nfp.TokenTypeTextPlaceHolder:
			shown.WriteString(text)
		}
	}
	return item.String(shown.String())
}
