package manifest

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

// Role is what a row does with an attribute. Each role is one bit, so a Role may stand for several.
type Role uint8

// The roles.
const (
	Typed   Role = 1 << iota // The row sets the attribute, or has it removed.
	Untyped                  // The row sets it to text from a cell. State keeps this role as Typed.
	Initial                  // The row sets it only where it is absent.
	Unnamed                  // The row leaves it alone.

	// Compared are the roles in which a difference counts.
	Compared = Typed | Untyped
)

// roleBits is the room that a role takes in a code, beside the number of its name.
const roleBits = 2

// Names numbers the attribute names of many shapes. In sparse data nearly every row has a shape
// of its own, and shapes that spelled their names out would be as large as the input.
// The zero Names is ready for use.
type Names struct {
	all     []string
	numbers map[string]uint64
	bytes   int
}

// Has reports whether some shape has the name.
func (n *Names) Has(name string) bool {
	_, known := n.numbers[name]
	return known
}

// Bytes is the length of all names together.
func (n *Names) Bytes() int { return n.bytes }

// AppendCode adds an attribute to the code of a shape. The attributes must come in the order of their names.
func (n *Names) AppendCode(code []byte, name string, role Role) []byte {
	number, known := n.numbers[name]
	if !known {
		if n.numbers == nil {
			n.numbers = map[string]uint64{}
		}
		name, number = strings.Clone(name), uint64(len(n.all)) // The name may be a slice of a whole row's text.
		n.all, n.numbers[name] = append(n.all, name), number
		n.bytes += len(name)
	}
	return binary.AppendUvarint(code, number<<roleBits|uint64(bits.TrailingZeros8(uint8(role))))
}

// Shape returns the shape that has a code from AppendCode.
func (n *Names) Shape(code string) *Shape { return &Shape{n, code} }

// Shape names the attributes that a row of an update or an upsert sets or removes.
// The nil Shape is a row that is its whole item.
type Shape struct {
	names *Names
	code  string
}

// Code is what Names.Shape takes to make the shape again. That of the nil Shape is empty.
func (s *Shape) Code() string {
	if s == nil {
		return ""
	}
	return s.code
}

// cut takes the first attribute off a code.
func (s *Shape) cut(code string) (name string, role Role, rest string) {
	number, size := binary.Uvarint([]byte(code[:min(len(code), binary.MaxVarintLen32)]))
	return s.names.all[number>>roleBits], 1 << (number & (1<<roleBits - 1)), code[size:]
}

// Names yields the attributes that have one of the roles, in order.
func (s *Shape) Names(roles Role) iter.Seq[string] {
	return func(yield func(string) bool) {
		for code := s.Code(); code != ""; {
			name, role, rest := s.cut(code)
			if role&roles != 0 && !yield(name) {
				return
			}
			code = rest
		}
	}
}

// Equal reports whether state would keep both shapes alike.
func (s *Shape) Equal(other *Shape) bool {
	if s == nil || other == nil {
		return s == other
	}
	a, b := s.code, other.code
	for a != "" && b != "" {
		nameA, roleA, restA := s.cut(a)
		nameB, roleB, restB := other.cut(b)
		if nameA != nameB || (roleA == Initial) != (roleB == Initial) {
			return false
		}
		a, b = restA, restB
	}
	return a == b
}

// Part returns the item's attributes that have one of the roles. It may share the item's memory.
func (s *Shape) Part(it item.Item, roles Role) item.Item {
	switch {
	case s == nil && roles&Typed != 0:
		return it
	case s == nil:
		return nil
	}
	part, code := it[:0:0], s.code
	for i, attr := range it {
		var role Role
		role, code = s.seek(code, attr.Name)
		switch {
		case role&roles == 0:
		case len(part) == i: // Nothing has been left out, so nothing has to be copied.
			part = it[: i+1 : i+1]
		default:
			part = append(slices.Grow(part, len(it)-i), attr)
		}
	}
	return part
}

// seek returns the role of an attribute, and the code of those that come after it.
func (s *Shape) seek(code, wanted string) (Role, string) {
	for code != "" {
		switch name, role, rest := s.cut(code); {
		case name == wanted:
			return role, rest
		case name > wanted:
			return Unnamed, code
		default:
			code = rest
		}
	}
	return Unnamed, code
}

// Digest hashes the part of an item that a row of this shape is compared with.
func (s *Shape) Digest(it item.Item) item.Digest { return s.Part(it, Compared).Digest() }

// LacksInitial reports whether the item lacks an attribute that is set only when absent.
func (s *Shape) LacksInitial(it item.Item) bool {
	for name := range s.Names(Initial) {
		if it.Get(name).Kind() == item.KindAbsent {
			return true
		}
	}
	return false
}
