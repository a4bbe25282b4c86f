package source

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/schema"
)

// declareDerived moves each derived field's type from the column of that name to the field.
func (r *rules) declareDerived(in Input) {
	role := mention{text: "`derived_fields`"}
	for _, field := range r.derived {
		field.declared = r.types[field.name]
		delete(r.types, field.name)
		delete(r.mentionedIn, field.name)
	}
	for i, field := range r.derived {
		if field.isPath() {
			r.mentionedIn[field.name] = role
		}
		for _, h := range field.placeholders {
			user := expectation{user: fmt.Sprintf("`derived_fields` builds %q from", field.name), placeholder: h}
			field.columns = append(field.columns, r.declareReferences(h.references(), r.derived[:i], user)...)
			if h.expression != nil {
				r.guard(field.name)
			}
			if isBuilt(expression.Column(h.text), r.derived[:i]) {
				continue
			}
			r.mentionedIn[h.text] = role
			r.readColumns = append(r.readColumns, h.text)
			// A time that `schema` turns into seconds is no longer the number that was written.
			if in.Schema[h.text].Kind() != schema.KindEpochSeconds && (h.expression == nil || !strings.ContainsAny(h.text, ` "(`)) {
				r.spelledColumns = append(r.spelledColumns, h.text)
			}
		}
		if r.masks {
			r.guard(field.name)
		}
	}
}

// declareReferences notes what an expression or a name reads, and returns the columns that it needs.
func (r *rules) declareReferences(references []expression.Reference, earlier []*derivedField, wanted expectation) (columns []string) {
	argument, _, _ := strings.Cut(wanted.user, " ")
	for _, read := range references {
		// One test for null provides for every other use, but a mask must always find its attribute.
		wanted.isOptional = !read.IsMasked && slices.ContainsFunc(references, func(other expression.Reference) bool {
			return other.IsOptional && other.Path.Covers(read.Path)
		})
		root := read.Path.Root()
		if !isBuilt(read.Path, earlier) {
			r.mentionedIn[root] = mention{text: argument}
			r.readColumns = append(r.readColumns, root)
		}
		isDerived := slices.ContainsFunc(earlier, func(field *derivedField) bool { return field.name == root || read.Path.Covers(field.path) })
		if !isDerived && !wanted.isOptional && len(read.Path) == 1 {
			columns = append(columns, root)
		}
		if !isDerived || len(read.Path) > 1 {
			r.expect(read.Path, wanted)
		}
	}
	return columns
}

func (r *rules) declareRemovals() {
	for _, removed := range r.removed {
		path := removed.path.Under(r.oldName(removed.path.Root()))
		if name := r.oldName(removed.name); name != removed.name {
			path = expression.Column(name)
		}
		if r.masks {
			r.guard(r.oldName(removed.name))
		}
		if !slices.ContainsFunc(r.derived, func(field *derivedField) bool { return field.name == path.String() || path.Covers(field.path) }) {
			r.expect(path, expectation{user: "`remove_fields` names", removes: true})
		}
	}
}

func (r *rules) expect(path expression.Path, wanted expectation) {
	wanted.path = path
	if len(path) == 1 {
		r.expectedColumns = append(r.expectedColumns, &wanted)
	} else {
		r.expectedPaths = append(r.expectedPaths, &wanted)
	}
}

func (r *rules) guard(name string) { r.guardedByFold[format.Fold(name)] = name }
