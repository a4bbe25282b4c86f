package load

import (
	"encoding/binary"
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

// shape names the attributes that a row of an update or upsert sets, each list
// sorted. The nil shape is a row that is its whole item.
type shape struct {
	Compared []string `json:"compared"`
	Initial  []string `json:"initial,omitzero"`

	undeclared []string // text from cells that no schema gave a type
}

func (s *shape) equal(other *shape) bool {
	if s == nil || other == nil {
		return s == other
	}
	return slices.Equal(s.Compared, other.Compared) && slices.Equal(s.Initial, other.Initial)
}

func (s *shape) compares(name string) bool {
	if s == nil {
		return true
	}
	_, found := slices.BinarySearch(s.Compared, name)
	return found
}

// digest hashes the part of an item that a row of this shape is compared with.
func (s *shape) digest(it item.Item) item.Digest {
	if s == nil {
		return it.Digest()
	}
	return it.Filter(s.compares).Digest()
}

func (s *shape) lacksInitial(it item.Item) bool {
	return s != nil && slices.ContainsFunc(s.Initial, func(name string) bool { return it.Get(name).Kind() == item.KindAbsent })
}

// typeClash reports undeclared text that would replace a value of another type.
func (s *shape) typeClash(it item.Item) error {
	if s == nil {
		return nil
	}
	for _, name := range s.undeclared {
		if kind := it.Get(name).Kind(); kind != item.KindAbsent && kind != item.KindNull && kind != item.KindString {
			return fmt.Errorf("%q is text here but a %s in the table; give its type in `schema`", name, kind)
		}
	}
	return nil
}

// shaper gives rows with the same attributes the same shape.
type shaper struct {
	initialOnly []string
	declared    func(name string) bool
	known       map[string]*shape
	id          []byte
}

const (
	roleCompared = iota
	roleUndeclared
	roleInitial
)

func (s *shaper) role(attr item.Attr, fromCells bool) byte {
	switch {
	case slices.Contains(s.initialOnly, attr.Name):
		return roleInitial
	case fromCells && attr.Value.Kind() == item.KindString && !s.declared(attr.Name):
		return roleUndeclared
	}
	return roleCompared
}

func (s *shaper) shapeOf(row source.Row) *shape {
	s.id = s.id[:0]
	for _, attr := range row.Item {
		s.id = append(binary.AppendUvarint(append(s.id, s.role(attr, row.FromCells)), uint64(len(attr.Name))), attr.Name...)
	}
	if found := s.known[string(s.id)]; found != nil {
		return found
	}
	made := &shape{}
	for _, attr := range row.Item {
		switch s.role(attr, row.FromCells) {
		case roleInitial:
			made.Initial = append(made.Initial, attr.Name)
		case roleUndeclared:
			made.undeclared = append(made.undeclared, attr.Name)
			fallthrough
		default:
			made.Compared = append(made.Compared, attr.Name)
		}
	}
	s.known[string(s.id)] = made
	return made
}
