package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// readCell returns a cell's text and, unless the cell is text or a date, its value.
func (b *workbook) readCell(tokens *xmlTokens, start xml.StartElement) (string, item.Value, error) {
	var stored string
	hasFormula := false
	err := tokens.children(func(child xml.StartElement) (err error) {
		switch child.Name.Local {
		case "is":
			stored, err = readRichText(tokens)
			return err
		case "v":
			text, err := tokens.appendText(nil)
			stored = string(text)
			return err
		}
		hasFormula = hasFormula || child.Name.Local == "f"
		return tokens.skip()
	})
	switch kind := attribute(start, "t"); {
	case err != nil:
		return "", item.Value{}, err
	case stored == "" && hasFormula && kind != "str":
		return "=", item.Invalid(errors.New("the formula has no saved result; open the workbook in a spreadsheet and save it")), nil
	case stored == "", kind == "inlineStr", kind == "d":
		return stored, item.Value{}, nil
	case kind == "str":
		return unescapeCell(stored), item.Value{}, nil
	case kind == "s":
		i, err := strconv.Atoi(stored)
		if err != nil || i < 0 || i >= len(b.strings) {
			return "", item.Value{}, errNotWorkbook
		}
		return b.strings[i], item.Value{}, nil
	case kind == "b":
		value := item.Bool(stored == "1" || stored == "true")
		return value.Text(), value, nil
	case kind == "e":
		return stored, item.Invalid(errors.New("the cell holds a formula's error; correct it, or list it in `csv.null_values`")), nil
	}
	var styled numberFormat
	if style, _ := strconv.Atoi(attribute(start, "s")); style >= 0 && style < len(b.styles) {
		styled = b.styles[style]
	}
	text, value := styled.apply(stored, b.startsIn04)
	return text, value, nil
}

// readRichText joins the runs of a string, without their pronunciation guides.
func readRichText(tokens *xmlTokens) (string, error) {
	var text []byte
	var collect func(xml.StartElement) error
	collect = func(start xml.StartElement) (err error) {
		switch start.Name.Local {
		case "t":
			text, err = tokens.appendText(text)
			return err
		case "r":
			return tokens.children(collect)
		}
		return tokens.skip()
	}
	err := tokens.children(collect)
	return unescapeCell(string(text)), err
}

var (
	cellEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func unescapeCell(text string) string {
	if strings.Contains(text, "_x") {
		text = cellEscape.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16)
			return string(rune(code))
		})
	}
	if strings.Contains(text, "\r") {
		return lineEnds.Replace(text)
	}
	return text
}

// numberFormat is what a cell's style says about its number. Only this tells a date.
type numberFormat struct {
	date, time, elapsed bool
	width               int // of a code that is padded with zeros, as by 00000
}

// builtInFormat returns a code of the same meaning as a format that has only a number.
func builtInFormat(id int) string {
	within := func(first, last int) bool { return first <= id && id <= last }
	switch {
	case id == 22:
		return "d h"
	case id == 46:
		return "[h]"
	case within(18, 21), within(32, 33), within(45, 47):
		return "h"
	case within(14, 17), within(27, 36), within(50, 58):
		return "d"
	}
	return ""
}

var (
	formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|general|am/pm`)
	formatElapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	formatBracket = regexp.MustCompile(`\[[^\]]*\]`)
)

func parseNumberFormat(code string) numberFormat {
	if strings.Trim(code, "0") == "" {
		return numberFormat{width: len(code)}
	}
	code = formatLiteral.ReplaceAllString(strings.ToLower(code), "")
	parsed := numberFormat{elapsed: formatElapsed.MatchString(code)}
	code = formatBracket.ReplaceAllString(code, "")
	parsed.time = strings.ContainsAny(code, "hs")
	parsed.date = strings.ContainsAny(code, "yd") || (!parsed.time && strings.Contains(code, "m"))
	return parsed
}

const (
	sheetDigits = 15      // that a spreadsheet shows; the rest is binary noise
	lastDay     = 2958465 // 9999-12-31
	dayMillis   = 24 * 60 * 60 * 1000
)

func (f numberFormat) apply(stored string, startsIn04 bool) (string, item.Value) {
	number, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored, item.Number(stored)
	case !f.date && !f.time && !f.elapsed:
		return f.number(stored, number)
	case !(number >= 0 && number < lastDay+1):
		return stored, item.Invalid(errors.New("the cell is formatted as a date or a time, but holds neither"))
	}
	return f.moment(number, startsIn04), item.Value{}
}

func (f numberFormat) number(stored string, number float64) (string, item.Value) {
	isExactWhole := !strings.ContainsAny(stored, ".eE") || (number == math.Trunc(number) && math.Abs(number) <= 1<<53)
	if !isExactWhole {
		stored = strconv.FormatFloat(number, 'e', sheetDigits-1, 64)
	} else if strings.ContainsAny(stored, ".eE") {
		stored = strconv.FormatFloat(number, 'f', 0, 64)
	}
	value := item.Number(stored)
	if value.Kind() == item.KindInvalid {
		return stored, value
	} else if isExactWhole && number >= 0 && len(value.Text()) < f.width {
		return strings.Repeat("0", f.width-len(value.Text())) + value.Text(), value
	}
	return value.Text(), value
}

// moment spells a number of days in ISO 8601. Sheets know no time zones.
func (f numberFormat) moment(days float64, startsIn04 bool) string {
	millis := int64(math.Round(days * dayMillis))
	start := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if startsIn04 {
		start = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 {
		start = start.AddDate(0, 0, 1) // day 60 is 29 February 1900, which never was
	}
	moment := time.UnixMilli(start.UnixMilli() + millis).UTC()
	switch {
	case f.elapsed || (!f.date && millis >= dayMillis && days < 366):
		return fmt.Sprintf("PT%dH%dM%gS", millis/3_600_000, moment.Minute(), float64(millis%60_000)/1000)
	case !f.date && millis < dayMillis:
		return moment.Format(format.ISOTime)
	case !f.time && millis%dayMillis == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(format.ISODateTime)
}
