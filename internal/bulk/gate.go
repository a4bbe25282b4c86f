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
	unread, err := w.readBefore(ctx, tasks)
	if err != nil {
		return reply[Result]{err: err}
	}
	var admitted []*writeTask
	for _, t := range tasks {
		switch {
		case slices.Contains(unread, t):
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
	r.remaining = append(r.remaining, unread...)
	return r
}

// readBefore fills in Before where it is wanted. It returns the tasks that the table handed back unread.
func (w writer) readBefore(ctx context.Context, tasks []*writeTask) ([]*writeTask, error) {
	var wanted []*writeTask
	for _, t := range tasks {
		if t.work.WantBefore {
			t.work.Before = nil
			wanted = append(wanted, t)
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	return getBatch(ctx, w.Client, w.Keys, wanted, keyOfWrite, func(t *writeTask, it item.Item) { t.work.Before = it })
}
