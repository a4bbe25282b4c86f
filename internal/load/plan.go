package load

import (
	"context"
	"fmt"

	"terraform-provider-dynamodb/internal/item"
)

// Plan is what an apply would do. It depends on nothing but the input and the
// manifest, because Terraform plans twice and demands the same answer.
type Plan struct {
	HasWork  bool
	RowCount int
	Columns  map[string]string
	Changes  Changes
	Warnings []Warning

	firstRemoved []item.Key
}

// Changes counts the items that a plan adds, changes and removes, and names the first.
type Changes struct {
	Add, Change, Remove int
	Keys                []string
}

// Warning is something that the user should know. Its summary names the table,
// since Terraform folds warnings with one summary together.
type Warning struct {
	Summary, Detail string
}

// Target is a table as it will be when the load runs.
type Target struct {
	Identity string // empty if the table is yet to be created
	Layout   item.Layout
}

// Plan checks the whole input against the table's layout, and compares it with prior,
// which is nil for a first load.
func (l *Load) Plan(ctx context.Context, target Target, prior *Manifest) (*Plan, error) {
	s, err := l.survey(ctx, target.Layout, true)
	if err != nil {
		return nil, err
	}
	tableIsNew := l.TableFate == TableIsNew || (prior != nil && prior.TableGone && l.Action != Delete)
	d, err := l.newDiff(ctx, s, prior, tableIsNew)
	if err != nil {
		return nil, err
	}
	plan := d.plan(l.TableFate == TableMayBeNew)
	if !plan.HasWork && l.Action != Delete && target.Identity != "" && target.Identity != prior.TableIdentity {
		// The table was replaced after the refresh, as by another provider in this very
		// apply. A plan that has work stays as it is, to match the one that was approved.
		if d, err = l.newDiff(ctx, s, nil, true); err != nil {
			return nil, err
		}
		plan = d.plan(false)
	}
	if plan.Changes.Remove > 0 {
		plan.Warnings = append(plan.Warnings, l.deletionWarning(plan.Changes.Remove, listKeys("These items go:\n", target.Layout.Keys, plan.firstRemoved)))
	}
	warnings, err := l.run.table(l.Table).admit(ctx, rival{l.Options, s}, plan.HasWork)
	plan.Warnings = append(plan.Warnings, warnings...)
	return plan, err
}

// plan sums up the difference. Where the table may be new, any row may be an addition.
func (d *diff) plan(tableMayBeNew bool) *Plan {
	s := d.survey
	plan := &Plan{RowCount: s.rowCount, Columns: s.columns, HasWork: d.reapply || s.badSum != d.base.BadRows}
	held := 0
	d.each(func(key item.Key, r *row, e entry) {
		v := d.judge(r, e)
		if tableMayBeNew && r != nil && !r.bad {
			v = add
		}
		switch {
		case v == hold:
			held++
		case v == drop, d.Action == Delete && (v == add || v == change):
			plan.Changes.note(&plan.Changes.Remove, "- ", d.base.Keys, key)
			if len(plan.firstRemoved) <= maxListed {
				plan.firstRemoved = append(plan.firstRemoved, key)
			}
		case v == add:
			plan.Changes.note(&plan.Changes.Add, "+ ", d.base.Keys, key)
		case v == change:
			plan.Changes.note(&plan.Changes.Change, "~ ", d.base.Keys, key)
		}
		plan.HasWork = plan.HasWork || v > hold
	})

	for _, warning := range s.report.Warnings {
		plan.Warnings = append(plan.Warnings, Warning{fmt.Sprintf("Check the input for table %q", d.Table), warning})
	}
	if s.bad.rows > 0 && plan.HasWork {
		plan.Warnings = append(plan.Warnings, d.skippingWarning(s.bad, "bad row"))
	}
	if held > 0 {
		plan.Warnings = append(plan.Warnings, Warning{
			fmt.Sprintf("Not deleting %s from table %q", Count(held, "item"), d.Table),
			"A bad row has no readable key, so it could be the row of any item that seems to have left the input. " +
				"The load deletes nothing until that row is fixed or removed:\n" + s.bad.list(),
		})
	}
	return plan
}

func (c *Changes) note(counter *int, sign string, schema item.KeySchema, key item.Key) {
	*counter++
	if len(c.Keys) < maxListed {
		c.Keys = append(c.Keys, sign+schema.Format(key))
	}
}

func (o Options) deletionWarning(items int, detail string) Warning {
	return Warning{fmt.Sprintf("This plan deletes %s from table %q", Count(items, "item"), o.Table), detail}
}

func (o Options) skippingWarning(bad problems, noun string) Warning {
	return Warning{
		fmt.Sprintf("Skipping %s for table %q", Count(bad.rows, noun), o.Table),
		"These rows are not loaded, as `on_error` is \"skip\":\n" + bad.list(),
	}
}
