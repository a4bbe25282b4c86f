package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// rowErrors is all that is wrong with one row.
type rowErrors []error

func (f rowErrors) Error() string {
	const shown = 10
	var messages []string
	for _, fault := range f[:min(len(f), shown)] {
		messages = append(messages, fault.Error())
	}
	if len(f) > shown {
		messages = append(messages, fmt.Sprintf("%d more", len(f)-shown))
	}
	return strings.Join(messages, "; and ")
}

func (f rowErrors) Unwrap() []error { return f }

func (s *shaper) keyFaults(it item.Item) []error {
	var faults []error
	limits := [...]int{item.MaxPartitionKeyBytes, item.MaxSortKeyBytes}
	for i, key := range s.target.Layout.Keys.Attrs() {
		if err := key.Check(it.Get(key.Name), limits[i]); err != nil {
			faults = append(faults, s.explainKey(it, key.Name, inColumn(err)))
		}
	}
	return faults
}

// explainKey adds to a key's fault what would most likely resolve it.
func (s *shaper) explainKey(it item.Item, key string, cause error) error {
	for _, wanted := range columnsBehind(expression.Column(s.oldName(key)), s.derived) {
		if !isBlank(it.Get(s.newName(wanted))) || it.Get(key).Kind() == item.KindInvalid {
			continue
		}
		for _, attr := range it {
			if attr.Name != wanted && !s.isMentioned(attr.Name) && format.Fold(attr.Name) == format.Fold(wanted) {
				return fmt.Errorf("%w; %q differs from %q only in case or spaces", cause, attr.Name, wanted)
			}
		}
		if wanted != s.oldName(key) {
			return fmt.Errorf("%w; `derived_fields` needs a value in %q", cause, wanted)
		}
	}
	return cause
}

// checkAttributes returns the item as it is stored, and adds the faults of all but the table's keys.
func (s *shaper) checkAttributes(it item.Item, knownValid bool, faults []error) (item.Item, []error) {
	for _, name := range s.required {
		if value := it.Get(name); isBlank(value) || (value.Kind() == item.KindString && strings.TrimSpace(value.Text()) == "") {
			faults = append(faults, fmt.Errorf("column %q: it has no value, and `required_fields` names it", name))
		}
	}
	it = s.removeFields(it)
	for _, key := range s.indexKeys {
		value := it.Get(key.Name)
		if isBlank(value) {
			it = it.With(key.Name, item.Value{})
		} else if err := key.Check(value, key.maxBytes); err != nil && !blames(faults, key.Name) {
			faults = append(faults, fmt.Errorf("%w (a key of index %q)", inColumn(err), key.index))
		}
	}
	if knownValid {
		return it, faults
	}
	if err := it.Validate(); err != nil {
		return it, s.addValueFaults(it, faults, err)
	}
	return it, faults
}

// addValueFaults looks at each attribute alone, as Validate has told only the first fault.
func (s *shaper) addValueFaults(it item.Item, faults []error, first error) []error {
	if _, inAttribute := errors.AsType[*item.AttrError](first); !inAttribute {
		faults = append(faults, first)
	}
	earlier := faults
	for i, attr := range it {
		fault, inAttribute := errors.AsType[*item.AttrError](it[i : i+1].Validate())
		switch {
		case !inAttribute, blames(earlier, attr.Name):
		case attr.Name == s.ttlByDefault:
			faults = append(faults, fmt.Errorf("%w (the table's TTL attribute, which is `epoch_seconds` unless `schema` says otherwise)", inColumn(fault)))
		default:
			faults = append(faults, inColumn(fault))
		}
	}
	return faults
}

// blames reports whether one of the faults is in that attribute.
func blames(faults []error, name string) bool {
	return slices.ContainsFunc(faults, func(err error) bool {
		fault, inAttribute := errors.AsType[*item.AttrError](err)
		return inAttribute && fault.Attr == name
	})
}

func inColumn(err error) error {
	if _, inAttribute := errors.AsType[*item.AttrError](err); inAttribute {
		return fmt.Errorf("column %w", err)
	}
	return err
}

// printableError keeps control characters, which a file's name may hold, out of a message.
type printableError struct{ cause error }

func (e printableError) Error() string { return format.Printable(e.cause.Error()) }

func (e printableError) Unwrap() error { return e.cause }
