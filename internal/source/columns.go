package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

var errRepeatedHeader = errors.New("the row repeats the header; remove it, or unset `csv.columns` if the file has a header of its own")

// columns turns the cells under one header into rows.
type columns struct {
	*pipeline
	header       []string
	loaded       []column // They are in the order of an item's attributes.
	unnamed      []int    // The cells at these positions must be empty.
	ignored      []int
	keyPositions []int
	cellNotation schema.Notation
	scratch      item.Item // It holds each row in turn.
}

type column struct {
	name          string
	position      int
	declared      schema.Type
	isText        bool
	mayBeEmpty    bool // A cell that has text may yet count as empty.
	keepsSpelling bool
	empty         item.Value
}

// newColumns settles all that the rows under a header have in common.
func (p *pipeline) newColumns(header []string) (*columns, error) {
	names, err := p.resolveNames(header, false)
	if err != nil {
		return nil, err
	}
	empty, err := p.input.CSV.emptyValue()
	if err := cmp.Or(err, p.checkSpacing(names), p.checkKnownColumns(names)); err != nil {
		return nil, err
	}
	c := &columns{pipeline: p, header: header, cellNotation: p.notation}
	c.cellNotation.InCells = true
	for _, needed := range p.neededColumns {
		position := slices.IndexFunc(names, func(name string) bool { return slices.Contains(p.namesFor(needed), name) })
		if position < 0 {
			return nil, fmt.Errorf("the columns %s lack %q, which the table's keys need", format.QuoteAll(names), needed)
		}
		c.keyPositions = append(c.keyPositions, position)
	}
	for position, name := range names {
		if format.TrimName(name) == "" {
			name = ""
		}
		p.noteName(name)
		switch {
		case p.ignores(name):
			c.ignored = append(c.ignored, position)
		case name == "":
			c.unnamed = append(c.unnamed, position)
		default:
			c.add(column{name: name, position: position, declared: p.types[name], empty: empty})
		}
	}
	slices.SortStableFunc(c.loaded, func(a, b column) int { return strings.Compare(a.name, b.name) })
	for i, col := range c.loaded {
		if i > 0 && col.name == c.loaded[i-1].name {
			return nil, fmt.Errorf("the header has %q twice, in columns %d and %d; rename one, or leave both out with `remove_fields`",
				col.name, c.loaded[i-1].position+1, col.position+1)
		}
		if err := checkName(col.name); err != nil {
			return nil, err
		}
	}
	c.scratch = make(item.Item, 0, len(c.loaded)+len(c.derived)+len(c.folders))
	return c, nil
}

func (c *columns) add(col column) {
	col.isText = col.declared.Kind() == schema.KindUndeclared || col.declared.Kind() == schema.KindString
	col.mayBeEmpty = !col.isText || len(c.input.CSV.NullValues) > 0
	col.keepsSpelling = c.keepsSpelling(col.name)
	if (!col.isText && col.empty.Kind() == item.KindString) || slices.Contains(c.keyColumns, col.name) {
		col.empty = item.Value{}
	}
	c.loaded = append(c.loaded, col)
}

// hasKey reports whether the cells of a line above the header would give a row its key.
func (c *columns) hasKey(cells []string) bool {
	notation := c.cellNotation
	notation.Seen = nil
	for i, position := range c.keyPositions {
		if position >= len(cells) || strings.TrimSpace(cells[position]) == "" {
			return false
		}
		if c.types[c.neededColumns[i]].FromText(cells[position], notation).Kind() == item.KindInvalid {
			return false
		}
	}
	return true
}

