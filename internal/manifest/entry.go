package manifest

import (
	"time"

	"terraform-provider-dynamodb/internal/item"
)

// Entry is what became of one row. The zero Entry is a row that the load does not know.
type Entry struct {
	// Row is the digest of the row's compared attributes.
	Row item.Digest
	// Item is the digest of the whole item as the load left it. A row that is Skipped or
	// Rejected left its item as it found it.
	Item   item.Digest
	Shape  *Shape
	Expiry Expiry

	Status Status
	Owner  Owner
	Drift  Drift
	// Shared means that another load has adopted the item, so it stays when the row leaves.
	Shared bool
}

// The numbers of these three types are part of the format.
type (
	// Status is how far the load got with a row.
	Status uint8
	// Owner is the load's right to an item.
	Owner uint8
	// Drift is how the last refresh found an item.
	Drift uint8
)

// The statuses.
const (
	Untracked   Status = iota
	Loaded             // The table had the row when the load last wrote or compared it.
	Skipped            // Someone else's item is in the way.
	Rejected           // The row does not fit its item.
	InDoubt            // A failed apply may have written the row over an item that is ours.
	Unconfirmed        // After a failed apply, the item is ours only if it equals what we left or sent.
)

// The owners.
const (
	NotOurs Owner = iota
	Adopted       // The item was there before the load.
	Created
)

// The kinds of drift.
const (
	InStep Drift = iota
	Changed
	Missing
)

// NoItem is the digest of an item that is not there.
const NoItem item.Digest = 0

// DigestOf returns the digest of a whole item, or NoItem if it is nil.
func DigestOf(it item.Item) item.Digest {
	if it == nil {
		return NoItem
	}
	return it.Digest()
}

// HoldsRow reports whether the item has the values of the row that was loaded.
func (e Entry) HoldsRow(it item.Item) bool { return it != nil && e.Shape.Digest(it) == e.Row }

// Untouched reports whether the item is ours, and nobody has changed it or added to it
// since. An adopted item always had attributes of others, so only the row's own count there.
func (e Entry) Untouched(it item.Item) bool {
	if it == nil || e.Owner == NotOurs || e.Status == Rejected {
		return false
	}
	whole := it.Digest()
	return whole == e.Item || whole == e.Row || (e.Owner == Adopted && e.HoldsRow(it))
}

// OursOnlyIfUntouched reports whether the item may have gone unseen, so that a different
// item under its key may be someone else's.
func (e Entry) OursOnlyIfUntouched(now time.Time) bool {
	return e.Status == Unconfirmed || e.Expiry.Passed(now)
}

// Seeing returns the entry once the load has seen its item, which is nil if there is none.
func (e Entry) Seeing(it item.Item, now time.Time) Entry {
	if it == nil || (e.OursOnlyIfUntouched(now) && !e.Untouched(it)) {
		return e.After(ItemLost)
	}
	return e
}

// Expiry is the Unix time in a row's TTL attribute. Zero is never.
type Expiry uint32

// Passed reports whether DynamoDB may have deleted the item by now.
func (x Expiry) Passed(now time.Time) bool { return x != 0 && int64(x) <= now.Unix() }
