package source

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// derivedField builds an attribute, or a part of one, from a template.
type derivedField struct {
	destination
	template
	columns  []string // These are what it reads and needs, apart from other derived fields.
	declared schema.Type
}

// parseDerivedFields returns the fields in an order in which each follows those that it uses.
func parseDerivedFields(templates map[string]string, settings expression.Settings) ([]*derivedField, error) {
	var fields, ordered []*derivedField
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		parsed, err := parseTemplate(templates[name], settings)
		field := &derivedField{destination: parseDestination(name), template: parsed}
		switch {
		case name == "":
			return nil, errors.New("`derived_fields` has an empty name")
		case field.path.HasWildcard():
			return nil, fmt.Errorf("`derived_fields` %q cannot have [*]; build the whole list with a `for` expression", name)
		case err != nil:
			return nil, fmt.Errorf("`derived_fields` %q: %w", name, err)
		}
		fields = append(fields, field)
	}
	var add func(field *derivedField, users []string) error
	add = func(field *derivedField, users []string) error {
		switch {
		case slices.Contains(ordered, field):
			return nil
		case slices.Contains(users, field.name):
			return fmt.Errorf("`derived_fields` %s are built from each other", format.QuoteAll(users))
		}
		for _, other := range fields {
			if field.follows(other) {
				if err := add(other, append(users, field.name)); err != nil {
					return err
				}
			}
		}
		ordered = append(ordered, field)
		return nil
	}
	for _, field := range fields {
		if err := add(field, nil); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// follows reports whether f reads what other builds, or is a part of it. A field's own name
// stands for the value that it replaces.
func (f *derivedField) follows(other *derivedField) bool {
	if f.path.Covers(other.path) {
		return false
	}
	return other.path.Covers(f.path) || slices.ContainsFunc(f.placeholders, func(h *placeholder) bool {
		return h.text == other.name || slices.ContainsFunc(h.references(), func(r expression.Reference) bool { return other.overlaps(r.Path) })
	})
}

func isBuilt(path expression.Path, derived []*derivedField) bool {
	return slices.ContainsFunc(derived, func(field *derivedField) bool { return field.covers(path) })
}

func (s *shaper) derive(it item.Item) item.Item {
	for _, field := range s.derived {
		s.noteFound(it)
		value := s.build(field, it)
		if value.Kind() == item.KindAbsent && field.path.EndsInIndex() && field.path.Get(it).Kind() != item.KindAbsent {
			value = item.Null() // To remove the element would shift the others past their own fields.
		}
		s.builtBytes += item.Item{{Value: value}}.Size()
		it = s.set(it, &field.destination, value)
		s.row.spelled = s.row.spelled.With(field.name, item.Value{})
	}
	return it
}

func (s *shaper) isExpression(h *placeholder) bool { return h.expression != nil && !s.hasSeen(h.text) }

// placeholderValue returns a placeholder's value, and that value as its source writes or shows it.
func (s *shaper) placeholderValue(h *placeholder, row item.Item) (value, spelled item.Value) {
	if !s.isExpression(h) {
		return row.Get(h.text), s.row.spelled.Get(h.text)
	}
	value, err := h.expression.Value(row)
	if err != nil {
		s.noteFailure(err)
		return item.Invalid(err), item.Value{}
	}
	h.gaveValue = h.gaveValue || !isBlank(value)
	return value, item.Value{}
}

// build returns the field's value, which is absent if a placeholder has none.
func (s *shaper) build(f *derivedField, row item.Item) item.Value {
	text, notation := make([]byte, 0, 128), s.notation
	for i, h := range f.placeholders {
		text = append(text, f.literals[i]...)
		value, spelled := s.placeholderValue(h, row)
		if spelled.Kind() != item.KindAbsent && f.isText() {
			value = spelled
		}
		switch {
		case isBlank(value):
			return item.Value{}
		case value.Kind() == item.KindInvalid && s.isExpression(h):
			return value
		case value.Kind() == item.KindInvalid:
			return item.Invalid(fmt.Errorf("built from %q: %w", h.text, value.Err()))
		case f.isAlone() && s.isExpression(h):
			return f.declared.Convert(value, notation)
		case value.Kind() == item.KindBinary:
			text = base64.StdEncoding.AppendEncode(text, []byte(value.Text()))
		case value.Kind() == item.KindNumber:
			digits := f.spell(value, spelled)
			text = append(text, digits...)
			if item.Number(digits).Equal(value) {
				notation.DecimalSeparator, notation.Seen = ".", nil
			}
		case value.Kind() == item.KindString || value.Kind() == item.KindBool:
			text = append(text, value.Text()...)
		default:
			return item.Invalid(fmt.Errorf("built from %q, a %s, which has no text", h.text, value.Kind()))
		}
	}
	return f.declared.FromText(string(append(text, f.literals[len(f.placeholders)]...)), notation)
}

func (f *derivedField) isText() bool {
	return f.declared.Kind() == schema.KindUndeclared || f.declared.Kind() == schema.KindString
}

// spell gives a field of another type a number as its source has it, unless the field only converts that number.
func (f *derivedField) spell(number, spelled item.Value) string {
	if spelled.Kind() != item.KindString || f.isAlone() {
		return number.Text()
	}
	return spelled.Text()
}

// isBlank reports whether the value is absent, null or of no length.
func isBlank(value item.Value) bool {
	return value.Kind() <= item.KindNull && value.Text() == ""
}
