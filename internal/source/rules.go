package source

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// rules is what the arguments and the table say about attributes, settled once.
type rules struct {
	reshaping
	keyColumns  []string               // A row needs these for its key.
	declared    map[string]schema.Type // This is `schema`, under the names that the columns have before `rename_fields`.
	types       map[string]schema.Type // A column's type comes from `schema`, or else from a key.
	indexKeys   []indexKey
	mentionedIn map[string]mention // It has each column that has a part to play.
	required    []string

	readColumns    []string // `where` and `derived_fields` read these.
	spelledColumns []string // A placeholder gives the numbers of these as they are written.
	ttlByDefault   string   // This is the TTL attribute, if `schema` does not type it.

	// standIns has, for each key column that an expression reads, the placeholders that read it.
	// A column that is called like such a placeholder takes its place.
	standIns map[string][]string

	// masks means that the rows may be real data, of which no part may pass by mistake.
	masks                          bool
	guardedByFold                  map[string]string // These names are replaced or removed.
	expectedColumns, expectedPaths []*expectation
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
	shape, err := parseReshaping(in)
	if err != nil {
		return rules{}, err
	}
	in.Schema = shape.underOldNames(in.Schema)
	r := rules{
		declared:  in.Schema,
		reshaping: shape, masks: shape.usesPseudonym || in.FromTable != nil || !target.hasKeys(),
		types: map[string]schema.Type{}, mentionedIn: map[string]mention{}, standIns: map[string][]string{}, guardedByFold: map[string]string{},
	}
	maps.Copy(r.types, in.Schema)
	r.mentionArguments(in)
	if !target.KeysOnly {
		r.indexKeys = slices.DeleteFunc(indexKeysOf(target.Layout), func(key indexKey) bool { return r.isRemoved(key.Name) || r.isRenamedAway(key.Name) })
	}
	for _, key := range r.indexKeys {
		role, name := mention{text: fmt.Sprintf("the key of index %q", key.index)}, r.oldName(key.Name)
		role.isSparse = !r.isMentioned(name) || r.mentionedIn[name].isSparse
		if err := r.declareKey(key.KeyAttr, role); err != nil {
			return rules{}, err
		}
	}
	if target.hasKeys() {
		if err := r.declareTableKeys(target); err != nil {
			return rules{}, err
		}
	}
	r.declareTTL(in, target.TTLAttribute)
	r.declareDerived(in)
	if r.where != nil {
		r.declareReferences(r.where.References, nil, expectation{user: whereReads})
	}
	if target.KeysOnly {
		maps.DeleteFunc(r.mentionedIn, func(name string, _ mention) bool { return r.ignoresInDelete(name) })
		maps.DeleteFunc(r.types, func(name string, _ schema.Type) bool { return r.ignoresInDelete(name) })
	} else {
		r.declareRemovals()
	}
	return r, r.checkKey(in.PseudonymKey)
}

func (t Target) hasKeys() bool { return t.Layout.Keys.Partition.Name != "" }

// underOldNames moves a type that `schema` gives to a new name, as types apply before `rename_fields`.
func (r *reshaping) underOldNames(types map[string]schema.Type) map[string]schema.Type {
	moved := maps.Clone(types)
	for _, one := range r.renames {
		if declared, isDeclared := types[one.to]; isDeclared && r.newName(one.to) == one.to {
			delete(moved, one.to)
			if _, hasOwn := types[one.from]; !hasOwn {
				moved[one.from] = declared
			}
		}
	}
	return moved
}

func (r *rules) mentionArguments(in Input) {
	for _, name := range in.RequiredFields {
		r.mentionedIn[r.oldName(name)] = mention{text: "`required_fields`"}
		r.required = append(r.required, r.newName(r.oldName(name)))
	}
	if in.LabelField != "" {
		r.mentionedIn[in.LabelField] = argument("label_field")
	}
	for _, removed := range r.removed {
		r.mentionedIn[r.oldName(removed.name)] = mention{text: "`remove_fields`"}
	}
	for _, one := range r.renames {
		r.mentionedIn[one.from] = argument("rename_fields")
	}
	for name := range in.Schema {
		r.mentionedIn[name] = argument("schema")
	}
}

