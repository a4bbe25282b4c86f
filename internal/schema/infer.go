package schema

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

const (
	// A map with more names than this uses them as data.
	maxObjectMembers = 1000
	maxPaths         = 500_000
)

// ErrTooManyPaths is what keeps an inference's memory bounded.
var ErrTooManyPaths = fmt.Errorf("the items have more than %d different attribute paths", maxPaths)

// tieOrder lists the kinds that vote. Of two with equal counts, the earlier wins.
var tieOrder = []item.Kind{
	item.KindString, item.KindNumber, item.KindBool, item.KindBinary, item.KindMap, item.KindList,
	item.KindStringSet, item.KindNumberSet, item.KindBinarySet,
}

// Inference finds the schema of the items added to it, whatever their order.
// It keeps counts, not values.
type Inference struct {
	keys  []item.KeyAttr
	root  tally
	paths int
}

// tally counts the values at one path.
type tally struct {
	counts     [item.KindInvalid + 1]int
	setMembers [item.KindBinary + 1]int
	numbers    numberRange
	setNumbers numberRange
	element    *tally            // of the lists
	members    map[string]*tally // of the maps, until they have too many names
	anyMember  *tally            // and from then on
}

// NewInference starts with the keys, which even an empty table has.
func NewInference(keys []item.KeyAttr) *Inference { return &Inference{keys: keys} }

// Add counts an item.
func (in *Inference) Add(it item.Item) error {
	in.add(&in.root, item.Map(it))
	if in.paths > maxPaths {
		return ErrTooManyPaths
	}
	return nil
}

// Count is the number of items added.
func (in *Inference) Count() int { return in.root.counts[item.KindMap] }

func (in *Inference) add(to *tally, value item.Value) {
	to.counts[value.Kind()]++
	if value.Kind() == item.KindNumber {
		to.numbers.widen(rangeOf(value.Text()))
	}
	if value.Kind() == item.KindNumberSet {
		for _, member := range value.Elements() {
			to.setNumbers.widen(rangeOf(member.Text()))
		}
	}
	if value.Kind().IsSet() {
		to.setMembers[value.Kind().Member()] += len(value.Elements())
		return
	}
	for _, element := range value.Elements() {
		in.add(in.ensure(&to.element), element)
	}
	for _, member := range value.Members() {
		in.add(in.member(to, member.Name), member.Value)
	}
}

func (in *Inference) ensure(slot **tally) *tally {
	if *slot == nil {
		*slot = &tally{}
		in.paths++
	}
	return *slot
}

func (in *Inference) member(of *tally, name string) *tally {
	member := of.members[name]
	switch {
	case member != nil:
		return member
	case of.anyMember != nil, len(of.members) == maxObjectMembers && of != &in.root:
		return in.forgetNames(of)
	case of.members == nil:
		of.members = map[string]*tally{}
	}
	of.members[strings.Clone(name)] = in.ensure(&member) // a clone, as name may be part of a whole page
	return member
}

func (in *Inference) forgetNames(of *tally) *tally {
	for _, member := range of.members {
		in.merge(in.ensure(&of.anyMember), member)
	}
	of.members = nil
	return in.ensure(&of.anyMember)
}

func (in *Inference) merge(to, from *tally) {
	in.paths--
	for kind, count := range from.counts {
		to.counts[kind] += count
	}
	for kind, count := range from.setMembers {
		to.setMembers[kind] += count
	}
	to.numbers.widen(from.numbers)
	to.setNumbers.widen(from.setNumbers)
	if from.element != nil {
		in.merge(in.ensure(&to.element), from.element)
	}
	if from.anyMember != nil {
		in.merge(in.forgetNames(to), from.anyMember)
	}
	for name, member := range from.members {
		in.merge(in.member(to, name), member)
	}
}

// union counts the values of several paths as one. It changes none of them.
func union(tallies ...*tally) *tally {
	var scratch Inference
	all := &tally{}
	for _, t := range tallies {
		if t != nil {
			scratch.merge(all, t)
		}
	}
	return all
}

// allElements counts the elements of the lists together with the members of the sets.
func (t *tally) allElements() *tally {
	members := &tally{numbers: t.setNumbers}
	copy(members.counts[:], t.setMembers[:])
	return union(members, t.element)
}

