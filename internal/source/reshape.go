package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// reshaping is `where`, `derived_fields`, `rename_fields` and `remove_fields`, which apply in that order.
type reshaping struct {
	where   *expression.Expression
	derived []*derivedField
	renames []rename
	removed []destination

	usesPseudonym bool
}

type rename struct{ from, to string }

// destination is a name in `derived_fields` or `remove_fields`. It is a path unless the input has a column of that name.
type destination struct {
	name       string
	path       expression.Path
	usedAsPath bool
}

func parseDestination(name string) destination {
	path := expression.ParsePath(name)
	if len(path) == 1 {
		name = path.Root()
	}
	return destination{name: name, path: path}
}

func (d *destination) isPath() bool { return len(d.path) > 1 }

// covers reports whether the destination is the path, or has it as a part.
func (d *destination) covers(path expression.Path) bool {
	return d.name == path.Root() || d.path.Covers(path)
}

func (d *destination) overlaps(path expression.Path) bool {
	return d.covers(path) || path.Covers(d.path)
}

func parseReshaping(in Input) (r reshaping, err error) {
	settings := expression.Settings{Key: in.PseudonymKey, DecimalSeparator: in.CSV.DecimalSeparator}
	if in.Where != "" {
		r.where, err = expression.Parse(in.Where, settings)
		if err != nil {
			return r, fmt.Errorf("`where` is not a valid expression: %w", err)
		}
		r.usesPseudonym = r.where.UsesPseudonym
	}
	r.derived, err = parseDerivedFields(in.DerivedFields, settings)
	if err != nil {
		return r, err
	}
	for _, h := range r.placeholders() {
		r.usesPseudonym = r.usesPseudonym || (h.expression != nil && h.expression.UsesPseudonym)
	}
	for _, from := range slices.Sorted(maps.Keys(in.RenameFields)) {
		to := in.RenameFields[from]
		switch {
		case from == "" || to == "":
			return r, errors.New("`rename_fields` has an empty name")
		case r.oldName(to) != to:
			return r, fmt.Errorf("`rename_fields` gives both %q and %q the name %q", r.oldName(to), from, to)
		}
		r.renames = append(r.renames, rename{from, to})
	}
	for _, name := range in.RemoveFields {
		r.removed = append(r.removed, parseDestination(name))
	}
	slices.SortStableFunc(r.removed, func(a, b destination) int { return expression.LaterFirst(a.path, b.path) })
	r.removed = slices.CompactFunc(r.removed, func(a, b destination) bool { return a.name == b.name })
	return r, errors.Join(r.checkRemovedNames(), r.checkMaskedAreReplaced())
}

func (r *reshaping) placeholders() (all []*placeholder) {
	for _, field := range r.derived {
		all = append(all, field.placeholders...)
	}
	return all
}

// oldName returns the name that an attribute has before `rename_fields`.
func (r *reshaping) oldName(name string) string {
	if i := slices.IndexFunc(r.renames, func(one rename) bool { return one.to == name }); i >= 0 {
		return r.renames[i].from
	}
	return name
}

// newName returns the name that an attribute has after `rename_fields`.
func (r *reshaping) newName(name string) string {
	if i := slices.IndexFunc(r.renames, func(one rename) bool { return one.from == name }); i >= 0 {
		return r.renames[i].to
	}
	return name
}

// isRenamedAway reports whether no attribute has the name after `rename_fields`, though one had it before.
func (r *reshaping) isRenamedAway(name string) bool {
	return r.newName(name) != name && r.oldName(name) == name
}

func (r *reshaping) isRemoved(name string) bool {
	return slices.ContainsFunc(r.removed, func(removed destination) bool { return removed.name == name })
}

func (r *reshaping) isEmpty() bool {
	return r.where == nil && len(r.derived)+len(r.renames)+len(r.removed) == 0
}

// CheckReshaping reports what is wrong with the reshaping arguments alone. Its warnings
// are about placeholders that may be either a faulty expression or the name of a column.
func (in Input) CheckReshaping() (warnings []string, err error) {
	r, err := parseReshaping(in)
	for _, h := range r.placeholders() {
		if h.doubt != nil {
			warnings = append(warnings, h.doubt.Error())
		}
	}
	return warnings, err
}

