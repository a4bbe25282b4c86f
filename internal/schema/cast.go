package schema

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"slices"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/item"
)

// Caster makes stored items fit a schema, and counts by path what that loses.
type Caster struct {
	Dropped, Failed map[string]int
}

// NewCaster returns a Caster that has lost nothing.
func NewCaster() *Caster { return &Caster{Dropped: map[string]int{}, Failed: map[string]int{}} }

// Row returns it as an object of type row. At every depth, a member that the type
// does not name is dropped, and a value that cannot be cast is NULL, or left out of
// a set. An empty set is an empty list, and a json value is its text.
func (c *Caster) Row(it item.Item, row Type) item.Item { return c.object(it, row, "") }

func (c *Caster) cast(value item.Value, to Type, path string) item.Value {
	kind := value.Kind()
	switch {
	case kind == item.KindNull:
		return value
	case to.kind == KindJSON:
		return item.String(string(appendPlainJSON(nil, value)))
	case to.kind == KindObject && kind == item.KindMap:
		return item.Map(c.object(value.Members(), to, path))
	case to.kind == KindMap && kind == item.KindMap:
		return item.Map(c.members(value.Members(), to.Element(), anyMemberPath(path)))
	case (to.kind == KindList || to.kind == KindSet) && (kind == item.KindList || kind.IsSet()):
		return c.elements(value.Elements(), to, elementPath(path))
	}
	scalar := castScalar(value, to.Stored())
	if to.isTimeText() {
		scalar = to.Convert(value, Notation{})
	}
	if scalar.Kind() == to.Stored() {
		return scalar
	}
	c.Failed[path]++
	return item.Null()
}

// castScalar follows Terraform's conversions. It gives another kind where they fail.
func castScalar(value item.Value, to item.Kind) item.Value {
	from, text := value.Kind(), value.Text()
	switch {
	case to == item.KindString && (from == item.KindNumber || from == item.KindBool):
		return item.String(text)
	case from == item.KindString && to == item.KindNumber:
		return item.Number(text)
	case from == item.KindString && to == item.KindBool && (text == "true" || text == "1"):
		return item.Bool(true)
	case from == item.KindString && to == item.KindBool && (text == "false" || text == "0"):
		return item.Bool(false)
	}
	return value
}

func (c *Caster) object(members item.Item, to Type, path string) item.Item {
	kept := make([]item.Attr, 0, len(members))
	for _, member := range members {
		name := member.Name
		if _, declared := to.members[name]; !declared {
			name = normalName(name, members, kept)
		}
		if memberType, declared := to.members[name]; declared {
			kept = append(kept, item.Attr{Name: name, Value: c.cast(member.Value, memberType, memberPath(path, name))})
		} else {
			c.Dropped[memberPath(path, name)]++
		}
	}
	return item.New(kept)
}

// normalName is the name as it would come through Terraform, unless a sibling has taken that.
func normalName(name string, siblings item.Item, kept []item.Attr) string {
	normal := norm.NFC.String(name)
	if normal == name || siblings.Get(normal).Kind() != item.KindAbsent ||
		slices.ContainsFunc(kept, func(other item.Attr) bool { return other.Name == normal }) {
		return name
	}
	return normal
}

func (c *Caster) members(members item.Item, to Type, path string) item.Item {
	cast := make(item.Item, len(members))
	for i, member := range members {
		cast[i] = item.Attr{Name: member.Name, Value: c.cast(member.Value, to, path)}
	}
	return cast
}

func (c *Caster) elements(elements []item.Value, to Type, path string) item.Value {
	cast := make([]item.Value, 0, len(elements))
	for _, element := range elements {
		element = c.cast(element, to.Element(), path)
		if to.kind == KindList || element.Kind() != item.KindNull {
			cast = append(cast, element)
		}
	}
	if to.kind == KindSet && len(cast) > 0 {
		return item.Set(cast)
	}
	return item.List(cast)
}

// appendPlainJSON writes sets as arrays and binary values as base64.
func appendPlainJSON(to []byte, value item.Value) []byte {
	switch value.Kind() {
	case item.KindNumber, item.KindBool:
		return append(to, value.Text()...)
	case item.KindString:
		to, _ = jsontext.AppendQuote(to, value.Text()) // stored text is valid UTF-8
		return to
	case item.KindBinary:
		return append(base64.StdEncoding.AppendEncode(append(to, '"'), []byte(value.Text())), '"')
	case item.KindMap:
		to = append(to, '{')
		for i, member := range value.Members() {
			if i > 0 {
				to = append(to, ',')
			}
			to = appendPlainJSON(append(appendPlainJSON(to, item.String(member.Name)), ':'), member.Value)
		}
		return append(to, '}')
	case item.KindList, item.KindStringSet, item.KindNumberSet, item.KindBinarySet:
		to = append(to, '[')
		for i, element := range value.Elements() {
			if i > 0 {
				to = append(to, ',')
			}
			to = appendPlainJSON(to, element)
		}
		return append(to, ']')
	default:
		return append(to, "null"...)
	}
}
