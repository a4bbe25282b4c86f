package expression

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// Path leads to an attribute or to a part of one. Its first step names a column.
type Path []step

type step struct {
	name    string
	isIndex bool // The name is a position in a list, or * for all of them.
}

const everyElement = "*"

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[(\d+|\*)\]|\[("(?:[^"\\]|\\.)+")\])`)

// Column returns the path of one column, whatever its name.
func Column(name string) Path { return Path{{name: name}} }

// ParsePath reads a path such as address.street, phones[0], contacts[*].email or
// row["a.b"]. Any other text is the name of a column.
func ParsePath(text string) Path {
	rest := "." + text
	if strings.HasPrefix(text, `row["`) {
		rest = strings.TrimPrefix(text, "row")
	}
	var path Path
	for rest != "" {
		match := pathStep.FindStringSubmatch(rest)
		if match == nil {
			return Column(text)
		}
		name, err := strconv.Unquote(match[3])
		if err != nil {
			name = match[1] + match[2] + match[3]
		}
		path, rest = append(path, step{name: name, isIndex: match[2] != ""}), rest[len(match[0]):]
	}
	return path
}

// Root is the name of the column.
func (p Path) Root() string { return p[0].name }

// Under returns the same path in another column.
func (p Path) Under(root string) Path { return append(Column(root), p[1:]...) }

// HasWildcard reports whether the path has [*].
func (p Path) HasWildcard() bool { return slices.Contains(p, step{everyElement, true}) }

// EndsInIndex reports whether the path leads to an element of a list.
func (p Path) EndsInIndex() bool { return p[len(p)-1].isIndex }

// LaterFirst orders paths so that removing one never shifts an element that another names.
func LaterFirst(a, b Path) int {
	return slices.CompareFunc(b, a, func(x, y step) int {
		first, _ := strconv.Atoi(x.name)
		second, _ := strconv.Atoi(y.name)
		return cmp.Or(first-second, strings.Compare(format.NameKey(x.name), format.NameKey(y.name)))
	})
}

func (p Path) String() string {
	parts := []string{p.Root()}
	for _, s := range p[1:] {
		if s.isIndex {
			parts = append(parts, "[", s.name, "]")
		} else {
			parts = append(parts, ".", s.name)
		}
	}
	return strings.Join(parts, "")
}

// Covers reports whether other is p or a part of it.
func (p Path) Covers(other Path) bool {
	return len(p) <= len(other) && p.Root() == other.Root() && slices.EqualFunc(p, other[:len(p)], step.matches)
}

// matches disregards case, so that a mask cannot miss a member for that.
func (s step) matches(other step) bool {
	return (s == step{everyElement, true} && other.isIndex) || format.SameName(s.name, other.name)
}

// Get returns the value at the path, or the absent value. A member of the very name
// beats one that differs in case. A path through a value that could not be read gives that value.
func (p Path) Get(row item.Item) item.Value {
	value := row.Get(p.Root())
	for _, s := range p[1:] {
		if value.Kind() == item.KindInvalid {
			break
		}
		value = s.in(value)
	}
	return value
}

func (s step) in(parent item.Value) item.Value {
	if s.isIndex && parent.Kind() == item.KindList {
		if position, err := strconv.Atoi(s.name); err == nil && position >= 0 && position < len(parent.Elements()) {
			return parent.Elements()[position]
		}
	}
	members := parent.Members()
	if value := members.Get(s.name); value.Kind() != item.KindAbsent {
		return value
	}
	if i := slices.IndexFunc(members, func(member item.Attr) bool { return format.SameName(member.Name, s.name) }); i >= 0 {
		return members[i].Value
	}
	return item.Value{}
}

// Set returns a row that has the value at the path, or nothing there if the value is absent.
// It changes every member whose name differs only in case, and reports whether there was one.
// A value of the wrong kind on the way becomes invalid, as it may hold what was to be masked.
func (p Path) Set(row item.Item, value item.Value) (changed item.Item, found bool) {
	edit := edit{path: p, value: value}
	return edit.apply(item.Map(row), p).Members(), edit.found
}

type edit struct {
	path  Path
	value item.Value
	found bool
}

func (e *edit) apply(old item.Value, rest Path) item.Value {
	isEmpty := old.Kind() == item.KindAbsent || old.Kind() == item.KindNull || old == item.String("")
	switch {
	case len(rest) == 0:
		e.found = e.found || old.Kind() != item.KindAbsent
		return e.value
	case old.Kind() == item.KindInvalid, isEmpty && e.value.Kind() == item.KindAbsent:
		return old
	case rest[0].isIndex && old.Kind() == item.KindList:
		return e.applyToElements(old.Elements(), rest)
	case !rest[0].isIndex && (isEmpty || old.Kind() == item.KindMap):
		return e.applyToMembers(old.Members(), rest)
	}
	return item.Invalid(fmt.Errorf("the path %s does not fit the %s that is here", e.path, old.Kind()))
}

func (e *edit) applyToMembers(old item.Item, rest Path) item.Value {
	members, matched := slices.Clone(old), false
	for i, member := range members {
		if format.SameName(member.Name, rest[0].name) {
			members[i].Value, matched = e.apply(member.Value, rest[1:]), true
		}
	}
	if !matched {
		members = append(members, item.Attr{Name: rest[0].name, Value: e.apply(item.Value{}, rest[1:])})
	}
	return item.Map(item.New(members))
}

func (e *edit) applyToElements(old []item.Value, rest Path) item.Value {
	elements, matched := slices.Clone(old), false
	for i, element := range elements {
		if rest[0].matches(step{strconv.Itoa(i), true}) {
			elements[i], matched = e.apply(element, rest[1:]), true
		}
	}
	if !matched && e.value.Kind() != item.KindAbsent {
		return item.Invalid(fmt.Errorf("the list is too short for the path %s", e.path))
	}
	return item.List(slices.DeleteFunc(elements, func(element item.Value) bool { return element.Kind() == item.KindAbsent }))
}
