package json

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// How many objects deep a wrapper may hold its rows.
const maxWrapperDepth = 4

// rowGroup is an array of rows, or an object of label to row, inside a wrapper.
type rowGroup struct {
	format.Part
	start   int64 // the offset just after its opening bracket
	inModel bool  // of NoSQL Workbench, where a table and its facets may repeat an item
}

// outline is what the first pass has learned about one value.
type outline struct {
	isRow     bool
	isTyped   bool // it has the form {"S": …}
	hasFields bool // members that are neither rows nor AWS's metadata
	groups    []rowGroup
	remarks   []string // objects that have a key but lie beside arrays of rows, as a cursor does
}

func (o *outline) include(other outline) {
	o.groups, o.remarks = append(o.groups, other.groups...), append(o.remarks, other.remarks...)
}

// filledGroups counts the groups that are not empty.
func (o *outline) filledGroups() int {
	filled := 0
	for _, group := range o.groups {
		if !group.Minor {
			filled++
		}
	}
	return filled
}

func (o *outline) isModel() bool {
	return slices.ContainsFunc(o.groups, func(group rowGroup) bool { return group.inModel })
}

// Members that show an object to be one row in an envelope, or one change record.
var envelopes = []string{"Item", "PutRequest", "DeleteRequest", "Keys"}

// outlineFile outlines a file that wraps its rows. It finds no groups if the file's values are
// rows themselves. Whatever has the key columns is a row, unless `select` names a part of it.
func (f *file) outlineFile() (whole outline, err error) {
	selected, values := false, 0
	for ; err == nil && f.scanner.PeekKind() == '{'; values++ {
		var value outline
		value, err = f.outlineObject("", 0)
		whole.include(value)
		whole.hasFields = whole.hasFields || value.hasFields
		// Several objects with fields of their own are rows too, though they lack their keys.
		whole.isRow = whole.isRow || value.isRow || value.groups == nil || (values > 0 && whole.hasFields)
		if f.hasSelection() {
			parts, _ := partsOf(value.groups)
			selected = selected || format.FindPart(parts, f.options.Selection.Select) != nil
		} else if whole.isRow {
			return outline{}, nil
		}
		f.scanner.text.Renew()
	}
	if err == nil {
		_, err = f.scanner.ReadToken()
	}
	isBroken := err != nil && !errors.Is(err, io.EOF)
	mayBeBadLine := !selected && (whole.isRow || (values <= 1 && f.scanner.InputOffset() < format.MaxRowBytes))
	switch {
	case isBroken && !mayBeBadLine:
		return outline{}, f.scanner.fault(err)
	case !errors.Is(err, io.EOF):
		return outline{}, nil // an array, or a fault for the second pass to judge
	case selected:
		return outline{groups: whole.groups}, nil
	case whole.isRow, whole.hasFields && whole.filledGroups() == 0 && !whole.isModel():
		return outline{}, nil
	}
	return whole, nil
}

func (f *file) hasSelection() bool {
	return f.options.Selection.Select != "" && f.options.Selection.Select != "*"
}

func (f *file) outlineObject(path string, depth int) (outline, error) {
	var object outline
	var labels []string // of the members that are rows
	asGroup := rowGroup{Part: format.Part{Name: path}}
	members, keys := 0, 0
	err := f.each('{', &asGroup.start, func(name string) error {
		members++
		object.isTyped = members == 1 && item.KindOfTag(name) != item.KindAbsent
		kind, isKey := f.scanner.PeekKind(), slices.Contains(f.options.KeyColumns, name)
		isSettled := object.isRow && (depth > 0 || !f.hasSelection())
		if isSettled || (!isKey && slices.Contains(awsMetadata, name)) {
			return f.scanner.SkipValue()
		}
		member, err := f.outlineMember(joinPath(path, name), depth)
		switch {
		case isKey && (member.isTyped || (kind != '{' && kind != '[')):
			keys++
			object.isRow = object.isRow || keys == len(f.options.KeyColumns)
		case kind == '{' && slices.Contains(envelopes, name):
			object.isRow = true
		case member.isRow:
			labels = append(labels, name)
			f.scanner.text.Renew()
		default:
			object.include(member)
		}
		object.hasFields = object.hasFields || (member.groups == nil && !member.isRow)
		return err
	})
	object.isRow = object.isRow || (len(f.options.KeyColumns) == 0 && object.hasFields)
	if len(labels) > object.filledGroups() {
		object.groups, object.remarks = []rowGroup{asGroup}, nil
	} else {
		object.remarks = append(object.remarks, labels...)
	}
	return object, err
}

func (f *file) outlineMember(path string, depth int) (member outline, err error) {
	switch kind := f.scanner.PeekKind(); {
	case depth > maxWrapperDepth, path == "ModelMetadata":
		err = f.scanner.SkipValue()
	case kind == '[' && path == "DataModel":
		member.groups, err = f.outlineModel()
	case kind == '[':
		member.groups, err = f.outlineArray(path)
	case kind == '{':
		return f.outlineObject(path, depth+1)
	default:
		err = f.scanner.SkipValue()
	}
	return member, err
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
func (f *file) each(opening jsontext.Kind, start *int64, visit func(name string) error) error {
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

// outlineArray returns a group for an array that is empty or has an object in it.
func (f *file) outlineArray(name string) ([]rowGroup, error) {
	group, hasObject := rowGroup{Part: format.Part{Name: name, Minor: true}}, false
	err := f.each('[', &group.start, func(string) error {
		group.Minor = false
		if f.scanner.PeekKind() == '{' {
			hasObject = true
			f.scanner.text.Renew()
		}
		_, err := f.scanner.ReadValue()
		return err
	})
	if group.start == 0 || (!hasObject && !group.Minor) {
		return nil, err
	}
	return []rowGroup{group}, err
}

// outlineModel returns the groups of a NoSQL Workbench model, named after their tables.
func (f *file) outlineModel() ([]rowGroup, error) {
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
			found, err := f.outlineArray("")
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
		groups = append(groups, rowGroup{Part: format.Part{Minor: true}})
		err := f.each('{', new(int64), member)
		for i := range groups[first:] {
			groups[first+i].Name, groups[first+i].inModel = table, true
		}
		return err
	})
	return groups, err
}

// partsOf joins the groups of one name, and gives the offsets of each part's groups.
func partsOf(groups []rowGroup) (parts []format.Part, starts [][]int64) {
	indexOf := map[string]int{}
	for _, group := range groups {
		i, known := indexOf[group.Name]
		if !known {
			i, indexOf[group.Name] = len(parts), len(parts)
			parts, starts = append(parts, group.Part), append(starts, nil)
		}
		if !group.Minor {
			parts[i].Minor, starts[i] = false, append(starts[i], group.start)
		}
	}
	return parts, starts
}
