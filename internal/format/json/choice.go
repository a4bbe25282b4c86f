package json

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
)

// The names under which APIs return rows, and those under which they say why there are none.
var (
	dataName    = regexp.MustCompile(`(?i)^(data|items|results?|records|rows|value|entries|content|payload)$`)
	failureName = regexp.MustCompile(`(?i)(errors?|exceptions?|failures?)(_?(list|details|messages))?$|^(faults?|problems?|warnings?)$`)
)

// reportsFailure reports whether the group has something in it that seems to be errors.
func (g rowGroup) reportsFailure() bool {
	return !g.Minor && !g.inModel && (g.isFailure || slices.ContainsFunc(strings.Split(g.Name, "."), failureName.MatchString))
}

// partsOf returns a part for each name. An empty set is a rival like any other, or else the
// errors of a failed export would take the place of its rows.
func partsOf(groups []rowGroup) (parts []format.Part) {
	known := map[string]bool{}
	for _, group := range groups {
		if !known[group.Name] {
			known[group.Name] = true
			parts = append(parts, format.Part{Name: group.Name})
		}
	}
	return parts
}

// selectGroups returns the offsets of the chosen groups, in the order of the file.
func (f *file) selectGroups(wrapper outline) ([]int64, error) {
	parts := partsOf(wrapper.groups)
	indexes, err := f.options.Selection.Choose(parts, "sets of rows")
	if err != nil {
		return nil, f.explainChoice(parts, err)
	}
	isChosen := map[string]bool{}
	for _, i := range indexes {
		isChosen[parts[i].Name] = true
	}
	var chosen []rowGroup
	for _, group := range wrapper.groups {
		if isChosen[group.Name] {
			chosen = append(chosen, group)
		} else if group.reportsFailure() {
			f.warn("%q beside the rows is not empty, so the export may be incomplete", group.Name)
		}
	}
	if len(wrapper.remarks) > 0 {
		f.warn("only the arrays of rows are loaded, not %s beside them", format.QuoteAll(wrapper.remarks))
	}
	if err := f.checkFailure(chosen); err != nil {
		return nil, err
	}
	return f.offsetsOf(chosen)
}

func (f *file) explainChoice(parts []format.Part, err error) error {
	isOutermost := func(part format.Part) bool { return !strings.Contains(part.Name, ".") }
	switch {
	case slices.ContainsFunc(parts, func(part format.Part) bool { return part.Name == topLevel }):
		return fmt.Errorf("%w; %q is the outermost object, with its members as rows", err, topLevel)
	case f.options.LabelField == "" && !slices.ContainsFunc(parts, isOutermost):
		return fmt.Errorf("%w; if the file holds rows under labels, set `label_field`", err)
	}
	return err
}

// checkFailure keeps a report of errors from being loaded, unless it is asked for by name.
func (f *file) checkFailure(chosen []rowGroup) error {
	selection := f.options.Selection
	i := slices.IndexFunc(chosen, rowGroup.reportsFailure)
	if i < 0 || slices.ContainsFunc(chosen, func(group rowGroup) bool { return !group.Minor && !group.reportsFailure() }) {
		return nil
	}
	failure := chosen[i]
	switch {
	case selection.Select == "*" && !slices.ContainsFunc(chosen, func(group rowGroup) bool { return group.Minor }):
		return nil
	case failure.isFailure:
		return fmt.Errorf("the only row has a label like that of a failed export's error; to load it all the same, set `select` to %q", "*")
	case f.hasSelection(), format.FindPart([]format.Part{failure.Part}, selection.Table) != nil:
		return nil
	}
	return fmt.Errorf("the only rows are those of %[1]q, as after a failed export; to load them all the same, set `select` to %[1]q", failure.Name)
}

func (f *file) offsetsOf(chosen []rowGroup) ([]int64, error) {
	var offsets []int64
	pageOf := map[string]int{}
	for _, group := range chosen {
		page, isKnown := pageOf[group.Name]
		pageOf[group.Name] = group.page
		switch {
		case group.isNull && (f.options.Selection.Select != "*" || len(chosen) == 1):
			return nil, fmt.Errorf("%q is null, as after a failed export; write [] for no rows", group.Name)
		case isKnown && page == group.page && !group.inModel:
			return nil, fmt.Errorf("the name %q is there twice in one object", group.Name)
		case !group.Minor:
			offsets = append(offsets, group.start)
		}
	}
	slices.Sort(offsets)
	return offsets, nil
}

// checkOnlyRow judges a file that is one object with the key, which a wrapper may have as well.
func (f *file) checkOnlyRow(groups []rowGroup) error {
	for _, group := range groups {
		switch {
		case group.reportsFailure():
			return fmt.Errorf("the file is one object with errors in it, as after a failed export; to load it as a row, set `select` to %q", topLevel)
		case group.hasKeys && !f.options.IsNamed(group.Name):
			// This names no file, as there may be one for each item.
			f.options.Warn(fmt.Sprintf("a file is loaded as one item, as it has the key, but so have the objects in its %[1]q; "+
				"set `select` to %[1]q to load those, or to %[2]q for the one item", group.Name, topLevel))
		}
	}
	return nil
}
