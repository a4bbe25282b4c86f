package load

import (
	"context"
	"time"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// remove deletes the items whose rows have left, and takes them out of the manifest.
func (a *applier) remove(ctx context.Context) error {
	a.progress.begin("Deleting", len(a.removals))
	options, gate := a.writeOptions(), removalGate{a, a.target.expiryTime()}
	options.Gate = gate
	produce := func(submit func(bulk.Write) error) error {
		for i := range a.removals {
			c := a.changeOf(&a.removals[i])
			write := bulk.Write{ID: i, Op: bulk.Delete, Key: a.set.keyOf(c), WantBefore: a.set.removesOnlyIfUntouched(a.set.entryOf(c), gate.now)}
			if err := submit(write); err != nil {
				return err
			}
		}
		return nil
	}
	return a.client.Write(ctx, options, produce, a.recordRemoval)
}

// removalGate stops the deletion of an item that someone has changed, or that another load needs.
type removalGate struct {
	*applier
	now time.Time
}

func (g removalGate) Enter(id int, current item.Item) bool {
	s := &g.removals[id]
	c := g.changeOf(s)
	s.verdict = needsNothing
	if g.set.spares(g.set.entryOf(c), current, g.now) {
		if current != nil {
			s.verdict = isLeftAlone
		}
		return false
	}
	answer := g.loads.beginDeletion(g.member, g.set.keyOf(c))
	if answer == isAwaited {
		s.verdict = isConflict
	}
	return answer == mayDelete
}

func (g removalGate) Leave(id int) { g.loads.endDeletion(g.set.keyOf(g.changeOf(&g.removals[id]))) }

func (a *applier) recordRemoval(result bulk.Result) error {
	s := &a.removals[result.ID]
	s.tried = true
	switch {
	case result.Outcome == bulk.InDoubt:
		*a.entryOf(s) = a.entryOf(s).After(manifest.DeleteUnanswered)
		return nil
	case result.Outcome != bulk.Written && result.Outcome != bulk.Withheld:
		return result.Cause
	case s.verdict == isConflict:
		return errTakerFailed
	case s.verdict == isLeftAlone:
		a.leftAlone = append(a.leftAlone, a.changeOf(s))
	case result.Outcome == bulk.Written, result.WantBefore && result.Before == nil:
		a.loads.endOffer(a.member, s.position)
		if result.Outcome == bulk.Written || result.Repeated {
			a.deleted++
		}
	}
	*a.entryOf(s) = manifest.Entry{}
	a.finish(s)
	a.progress.done.Add(1)
	return nil
}
