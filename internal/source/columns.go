package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// How many lines or rows may stand above a header.
const maxTitleRows = 1000

// headerSearch looks for the first row that has the columns which the keys need.
type headerSearch struct {
	*pipeline
	first     Place // of the first row that is not empty
	near      error // for the widest row that would do but for case or spaces
	nearWidth int
}

func (h *headerSearch) accepts(place Place, cells []string) bool {
	width := filledCells(cells)
	if width == 0 && len(cells) > 0 {
		return false
	}
	if h.first.Origin == nil {
		h.first = place
	}
	exact := true
	for _, wanted := range h.keyColumns {
		if slices.Contains(cells, wanted) {
			continue
		}
		if !slices.ContainsFunc(cells, func(cell string) bool { return format.Fold(cell) == format.Fold(wanted) }) {
			return false
		}
		exact = false
	}
	if !exact && width > h.nearWidth {
		h.near, h.nearWidth = place.Wrap(h.misspelled(cells)), width
	}
	// Below a misspelled header, a row of data may happen to hold the key's name.
	return exact && width > h.nearWidth
}

// failure says why there is no header. It is nil for a file with nothing in it.
func (h *headerSearch) failure(alsoTry string) error {
	if h.near != nil || h.first.Origin == nil {
		return h.near
	}
	return h.first.Errorf("no header has the columns that the table's keys need: %s; "+
		"set `csv.columns` if there is no header%s, or build the keys with `derived_fields`", format.QuoteAll(h.keyColumns), alsoTry)
}

func filledCells(cells []string) int {
	filled := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			filled++
		}
	}
	return filled
}

// columns turns the cells under one header into rows.
type columns struct {
	*pipeline
	header  []string
	loaded  []column  // in the order of an item's attributes
	unnamed []int     // positions that must be empty
	scratch item.Item // holds each row in turn
}

type column struct {
	name     string
	position int
	declared schema.Type
	isText   bool
	empty    item.Value
}

// newColumns settles all that the rows under a header have in common.
func (p *pipeline) newColumns(place Place, header []string) (*columns, error) {
	empty, err := p.input.CSV.emptyValue()
	if err = errors.Join(err, p.misspelled(header)); err != nil {
		return nil, place.Wrap(err)
	}
	for _, wanted := range p.keyColumns {
		if !slices.Contains(header, wanted) {
			return nil, place.Errorf("`csv.columns` lacks %q, which the table's keys need", wanted)
		}
	}
	p.unseen = slices.DeleteFunc(p.unseen, func(name string) bool { return slices.Contains(header, name) })
	c := &columns{pipeline: p, header: slices.Clone(header)}
	for position, name := range header {
		if strings.TrimSpace(name) == "" {
			name = ""
		}
		switch {
		case p.ignores(name):
		case name == "":
			c.unnamed = append(c.unnamed, position)
		default:
			c.add(column{name: name, position: position, declared: p.types[name], empty: empty})
		}
	}
	slices.SortStableFunc(c.loaded, func(a, b column) int { return strings.Compare(a.name, b.name) })
	for i, col := range c.loaded {
		if i > 0 && col.name == c.loaded[i-1].name {
			return nil, place.Errorf("the header has %q twice; rename one, or leave both out with `remove_fields`", col.name)
		}
		if err := (item.Item{{Name: col.name, Value: item.Null()}}).Validate(); err != nil {
			return nil, place.Wrap(err)
		}
	}
	c.scratch = make(item.Item, 0, len(c.loaded)+len(c.derived))
	return c, nil
}

// ignores reports whether a column's cells need not be read at all.
func (p *pipeline) ignores(name string) bool {
	if p.target.KeysOnly {
		return !slices.Contains(p.keyColumns, name)
	}
	feedsField := slices.ContainsFunc(p.derived, func(field derivedField) bool { return slices.Contains(field.placeholders, name) })
	return !feedsField && (item.IsReplication(name) || slices.Contains(p.input.RemoveFields, name))
}

func (c *columns) add(col column) {
	col.isText = col.declared.Kind() == schema.KindUndeclared || col.declared.Kind() == schema.KindString
	if (!col.isText && col.empty.Kind() == item.KindString) || slices.Contains(c.keyColumns, col.name) {
		col.empty = item.Value{}
	}
	if strings.TrimSpace(col.name) != col.name && !c.isMentioned(col.name) {
		c.warn(fmt.Sprintf("the header %q has blanks around it, which are part of the attribute's name; remove them, or name it in `schema` to keep them", col.name))
	}
	c.loaded = append(c.loaded, col)
}

// emitCells emits a row that has a cell for each column. For a sheet, typed holds the
// value of each cell that is not text.
func (c *columns) emitCells(place Place, cells []string, typed []item.Value) error {
	if len(c.header) > 1 && slices.Equal(cells[:len(c.header)], c.header) {
		return c.reject(place, errors.New("the row repeats the header; remove it, or unset `csv.columns` if the file has a header of its own"))
	}
	it := c.scratch
	size, allScalars := 0, true
	for i := range c.loaded {
		col := &c.loaded[i]
		var value item.Value
		switch text := cells[col.position]; {
		case c.isEmpty(col, text):
			value = col.empty
		case typed != nil && typed[col.position].Kind() != item.KindAbsent:
			value = c.convertCell(col, text, typed[col.position])
		case col.isText:
			value = item.String(text)
		default:
			value = col.declared.FromText(text, c.notation)
		}
		if value.Kind() != item.KindAbsent {
			it = append(it, item.Attr{Name: col.name, Value: value})
			size += len(col.name) + len(value.Text()) + 1
			allScalars = allScalars && value.Kind() <= item.KindNull
		}
	}
	row := c.finish(Row{Place: place, Item: it, FromCells: true}, allScalars && size <= item.MaxSize)
	for _, position := range c.unnamed {
		if strings.TrimSpace(cells[position]) != "" {
			row.Item, row.Err = nil, errUnnamed(position)
		}
	}
	return c.emit(row)
}

func errUnnamed(position int) error {
	return fmt.Errorf("column %d has a value but no name; give it a header, or leave it out with `remove_fields = [\"\"]`", position+1)
}

func (c *columns) isEmpty(col *column, text string) bool {
	nulls := c.input.CSV.NullValues
	if col.isText && len(nulls) == 0 {
		return text == ""
	}
	trimmed := strings.TrimSpace(text)
	return text == "" || (trimmed == "" && !col.isText) || slices.Contains(nulls, trimmed) || slices.Contains(nulls, text)
}

// convertCell converts a sheet's number, bool or error, whose text is as the sheet shows it.
func (c *columns) convertCell(col *column, text string, value item.Value) item.Value {
	switch kind := col.declared.Kind(); {
	case value.Kind() == item.KindInvalid:
		return value
	case kind == schema.KindString:
		return item.String(text)
	case kind == schema.KindList || kind == schema.KindSet:
		value = item.List([]item.Value{value}) // a sheet takes a list of one number for a number
	}
	return col.declared.Convert(value, c.notation)
}
