package load

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode/utf8"

	"terraform-provider-dynamodb/internal/item"
)

const (
	maxShownRunes = 60
	// A long value is shown from this far before the place where it changes.
	contextRunes = 20
)

// difference is one attribute that a write changes.
type difference struct {
	path string // The path is ready to print.
	// A kind is KindAbsent where the attribute is added or removed.
	oldKind, newKind item.Kind
	oldText, newText string // Both are cut short, and ready to print.
}

// differences lists what changes from before to after. If nested, it goes on into maps.
func differences(before, after item.Item, nested bool) []difference {
	return appendDifferences(nil, "", before, after, nested)
}

func appendDifferences(to []difference, prefix string, before, after item.Item, nested bool) []difference {
	for len(before)+len(after) > 0 {
		var old, updated item.Attr
		switch {
		case len(after) == 0 || (len(before) > 0 && before[0].Name < after[0].Name):
			old, before = before[0], before[1:]
			updated.Name = old.Name
		case len(before) == 0 || after[0].Name < before[0].Name:
			updated, after = after[0], after[1:]
		default:
			old, before = before[0], before[1:]
			updated, after = after[0], after[1:]
		}
		if old.Value.Equal(updated.Value) || item.IsReplication(updated.Name) {
			continue
		}
		path := prefix + shortened(printable(updated.Name), 0)
		if nested && old.Value.Kind() == item.KindMap && updated.Value.Kind() == item.KindMap {
			to = appendDifferences(to, path+".", old.Value.Members(), updated.Value.Members(), nested)
			continue
		}
		oldText, newText := shortenedPair(spell(old.Value), spell(updated.Value))
		to = append(to, difference{path, old.Value.Kind(), updated.Value.Kind(), oldText, newText})
	}
	return to
}

func (d difference) changesType() bool {
	return d.oldKind != d.newKind && d.oldKind != item.KindAbsent && d.newKind != item.KindAbsent
}

// describe spells the difference for one row.
func (d difference) describe(showValues bool) string {
	switch {
	case d.newKind == item.KindAbsent && showValues:
		return d.path + ": removed (was " + d.oldText + ")"
	case d.newKind == item.KindAbsent:
		return d.path + ": removed"
	case d.oldKind == item.KindAbsent && showValues:
		return d.path + ": added as " + d.newText
	case d.oldKind == item.KindAbsent:
		return d.path + ": added"
	case showValues && d.changesType():
		return d.path + ": " + d.oldText + " -> " + d.newText + " (" + d.oldKind.String() + " to " + d.newKind.String() + ")"
	case showValues:
		return d.path + ": " + d.oldText + " -> " + d.newText
	case d.changesType():
		return d.path + " (" + d.oldKind.String() + " to " + d.newKind.String() + ")"
	}
	return d.path
}

// phrase spells the difference as the start of a sentence that a number of rows ends.
func (d difference) phrase() string {
	switch {
	case d.newKind == item.KindAbsent:
		return d.path + " is removed from"
	case d.oldKind == item.KindAbsent:
		return d.path + " is added to"
	case d.changesType():
		return d.path + " changes from " + d.oldKind.String() + " to " + d.newKind.String() + " in"
	}
	return d.path + " changes in"
}

// spell writes a value much as HCL would, with every control character escaped.
func spell(value item.Value) string {
	var parts []string
	switch value.Kind() {
	case item.KindString:
		return strconv.Quote(value.Text())
	case item.KindBinary:
		return base64.StdEncoding.EncodeToString([]byte(value.Text()))
	case item.KindNull:
		return "null"
	case item.KindAbsent, item.KindNumber, item.KindBool:
		return value.Text()
	case item.KindMap:
		for _, member := range value.Members() {
			parts = append(parts, printable(member.Name)+" = "+spell(member.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	for _, element := range value.Elements() {
		parts = append(parts, spell(element))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// shortenedPair cuts two texts so that both still show where they first differ.
func shortenedPair(a, b string) (shortA, shortB string) {
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	skip := 0
	if max(utf8.RuneCountInString(a), utf8.RuneCountInString(b)) > maxShownRunes {
		skip = max(utf8.RuneCountInString(a[:common])-contextRunes, 0)
	}
	return shortened(a, skip), shortened(b, skip)
}

// shortened leaves out the first skip characters of text, and those that do not fit after them.
func shortened(text string, skip int) string {
	var short strings.Builder
	if skip > 0 {
		short.WriteString("...")
	}
	position := 0
	for _, r := range text {
		if position >= skip+maxShownRunes {
			return short.String() + "..."
		}
		if position >= skip {
			short.WriteRune(r)
		}
		position++
	}
	return short.String()
}
