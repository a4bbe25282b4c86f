package load

import (
	"context"
	"fmt"

	"terraform-provider-dynamodb/internal/manifest"
)

// PlanDestroy checks what Destroy would do, and warns of the items that it would delete.
// columns are the attributes of the load's rows.
func (c *Coordinator) PlanDestroy(ctx context.Context, options Options, target Target, prior *manifest.Manifest, columns []string) ([]Warning, error) {
	if target.replaces(prior) {
		return nil, nil
	}
	set, err := c.planDestroy(ctx, options, target, prior)
	if err != nil || set.deletions() == 0 {
		return nil, err
	}
	return reportOn(ctx, set, target, columns, nil), nil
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
// without its state, and drops the warnings of that plan.
func (c *Coordinator) PlanReplacement(ctx context.Context, tableName string, target Target, prior *manifest.Manifest) error {
	options, noted := c.table(tableName).forgetPlan(prior)
	if !noted || target.replaces(prior) {
		return nil
	}
	_, err := c.planDestroy(ctx, options, target, prior)
	return err
}

func (t *tableLoads) forgetPlan(prior *manifest.Manifest) (stateOptions Options, noted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	stateOptions, noted = t.stateOptions[prior.Checksum]
	if noted {
		t.removePlanned(prior.Checksum, nil)
	}
	return stateOptions, noted
}

// MayMoveWarning is for a load whose table's name is not known yet.
func MayMoveWarning(options Options, prior *manifest.Manifest) []Warning {
	deletions := destroyChanges(options, prior).deletions()
	if deletions == 0 || prior.TableGone {
		return nil
	}
	return []Warning{{
		fmt.Sprintf("The load may leave table %q", options.Table),
		fmt.Sprintf("If `table_name` turns out to be another table, the apply loads that one, and then deletes up to %s from this one. "+
			"If it turns out to be the same table, no item is deleted for that reason.", Count(deletions, "item")),
	}}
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
	a := startApplier(set, target, c.table(options.Table), prior, progress)
	if err := a.remove(ctx); err != nil {
		return a.failed(a.next), fmt.Errorf("%w\n\n%s of %s were deleted. Destroy it again to delete the rest",
			err, grouped(a.deleted), Count(len(a.removals), "item"))
	}
	result := Result{Warnings: a.leftAloneWarning()}
	if kept := set.counts[forgetRow]; kept > 0 {
		result.Warnings = append(result.Warnings, Warning{
			fmt.Sprintf("Left %s in table %q", Count(kept, "item"), options.Table),
			"They were there before this load first wrote or adopted them. `on_destroy = \"delete_all\"` deletes such items too.",
		})
	}
	return result, nil
}