// WithPseudonymKey gives the input the provider's key, if it uses pseudonym(). No other input changes with the key.
func (in Input) WithPseudonymKey(key expression.Key) (Input, error) {
	r, err := parseReshaping(in)
	if err != nil || !r.usesPseudonym {
		return in, err
	}
	in.PseudonymKey = key
	return in, r.checkKey(key)
}

// NewName returns the name that `rename_fields` gives an attribute.
func (in Input) NewName(name string) string { return cmp.Or(in.RenameFields[name], name) }

// Reshape applies the reshaping arguments of in to the items that scan visits, one at a time.
// The rows that it gives to visit have no key.
func Reshape(ctx context.Context, in Input, origin string, scan func(visit func(item.Item) error) error, visit func(Row) error) (Report, error) {
	p, err := newPipeline(ctx, in, Target{}, visit)
	if err != nil {
		return Report{}, err
	}
	place := (&format.Origin{Name: origin}).At(0)
	err = scan(func(it item.Item) error {
		if p.isEmpty() {
			return visit(Row{Place: place, Item: it})
		}
		return p.emitRecord(format.Record{Place: place, Item: it, ExactTypes: true, HasValidText: true})
	})
	err = cmp.Or(p.flush(), err)
	if err == nil {
		err = p.checkUnseenNames()
	}
	return p.report, err
}

// selects reports whether the row is part of the input. One on which `where` fails is, as a bad row.
func (s *shaper) selects(it item.Item) (bool, error) {
	s.noteFound(it)
	if s.where == nil {
		return true, nil
	}
	holds, err := s.where.Holds(it)
	if err != nil {
		s.noteFailure(err)
		return true, fmt.Errorf("`where`: %w", err)
	}
	return holds, nil
}

// Each row that reaches an expression's limit has taken long, so only a few are waited for.
const maxCostlyRows = 10

func (s *shaper) noteFailure(err error) {
	if errors.Is(err, expression.ErrTooCostly) {
		s.row.costlyParts++
	}
}

// set puts a value at a destination, or removes what is there if the value is absent.
func (s *shaper) set(it item.Item, to *destination, value item.Value) item.Item {
	if !to.isPath() {
		return it.With(to.name, value)
	}
	changed, found := to.path.Set(it, value)
	switch {
	case !s.hasSeen(to.name):
		to.usedAsPath = to.usedAsPath || value.Kind() != item.KindAbsent
		return changed
	case found && s.masks:
		return changed.With(to.name, value) // The input has both the column and the path, and neither may pass.
	}
	return it.With(to.name, value)
}

// renameFields changes all names at once, so two can be swapped.
func (s *shaper) renameFields(it item.Item) item.Item {
	moving := make([]item.Value, 0, 8)
	for _, one := range s.renames {
		moving = append(moving, it.Get(one.from))
		it = it.With(one.from, item.Value{})
	}
	for i, one := range s.renames {
		switch {
		case moving[i].Kind() == item.KindAbsent:
		case isBlank(it.Get(one.to)):
			it = it.With(one.to, moving[i])
		default:
			it = it.With(one.to, item.Invalid(fmt.Errorf("the row has it already, so `rename_fields` cannot give that name to %q", one.from)))
		}
	}
	return it
}

func (s *shaper) removeFields(it item.Item) item.Item {
	for i := range s.removed {
		removed := &s.removed[i]
		// Beside a column price, the name price.1 is more likely that of a column which this file lacks.
		if removed.isPath() && !s.masks && !hasParent(it, removed.path) {
			it = it.With(removed.name, item.Value{})
		} else {
			it = s.set(it, removed, item.Value{})
		}
	}
	return it
}

// hasParent reports whether the row has a map, a list or a set in the column where the path starts.
func hasParent(it item.Item, path expression.Path) bool {
	return slices.ContainsFunc(it, func(attr item.Attr) bool {
		return attr.Value.Kind() > item.KindNull && format.SameName(attr.Name, path.Root())
	})
}
