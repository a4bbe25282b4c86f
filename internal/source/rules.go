package source

import (
	"fmt"
	"maps"
	"slices"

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

	spelledColumns []string // whose numbers a placeholder gives as they are written
	ttlByDefault   string   // the TTL attribute, if `schema` does not type it
}

// mention is what names a column: an argument, or a key of the table or of an index.
type mention struct {
	text       string
	isArgument bool
	isSparse   bool // Only the table names it, and an item may lack it.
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
	for _, name := range in.RequiredFields {
		r.mentionedIn[name] = mention{text: "`required_fields`"}
	}
	if in.LabelField != "" {
		r.mentionedIn[in.LabelField] = argument("label_field")
	}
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
		role := mention{text: fmt.Sprintf("the key of index %q", key.index)}
		role.isSparse = !r.isMentioned(key.Name) || r.mentionedIn[key.Name].isSparse
		if err := r.declareKey(key.KeyAttr, role); err != nil {
			return rules{}, err
		}
	}
	for _, key := range target.Layout.Keys.Attrs() {
		if slices.Contains(in.RemoveFields, key.Name) {
			return rules{}, fmt.Errorf("`remove_fields` names %q, which is a key of the table", key.Name)
		}
		if err := r.declareKey(key, mention{text: "the table's key"}); err != nil {
			return rules{}, err
		}
		r.keyColumns = appendMissing(r.keyColumns, columnsBehind(key.Name, r.derived)...)
	}
	r.declareTTL(in, target.TTLAttribute)
	r.declareDerived(in)
	if target.KeysOnly {
		maps.DeleteFunc(r.mentionedIn, func(name string, _ mention) bool { return !slices.Contains(r.keyColumns, name) })
		maps.DeleteFunc(r.types, func(name string, _ schema.Type) bool { return !slices.Contains(r.keyColumns, name) })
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

func (r *rules) declareKey(key item.KeyAttr, role mention) error {
	declared, isDeclared := r.types[key.Name]
	if !isDeclared {
		r.types[key.Name] = schema.Of(key.Kind)
	} else if declared.Stored() != key.Kind {
		return fmt.Errorf("`schema` declares %q as %s, but %s is a %s", key.Name, declared, role, key.Kind)
	}
	r.mentionedIn[key.Name] = role
	return nil
}

// columnsBehind follows an attribute through the derived fields, which use only earlier ones.
func columnsBehind(name string, derived []derivedField) []string {
	i := slices.IndexFunc(derived, func(field derivedField) bool { return field.name == name })
	if i < 0 {
		return []string{name}
	}
	var columns []string
	for _, placeholder := range derived[i].placeholders {
		columns = appendMissing(columns, columnsBehind(placeholder, derived[:i])...)
	}
	return columns
}

func appendMissing(to []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(to, name) {
			to = append(to, name)
		}
	}
	return to
}

// declareTTL makes the TTL attribute a time in seconds, the only form that DynamoDB expires.
func (r *rules) declareTTL(in Input, name string) {
	_, inSchema := in.Schema[name]
	asKey, isKey := r.types[name]
	if name == "" || inSchema || slices.Contains(in.RemoveFields, name) || (isKey && asKey.Stored() != item.KindNumber) {
		return
	}
	r.types[name], r.ttlByDefault = schema.EpochSeconds, name
	if !r.isMentioned(name) {
		r.mentionedIn[name] = mention{text: "the table's TTL attribute", isSparse: true}
	}
}

// declareDerived moves each derived field's type from the column of that name to the field.
func (r *rules) declareDerived(in Input) {
	built := map[string]bool{}
	for i := range r.derived {
		field := &r.derived[i]
		field.declared = r.types[field.name]
		delete(r.types, field.name)
		delete(r.mentionedIn, field.name)
		for _, placeholder := range field.placeholders {
			if built[placeholder] {
				continue
			}
			r.mentionedIn[placeholder] = argument("derived_fields")
			field.columns = append(field.columns, placeholder)
			// A time that `schema` turns into seconds is no longer the number that was written.
			if in.Schema[placeholder].Kind() != schema.KindEpochSeconds {
				r.spelledColumns = append(r.spelledColumns, placeholder)
			}
		}
		built[field.name] = true
	}
}

func (r *rules) isIndexKey(name string) bool {
	return slices.ContainsFunc(r.indexKeys, func(key indexKey) bool { return key.Name == name })
}

func (r *rules) keepsSpelling(name string) bool { return slices.Contains(r.spelledColumns, name) }

// ignores reports whether a column's values need not be read at all.
func (p *pipeline) ignores(name string) bool {
	if p.target.KeysOnly {
		return !slices.Contains(p.keyColumns, name)
	}
	feedsField := slices.ContainsFunc(p.derived, func(field derivedField) bool { return slices.Contains(field.columns, name) })
	isLeftOut := item.IsReplication(name) || slices.Contains(p.input.RemoveFields, name)
	return isLeftOut && !feedsField && !slices.Contains(p.input.RequiredFields, name)
}
