package source

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"terraform-provider-dynamodb/internal/item"
)

// How many objects deep a wrapper may hold its rows.
const maxWrapperDepth = 4

// rowGroup is an array of rows, or an object of label to row, inside a wrapper.
type rowGroup struct {
	part
	start   int64 // the offset just after its opening bracket
	inModel bool  // of NoSQL Workbench, where a table and its facets may repeat an item
}

// outline is what a survey has learned about one object.
type outline struct {
	keys      int  // how many key columns it has
	isTyped   bool // it has the form {"S": …}
	isRow     bool
	hasFields bool // members that are neither rows nor AWS's metadata
	groups    []rowGroup
	remarks   []string // objects that have a key, but lie beside arrays of rows, as a cursor does
}

// Members that show an object to be one row in an envelope, or one change record.
var envelopes = []string{"Item", "PutRequest", "DeleteRequest", "Keys"}

// survey returns the groups of rows that the file wraps, or nil if its values are rows
// themselves. Whatever has the key columns is a row, unless `select` names a part of it.
func (f *jsonFile) survey() ([]rowGroup, error) {
	var all outline
	var err error
	selected, values := false, 0
	for ; err == nil && f.scanner.PeekKind() == '{'; values++ {
		var found outline
		found, err = f.surveyObject("", 0)
		all.groups, all.remarks = append(all.groups, found.groups...), append(all.remarks, found.remarks...)
		all.hasFields = all.hasFields || found.hasFields
		// Several objects with fields of their own are rows too, though they lack their keys.
		all.isRow = all.isRow || found.isRow || found.groups == nil || (values > 0 && all.hasFields)
		if f.hasSelection() && !selected {
			parts, _ := partsOf(found.groups)
			selected = findPart(parts, f.input.Select) != nil
		} else if all.isRow && !selected {
			break
		}
		f.scanner.text.renew()
	}
	if all.isRow && !selected {
		return nil, nil
	} else if err == nil {
		_, err = f.scanner.ReadToken()
	}
	switch {
	case err == nil:
		return nil, nil
	case !errors.Is(err, io.EOF) && !selected && values <= 1 && f.scanner.InputOffset() < maxRowBytes:
		return nil, nil // it may be a bad line, which the second pass will tell
	case !errors.Is(err, io.EOF):
		return nil, f.scanner.fault(err)
	case !selected && all.hasFields && !slices.ContainsFunc(all.groups, rowGroup.isTelling):
		return nil, nil
	case len(all.remarks) > 0 && !selected:
		f.warn("%s: only the arrays of rows are loaded, not %s beside them", f.origin.name, quoteAll(all.remarks))
	}
	return all.groups, nil
}

// isTelling reports whether the group shows the file to be a wrapper, as an empty array does not.
func (g rowGroup) isTelling() bool { return !g.minor || g.inModel }

func (f *jsonFile) hasSelection() bool { return f.input.Select != "" && f.input.Select != "*" }

func (f *jsonFile) surveyObject(path string, depth int) (outline, error) {
	var found outline
	labelled := rowGroup{part: part{name: path}}
	var rows []string // members that are rows
	members := 0
	err := f.each('{', &labelled.start, func(name string) error {
		members++
		found.isTyped = members == 1 && item.KindOfTag(name) != item.KindAbsent
		kind, isKey := f.scanner.PeekKind(), slices.Contains(f.keyColumns, name)
		var child outline
		var err error
		switch {
		case !isKey && slices.Contains(awsMetadata, name), name == "ModelMetadata":
			return f.scanner.SkipValue()
		case found.isRow && (depth > 0 || !f.hasSelection()), depth > maxWrapperDepth:
			err = f.scanner.SkipValue()
		case kind == '[' && name == "DataModel" && depth == 0:
			child.groups, err = f.surveyModel()
		case kind == '[':
			child.groups, err = f.surveyArray(joinPath(path, name))
		case kind == '{':
			child, err = f.surveyObject(joinPath(path, name), depth+1)
		default:
			err = f.scanner.SkipValue()
		}
		switch {
		case isKey && (child.isTyped || (kind != '{' && kind != '[')):
			found.keys++
			found.isRow = found.isRow || found.keys == len(f.keyColumns)
		case kind == '{' && slices.Contains(envelopes, name):
			found.isRow = true
		case child.isRow:
			rows = append(rows, name)
			f.scanner.text.renew()
		default:
			found.groups, found.remarks = append(found.groups, child.groups...), append(found.remarks, child.remarks...)
		}
		found.hasFields = found.hasFields || (child.groups == nil && !child.isRow)
		return err
	})
	found.isRow = found.isRow || (len(f.keyColumns) == 0 && found.hasFields)
	if arrays := slices.DeleteFunc(slices.Clone(found.groups), func(group rowGroup) bool { return group.minor }); len(rows) > len(arrays) {
		found.groups, found.remarks = []rowGroup{labelled}, nil
	} else {
		found.remarks = append(found.remarks, rows...)
	}
	return found, err
}

func joinPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// each passes over an object or an array, and over any other value without a visit.
// The visitor gets a member's name, and must take its value. Start gets the offset
// after the opening bracket.
func (f *jsonFile) each(opening jsontext.Kind, start *int64, visit func(name string) error) error {
	if f.scanner.PeekKind() != opening {
		return f.scanner.SkipValue()
	}
	err := f.scanner.skipToken()
	*start = f.scanner.InputOffset()
	if err != nil {
		return err
	}
	return f.scanner.untilClosed(opening, visit)
}

// surveyArray returns a group for an array that is empty or has an object in it.
func (f *jsonFile) surveyArray(name string) ([]rowGroup, error) {
	group, hasObject := rowGroup{part: part{name: name, minor: true}}, false
	err := f.each('[', &group.start, func(string) error {
		group.minor = false
		if f.scanner.PeekKind() == '{' {
			hasObject = true
			f.scanner.text.renew()
		}
		_, err := f.scanner.ReadValue()
		return err
	})
	if group.start == 0 || (!hasObject && !group.minor) {
		return nil, err
	}
	return []rowGroup{group}, err
}

// surveyModel returns the groups of a NoSQL Workbench model, named after their tables.
func (f *jsonFile) surveyModel() ([]rowGroup, error) {
	var groups []rowGroup
	var table string
	var member func(name string) error
	member = func(name string) error {
		switch name {
		case "TableName":
			raw, err := f.scanner.ReadValue()
			table = strings.Trim(string(raw), `"`)
			return err
		case "TableData":
			found, err := f.surveyArray("")
			groups = append(groups, found...)
			return err
		case "TableFacets":
			return f.each('[', new(int64), func(string) error { return f.each('{', new(int64), member) })
		}
		return f.scanner.SkipValue()
	}
	err := f.each('[', new(int64), func(string) error {
		first := len(groups)
		// A table without data is an empty part, so that it cannot give way to another table.
		groups = append(groups, rowGroup{part: part{minor: true}})
		err := f.each('{', new(int64), member)
		for i := range groups[first:] {
			groups[first+i].name, groups[first+i].inModel = table, true
		}
		return err
	})
	return groups, err
}

// partsOf joins the groups of one name, and gives the offsets of each part's groups.
func partsOf(groups []rowGroup) (parts []part, starts [][]int64) {
	indexOf := map[string]int{}
	for _, group := range groups {
		i, known := indexOf[group.name]
		if !known {
			i, indexOf[group.name] = len(parts), len(parts)
			parts, starts = append(parts, group.part), append(starts, nil)
		}
		if !group.minor {
			parts[i].minor, starts[i] = false, append(starts[i], group.start)
		}
	}
	return parts, starts
}
