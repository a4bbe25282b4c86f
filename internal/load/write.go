package load

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/smithy-go"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/item"
)

func (a *applier) writeOptions() bulk.WriteOptions {
	return bulk.WriteOptions{
		Keys: a.next.KeySchema, Batch: a.set.Batching != BatchNever, UnitsPerSecond: a.set.UnitsPerSecond,
		SetIfAbsent: a.set.InitialOnly, Remove: a.set.RemoveAttributes,
	}
}

// write sends the rows that need a write, for which it may have to read the input once more.
func (a *applier) write(ctx context.Context) error {
	a.progress.begin("Writing", a.steps-a.stepsDone-len(a.removals))
	again := a.set.index.startRereading(ctx)
	defer again.stop()
	return a.writeSteps(ctx, again)
}

func (a *applier) writeSteps(ctx context.Context, again *rereading) error {
	size := min(len(a.rowSteps), a.steps-a.stepsDone)
	pending, rows := make([]int32, 0, size), make([]*row, 0, size)
	for i := range a.rowSteps {
		if s := &a.rowSteps[i]; !s.done {
			pending, rows = append(pending, int32(i)), append(rows, a.rowOf(s))
		}
	}
	policy := a.set.policy()
	produce := func(submit func(bulk.Write) error) error {
		return again.read(a.set.index, rows, func(i int, it item.Item) error {
			s := &a.rowSteps[pending[i]]
			op := a.op(policy, s)
			wantBefore := op == bulk.Upsert && (!s.exists() || a.tracksWholeItem(s))
			return submit(bulk.Write{ID: int(pending[i]), Op: op, Key: rows[i].key, Item: it, WantBefore: wantBefore})
		})
	}
	err := a.client.Write(ctx, a.writeOptions(), produce, a.recordWrite)
	if failed, ok := errors.AsType[*smithy.OperationError](err); ok && failed.Operation() == "PutItem" && connect.Denied(err) {
		return fmt.Errorf("%w\n\nNew keys are written one by one, on the condition that nobody has taken them. "+
			"Allow dynamodb:PutItem, or set `use_batch = true` if nothing else writes these keys", err)
	}
	return err
}

func (a *applier) op(policy policy, s *step) bulk.Op {
	switch {
	case policy.writes == noItem:
		return bulk.Delete
	case policy.needsItems():
		return bulk.Update
	case policy.writes == someAttributes:
		return bulk.Upsert
	case a.conditional && !s.exists():
		return bulk.PutIfAbsent
	}
	return bulk.Put
}
