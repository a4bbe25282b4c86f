package schema

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"terraform-provider-dynamodb/internal/item"
)

// Notation is how text spells numbers and collections.
type Notation struct {
	DecimalSeparator string // a comma, or else a point
	ListSeparator    string // "" is a comma, where nothing speaks against that
}

// FromText reads a text cell as this type, or gives an invalid value.
func (t Type) FromText(text string, notation Notation) item.Value {
	if t.kind == KindUndeclared || t.kind == KindString {
		return item.String(text)
	}
	text = strings.TrimSpace(text)
	switch t.kind {
	case KindNumber:
		return notation.parseNumber(text)
	case KindBool:
		return parseBool(text)
	case KindBinary:
		return item.Base64(text)
	case KindEpochSeconds:
		return parseEpochSeconds(text)
	case KindList, KindSet:
		if !strings.HasPrefix(text, "[") {
			return t.split(text, notation)
		}
	default:
	}
	return t.parseDocument(text)
}

func (n Notation) parseNumber(text string) item.Value {
	hasComma := n.DecimalSeparator == ","
	if hasComma && strings.Contains(text, ".") {
		return item.Invalid(errors.New("not a number: it has a point, and `csv.decimal_separator` is a comma"))
	} else if hasComma {
		text = strings.Replace(text, ",", ".", 1)
	}
	switch number := item.Number(text); {
	case number.Kind() == item.KindNumber, text != "" && strings.Trim(text, "0123456789.eE+-") == "":
		return number
	case strings.Contains(text, ",") && !hasComma:
		return item.Invalid(errors.New("not a number: set `csv.decimal_separator` if the comma marks decimals, and remove any thousands separators"))
	}
	return item.Invalid(errors.New("not a number: write plain digits, without units or thousands separators; a mark for no value belongs in `csv.null_values`"))
}

func parseBool(text string) item.Value {
	for _, word := range [...]string{"true", "yes", "1"} {
		if strings.EqualFold(text, word) {
			return item.Bool(true)
		}
	}
	for _, word := range [...]string{"false", "no", "0"} {
		if strings.EqualFold(text, word) {
			return item.Bool(false)
		}
	}
	return item.Invalid(errors.New("not a bool: write true, false, yes, no, 1 or 0"))
}

func (t Type) split(text string, notation Notation) item.Value {
	if notation.ListSeparator == "" {
		commaMarksDecimals := notation.DecimalSeparator == "," && t.Element().kind == KindNumber
		if strings.ContainsAny(text, ";|\t\n") || (commaMarksDecimals && strings.Contains(text, ",")) {
			return item.Invalid(fmt.Errorf("it is not clear what separates the members of the %s; set `csv.list_separator`, or write a JSON array", t.kind))
		}
		notation.ListSeparator = ","
	}
	// An empty piece holds a position in a list, unless blanks are what separates them.
	keepEmpty := t.kind == KindList && text != "" && strings.TrimSpace(notation.ListSeparator) != ""
	var pieces []item.Value
	for piece := range strings.SplitSeq(text, notation.ListSeparator) {
		if piece = strings.TrimSpace(piece); piece != "" || keepEmpty {
			pieces = append(pieces, item.String(piece))
		}
	}
	return t.convertElements(item.List(pieces), notation)
}

func (t Type) parseDocument(text string) item.Value {
	document, err := item.ParseJSONSpelled(text, t.WantsText)
	switch {
	case err != nil:
		// The parser's own message would quote the cell.
		return item.Invalid(fmt.Errorf("not valid JSON, which the type %s needs here", t.kind))
	case t.kind != KindJSON && document.Kind() == item.KindString:
		return t.mismatch(document)
	}
	return t.convertPart(document, Notation{})
}

// A number with fewer digits is more likely a year, 20240229 or a spreadsheet's count of
// days. One with more is in milliseconds. With either, the item would never expire.
const minEpochDigits, maxEpochDigits = 9, 11

var errNotTime = errors.New("not an ISO 8601 time, such as 2030-01-31 or 2030-01-31T09:30:00Z")

var isoTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:[Zz]|UTC|([+-]\d\d)(?::?(\d\d))?)?)?$`)

func parseEpochSeconds(text string) item.Value {
	if text != "" && strings.Trim(text, "0123456789") == "" {
		return checkEpochSeconds(item.Number(text))
	}
	if parts := isoTime.FindStringSubmatch(text); parts != nil {
		for i, omitted := range [...]string{2: "00:00", 3: "00", 4: "+00", 5: "00"} {
			if parts[i] == "" {
				parts[i] = omitted
			}
		}
		if moment, err := time.Parse(time.RFC3339, parts[1]+"T"+parts[2]+":"+parts[3]+parts[4]+":"+parts[5]); err == nil {
			return item.Int(moment.Unix())
		}
	}
	return item.Invalid(errNotTime)
}

// checkEpochSeconds lets a number through that is a time in seconds already, or 0 for never.
func checkEpochSeconds(number item.Value) item.Value {
	switch whole, _, _ := strings.Cut(number.Text(), "."); {
	case number.Kind() != item.KindNumber, number.Text() == "0":
	case len(whole) > maxEpochDigits:
		return item.Invalid(errors.New("too large for a time in seconds; it may be in milliseconds"))
	case len(whole) < minEpochDigits:
		return item.Invalid(errNotTime)
	}
	return number
}