// kinds lists the kinds that were seen, nulls aside.
func (t *tally) kinds() []item.Kind {
	return slices.DeleteFunc(slices.Clone(tieOrder), func(kind item.Kind) bool { return t.counts[kind] == 0 })
}

func (t *tally) total() (total int) {
	for _, count := range t.counts {
		total += count
	}
	return total
}

// rootOrKeys counts the items or, if there were none, one item that has only the keys.
func (in *Inference) rootOrKeys() *tally {
	if in.Count() > 0 {
		return &in.root
	}
	root := &tally{members: map[string]*tally{}}
	root.counts[item.KindMap] = 1
	for _, key := range in.keys {
		root.members[key.Name] = &tally{}
		root.members[key.Name].counts[key.Kind] = 1
	}
	return root
}

// Attribute is what was found at one path.
type Attribute struct {
	Name       string // of an object's member
	Path       string // such as address.zip, tags[] or scores.*
	Type       Type
	Nullable   bool           // null, or missing from its object, at least once
	Mixed      bool           // of more than one type, nulls aside
	Count      int            // of values, nulls included
	TypeCounts map[string]int // by the name of their item.Kind
	Parts      []Attribute    // an object's members by name, or a collection's one element
}

// Result describes the items as one object.
func (in *Inference) Result() Attribute {
	root := Attribute{Count: in.Count()}
	root.describeMembers(&in.root)
	for _, key := range in.keys {
		if _, seen := root.Type.members[key.Name]; !seen {
			root.Type.members[key.Name] = Of(key.Kind)
			root.Parts = append(root.Parts, Attribute{
				Name: key.Name, Path: memberPath("", key.Name), Type: Of(key.Kind), TypeCounts: map[string]int{},
			})
		}
	}
	slices.SortFunc(root.Parts, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	return root
}

// Descendants lists every attribute below a, each before its parts.
func (a Attribute) Descendants() []Attribute {
	var all []Attribute
	for _, part := range a.Parts {
		all = append(append(all, part), part.Descendants()...)
	}
	return all
}

func (t *tally) winner() item.Kind {
	return slices.MaxFunc(tieOrder, func(a, b item.Kind) int { return t.counts[a] - t.counts[b] })
}

func describe(t *tally, path string) Attribute {
	if t == nil {
		t = &tally{} // the elements of lists that were all empty
	}
	a := Attribute{Path: path, Nullable: t.counts[item.KindNull] > 0, Mixed: len(t.kinds()) > 1, Count: t.total(), TypeCounts: map[string]int{}}
	for kind, count := range t.counts {
		if count > 0 {
			a.TypeCounts[item.Kind(kind).String()] = count
		}
	}
	switch kind := t.winner(); {
	case kind.IsSet():
		var members tally
		members.counts[kind.Member()] = t.setMembers[kind.Member()]
		a.describeElement(Set, &members, elementPath(path))
	case kind == item.KindList:
		a.describeElement(List, t.element, elementPath(path))
	case kind == item.KindMap && t.anyMember != nil:
		a.describeElement(Map, t.anyMember, anyMemberPath(path))
	case kind == item.KindMap:
		a.describeMembers(t)
	default:
		a.Type = Of(kind)
	}
	return a
}

func (a *Attribute) describeElement(collection func(Type) Type, t *tally, path string) {
	element := describe(t, path)
	a.Type, a.Parts = collection(element.Type), []Attribute{element}
}

func (a *Attribute) describeMembers(t *tally) {
	types := make(map[string]Type, len(t.members))
	for _, name := range slices.Sorted(maps.Keys(t.members)) {
		member := describe(t.members[name], memberPath(a.Path, name))
		member.Name = name
		member.Nullable = member.Nullable || member.Count < t.counts[item.KindMap]
		types[name] = member.Type
		a.Parts = append(a.Parts, member)
	}
	a.Type = Object(types)
}

// memberPath quotes a name that could be taken for several steps.
func memberPath(parent, name string) string {
	if name == "" || name == "*" || strings.ContainsAny(name, `.["`) {
		name = strconv.Quote(name)
	}
	if parent == "" {
		return name
	}
	return parent + "." + name
}

func elementPath(parent string) string { return parent + "[]" }

func anyMemberPath(parent string) string { return parent + ".*" }
