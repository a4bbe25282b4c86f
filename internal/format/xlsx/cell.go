package xlsx

import (
	"encoding/xml"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// cell is what a sheet has in one place.
type cell struct {
	text    string
	value   item.Value // It is absent for text and dates.
	display format.Display
}

// storedCell is a cell as the file has it.
type storedCell struct {
	position             int
	kind, style, content string
	hasValue, hasFormula bool
}

var (
	errNoResult     = errors.New("the formula has no saved result; open the workbook in a spreadsheet and save it")
	errFormulaError = errors.New("the cell holds a formula's error; correct it, or list it in `csv.null_values`")
)

func readStoredCell(tokens *xmlTokens, start xml.StartElement) (storedCell, error) {
	stored := storedCell{kind: attribute(start, "t"), style: attribute(start, "s")}
	err := tokens.children(func(child xml.StartElement) (err error) {
		switch child.Name.Local {
		case "is":
			stored.hasValue = true
			stored.content, err = readRichText(tokens)
			return err
		case "v":
			text, err := tokens.appendText(nil)
			stored.content, stored.hasValue = string(text), true
			return err
		}
		stored.hasFormula = stored.hasFormula || child.Name.Local == "f"
		return tokens.skip()
	})
	return stored, err
}

// lacksResult reports whether a formula was never calculated. Programs that cannot calculate
// write nothing, or write a placeholder and ask for a calculation when the file is opened.
func (b *workbook) lacksResult(stored storedCell) bool {
	isPlaceholder := stored.content == "" || (stored.content == "0" && (stored.kind == "" || stored.kind == "n" || stored.kind == "str"))
	return !stored.hasValue || (stored.content == "" && stored.kind != "str") || (b.needsCalculation && isPlaceholder)
}

func (b *workbook) cellOf(stored storedCell) (cell, error) {
	if stored.hasFormula && b.lacksResult(stored) {
		return cell{text: "=", value: item.Invalid(errNoResult)}, nil
	}
	b.hasUncheckedResult = b.hasUncheckedResult || (stored.hasFormula && b.needsCalculation)
	if stored.content == "" {
		return cell{}, nil
	}
	styled := b.formatOf(stored.style)
	switch stored.kind {
	case "inlineStr":
		return styled.textCell(stored.content), nil
	case "str":
		return styled.textCell(unescapeCell(stored.content)), nil
	case "s":
		i, err := strconv.Atoi(stored.content)
		if err != nil || i < 0 || i >= len(b.strings) {
			return cell{}, errNotWorkbook
		}
		return styled.textCell(b.strings[i]), nil
	case "b":
		value := item.Bool(stored.content == "1" || stored.content == "true")
		return cell{text: value.Text(), value: value}, nil
	case "e":
		return cell{text: stored.content, value: item.Invalid(errFormulaError)}, nil
	case "d":
		return styled.isoCell(stored.content), nil
	}
	return styled.numberCell(stored.content), nil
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
	// A character beyond the first 65,536 takes two escapes, as in UTF-16.
	cellEscape = regexp.MustCompile(`_x[dD][89abAB][[:xdigit:]]{2}__x[dD][c-fC-F][[:xdigit:]]{2}_|_x[[:xdigit:]]{4}_`)
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func unescapeCell(text string) string {
	if strings.Contains(text, "_x") {
		text = cellEscape.ReplaceAllStringFunc(text, unescapeCharacter)
	}
	if strings.Contains(text, "\r") {
		return lineEnds.Replace(text)
	}
	return text
}

func unescapeCharacter(escape string) string {
	const length = len("_x0000_")
	unit := func(at int) rune {
		code, _ := strconv.ParseUint(escape[at+2:at+6], 16, 16)
		return rune(code)
	}
	switch {
	case len(escape) > length:
		return string(utf16.DecodeRune(unit(0), unit(length)))
	case utf16.IsSurrogate(unit(0)):
		return escape // Half a character stands for nothing, so this is text.
	}
	return string(unit(0))
}
