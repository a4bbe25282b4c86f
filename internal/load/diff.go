package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

// verdict is what the difference between input and manifest means for one key.
type verdict uint8

const (
	keep    verdict = iota // nothing to do
	hold                   // its row left, but a row without a key may be that row
	forget                 // its row left, and the item stays
	drop                   // its row left, and the item goes
	add                    // a row whose item is not there, as far as the load knows
	change                 // a row whose item differs
	recheck                // a row with no known difference
)

// diff sets an input against a manifest.
type diff struct {
	*Load
	survey  *survey
	base    *Manifest
	reapply bool
	expired map[item.Key]bool
}

// newDiff works out what is left of prior, which may be nil, and checks that acting
// on the difference is safe.
func (l *Load) newDiff(ctx context.Context, s *survey, prior *Manifest, tableIsNew bool) (*diff, error) {
	keys := s.target.Layout.Keys
	d := &diff{Load: l, survey: s, reapply: l.Reapply}
	if prior == nil || tableIsNew || prior.Keys != keys {
		d.base, d.reapply = &Manifest{header: header{Keys: keys, Action: l.Action}}, true
		return d, nil
	}
	d.base, d.reapply = prior.under(l.Action), l.Reapply || prior.Action != l.Action
	if err := d.refuseEmptiedFiles(); err != nil {
		return nil, err
	}
	return d, d.findExpired(ctx)
}

// each calls visit, in key order, for each key of either side. The row is nil if it left.
func (d *diff) each(visit func(key item.Key, r *row, e entry)) {
	rows, keys, entries := d.survey.rows, d.base.keys, d.base.entries
	for len(rows)+len(keys) > 0 {
		switch {
		case len(rows) > 0 && len(keys) > 0 && rows[0].key == keys[0]:
			visit(rows[0].key, &rows[0], entries[0])
			rows, keys, entries = rows[1:], keys[1:], entries[1:]
		case len(keys) == 0 || (len(rows) > 0 && rows[0].key < keys[0]):
			visit(rows[0].key, &rows[0], entry{})
			rows = rows[1:]
		default:
			visit(keys[0], nil, entries[0])
			keys, entries = keys[1:], entries[1:]
		}
	}
}

func (d *diff) judge(r *row, e entry) verdict {
	if !d.RepairDrift {
		e.drift = inStep
	}
	switch {
	case r == nil:
		return d.judgeLeaver(e)
	case r.bad:
		return keep
	case e.status == unknown:
		return add
	}
	reshaped := !r.shape.equal(e.shape)
	// A whole row that is now some attributes, the same ones, asks for nothing new.
	edited := r.digest != e.digest || (reshaped && e.shape != nil)
	retried := e.status == inDoubt || e.status == unconfirmed ||
		(e.status == skipped && d.OnConflict != ConflictSkip) || (e.status == rejected && !d.SkipBadRows)
	drifted := e.drift != inStep && !d.expired[r.key]
	switch {
	case (edited || retried || drifted) && e.drift == missing && d.Action != Update:
		return add
	case edited || retried || drifted:
		return change
	case d.reapply || reshaped:
		return recheck
	}
	return keep
}

func (d *diff) judgeLeaver(e entry) verdict {
	deletes := (d.Action == Insert && e.owner != notOurs) || (d.Action == Upsert && e.owner == created)
	switch {
	case d.survey.keyless > 0 && deletes:
		return hold
	case d.survey.keyless > 0:
		return keep
	case deletes && e.drift != missing:
		return drop
	}
	return forget
}

// refuseEmptiedFiles stops a file that lost all its rows, as after a failed export,
// from deleting items.
func (d *diff) refuseEmptiedFiles() error {
	var emptied []string
	for i, digest := range d.survey.emptyFiles() {
		if d.survey.rowCount == 0 || !slices.Contains(d.base.EmptyFiles, digest) {
			emptied = append(emptied, d.survey.report.EmptyFiles[i])
		}
	}
	if len(emptied) == 0 {
		return nil
	}
	drops := 0
	d.each(func(_ item.Key, r *row, e entry) {
		if d.judge(r, e) == drop {
			drops++
		}
	})
	if drops == 0 {
		return nil
	}
	return fmt.Errorf("there are no rows in %s, and loading that would delete %s. If that is what you want, take it out of `files`, or set `items = []`",
		strings.Join(emptied, ", "), Count(drops, "item"))
}

// findExpired picks out the missing items that the table's TTL deleted.
func (d *diff) findExpired(ctx context.Context) error {
	if d.base.TTLAttribute == "" || !d.RepairDrift {
		return nil
	}
	var gone []*row
	d.each(func(_ item.Key, r *row, e entry) {
		if r != nil && !r.bad && e.status == loaded && e.drift == missing {
			gone = append(gone, r)
		}
	})
	d.expired = map[item.Key]bool{}
	never, now := item.Int(0), item.Int(d.base.RefreshedAt)
	return d.survey.reread(ctx, len(gone), func(i int) *row { return gone[i] }, func(i int, it item.Item) error {
		expiry := it.Get(d.base.TTLAttribute)
		d.expired[gone[i].key] = expiry.Kind() == item.KindNumber && item.Compare(never, expiry) < 0 && item.Compare(expiry, now) <= 0
		return nil
	})
}
