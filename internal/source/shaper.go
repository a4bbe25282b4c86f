package source

import (
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// draft is a row on its way from a reader to the visitor.
type draft struct {
	Row
	stage        stage
	number       int // So many rows with names came before it.
	faults       []error
	hasValidText bool
	spelled      item.Item           // It has the values for placeholders, as they are written or shown.
	marks        schema.DecimalMarks // The row's numbers have these.
	costlyParts  int                 // So many of its expressions have reached their limit.
}

type stage uint8

const (
	converted stage = iota
	shaped
	leftOut // `where` does not hold of it.
	rejected
)

// shaper reshapes and checks converted rows. What it makes of one does not depend on the others,
// so several can share an input. Each has its own rules, as an expression takes one row at a time.
type shaper struct {
	rules
	target    Target
	notation  schema.Notation
	firstSeen map[string]int // This is the pipeline's, which waits while shapers work.

	row        *draft
	builtBytes int               // This is the size of the derived values in the current batch.
	lookalikes map[string]string // It has, for each name so far, the guarded name that it resembles, or "".
}

// addShapers sees to it that the pipeline has so many shapers.
func (p *pipeline) addShapers(count int) error {
	for len(p.shapers) < count {
		own, err := newRules(p.input, p.target)
		if err != nil {
			return err
		}
		p.shapers = append(p.shapers, &shaper{rules: own, target: p.target, notation: p.notation, firstSeen: p.firstSeen, lookalikes: map[string]string{}})
	}
	return nil
}

// hasSeen reports whether the input has had a mentioned name by the current row.
func (s *shaper) hasSeen(name string) bool {
	first, isSeen := s.firstSeen[name]
	return isSeen && first <= s.row.number
}

func (s *shaper) shape(d *draft) {
	s.row, s.notation.Seen = d, &d.marks
	it, faults := d.Item, d.faults
	knownValid := d.hasValidText && len(s.derived)+len(s.renames) == 0 && !s.masks && isSmallAndFlat(it)
	isSelected, err := s.selects(it)
	if !isSelected {
		d.stage = leftOut
		return
	}
	if err != nil {
		faults = append(faults, err)
	}
	it = s.derive(it)
	if !s.target.KeysOnly {
		faults = append(faults, s.lookalikeFaults(it)...)
	}
	it = s.renameFields(it)

	keys := s.target.Layout.Keys
	key, err := keys.KeyOf(it)
	if err != nil && s.target.hasKeys() {
		faults = append(faults, s.keyFaults(it)...)
	}
	switch {
	case !s.target.KeysOnly:
		it, faults = s.checkAttributes(it, knownValid, faults)
	case err == nil:
		it = keys.Item(key)
	}
	d.Key, d.Item, d.stage = key, it, shaped
	if len(faults) > 0 {
		d.Item, d.Err = nil, rowErrors(faults)
	}
}

func isSmallAndFlat(it item.Item) bool {
	size := 0
	for i := range it {
		if it[i].Value.Kind() > item.KindNull {
			return false
		}
		size += len(it[i].Name) + len(it[i].Value.Text()) + 1
	}
	return size <= item.MaxSize
}
