package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Place is where a row is.
type Place struct {
	Origin *Origin
	Line   uint32 // or the number of a row, where there are no lines
	Nth    uint32 // among the rows that share the line
}

// Origin is a file, a sheet or a literal.
type Origin struct {
	Name    string
	HasRows bool // rather than lines
}

// At returns the place of a line. Line 0 stands for the whole.
func (o *Origin) At(line int) Place { return Place{Origin: o, Line: uint32(line)} }

// String spells the place, as in "products.csv:12" or "items[3]".
func (p Place) String() string {
	switch {
	case p.Origin == nil:
		return "the input"
	case p.Line == 0:
		return p.Origin.Name
	case p.Origin.HasRows:
		return fmt.Sprintf("%s, row %d", p.Origin.Name, p.Line)
	case p.Nth > 1:
		return fmt.Sprintf("%s:%d (row %d of the line)", p.Origin.Name, p.Line, p.Nth)
	}
	return p.Origin.Name + ":" + strconv.Itoa(int(p.Line))
}

// Origins knows the origin of each row of an input. It keeps no pointer for each, which
// the garbage collector would follow a million times in every cycle.
type Origins struct {
	starts  []int // A run of rows with one origin starts at each.
	origins []*Origin
}

// Note takes the origin of a row, counted from zero. The rows must come in order.
func (o *Origins) Note(row int, origin *Origin) {
	if len(o.origins) == 0 || o.origins[len(o.origins)-1] != origin {
		o.starts, o.origins = append(o.starts, row), append(o.origins, origin)
	}
}

// Of returns the origin of a row.
func (o *Origins) Of(row int) *Origin {
	run, _ := slices.BinarySearch(o.starts, row+1)
	return o.origins[run-1]
}

// PlaceError is a fault with its place.
type PlaceError struct {
	Place Place
	Cause error
}

func (e *PlaceError) Error() string { return e.Place.String() + ": " + e.Cause.Error() }

func (e *PlaceError) Unwrap() error { return e.Cause }

// Wrap gives this place to an error that has none yet.
func (p Place) Wrap(err error) error {
	if _, placed := errors.AsType[*PlaceError](err); placed || err == nil {
		return err
	}
	return &PlaceError{p, err}
}

// Errorf makes an error at this place.
func (p Place) Errorf(format string, args ...any) error { return p.Wrap(fmt.Errorf(format, args...)) }