func (r *rules) declareTableKeys(target Target) error {
	var feeding []*derivedField
	for _, key := range target.Layout.Keys.Attrs() {
		switch {
		case r.isRemoved(key.Name):
			return fmt.Errorf("`remove_fields` names %q, which is a key of the table", key.Name)
		case r.isRenamedAway(key.Name):
			return fmt.Errorf("`rename_fields` renames %q, which is a key of the table; to copy it, use `derived_fields`", key.Name)
		}
		if err := r.declareKey(key, mention{text: "the table's key"}); err != nil {
			return err
		}
		path := expression.Column(r.oldName(key.Name))
		r.keyColumns = appendMissing(r.keyColumns, columnsBehind(path, r.derived)...)
		feeding = append(feeding, slices.DeleteFunc(slices.Clone(r.derived), func(field *derivedField) bool { return field.name != path.Root() })...)
	}
	for i := 0; i < len(feeding); i++ {
		for _, field := range r.derived {
			if feeding[i].follows(field) && !slices.Contains(feeding, field) {
				feeding = append(feeding, field)
			}
		}
		r.noteStandIns(feeding[i])
	}
	if target.KeysOnly {
		r.derived = slices.DeleteFunc(r.derived, func(field *derivedField) bool { return !slices.Contains(feeding, field) })
	}
	return nil
}

func (r *rules) noteStandIns(field *derivedField) {
	for _, h := range field.placeholders {
		for _, read := range h.references() {
			if h.expression != nil {
				r.standIns[read.Path.Root()] = append(r.standIns[read.Path.Root()], h.text)
			}
		}
	}
}

// namesFor returns the names of the columns that can serve as a key column.
func (r *rules) namesFor(keyColumn string) []string {
	return append([]string{keyColumn}, r.standIns[keyColumn]...)
}

func indexKeysOf(layout item.Layout) []indexKey {
	var keys []indexKey
	for _, name := range slices.Sorted(maps.Keys(layout.Indexes)) {
		for _, attr := range layout.Indexes[name].Partition {
			keys = append(keys, indexKey{attr, name, item.MaxPartitionKeyBytes})
		}
		for _, attr := range layout.Indexes[name].Sort {
			keys = append(keys, indexKey{attr, name, item.MaxSortKeyBytes})
		}
	}
	return keys
}

func (r *rules) declareKey(key item.KeyAttr, role mention) error {
	name := r.oldName(key.Name)
	declared, isDeclared := r.types[name]
	if !isDeclared {
		r.types[name] = schema.Of(key.Kind)
	} else if declared.Stored() != key.Kind {
		return fmt.Errorf("`schema` declares %q as %s, but %s is a %s", name, declared, role, key.Kind)
	}
	r.mentionByTable(name, role)
	return nil
}

// mentionByTable records that the table names an attribute. Such a name is never a path.
func (r *rules) mentionByTable(name string, role mention) {
	r.mentionedIn[name] = role
	for _, field := range r.derived {
		if field.name == name {
			field.path = expression.Column(name)
		}
	}
}

// columnsBehind returns the columns without which the path has no value. It follows the
// derived fields, each of which uses only earlier ones.
func columnsBehind(path expression.Path, derived []*derivedField) []string {
	i := slices.IndexFunc(derived, func(field *derivedField) bool { return field.covers(path) })
	if i < 0 {
		return []string{path.Root()}
	}
	var columns []string
	for _, h := range derived[i].placeholders {
		for _, read := range h.references() {
			if !read.IsOptional {
				columns = appendMissing(columns, columnsBehind(read.Path, derived[:i])...)
			}
		}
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
func (r *rules) declareTTL(in Input, attribute string) {
	name := r.oldName(attribute)
	_, inSchema := in.Schema[name]
	asKey, isKey := r.types[name]
	if name == "" || inSchema || r.isRemoved(attribute) || r.isRenamedAway(attribute) || (isKey && asKey.Stored() != item.KindNumber) {
		return
	}
	r.types[name], r.ttlByDefault = schema.EpochSeconds, attribute
	if !r.isMentioned(name) {
		r.mentionByTable(name, mention{text: "the table's TTL attribute", isSparse: true})
	}
}

func (r *rules) isIndexKey(name string) bool {
	return slices.ContainsFunc(r.indexKeys, func(key indexKey) bool { return key.Name == r.newName(name) })
}

func (r *rules) keepsSpelling(name string) bool { return slices.Contains(r.spelledColumns, name) }

// ignores reports whether a column's values need not be read at all.
func (p *pipeline) ignores(name string) bool {
	if p.target.KeysOnly {
		return p.ignoresInDelete(name)
	}
	isLeftOut := item.IsReplication(name) || p.isRemoved(p.newName(name))
	return isLeftOut && !slices.Contains(p.readColumns, name) && !slices.Contains(p.required, p.newName(name))
}

func (r *rules) ignoresInDelete(name string) bool {
	return !slices.Contains(r.keyColumns, name) && !slices.Contains(r.readColumns, name)
}
