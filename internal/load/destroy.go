package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// PlanDestroy checks what Destroy would do, and warns of the items that it would delete.
// columns are the attributes of the load's rows. Of the plan's summary, only the changes are set.
func (c *Coordinator) PlanDestroy(ctx context.Context, options Options, target Target, prior *manifest.Manifest, columns []string) (Plan, error) {
	if target.replaces(prior) {
		return Plan{}, nil
	}
	set, err := c.planDestroy(ctx, options, target, prior)
	if err != nil || set.deletions() == 0 {
		return Plan{}, err
	}
	return Plan{Changes: set.count(), HasWork: true, Warnings: reportOn(ctx, set, target, columns, nil)}, nil
}

// NoteState remembers the options in a load's state, for PlanReplacement.
func (c *Coordinator) NoteState(options Options, prior *manifest.Manifest) {
	t := c.table(options.Table)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stateOptions[prior.Checksum] = options
}

// PlanReplacement is PlanDestroy for a load that this run has already planned as one that stays.
// Terraform reveals a forced replacement only by planning the load again, with its manifest but
// without its state, and drops the warnings of that plan. So the user sees the first plan, and
// this refuses a destroy that loses an item which that plan keeps.
func (c *Coordinator) PlanReplacement(ctx context.Context, tableName string, target Target, prior *manifest.Manifest) error {
	options, planned, noted := c.table(tableName).forgetPlan(prior)
	if !noted || target.replaces(prior) {
		return nil
	}
	set, err := c.planDestroy(ctx, options, target, prior)
	if err != nil || planned == nil {
		return err
	}
	shown, err := planned.set.withRows(ctx)
	if err != nil || shown.index == nil {
		return err
	}
	lost := set.filter(func(c change) bool { return c.kind == removeItem && !shown.restoresOrRemoves(set.keyOf(c)) })
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("a replacement starts with a destroy, which would delete %s that the new load does not write again.%s\n\n"+
		"Apply the change without replacing the load, or first apply `on_destroy = \"keep\"`", Count(len(lost), "item"), shown.listFrom(set, lost))
}

// restoresOrRemoves reports whether the key's item comes back from the set's input, or goes under the set anyway.
func (s *ChangeSet) restoresOrRemoves(key item.Key) bool {
	if _, kind := s.find(key); kind == removeItem {
		return true
	}
	at, found := slices.BinarySearchFunc(s.index.rows, key, func(r row, key item.Key) int { return cmp.Compare(r.key, key) })
	return found && !s.index.rows[at].bad && s.policy().creates
}

func (t *tableLoads) forgetPlan(prior *manifest.Manifest) (stateOptions Options, planned *member, noted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	stateOptions, noted = t.stateOptions[prior.Checksum]
	if noted {
		planned = t.removePlanned(prior.Checksum, nil)
	}
	return stateOptions, planned, noted
}

func (c *Coordinator) planDestroy(ctx context.Context, options Options, target Target, prior *manifest.Manifest) (*ChangeSet, error) {
	set := destroyChanges(options, prior)
	if err := set.checkGuards(); err != nil {
		return nil, err
	}
	_, err := c.table(options.Table).checkNeighbours(ctx, newMember(set, prior.TableIdentity, prior), target)
	return set, err
}

// Destroy deletes the items that on_destroy names, if the table is still the one that was
// loaded. Its result has only warnings and, after an error, the manifest to save.
func (c *Coordinator) Destroy(ctx context.Context, options Options, target Target, prior *manifest.Manifest, progress *Progress) (Result, error) {
	if target.replaces(prior) {
		return Result{}, nil
	}
	set := destroyChanges(options, prior)
	if err := set.checkGuards(); err != nil {
		return Result{}, err
	}
	a := newApplier(newMember(set, target.Identity, prior), target, c.table(options.Table), progress)
	a.layOut(set)
	if err := a.remove(ctx); err != nil {
		return a.failed(a.next), fmt.Errorf("%w\n\n%s of %s were deleted. Destroy it again to delete the rest",
			err, grouped(a.deleted), Count(len(a.removals), "item"))
	}
	result := Result{Warnings: a.end()}
	if kept := set.counts[forgetRow]; kept > 0 {
		result.Warnings = append(result.Warnings, Warning{
			fmt.Sprintf("Left %s in table %q", Count(kept, "item"), options.Table),
			"They were there before this load first wrote or adopted them. `on_destroy = \"delete_all\"` deletes such items too.",
		})
	}
	return result, nil
}
