package manifest

// Event is something that happens to a row or to its item.
type Event uint8

// The events.
const (
	ItemCreated      Event = iota // The load wrote an item where there was none.
	ItemMatches                   // An item that was there holds the row, with or without a write.
	KeyCleared                    // No item has the key of a `delete` load's row.
	RowSkipped                    // Someone else's item is in the row's way.
	RowRejected                   // The row does not fit its item.
	CreateUnanswered              // A write to a free key may have landed.
	WriteUnanswered               // A write over an item may have landed.
	DeleteUnanswered              // A deletion may have landed.
	ItemLost                      // The item is missing, or is no longer the one that the load left.
)

// These two stand in the table for a status or an owner that does not change.
const (
	sameStatus Status = 0xff
	sameOwner  Owner  = 0xff
)

type state struct {
	status Status
	owner  Owner
}

// transitions gives the state that follows each event.
var transitions = [...]struct{ ifOurs, ifNotOurs state }{
	ItemCreated:      {state{Loaded, Created}, state{Loaded, Created}},
	ItemMatches:      {state{Loaded, sameOwner}, state{Loaded, Adopted}},
	KeyCleared:       {state{Loaded, NotOurs}, state{Loaded, NotOurs}},
	RowSkipped:       {state{Skipped, NotOurs}, state{Skipped, NotOurs}},
	RowRejected:      {state{Rejected, sameOwner}, state{Rejected, NotOurs}},
	CreateUnanswered: {state{Unconfirmed, Created}, state{Unconfirmed, Created}},
	WriteUnanswered:  {state{InDoubt, sameOwner}, state{Unconfirmed, Adopted}},
	DeleteUnanswered: {state{Unconfirmed, sameOwner}, state{Unconfirmed, NotOurs}},
	ItemLost:         {state{sameStatus, NotOurs}, state{sameStatus, NotOurs}},
}

// After returns the entry with the status and the owner that follow an event.
func (e Entry) After(event Event) Entry {
	next := transitions[event].ifOurs
	if e.Owner == NotOurs {
		next = transitions[event].ifNotOurs
	}
	if next.status != sameStatus {
		e.Status = next.status
	}
	if next.owner != sameOwner {
		e.Owner = next.owner
	}
	e.Shared = e.Shared && e.Owner != NotOurs
	return e
}
