package load

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/item"
)

// rival is a load that has been planned in this run.
type rival struct {
	Options
	survey *survey
}

// overlap is one key's rows in two loads.
type overlap [2]*row

// admit checks a load against those planned before it. Terraform plans in dependency
// order, so where one of two runs first, it is the earlier.
func (p *peers) admit(ctx context.Context, later rival, hasWork bool) (warnings []Warning, err error) {
	p.mu.Lock()
	planned := slices.Clone(p.planned)
	p.planned = append(p.planned, later)
	p.mu.Unlock()

	for _, earlier := range planned {
		if !earlier.RepairDrift || (!later.RepairDrift && !hasWork) {
			continue
		}
		rows, found, err := disagreement(ctx, earlier, later)
		if err != nil {
			return nil, err
		} else if !found {
			continue
		}
		detail := fmt.Sprintf("two loads disagree about the item %s: the %s at %s and the %s at %s",
			later.survey.target.Layout.Keys.Format(rows[0].key), earlier.Action, earlier.survey.place(rows[0]), later.Action, later.survey.place(rows[1]))
		const remedy = "Set `on_drift = \"ignore\"` on the one that runs first"
		if later.RepairDrift {
			return nil, fmt.Errorf("%s. They would undo each other on every apply. %s", detail, remedy)
		}
		warnings = append(warnings, Warning{
			fmt.Sprintf("One load will undo another in table %q", later.Table),
			fmt.Sprintf("In this plan, %s. The next apply would take that for drift and restore the first. %s.", detail, remedy),
		})
	}
	return warnings, nil
}

// disagreement finds a key whose rows cannot both hold.
func disagreement(ctx context.Context, a, b rival) (rows overlap, found bool, err error) {
	yields := func(r rival) bool { return r.Action == Insert && r.OnConflict == ConflictSkip }
	if a.survey == b.survey || (a.Action == b.Action && (a.Action == Delete || yields(a) || yields(b))) {
		return overlap{}, false, nil
	}
	shared := overlaps(a.survey.rows, b.survey.rows)
	if len(shared) > 0 && (a.Action == Delete || b.Action == Delete) {
		return shared[0], true, nil
	}
	shared = slices.DeleteFunc(shared, func(o overlap) bool { return o[0].digest == o[1].digest })

	// Rows agree if they do in the attributes that both compare.
	var common [2][]item.Digest
	for side, s := range []*survey{a.survey, b.survey} {
		common[side] = make([]item.Digest, len(shared))
		err := s.reread(ctx, len(shared), func(i int) *row { return shared[i][side] }, func(i int, it item.Item) error {
			common[side][i] = shared[i][0].shape.digest(it.Filter(shared[i][1].shape.compares))
			return nil
		})
		if err != nil {
			return overlap{}, false, err
		}
	}
	for i, o := range shared {
		if common[0][i] != common[1][i] {
			return o, true, nil
		}
	}
	return overlap{}, false, nil
}

func overlaps(a, b []row) (shared []overlap) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].key < b[0].key:
			a = a[1:]
		case a[0].key > b[0].key:
			b = b[1:]
		default:
			if !a[0].bad && !b[0].bad {
				shared = append(shared, overlap{&a[0], &b[0]})
			}
			a, b = a[1:], b[1:]
		}
	}
	return shared
}
