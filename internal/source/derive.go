package source

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// derivedField builds an attribute from a template, such as USER#{id}.
type derivedField struct {
	name         string
	literals     []string // one before each placeholder, and one after the last
	placeholders []string
	columns      []string // the placeholders that are not other derived fields
	declared     schema.Type
}

// parseDerivedFields returns the fields in an order in which each follows those that it uses.
func parseDerivedFields(templates map[string]string) ([]derivedField, error) {
	var ordered []derivedField
	done := map[string]bool{}
	var add func(name string, users []string) error
	add = func(name string, users []string) error {
		template, isDerived := templates[name]
		switch {
		case !isDerived || done[name]:
			return nil
		case name == "":
			return errors.New("`derived_fields` has an empty name")
		case slices.Contains(users, name):
			return fmt.Errorf("`derived_fields` %s are built from each other", format.QuoteAll(users))
		}
		field, err := parseTemplate(template)
		if err != nil {
			return fmt.Errorf("`derived_fields` %q: %w", name, err)
		}
		for _, placeholder := range field.placeholders {
			if placeholder == name {
				continue // its own name stands for the column that it replaces
			}
			if err := add(placeholder, append(users, name)); err != nil {
				return err
			}
		}
		field.name, done[name] = name, true
		ordered = append(ordered, field)
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		if err := add(name, nil); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

func parseTemplate(template string) (derivedField, error) {
	var field derivedField
	var literal []byte
	for rest := template; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			literal, rest = append(literal, rest[0]), rest[2:]
		case rest[0] == '{' || rest[0] == '}':
			name, after, closed := strings.Cut(rest[1:], "}")
			if rest[0] == '}' || !closed || name == "" || strings.Contains(name, "{") {
				return derivedField{}, errors.New("write a placeholder as {name}, and a brace that is text as {{ or }}")
			}
			field.literals = append(field.literals, string(literal))
			field.placeholders = append(field.placeholders, name)
			literal, rest = nil, after
		default:
			literal, rest = append(literal, rest[0]), rest[1:]
		}
	}
	field.literals = append(field.literals, string(literal))
	return field, nil
}

// build returns the field's value, which is absent if a placeholder has none. Spelled has
// the row's values as their source writes or shows them.
func (f *derivedField) build(row, spelled item.Item, notation schema.Notation) item.Value {
	text := make([]byte, 0, 128)
	for i, name := range f.placeholders {
		text = append(text, f.literals[i]...)
		value := row.Get(name)
		if shown := spelled.Get(name); shown.Kind() != item.KindAbsent && f.isText() {
			value = shown
		}
		switch {
		case isBlank(value):
			return item.Value{}
		case value.Kind() == item.KindInvalid:
			return item.Invalid(fmt.Errorf("built from %q: %w", name, value.Err()))
		case value.Kind() == item.KindBinary:
			text = base64.StdEncoding.AppendEncode(text, []byte(value.Text()))
		case value.Kind() == item.KindNumber:
			digits := f.spell(value, spelled.Get(name))
			text = append(text, digits...)
			if item.Number(digits).Equal(value) {
				notation.DecimalSeparator, notation.Seen = ".", nil
			}
		case value.Kind() == item.KindString || value.Kind() == item.KindBool:
			text = append(text, value.Text()...)
		default:
			return item.Invalid(fmt.Errorf("built from %q, a %s, which has no text", name, value.Kind()))
		}
	}
	return f.declared.FromText(string(append(text, f.literals[len(f.placeholders)]...)), notation)
}

func (f *derivedField) isText() bool {
	return f.declared.Kind() == schema.KindUndeclared || f.declared.Kind() == schema.KindString
}

// spell gives a field of another type a number as its source has it, unless the field only converts that number.
func (f *derivedField) spell(number, spelled item.Value) string {
	isAlone := len(f.placeholders) == 1 && f.literals[0] == "" && f.literals[1] == ""
	if spelled.Kind() != item.KindString || isAlone {
		return number.Text()
	}
	return spelled.Text()
}

// isBlank reports whether the value is absent, null or of no length.
func isBlank(value item.Value) bool {
	return value.Kind() <= item.KindNull && value.Text() == ""
}
