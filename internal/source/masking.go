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

// This file has the checks that keep a value from passing through because an argument misses it.

// ErrNoPseudonymKey is the error of an input that uses pseudonym() without a key.
var ErrNoPseudonymKey = errors.New("pseudonym() needs a secret: set `pseudonym_key` in the provider block")

// ErrUnmasked marks arguments that would store a pseudonym beside its original.
var ErrUnmasked = errors.New("the original would be written too")

func (r *reshaping) checkKey(key expression.Key) error {
	if r.usesPseudonym && key == "" {
		return ErrNoPseudonymKey
	}
	return nil
}

func (r *reshaping) checkRemovedNames() error {
	for _, removed := range r.removed {
		for _, name := range []string{removed.name, removed.path.Root()} {
			if r.isRenamedAway(name) {
				return fmt.Errorf("`remove_fields` names %q, but by then `rename_fields` has made %q of %q; use the new name", removed.name, r.newName(name), name)
			}
		}
	}
	return nil
}

// checkMaskedAreReplaced refuses a pseudonym that would be stored beside its original, as under a misspelt name.
func (r *reshaping) checkMaskedAreReplaced() error {
	for _, h := range r.placeholders() {
		for _, read := range h.references() {
			renamed := read.Path.Under(r.newName(read.Path.Root()))
			isReplaced := slices.ContainsFunc(r.derived, func(field *derivedField) bool { return field.covers(read.Path) })
			isRemoved := slices.ContainsFunc(r.removed, func(removed destination) bool { return removed.covers(renamed) })
			if read.IsMasked && !isReplaced && !isRemoved {
				return fmt.Errorf("`derived_fields` gives %q to pseudonym(), but %w; give the derived field that very name, or name it in `remove_fields`, "+
					"or keep it on purpose with a derived field that copies it to itself", read.Path, ErrUnmasked)
			}
		}
	}
	return nil
}

const whereReads = "`where` reads"

// expectation is an attribute that an argument names, and that some row should therefore have.
type expectation struct {
	path        expression.Path
	user        string       // It starts the message, as in "`where` reads".
	placeholder *placeholder // If set, a column of the placeholder's own name meets the expectation.
	removes     bool
	isOptional  bool
	isMet       bool
	hadParent   bool // Some row had a map or a list in the path's column.
}

// noteFound looks for the paths that no row has had yet. Columns are noted as their names are read.
func (s *shaper) noteFound(it item.Item) {
	for _, wanted := range s.expectedPaths {
		switch {
		case wanted.isMet:
		case wanted.removes:
			_, wanted.isMet = wanted.path.Set(it, item.Value{})
			wanted.hadParent = wanted.hadParent || hasParent(it, wanted.path)
		default:
			wanted.isMet = wanted.path.Get(it).Kind() != item.KindAbsent
		}
	}
}

// learnFrom adds what a copy of the rules has noted of its share of the rows.
func (r *rules) learnFrom(copied *rules) {
	for i, theirs := range copied.expectedPaths {
		ours := r.expectedPaths[i]
		ours.isMet, ours.hadParent = ours.isMet || theirs.isMet, ours.hadParent || theirs.hadParent
	}
	for i, theirs := range copied.derived {
		r.derived[i].usedAsPath = r.derived[i].usedAsPath || theirs.usedAsPath
	}
	ours := r.placeholders()
	for i, theirs := range copied.placeholders() {
		ours[i].gaveValue = ours[i].gaveValue || theirs.gaveValue
	}
}

// checkExpectations reports the attributes that the arguments name and that no row had.
func (p *pipeline) checkExpectations() error {
	for _, wanted := range slices.Concat(p.expectedColumns, p.expectedPaths) {
		name := wanted.path.String()
		isColumn := p.hasSeen(name) && (len(wanted.path) == 1 || wanted.removes)
		if wanted.isMet || isColumn || (wanted.placeholder != nil && p.hasSeen(wanted.placeholder.text)) {
			continue
		}
		_, isVouchedFor := p.declared[name]
		isStrict := p.masks || wanted.hadParent
		message := fmt.Sprintf("%s %q, which no row has", wanted.user, name)
		switch {
		case wanted.placeholder != nil && wanted.placeholder.doubt != nil:
			return fmt.Errorf("%s, and %w", message, wanted.placeholder.doubt)
		case wanted.isOptional && p.target.KeysOnly && !isVouchedFor:
			return fmt.Errorf("%s, so a test for null would hold of every row; correct the name, or declare it in `schema`", message)
		case wanted.isOptional, wanted.removes && !isStrict, isVouchedFor && (wanted.placeholder == nil || wanted.placeholder.expression != nil):
			p.warn(message)
		case len(wanted.path) > 1 && !wanted.removes:
			return fmt.Errorf("%s; correct the path, or write row[%q] for a column of that name", message, name)
		default:
			return fmt.Errorf("%s; correct the name", message)
		}
	}
	return p.checkLateColumns()
}

// checkLateColumns refuses an input whose first rows gave a name another meaning than later ones.
func (p *pipeline) checkLateColumns() error {
	for _, field := range p.derived {
		if field.usedAsPath && p.hasSeen(field.name) {
			return fmt.Errorf("`derived_fields` %[1]q is a path in the first rows, but a column in a later one; write row[%[1]q] for the column", field.name)
		}
		for _, h := range field.placeholders {
			if h.gaveValue && p.hasSeen(h.text) {
				return fmt.Errorf("{%[1]s} in `derived_fields` is an expression in the first rows, but a column in a later one; "+
					"write {row[%[1]q]} for the column or {(%[1]s)} for the expression", h.text)
			}
		}
	}
	return nil
}

// lookalikeFaults finds the attributes that a mask has missed only for their case or their spaces.
func (s *shaper) lookalikeFaults(it item.Item) (faults []error) {
	for i := 0; i < len(it) && len(s.guardedByFold) > 0; i++ {
		name := it[i].Name
		guarded, isKnown := s.lookalikes[name]
		if !isKnown {
			if !s.isDealtWith(name) {
				guarded = s.guardedByFold[format.Fold(name)]
			}
			if len(s.lookalikes) < maxPlainNames {
				s.lookalikes[strings.Clone(name)] = guarded // The name shares the memory of its whole row.
			}
		}
		if guarded != "" {
			faults = append(faults, fmt.Errorf("column %q differs only in case or spaces from %q, and would pass through unchanged; "+
				"name it in `remove_fields` or `derived_fields`", name, guarded))
		}
	}
	return faults
}

// isDealtWith reports whether the arguments show that the user knows of the column. Under a
// mask it is not enough to mention it, as `schema` or an expression may.
func (s *shaper) isDealtWith(name string) bool {
	isDerived := slices.ContainsFunc(s.derived, func(field *derivedField) bool { return field.path.Root() == name || field.name == name })
	return isDerived || s.isRemoved(s.newName(name)) || s.newName(name) != name || (s.isMentioned(name) && !s.masks)
}
