package json

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// How many objects deep a wrapper may hold its rows.
const maxWrapperDepth = 4

// topLevel is the name by which `select` means the outermost object itself.
const topLevel = "."

// rowGroup is an array of rows, or an object of label to row, inside a wrapper.
type rowGroup struct {
	format.Part       // Minor means that it is empty.
	start       int64 // the offset just after its opening bracket
	page        int   // which of the file's outermost values it is in
	isNull      bool  // A null stands where its name promises rows.
	hasKeys     bool  // It is an array whose first object has the key.
	isFailure   bool  // Its name, or its only label, is one that reports of errors have.
	inModel     bool  // It is in a model of NoSQL Workbench, where a table and its facets may repeat an item.
}

func newGroup(path string) rowGroup {
	return rowGroup{Name: cmp.Or(path, topLevel)}
}

// outline is what the first pass has learned about one value.
type outline struct {
	isRow     bool
	isScalar  bool // It is an object that stands for one value, as {"S": …} does.
	isTyped   bool // Its key is DynamoDB JSON, so all that is in it is attributes.
	isEmpty   bool // It is an object without members.
	hasFields bool // It has members that are neither rows nor AWS's metadata.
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
	selected, values, rowless := false, 0, 0
	for ; err == nil && f.scanner.PeekKind() == '{'; values++ {
		var value outline
		value, err = f.outlineTop(values)
		whole.include(value)
		whole.hasFields = whole.hasFields || value.hasFields
		// Several objects with fields of their own are rows too, though they lack their keys.
		whole.isRow = whole.isRow || value.isRow || value.groups == nil || (values > 0 && whole.hasFields)
		isOnlyRow := value.isRow && !value.isTyped && values == 0 && err == nil && f.scanner.PeekKind() == 0
		switch {
		case f.hasSelection():
			hasSelected := format.FindPart(partsOf(value.groups), f.options.Selection.Select) != nil
			selected = selected || hasSelected
			if !hasSelected && !value.isRow && !slices.ContainsFunc(value.groups, func(group rowGroup) bool { return !group.reportsFailure() }) {
				rowless = cmp.Or(rowless, values+1)
			}
		case isOnlyRow:
			return outline{}, f.checkOnlyRow(value.groups)
		case whole.isRow:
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
		return outline{}, nil // It is an array, or a fault for the second pass to judge.
	case selected && rowless > 0:
		return outline{}, fmt.Errorf("object %d of the file lacks %q, which others have, as when a page of an export has failed", rowless, f.options.Selection.Select)
	case selected:
		return outline{groups: whole.groups}, nil
	case f.hasSelection() && f.options.Selection.Select != topLevel && values == 1 && whole.groups == nil:
		return outline{}, fmt.Errorf("`select` is %q, but the file is one object without a set of rows, as after a failed export; "+
			"if its rows are under labels, set `label_field`", f.options.Selection.Select)
	case f.hasSelection() && f.options.Selection.Select != topLevel && values == 1:
		return whole, nil // Choosing among them says what the file has.
	case whole.isRow, whole.hasFields && whole.filledGroups() == 0 && !whole.isModel():
		return outline{}, nil
	}
	return whole, nil
}

func (f *file) hasSelection() bool {
	return f.options.Selection.Select != "" && f.options.Selection.Select != "*"
}

// outlineTop outlines one of the file's outermost objects.
func (f *file) outlineTop(page int) (value outline, err error) {
	f.cutBy = ""
	if f.options.LabelField != "" && len(f.ownKeys) == 0 {
		value.groups, _, err = f.outlineLabels("", 0)
	} else {
		value, err = f.outlineObject("", 0)
	}
	for i := range value.groups {
		value.groups[i].page = page
	}
	return value, err
}

func (f *file) outlineObject(path string, depth int) (outline, error) {
	var object outline
	var labels []string   // of the members that are rows
	var arrays []rowGroup // that are members themselves
	asGroup := newGroup(path)
	members, keys, nearKeys := 0, 0, 0
	err := f.each('{', &asGroup.start, func(name string) error {
		members++
		object.isScalar = members == 1 && (item.KindOfDataPipelineTag(name) != item.KindAbsent || slices.Contains(mongoTags, name))
		kind, isKey := f.scanner.PeekKind(), slices.Contains(f.ownKeys, name)
		if object.isRow && depth > 0 {
			return f.scanner.SkipValue()
		} else if !isKey && slices.Contains(awsMetadata, name) {
			return f.skipMetadata(name)
		}
		memberPath := joinPath(path, name)
		member, err := f.outlineMember(memberPath, depth)
		isScalar := member.isScalar || (kind != '{' && kind != '[')
		object.hasFields = object.hasFields || (member.groups == nil && !member.isRow)
		switch {
		case isScalar && f.isStandIn(name):
			object.isTyped, object.isRow = member.isScalar, true
		case isKey && (isScalar || f.options.StandIns[name] != nil):
			keys++
			object.isTyped = member.isScalar
			object.isRow = object.isRow || keys == len(f.ownKeys)
		case isScalar && slices.ContainsFunc(f.ownKeys, func(key string) bool { return format.SameName(name, key) }):
			nearKeys++
		case kind == '{' && slices.Contains(envelopes, name):
			object.isRow = true
		case member.isRow:
			labels = append(labels, name)
			f.scanner.text.Renew()
			return err
		case kind == 'n' || member.isEmpty:
			member.groups = f.hollowGroup(memberPath, name, kind)
			fallthrough
		default:
			object.include(member)
		}
		if kind != '{' || member.isEmpty {
			arrays = append(arrays, member.groups...)
		}
		return err
	})
	object.isEmpty = members == 0
	// A key in another case is weaker evidence, which rows inside the object outweigh.
	hasNearKey := nearKeys > 0 && keys+nearKeys == len(f.ownKeys) && !slices.ContainsFunc(object.groups, func(group rowGroup) bool { return group.hasKeys })
	object.isRow = object.isRow || hasNearKey || (len(f.ownKeys) == 0 && object.hasFields)
	if len(labels) > object.filledGroups() {
		asGroup.isFailure = len(labels) == 1 && failureName.MatchString(labels[0])
		object.groups, object.remarks = slices.Concat(arrays, []rowGroup{asGroup}), nil
	} else {
		object.remarks = append(object.remarks, labels...)
	}
	return object, err
}

// hollowGroup makes a set of a null or an empty object that stands where rows are expected.
// An empty set keeps another from being taken in its place.
func (f *file) hollowGroup(path, name string, kind jsontext.Kind) []rowGroup {
	group := rowGroup{Name: path, Minor: true, isNull: kind == 'n'}
	if dataName.MatchString(name) || f.isSelected(group) || strings.EqualFold(name, f.options.Selection.Table) {
		return []rowGroup{group}
	}
	return nil
}

func (f *file) isSelected(group rowGroup) bool {
	return f.hasSelection() && format.FindPart([]format.Part{group.Part}, f.options.Selection.Select) != nil
}

// Members by which AWS says that a reply is not all there is.
var continuations = []string{"LastEvaluatedKey", "NextToken", "UnprocessedKeys"}

func (f *file) skipMetadata(name string) error {
	raw, err := f.scanner.ReadValue()
	if slices.Contains(continuations, name) && raw.Kind() != 'n' && len(bytes.Trim(raw, "{}\" \t\r\n")) > 0 {
		f.cutBy = name
	}
	return err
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
	group, hasObject := rowGroup{Name: name, Minor: true}, false
	err := f.each('[', &group.start, func(string) error {
		group.Minor = false
		isObject := f.scanner.PeekKind() == '{'
		if isObject {
			f.scanner.text.Renew()
		}
		raw, err := f.scanner.ReadValue()
		if isObject && !hasObject {
			first, _ := item.ParseJSON(string(raw)) // The second pass reports a fault.
			hasObject, group.hasKeys = true, f.hasKey(first.Members())
		}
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
		// A table without data is an empty set, so that it cannot give way to another table.
		groups = append(groups, rowGroup{Minor: true})
		err := f.each('{', new(int64), member)
		for i := range groups[first:] {
			groups[first+i].Name, groups[first+i].inModel = table, true
		}
		return err
	})
	return groups, err
}
