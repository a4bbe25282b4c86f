package source

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// rules is what the arguments and the table say about attributes, settled once.
type rules struct {
	keyColumns  []string               // what a row needs for its key
	types       map[string]schema.Type // of columns: from `schema`, or else from keys
	derived     []derivedField
	indexKeys   []indexKey
	mentionedIn map[string]mention // each column that has a part to play, to what names it
}

// mention is what names a column: an argument, or a key of the table or of an index.
type mention struct {
	text       string
	isArgument bool
}

func argument(name string) mention { return mention{text: "`" + name + "`", isArgument: true} }

func (m mention) String() string { return m.text }

func (r *rules) isMentioned(name string) bool {
	_, mentioned := r.mentionedIn[name]
	return mentioned
}

type indexKey struct {
	item.KeyAttr
	index    string
	maxBytes int
}

func newRules(in Input, target Target) (rules, error) {
	derived, err := parseDerivedFields(in.DerivedFields)
	if err != nil {
		return rules{}, err
	}
	r := rules{derived: derived, types: map[string]schema.Type{}, mentionedIn: map[string]mention{}}
	maps.Copy(r.types, in.Schema)
	for _, name := range in.RemoveFields {
		r.mentionedIn[name] = argument("remove_fields")
	}
	for name := range in.Schema {
		r.mentionedIn[name] = argument("schema")
	}
	if !target.KeysOnly {
		r.indexKeys = indexKeysOf(target.Layout, in.RemoveFields)
	}
	for _, key := range r.indexKeys {
		if err := r.declareKey(key.KeyAttr, fmt.Sprintf("the key of index %q", key.index)); err != nil {
			return rules{}, err
		}
	}
	for _, key := range target.Layout.Keys.Attrs() {
		if slices.Contains(in.RemoveFields, key.Name) {
			return rules{}, fmt.Errorf("`remove_fields` names %q, which is a key of the table", key.Name)
		}
		if err := r.declareKey(key, "the table's key"); err != nil {
			return rules{}, err
		}
		r.addKeyColumns(key.Name, r.derived)
	}
	r.declareDerived()
	if target.KeysOnly {
		maps.DeleteFunc(r.mentionedIn, func(name string, _ mention) bool { return !slices.Contains(r.keyColumns, name) })
	}
	return r, nil
}

func indexKeysOf(layout item.Layout, removed []string) []indexKey {
	var keys []indexKey
	for _, name := range slices.Sorted(maps.Keys(layout.Indexes)) {
		for _, attr := range layout.Indexes[name].Partition {
			keys = append(keys, indexKey{attr, name, item.MaxPartitionKeyBytes})
		}
		for _, attr := range layout.Indexes[name].Sort {
			keys = append(keys, indexKey{attr, name, item.MaxSortKeyBytes})
		}
	}
	return slices.DeleteFunc(keys, func(key indexKey) bool { return slices.Contains(removed, key.Name) })
}

func (r *rules) declareKey(key item.KeyAttr, role string) error {
	declared, isDeclared := r.types[key.Name]
	if !isDeclared {
		r.types[key.Name] = schema.Of(key.Kind)
	} else if declared.Stored() != key.Kind {
		return fmt.Errorf("`schema` declares %q as %s, but %s is a %s", key.Name, declared, role, key.Kind)
	}
	r.mentionedIn[key.Name] = mention{text: role}
	return nil
}

// addKeyColumns follows a key through the derived fields, which use only earlier ones.
func (r *rules) addKeyColumns(name string, derived []derivedField) {
	i := slices.IndexFunc(derived, func(field derivedField) bool { return field.name == name })
	if i >= 0 {
		for _, placeholder := range derived[i].placeholders {
			r.addKeyColumns(placeholder, derived[:i])
		}
	} else if !slices.Contains(r.keyColumns, name) {
		r.keyColumns = append(r.keyColumns, name)
	}
}

// declareDerived moves each derived field's type from the column of that name to the field.
func (r *rules) declareDerived() {
	built := map[string]bool{}
	for i := range r.derived {
		field := &r.derived[i]
		field.declared = r.types[field.name]
		delete(r.types, field.name)
		delete(r.mentionedIn, field.name)
		for _, placeholder := range field.placeholders {
			if !built[placeholder] {
				r.mentionedIn[placeholder] = argument("derived_fields")
			}
		}
		built[field.name] = true
	}
}

// misspelled finds a name that differs only in case or spaces from one that is
// mentioned but missing, and returns the error that says so.
func (r *rules) misspelled(names []string) error {
	folded := map[string]string{}
	for _, name := range names {
		if !r.isMentioned(name) && name != "" {
			folded[format.Fold(name)] = name
		}
	}
	for _, wanted := range slices.Sorted(maps.Keys(r.mentionedIn)) {
		if name, found := folded[format.Fold(wanted)]; found && !slices.Contains(names, wanted) {
			return fmt.Errorf("the column %q differs only in case or spaces from %q in %s; make them the same", name, wanted, r.mentionedIn[wanted])
		}
	}
	return nil
}
