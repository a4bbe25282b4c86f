package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

// survey is what one pass over an input found. It holds no values, so its size does
// not depend on how wide the rows are; whoever needs values reads the input again.
type survey struct {
	source *source.Source
	target source.Target

	rows     []row   // sorted by key, each key once
	chunks   [][]row // read, and not yet among rows: growing one slice would take half the time
	places   source.Places
	rowCount int
	columns  map[string]string
	report   source.Report

	bad     problems
	badSum  uint64 // changes with the bad rows, but not with their order
	keyless int    // bad rows that could stand for any item
}

type row struct {
	key     item.Key
	digest  item.Digest
	shape   *shape
	ordinal int32 // its position in the input
	bad     bool
}

const rowsInChunk = 8192

var (
	errEnough       = errors.New("no need to read on")
	errInputChanged = errors.New("the input changed while it was being read")
	errTooManyKeys  = fmt.Errorf("the rows' keys and digests take more than the %d MiB that one resource can keep in state. "+
		"Split the input among several loads, or use the dynamodb_data_load action, which has no limit", MaxManifestBytes>>20)
)

// take reads the input. If limited, it must fit in a manifest.
func (s *survey) take(ctx context.Context, options Options, declared func(string) bool, limited bool) (err error) {
	shapes := shaper{initialOnly: options.InitialOnly, declared: declared, known: map[string]*shape{}}
	var seen columns
	rawBytes, weighAt := 0, MaxManifestBytes

	s.report, err = s.source.Read(ctx, s.target, func(in source.Row) error {
		r := row{key: in.Key, ordinal: int32(s.rowCount), bad: in.Err != nil}
		s.rowCount++
		s.places.Append(in.Place)
		if r.bad {
			s.noteBad(in.Key, 1, in.Err.Error())
			if !options.SkipBadRows && s.bad.rows > maxListed {
				return errEnough
			}
			if in.Key == "" {
				s.keyless++
				return nil
			}
		} else {
			if options.Action.partial() {
				r.shape = shapes.shapeOf(in)
			}
			r.digest = r.shape.digest(in.Item)
			seen.add(in.Item)
		}
		if s.rows = append(s.rows, r); len(s.rows) >= rowsInChunk {
			s.chunks, s.rows = append(s.chunks, s.rows), make([]row, 0, rowsInChunk)
		}
		// Keys compress, so their raw size only says when it is time to look.
		if rawBytes += len(r.key) + 8; limited && rawBytes > weighAt {
			weighAt += weighAt / 2
			return s.checkSize()
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	s.columns = seen.types()
	s.sort()
	s.rejectDuplicates()
	if s.bad.rows > 0 && !options.SkipBadRows {
		return s.bad.asBadRows()
	}
	if limited && rawBytes > MaxManifestBytes {
		return s.checkSize()
	}
	return nil
}

func (s *survey) noteBad(key item.Key, rows int, message string) {
	s.bad.add(rows, "%s", message)
	s.badSum += uint64(rows) * (xxh3.HashString(string(key)) | 1)
}

func (s *survey) sort() {
	s.rows, s.chunks = slices.Concat(append(s.chunks, s.rows)...), nil
	slices.SortFunc(s.rows, func(a, b row) int {
		if order := strings.Compare(string(a.key), string(b.key)); order != 0 {
			return order
		}
		return cmp.Compare(a.ordinal, b.ordinal)
	})
}

func (s *survey) checkSize() error {
	s.sort()
	m := Manifest{keys: s.keys(), entries: make([]entry, len(s.rows))}
	for i, r := range s.rows {
		m.entries[i].shape = r.shape
	}
	encoded, err := m.Encode()
	if len(encoded) > MaxManifestBytes {
		return errTooManyKeys
	}
	return err
}

// rejectDuplicates makes every row of a repeated key bad. To let one win would make
// the result depend on the order of rows.
func (s *survey) rejectDuplicates() {
	var repeated [][]row
	kept := 0
	for start, end := 0, 0; start < len(s.rows); start = end {
		first := s.rows[start]
		for end < len(s.rows) && s.rows[end].key == first.key {
			end++
		}
		if twins := s.rows[start:end]; len(twins) > 1 {
			repeated = append(repeated, slices.Clone(twins))
			first.bad = true
		}
		s.rows[kept] = first
		kept++
	}
	s.rows = s.rows[:kept]
	slices.SortFunc(repeated, func(a, b []row) int { return cmp.Compare(a[0].ordinal, b[0].ordinal) })
	for _, twins := range repeated {
		s.noteTwins(twins)
	}
}

func (s *survey) noteTwins(twins []row) {
	const maxPlaces = 5
	var places []string
	newlyBad := 0
	for i, twin := range twins {
		if i > 0 && i < maxPlaces {
			places = append(places, s.place(&twin).String())
		}
		if !twin.bad {
			newlyBad++
		}
	}
	if len(twins) > maxPlaces {
		places = append(places, Count(len(twins)-maxPlaces, "more row"))
	}
	key := twins[0].key
	s.noteBad(key, newlyBad, fmt.Sprintf("%s: duplicate key %s, also at %s", s.place(&twins[0]), s.target.Layout.Keys.Format(key), strings.Join(places, " and ")))
}

func (s *survey) place(r *row) source.Place { return s.places.At(int(r.ordinal)) }

func (s *survey) keys() []item.Key {
	keys := make([]item.Key, len(s.rows))
	for i := range s.rows {
		keys[i] = s.rows[i].key
	}
	return keys
}

func (s *survey) emptyFiles() (digests []uint64) {
	for _, path := range s.report.EmptyFiles {
		digests = append(digests, xxh3.HashString(filepath.Base(path)))
	}
	return digests
}

// reread calls visit with the item of each of count good rows, in the input's order.
// It fails if one is no longer what the survey saw.
func (s *survey) reread(ctx context.Context, count int, rowAt func(int) *row, visit func(int, item.Item) error) error {
	if count == 0 {
		return nil
	}
	wanted := make([]int32, s.rowCount) // by ordinal: one more than the argument to rowAt
	for i := range count {
		wanted[rowAt(i).ordinal] = int32(i) + 1
	}
	ordinal := -1
	_, err := s.source.Read(ctx, s.target, func(in source.Row) error {
		ordinal++
		i := int(wanted[ordinal]) - 1
		if i < 0 {
			return nil
		}
		if r := rowAt(i); in.Err != nil || in.Key != r.key || r.shape.digest(in.Item) != r.digest {
			return errInputChanged
		}
		if err := visit(i, in.Item); err != nil {
			return err
		}
		if count--; count == 0 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return cmp.Or(err, errInputChanged)
}
