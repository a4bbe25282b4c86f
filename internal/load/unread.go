package load

import (
	"context"
	"fmt"

	"terraform-provider-dynamodb/internal/manifest"
)

// Unread says why a plan cannot read a load's input, and what else it does not know.
type Unread struct {
	Reason                      string
	ActionUnknown, LimitUnknown bool
	// InState is set if the table's name is unknown. The load may then leave its table, under these options.
	InState *Options
}

// PlanUnread plans a load whose input cannot be read yet. prior is nil for a first load.
func (c *Coordinator) PlanUnread(ctx context.Context, options Options, target Target, prior *manifest.Manifest, unread Unread) ([]Warning, error) {
	return c.table(options.Table).planUnread(ctx, options, target, prior, unread)
}

func (t *tableLoads) planUnread(ctx context.Context, options Options, target Target, prior *manifest.Manifest, unread Unread) ([]Warning, error) {
	deletesKeys := unread.ActionUnknown || options.policy().writes == noItem
	if startsAfresh(options.policy(), prior, target) {
		if !deletesKeys || target.Fate == TableIsNew {
			return nil, nil
		}
		return unread.keysWarning(options), nil
	}
	set := worstCase(options, prior)
	warnings := unread.removalsWarning(set)
	if deletesKeys {
		warnings = unread.keysWarning(options)
	}
	if unread.InState != nil {
		destroy := destroyChanges(*unread.InState, prior)
		warnings = append(mayMoveWarning(destroy), warnings...)
		set = set.withRemovalsOf(destroy)
	}
	_, err := t.checkNeighbours(ctx, newMember(set, prior.TableIdentity, prior), target)
	return warnings, err
}

// withRemovalsOf returns a worst case that also removes what other does.
func (s *ChangeSet) withRemovalsOf(other *ChangeSet) *ChangeSet {
	both := &ChangeSet{Options: s.Options, base: s.base, sparesTouched: s.sparesTouched && other.sparesTouched, isWorstCase: true}
	for _, c := range s.changes {
		if _, kind := other.find(s.keyOf(c)); kind == removeItem {
			c.kind = removeItem
		}
		both.add(c)
	}
	return both
}

// keysWarning is for a load that may delete any key that its input turns out to have.
func (u Unread) keysWarning(options Options) []Warning {
	switch {
	case u.LimitUnknown:
		return u.warning(options, "any number of items", "`max_deletions` is not known yet either.")
	case options.MaxDeletions == nil:
		return u.warning(options, "any number of items", "Set `max_deletions` to bound that.")
	case *options.MaxDeletions == 0:
		return nil
	}
	return u.warning(options, "up to "+Count(*options.MaxDeletions, "item"), "The apply stops before any write if it would delete more.")
}

// removalsWarning is for a load that may find that every row has left.
func (u Unread) removalsWarning(s *ChangeSet) []Warning {
	limit, _ := s.deletionLimit()
	most, rule := s.counts[removeItem], "The count is for the worst case, in which every row has left."
	switch {
	case u.LimitUnknown || most <= limit:
	case s.MaxDeletions != nil:
		most, rule = limit, "The apply stops before any write if it would delete more."
	default:
		rule = fmt.Sprintf("With `max_deletions` unset, the apply stops before any write if it would delete more than %s, "+
			"unless `items` turns out to be empty, or this plan replaces the load.", grouped(limit))
	}
	if most == 0 {
		return nil
	}
	return u.warning(s.Options, "up to "+Count(most, "item"), rule)
}

func (u Unread) warning(options Options, amount, rule string) []Warning {
	return []Warning{{
		fmt.Sprintf("The apply may delete %s from table %q", amount, options.Table),
		u.Reason + ", so this plan cannot show which rows change. " + rule,
	}}
}

func mayMoveWarning(destroy *ChangeSet) []Warning {
	if destroy.deletions() == 0 {
		return nil
	}
	return []Warning{{
		fmt.Sprintf("The load may leave table %q", destroy.Table),
		fmt.Sprintf("If `table_name` turns out to be another table, the apply loads that one, and then deletes up to %s from this one. "+
			"If it turns out to be the same table, no item is deleted for that reason.", Count(destroy.deletions(), "item")),
	}}
}
