package load

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// Plan is what an apply would do. Only its warnings come from live items, because
// Terraform plans twice and demands the same values.
type Plan struct {
	Summary  // It may be empty if there is no work.
	HasWork  bool
	Warnings []Warning
}

// SnapshotReason is why a plan cannot read an input that is a table.
const SnapshotReason = "The source table is read only in the apply"

// ErrSnapshot means that the load has work, for which it must read such an input.
var ErrSnapshot = errors.New(SnapshotReason)

// Plan checks the whole input against the table's layout, and compares it with prior, which
// is nil for a first load. After an error the plan may still have warnings that explain it.
func (l *Load) Plan(ctx context.Context, target Target, prior *manifest.Manifest) (plan Plan, err error) {
	if set := l.unchanged(target, prior); set != nil {
		plan.Warnings, err = l.loads().checkNeighbours(ctx, newMember(set, target.Identity, prior), target)
		return plan, err
	}
	if l.source.IsSnapshot() {
		return plan, ErrSnapshot
	}
	// The answer comes while the input is being read.
	isEmpty := make(chan bool, 1)
	go func() { isEmpty <- startsAfresh(l.policy(), prior, target) && l.tableIsEmpty(ctx, target) }()

	set, err := l.changeSet(ctx, target, prior, false)
	if err != nil {
		return plan, err
	}
	plan = Plan{Summary: set.summary(), HasWork: set.hasWork(), Warnings: set.inputWarnings()}
	m := newMember(set, target.Identity, prior)
	neighbours := l.loads().neighbours(m)
	// An empty table has nothing to report, unless the rows need items that no other load brings.
	lacksItems := l.policy().needsItems() && len(neighbours) == 0 && target.Fate == TableStays
	if !<-isEmpty || lacksItems {
		plan.Warnings = append(plan.Warnings, reportOn(ctx, set, target, l.KnownColumns, neighbours)...)
	}
	if err := set.checkDrift(ctx, target); err != nil {
		return plan, err
	}
	if l.FollowsDestroy {
		if err := checkSuccessor(ctx, target, nil, set); err != nil {
			return plan, err
		}
	}
	warnings, err := l.loads().checkNeighbours(ctx, m, target)
	if err != nil {
		l.loads().fail(m, set.base)
	}
	plan.Warnings = append(plan.Warnings, warnings...)
	return plan, err
}

// PlanOnce is Plan for ApplyOnce. It reads no input where there would be nothing to say.
func (l *Load) PlanOnce(ctx context.Context, target Target) ([]Warning, error) {
	if l.source.IsSnapshot() {
		return l.loads().planUnread(ctx, l.Options, target, nil, Unread{Reason: SnapshotReason})
	}
	isEmpty := l.tableIsEmpty(ctx, target)
	if isEmpty && l.MaxDeletions == nil {
		return nil, nil
	}
	set, err := l.changeSet(ctx, target, nil, true)
	if err != nil {
		return nil, err
	}
	defer set.index.close()
	if isEmpty {
		return nil, nil
	}
	return reportOn(ctx, set, target, nil, l.loads().neighbours(newMember(set, target.Identity, nil))), nil
}

// tableIsEmpty is false if the table may have items.
func (l *Load) tableIsEmpty(ctx context.Context, target Target) bool {
	if target.Fate == TableIsNew || target.JustCreated {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, reportTime)
	defer cancel()
	page, err := target.client(l.Options).Page(ctx, bulk.PageRequest{Limit: 1})
	return (err == nil && page.Last && len(page.Items) == 0) || errors.As(err, new(*types.ResourceNotFoundException))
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
	// A check of every row may follow a refresh that has read no items.
	unchecked := s.rechecksAll && !s.isFirst
	suspects := s.filter(func(c change) bool { return (c.drifted || unchecked) && c.kind.reachesItem() })
	now := target.expiryTime()
	reverted, err := s.filterByItem(ctx, target, suspects, func(c change, it item.Item) bool {
		return s.policy().hasDrifted(s.entryOf(c), it, now) && !s.holdsRow(c, it) && (it != nil || c.kind.hasRow())
	})
	if err != nil {
		return err
	}
	return s.driftError(reverted)
}

// filterByItem returns the changes that keep accepts, given their live items. A missing item is nil.
func (s *ChangeSet) filterByItem(ctx context.Context, target Target, changes []change, keep func(change, item.Item) bool) (kept []change, err error) {
	exists, keeps := make([]bool, len(changes)), make([]bool, len(changes))
	_, err = target.client(s.Options).Lookup(ctx, s.base.KeySchema, s.keysOf(changes), func(i int, it item.Item) {
		exists[i], keeps[i] = true, keep(changes[i], it)
	})
	for i, c := range changes {
		if keeps[i] || (!exists[i] && keep(c, nil)) {
			kept = append(kept, c)
		}
	}
	return kept, err
}

func (s *ChangeSet) driftError(reverted []change) error {
	if len(reverted) == 0 {
		return nil
	}
	return fmt.Errorf("someone has changed or deleted %s outside Terraform, and `on_drift` is \"error\", so nothing is written.%s\n\n"+
		"To keep such a change, make its row equal the item, or remove the row of a deleted item. To undo it, set `on_drift = \"repair\"` for one apply",
		Count(len(reverted), "item"), strings.ReplaceAll(s.list("\n", reverted), "\n  - ", "\n  ~ ")) // Below a report, a dash would read as a deletion.
}
