package bulk

import (
	"context"
	"slices"

	"terraform-provider-dynamodb/internal/item"
)

// Gate has the last word on each deletion. It is asked anew just before every attempt,
// however long the deletion has waited for its turn. Its methods are called concurrently.
type Gate interface {
	// Enter reports whether the deletion may go ahead. Under WantBefore it gets the item
	// as it was one round trip ago, or nil if there was none.
	Enter(id int, current item.Item) bool
	// Leave follows each Enter that returned true, once the attempt is over.
	Leave(id int)
}

func (w writer) sendThroughGate(ctx context.Context, tasks []*writeTask) reply[Result] {
	look := w.readBefore(ctx, tasks)
	if look.err != nil {
		return look
	}
	var admitted []*writeTask
	for _, t := range tasks {
		switch {
		case slices.Contains(look.remaining, t):
		case w.Gate.Enter(t.work.ID, t.work.Before):
			t.work.Outcome = Written
			admitted = append(admitted, t)
		default:
			t.work.Outcome, t.work.Repeated = Withheld, t.inDoubt
		}
	}
	var r reply[Result]
	if len(admitted) > 0 {
		r = w.sendWrites(ctx, admitted)
	}
	for _, t := range admitted {
		w.Gate.Leave(t.work.ID)
	}
	r.remaining, r.used[reads] = append(r.remaining, look.remaining...), look.used[reads]
	return r
}

// readBefore fills in Before where it is wanted.
func (w writer) readBefore(ctx context.Context, tasks []*writeTask) reply[Result] {
	var wanted []*writeTask
	for _, t := range tasks {
		if t.work.WantBefore {
			t.work.Before = nil
			wanted = append(wanted, t)
		}
	}
	if len(wanted) == 0 {
		return reply[Result]{}
	}
	return getBatch(ctx, w.Client, w.Keys, wanted, keyOfWrite, func(t *writeTask, it item.Item) { t.work.Before = it })
}