// emitCells emits a row that has a cell for each column.
func (c *columns) emitCells(row *format.Cells) error {
	if c.repeatsHeader(row.Text) {
		return c.reject(row.Place, errRepeatedHeader)
	}
	it := c.scratch
	c.spelled = c.spelled[:0]
	for i := range c.loaded {
		col := &c.loaded[i]
		value := col.empty
		if text := row.Text[col.position]; text != "" && (!col.mayBeEmpty || !c.isEmpty(col, text)) {
			value = c.valueOf(col, row)
		}
		if value.Kind() == item.KindAbsent {
			continue
		}
		// Appending would build the attribute elsewhere and copy it, which takes a tenth of the whole reading.
		it = it[:len(it)+1]
		it[len(it)-1].Name, it[len(it)-1].Value = col.name, value
	}
	for _, position := range c.ignored {
		c.batch.bytes += len(row.Text[position]) // The row's values keep its whole line in memory.
	}
	return c.finish(Row{Place: row.Place, Item: it, FromCells: true}, true, c.unnamedValues(row.Text))
}

func (c *columns) repeatsHeader(cells []string) bool {
	if len(c.header) < 2 {
		return false
	}
	// The second cell rules out nearly every row, and has no byte-order mark as the first may.
	return strings.EqualFold(strings.TrimSpace(cells[1]), strings.TrimSpace(c.header[1])) && slices.EqualFunc(cells[:len(c.header)], c.header, format.SameName)
}

// unnamedValues returns a fault for each value under no name, beyond the header too.
func (c *columns) unnamedValues(cells []string) []error {
	var faults []error
	check := func(position int) {
		if strings.TrimSpace(cells[position]) != "" && !c.ignores("") {
			faults = append(faults, fmt.Errorf("column %d has a value but no name; give it a header, or leave it out with `remove_fields = [\"\"]`", position+1))
		}
	}
	for _, position := range c.unnamed {
		check(position)
	}
	for position := len(c.header); position < len(cells); position++ {
		c.noteName("")
		check(position)
	}
	return faults
}

func (c *columns) isEmpty(col *column, text string) bool {
	nulls := c.input.CSV.NullValues
	trimmed := strings.TrimSpace(text)
	return (trimmed == "" && !col.isText) || slices.Contains(nulls, trimmed) || slices.Contains(nulls, text)
}

// valueOf converts a cell that is not empty, and notes its spelling if a placeholder needs that.
func (c *columns) valueOf(col *column, row *format.Cells) item.Value {
	text := row.Text[col.position]
	var value item.Value
	switch {
	case row.Typed != nil && row.Typed[col.position].Kind() != item.KindAbsent:
		value = c.convertCell(col, text, row.Typed[col.position])
	case col.isText:
		value = item.String(text)
	default:
		value = col.declared.FromText(text, c.cellNotation)
	}
	if col.keepsSpelling {
		c.noteSpelling(col.name, value, text)
	}
	if row.Displays != nil && row.Displays[col.position].Format != nil {
		return c.show(col, row.Displays[col.position], value)
	}
	return value
}

// show gives what a sheet's cell shows to a string and to a placeholder.
func (c *columns) show(col *column, display format.Display, value item.Value) item.Value {
	isString := col.declared.Kind() == schema.KindString
	if _, inSchema := c.declared[col.name]; isString && !inSchema && display.IsMoment {
		return value // In a key it stays ISO 8601, which sorts as time does.
	}
	if col.keepsSpelling && (col.isText || col.declared.Kind() == schema.KindNumber) {
		c.spelled = c.spelled.With(col.name, display.Format.Show(display.Stored))
	}
	if isString {
		return display.Format.Show(display.Stored)
	}
	return value
}

// convertCell converts a sheet's number, bool or error.
func (c *columns) convertCell(col *column, text string, value item.Value) item.Value {
	switch kind := col.declared.Kind(); {
	case value.Kind() == item.KindInvalid:
		return value
	case kind == schema.KindString:
		return item.String(text)
	case kind == schema.KindList || kind == schema.KindSet:
		value = item.List([]item.Value{value}) // A sheet takes a list of one number for a number.
	}
	return col.declared.Convert(value, c.cellNotation)
}
