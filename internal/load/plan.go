package load

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// Plan is what an apply would do. Only its warnings come from live items, because
// Terraform plans twice and demands the same values.
type Plan struct {
	Summary
	HasWork  bool
	Warnings []Warning
}

// Plan checks the whole input against the table's layout, and compares it with prior, which
// is nil for a first load. After an error the plan may still have warnings that explain it.
func (l *Load) Plan(ctx context.Context, target Target, prior *manifest.Manifest) (plan Plan, err error) {
	// The answer comes while the input is being read.
	isEmpty := make(chan bool, 1)
	go func() { isEmpty <- startsAfresh(l.policy(), prior, target) && l.tableIsEmpty(ctx, target) }()

	set, err := l.changeSet(ctx, target, prior, false)
	if err != nil {
		return plan, err
	}
	plan = Plan{Summary: set.summary(), HasWork: set.hasWork(), Warnings: set.inputWarnings()}
	m := newMember(set, target.Identity, prior)
	neighbours := l.loads.neighbours(m)
	// An empty table has nothing to report, unless the rows need items that no other load brings.
	lacksItems := l.policy().needsItems() && len(neighbours) == 0 && target.Fate == TableStays
	if !<-isEmpty || lacksItems {
		plan.Warnings = append(plan.Warnings, reportOn(ctx, set, target, l.KnownColumns, neighbours)...)
	}
	if err := set.checkDrift(ctx, target); err != nil {
		return plan, err
	}
	warnings, err := l.loads.checkNeighbours(ctx, m, target)
	if err != nil {
		l.loads.fail(m, set.base)
	}
	plan.Warnings = append(plan.Warnings, warnings...)
	return plan, err
}

// PlanOnce is Plan for ApplyOnce. It reads no input where there would be nothing to say.
func (l *Load) PlanOnce(ctx context.Context, target Target) ([]Warning, error) {
	isEmpty := l.tableIsEmpty(ctx, target)
	if isEmpty && l.MaxDeletions == nil {
		return nil, nil
	}
	set, err := l.changeSet(ctx, target, nil, true)
	if err != nil || isEmpty {
		return nil, err
	}
	return reportOn(ctx, set, target, nil, l.loads.neighbours(newMember(set, target.Identity, nil))), nil
}

// tableIsEmpty is false if the table may have items.
func (l *Load) tableIsEmpty(ctx context.Context, target Target) bool {
	if target.Fate == TableIsNew || target.JustCreated {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, reportTime)
	defer cancel()
	page, err := bulk.New(target.API, l.Table).Page(ctx, bulk.PageRequest{Limit: 1})
	return (err == nil && page.Last && len(page.Items) == 0) || errors.As(err, new(*types.ResourceNotFoundException))
}

// PlanUnread plans a load in state whose input cannot be read yet, for the reason given.
func (c *Coordinator) PlanUnread(ctx context.Context, options Options, target Target, prior *manifest.Manifest, reason string) ([]Warning, error) {
	if startsAfresh(options.policy(), prior, target) {
		return nil, nil
	}
	set := worstCase(options, prior)
	if _, err := c.table(options.Table).checkNeighbours(ctx, newMember(set, prior.TableIdentity, prior), target); err != nil {
		return nil, err
	}
	return set.unreadWarning(reason), nil
}

func (s *ChangeSet) unreadWarning(reason string) []Warning {
	limit, limited := s.deletionLimit()
	most := s.counts[removeItem]
	amount, rule := "up to "+Count(min(most, limit), "item"), "The apply stops before any write if `max_deletions` does not allow its deletions."
	switch {
	case s.policy().writes == noItem && !limited:
		amount, rule = "any number of items", "Set `max_deletions` to bound that."
	case s.policy().writes == noItem:
		most, amount = limit, "up to "+Count(limit, "item")
	case s.MaxDeletions == nil && most > limit:
		amount = "up to " + Count(most, "item")
		rule = fmt.Sprintf("With `max_deletions` unset, the apply stops before any write if it would delete more than %s, unless `items` turns out to be empty.", grouped(limit))
	}
	if limited && min(most, limit) == 0 {
		return nil
	}
	return []Warning{{
		fmt.Sprintf("The apply may delete %s from table %q", amount, s.Table),
		reason + ", so this plan cannot show which rows change. " + rule,
	}}
}

func (s *ChangeSet) inputWarnings() (warnings []Warning) {
	for _, warning := range s.index.report.Warnings {
		warnings = append(warnings, Warning{fmt.Sprintf("Check the input for table %q", s.Table), warning})
	}
	if s.index.bad.rows > 0 && s.hasWork() {
		warnings = append(warnings, s.index.bad.asSkipped(s.Table, "bad row"))
	}
	if held := s.counts[holdItem]; held > 0 {
		warnings = append(warnings, Warning{
			fmt.Sprintf("Not deleting %s from table %q", Count(held, "item"), s.Table),
			"A bad row has no readable key, so it could be the row of any item that seems to have left the input. " +
				"The load deletes nothing until that row is fixed or removed:\n" + s.index.bad.list(),
		})
	}
	return warnings
}

// checkDrift refuses, under DriftError, a set that would undo what someone has done to an item.
func (s *ChangeSet) checkDrift(ctx context.Context, target Target) error {
	if s.OnDrift != DriftError {
		return nil
	}
	drifted := s.filter(func(c change) bool { return c.drifted && (c.kind.hasRow() || c.kind == removeItem) })
	inInput := make([]bool, len(drifted))
	_, err := bulk.New(target.API, s.Table).Lookup(ctx, s.base.KeySchema, s.keysOf(drifted), func(i int, it item.Item) {
		inInput[i] = s.holdsRow(drifted[i], it)
	})
	if err != nil {
		return err
	}
	var reverted []change
	for i, c := range drifted {
		if !inInput[i] {
			reverted = append(reverted, c)
		}
	}
	return s.driftError(reverted)
}

func (s *ChangeSet) driftError(reverted []change) error {
	if len(reverted) == 0 {
		return nil
	}
	return fmt.Errorf("someone has changed or deleted %s outside Terraform, and `on_drift` is \"error\", so nothing is written.%s\n\n"+
		"To keep such a change, make its row equal the item, or remove the row of a deleted item. To undo it, set `on_drift = \"repair\"` for one apply",
		Count(len(reverted), "item"), s.list("\n", reverted))
}
