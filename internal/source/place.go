package source

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Place is where a row is.
type Place struct {
	origin *origin
	line   uint32 // or the number of a row, where there are no lines
	nth    uint32 // among the rows that share the line
}

// origin is a file, a sheet or a literal.
type origin struct {
	name    string
	hasRows bool // rather than lines
}

func (o *origin) at(line int) Place { return Place{origin: o, line: uint32(line)} }

// String spells the place, as in "products.csv:12" or "items[3]".
func (p Place) String() string {
	switch {
	case p.origin == nil:
		return "the input"
	case p.line == 0:
		return p.origin.name
	case p.origin.hasRows:
		return fmt.Sprintf("%s, row %d", p.origin.name, p.line)
	case p.nth > 1:
		return fmt.Sprintf("%s:%d (row %d of the line)", p.origin.name, p.line, p.nth)
	}
	return p.origin.name + ":" + strconv.Itoa(int(p.line))
}

// Places holds the place of each row of an input. It keeps no pointer for each, which
// the garbage collector would follow a million times in every cycle.
type Places struct {
	lines   [][2]uint32
	starts  []int // of each run of rows with one origin
	origins []*origin
}

// Append adds the next row's place.
func (p *Places) Append(place Place) {
	if len(p.origins) == 0 || p.origins[len(p.origins)-1] != place.origin {
		p.starts, p.origins = append(p.starts, len(p.lines)), append(p.origins, place.origin)
	}
	p.lines = append(p.lines, [2]uint32{place.line, place.nth})
}

// At returns the place of a row, counted from zero.
func (p *Places) At(row int) Place {
	run, _ := slices.BinarySearch(p.starts, row+1)
	return Place{origin: p.origins[run-1], line: p.lines[row][0], nth: p.lines[row][1]}
}

// placeError is a fault with its place.
type placeError struct {
	place Place
	cause error
}

func (e *placeError) Error() string { return e.place.String() + ": " + e.cause.Error() }

func (e *placeError) Unwrap() error { return e.cause }

// wrap gives this place to an error that has none yet.
func (p Place) wrap(err error) error {
	if _, placed := errors.AsType[*placeError](err); placed || err == nil {
		return err
	}
	return &placeError{p, err}
}

func (p Place) errorf(format string, args ...any) error { return p.wrap(fmt.Errorf(format, args...)) }
