package schema

import (
	"errors"
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

// Notation is how text spells values. Where a field is empty, text that has only one
// reading loads, and text that has two is invalid.
type Notation struct {
	DecimalSeparator string // "." or ","
	ListSeparator    string
	DateOrder        string // DayFirst or MonthFirst
	JSONCells        string // PlainJSON or DynamoDBJSON

	InCells bool          // The text is a cell's, so `csv.null_values` applies to it.
	Seen    *DecimalMarks // If set, gathers the conventions of the numbers that are read.
}

// The values of Notation.DateOrder and Notation.JSONCells.
const (
	DayFirst     = "dmy"
	MonthFirst   = "mdy"
	PlainJSON    = "plain"
	DynamoDBJSON = "dynamodb"
)

// FromText reads text as this type, or gives an invalid value.
func (t Type) FromText(text string, notation Notation) item.Value {
	if t.kind == KindUndeclared || t.kind == KindString {
		return item.String(text)
	}
	text = strings.TrimSpace(text)
	switch {
	case t.kind == KindList || t.kind == KindSet:
		return t.parseCollection(text, notation)
	case t.kind == KindJSON || t.kind == KindMap || t.kind == KindObject || strings.HasPrefix(text, `{"`):
		return t.parseDocument(text, notation)
	case t.kind == KindNumber:
		return notation.parseNumber(text)
	case t.kind == KindBool:
		return parseBool(text)
	case t.kind == KindBinary:
		return item.Base64(text)
	}
	return t.parseTime(text, notation.DateOrder)
}

var errNotBool = errors.New("not a bool: write true, false, yes, no, t, f, y, n, 1 or 0")

func parseBool(text string) item.Value {
	switch strings.ToLower(text) {
	case "true", "yes", "t", "y", "1":
		return item.Bool(true)
	case "false", "no", "f", "n", "0":
		return item.Bool(false)
	}
	return item.Invalid(errNotBool)
}
