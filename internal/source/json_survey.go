package source

import (
	"errors"
	"io"
	"slices"
	"strings"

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
}

// Members that show an object to be one row in an envelope, or one change record.
var envelopes = []string{"Item", "PutRequest", "DeleteRequest", "Keys"}

// survey returns the groups of rows that the file wraps, or nil if its values are rows
// themselves. Whatever has the key columns is a row, unless `select` names a part of it.
func (f *jsonFile) survey() ([]rowGroup, error) {
	var groups []rowGroup
	plain := true // every value so far holds rows and nothing else
	for values := 0; ; values++ {
		if kind := f.scanner.PeekKind(); kind != '{' {
			if _, err := f.scanner.ReadToken(); errors.Is(err, io.EOF) {
				return groups, nil
			} else if err != nil && groups != nil {
				return nil, f.scanner.fault(err)
			}
			return nil, nil
		}
		found, err := f.surveyObject("", 0)
		parts, _ := partsOf(found.groups)
		selected := f.hasSelection() && findPart(parts, f.input.Select) != nil
		plain = plain && !found.hasFields
		switch {
		case err != nil && found.groups == nil && groups == nil:
			return nil, nil // the second pass decides how much the fault spoils
		case err != nil:
			return nil, f.scanner.fault(err)
		case !selected && (found.isRow || found.groups == nil || (values > 0 && !plain)):
			return nil, nil
		}
		groups = append(groups, found.groups...)
	}
}

func (f *jsonFile) hasSelection() bool { return f.input.Select != "" && f.input.Select != "*" }

func (f *jsonFile) surveyObject(path string, depth int) (outline, error) {
	var found outline
	labelled := rowGroup{part: part{name: path}}
	var rows []string     // members that are rows
	var nested []rowGroup // groups inside members that are not
	members := 0
	err := f.eachMember(&labelled.start, func(name string) error {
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
		case kind == '{':
			nested = append(nested, child.groups...)
		default:
			found.groups = append(found.groups, child.groups...)
		}
		found.hasFields = found.hasFields || (child.groups == nil && !child.isRow)
		return err
	})
	found.isRow = found.isRow || (len(f.keyColumns) == 0 && found.hasFields)
	found.groups = append(found.groups, nested...)
	// Beside arrays of rows, an object with a key is a remark on them, such as a cursor.
	if len(rows) > len(slices.DeleteFunc(slices.Clone(found.groups), func(group rowGroup) bool { return group.minor })) {
		found.groups = []rowGroup{labelled}
	} else if len(rows) > 0 {
		f.warn("%s: %s is not among the rows, and is not loaded", f.origin.name, quoteAll(rows))
	}
	return found, err
}

func joinPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// eachMember passes over an object. The visitor must take each member's value.
func (f *jsonFile) eachMember(start *int64, visit func(name string) error) error {
	if f.scanner.PeekKind() != '{' {
		return f.scanner.SkipValue()
	}
	if err := f.scanner.skipToken(); err != nil {
		return err
	}
	if start != nil {
		*start = f.scanner.InputOffset()
	}
	for f.scanner.PeekKind() != '}' {
		name, err := f.scanner.ReadToken()
		if err != nil {
			return err
		}
		if err := visit(name.String()); err != nil {
			return err
		}
	}
	return f.scanner.skipToken()
}

// eachElement passes over an array. The visitor must take each element.
func (f *jsonFile) eachElement(start *int64, visit func() error) error {
	if f.scanner.PeekKind() != '[' {
		return f.scanner.SkipValue()
	}
	if err := f.scanner.skipToken(); err != nil {
		return err
	}
	if start != nil {
		*start = f.scanner.InputOffset()
	}
	for f.scanner.PeekKind() != ']' {
		if err := visit(); err != nil {
			return err
		}
	}
	return f.scanner.skipToken()
}

// surveyArray returns a group for an array that is empty or has an object in it.
func (f *jsonFile) surveyArray(name string) ([]rowGroup, error) {
	group, hasObject := rowGroup{part: part{name: name, minor: true}}, false
	err := f.eachElement(&group.start, func() error {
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
			return f.eachElement(nil, func() error { return f.eachMember(nil, member) })
		}
		return f.scanner.SkipValue()
	}
	err := f.eachElement(nil, func() error {
		first := len(groups)
		// A table without data is an empty part, so that it cannot give way to another table.
		groups = append(groups, rowGroup{part: part{minor: true}})
		err := f.eachMember(nil, member)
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
