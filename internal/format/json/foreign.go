package json

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// The first exports of Data Pipeline put a control character, and no colon, after each name.
var (
	controlSeparated = regexp.MustCompile(`^[^\n{]+\x03\{`)
	errOldPipeline   = errors.New("this is Data Pipeline's old format, with control characters between attributes, which is not supported; export the table as DynamoDB JSON")
)

// The names with which MongoDB's Extended JSON writes a value as an object.
var mongoTags = []string{
	"$oid", "$date", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal",
	"$binary", "$uuid", "$timestamp", "$regularExpression", "$minKey", "$maxKey", "$undefined",
}

// foreignForm says so if a map is what another program writes for one value.
func foreignForm(value item.Value) error {
	members := value.Members()
	switch {
	case len(members) == 0 || len(members) > 2:
		return nil
	case strings.HasPrefix(members[0].Name, "$") && slices.Contains(mongoTags, members[0].Name):
		return fmt.Errorf("the value is MongoDB's Extended JSON, {%q: …}, which is not supported; write the plain value", members[0].Name)
	case value.IsNodeBuffer():
		return item.ErrNodeBuffer
	}
	return nil
}

// checkForeignForms makes such a map invalid where a single value is needed. Where nothing
// is declared it loads as the map that it is, with a warning.
func (d *Objects) checkForeignForms(row item.Item) {
	for i, attr := range row {
		if kind := attr.Value.Kind(); kind != item.KindMap && kind != item.KindList {
			continue
		}
		declared, found := findForeignForm(attr.Value, d.options.TypeOf(attr.Name))
		switch {
		case found == nil:
		case declared.Kind() != schema.KindUndeclared, d.isPlaceholder(attr.Name):
			row[i].Value = item.Invalid(found)
		case !d.options.Deletes && !d.options.IsNamed(attr.Name):
			d.options.Warn(fmt.Sprintf("in column %q %v, or declare the column `json` in `schema`; it loads as a map", attr.Name, found))
		}
	}
}

// findForeignForm finds the first one that is not declared to be a map, and its declared type.
func findForeignForm(value item.Value, declared schema.Type) (at schema.Type, found error) {
	if declared.Kind() == schema.KindJSON {
		return declared, nil
	}
	if found := foreignForm(value); found != nil && declared.Stored() != item.KindMap {
		return declared, found
	}
	for _, element := range value.Elements() {
		if at, found := findForeignForm(element, declared.Element()); found != nil {
			return at, found
		}
	}
	for _, member := range value.Members() {
		if at, found := findForeignForm(member.Value, declared.Member(member.Name)); found != nil {
			return at, found
		}
	}
	return declared, nil
}
