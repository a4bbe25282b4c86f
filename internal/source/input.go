package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// Input is a load's arguments on what to read. Empty strings stand for the defaults.
type Input struct {
	// Exactly one of these four is not nil.
	Files     []string
	Content   *string
	Items     []Literal
	FromTable *FromTable

	Format, Select, Encoding string
	LabelField               string // This attribute takes the label of a row.
	CSV                      CSVOptions
	Schema                   map[string]schema.Type
	Where                    string
	RenameFields             map[string]string
	PseudonymKey             expression.Key // WithPseudonymKey sets it.
	DerivedFields            map[string]string
	RemoveFields             []string
	RequiredFields           []string
}

// Literal is one element of `items`.
type Literal struct {
	Label string     // It reads like items[3] or items["a"].
	Value item.Value // It is a map, or a string of JSON.
	Nulls []string   // Value leaves these names out because they are null.

	InMap  bool // `items` is a map, whose keys `label_field` can take.
	MapKey string
}

// CSVOptions says how to read cells, those of sheets too.
type CSVOptions struct {
	Delimiter, DecimalSeparator, ListSeparator, EmptyCells string
	Escape, DateOrder, JSONCells                           string
	Columns, NullValues                                    []string

	Quote      *string // An empty string means that nothing quotes.
	HeaderRow  int     // This is the header's line. At zero, the header is searched for.
	FooterRows *int    // So many last rows are left out. If it is nil, a row of totals is refused.
}

// Check reports what is wrong with the arguments alone. It reads nothing.
func (in Input) Check() error {
	encodingErr := format.CheckEncoding(in.Encoding)
	_, reshapingErr := in.CheckReshaping()
	return errors.Join(in.checkChoice(), in.FromTable.check(), in.checkFormat(), encodingErr, in.CSV.check(), reshapingErr)
}

func (in Input) checkChoice() error {
	chosen := 0
	for _, set := range []bool{in.Files != nil, in.Content != nil, in.Items != nil, in.FromTable != nil} {
		if set {
			chosen++
		}
	}
	switch {
	case chosen != 1:
		return errors.New("set exactly one of `files`, `content`, `items` and `from_table`")
	case slices.Contains(in.Files, ""):
		return errors.New("`files` has an empty path")
	case slices.Contains(in.RequiredFields, ""):
		return errors.New("`required_fields` has an empty name")
	}
	return nil
}

func (in Input) checkFormat() error {
	chosen, known := formats[in.Format]
	switch {
	case in.Format == "ion":
		return format.ErrIon
	case in.Format != "" && !known:
		return fmt.Errorf("`format` must be %s, not %q", formatNames, in.Format)
	case in.Content != nil && !chosen.isText:
		return errors.New("`content` needs `format`: csv, json or yaml")
	}
	return nil
}

func (o CSVOptions) check() error {
	_, emptyErr := o.emptyValue()
	switch {
	case utf8.RuneCountInString(strings.TrimSuffix(o.Delimiter, " ")) > 1 || strings.ContainsAny(o.Delimiter, "\"\r\n"):
		return fmt.Errorf("`csv.delimiter` must be one character, not a quote or a line end, which a space may follow; it is %q", o.Delimiter)
	case !slices.Contains([]string{"", ".", ","}, o.DecimalSeparator):
		return fmt.Errorf("`csv.decimal_separator` must be \".\" or \",\", not %q", o.DecimalSeparator)
	case !slices.Contains([]string{"", schema.DayFirst, schema.MonthFirst}, o.DateOrder):
		return fmt.Errorf("`csv.date_order` must be dmy or mdy, not %q", o.DateOrder)
	case !slices.Contains([]string{"", schema.PlainJSON, schema.DynamoDBJSON}, o.JSONCells):
		return fmt.Errorf("`csv.json_cells` must be plain or dynamodb, not %q", o.JSONCells)
	case o.HeaderRow < 0:
		return errors.New("`csv.header_row` counts lines from 1")
	case o.FooterRows != nil && (*o.FooterRows < 0 || *o.FooterRows > maxFooterRows):
		return fmt.Errorf("`csv.footer_rows` must be from 0 to %d", maxFooterRows)
	}
	for i, name := range o.Columns {
		if name != "" && slices.Contains(o.Columns[:i], name) {
			return fmt.Errorf("`csv.columns` has %q twice", name)
		}
	}
	return errors.Join(emptyErr, o.checkQuotes())
}

func (o CSVOptions) checkQuotes() error {
	quote := `"`
	if o.Quote != nil {
		quote = *o.Quote
	}
	switch {
	case utf8.RuneCountInString(quote) > 1 || strings.ContainsAny(quote, " \\,;|\t\r\n"+o.Delimiter):
		return fmt.Errorf("`csv.quote` must be \"\" or one character, not a blank, a backslash or a delimiter; it is %q", quote)
	case o.Escape != "" && o.Escape != `\` && o.Escape != quote:
		return fmt.Errorf("`csv.escape` must be a backslash, which Terraform writes as \"\\\\\", not %q", o.Escape)
	case o.Escape == `\` && strings.Contains(o.Delimiter, o.Escape):
		return errors.New("`csv.escape` and `csv.delimiter` must differ")
	}
	return nil
}

// emptyValue is what an empty cell loads as.
func (o CSVOptions) emptyValue() (item.Value, error) {
	switch o.EmptyCells {
	case "", "omit":
		return item.Value{}, nil
	case "as_null":
		return item.Null(), nil
	case "as_empty_string":
		return item.String(""), nil
	}
	return item.Value{}, fmt.Errorf("`csv.empty_cells` must be omit, as_null or as_empty_string, not %q", o.EmptyCells)
}
