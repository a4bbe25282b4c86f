package load

import (
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// verdict is what a row needs, given its live item. The report foresees it, and the apply acts on it.
type verdict uint8

const (
	needsWrite    verdict = iota
	needsNothing          // The item is as the row wants it.
	isConflict            // Someone else's different item is in the way, which stops the load.
	isSkipped             // Someone else's different item is in the way, and on_conflict passes over the row.
	lacksItem             // An update has no item to act on.
	clashesInType         // Untyped text would replace a value of another type.
	revertsDrift          // The write would undo someone's change, and on_drift forbids that.
	isLeftAlone           // The load before this one has left the item, because someone changed it.
)

func (v verdict) meetsOthersItem() bool { return v == isConflict || v == isSkipped }

// stopsAt reports whether a row with this verdict fails the load.
func (o Options) stopsAt(v verdict) bool {
	return v == isConflict || ((v == lacksItem || v == clashesInType) && !o.SkipBadRows)
}

// classify sets a change's row against its item, which is nil if there is none.
// entry is what the load knows once it has seen that item.
func (s *ChangeSet) classify(c change, entry manifest.Entry, it item.Item) verdict {
	shape := s.index.shapeOf(s.rowOf(c))
	switch {
	case it == nil && c.kind == deleteKey:
		return needsNothing
	case it == nil && s.policy().needsItems():
		return lacksItem
	case it == nil || c.kind == deleteKey:
		return needsWrite
	case typeClash(shape, it) != nil:
		return clashesInType
	case s.holdsRow(c, it) && !shape.LacksInitial(it):
		return needsNothing
	case entry.Owner != manifest.NotOurs || !s.respectsOthersItems():
		return needsWrite
	case s.OnConflict == ConflictSkip:
		return isSkipped
	}
	return isConflict
}

// holdsRow reports whether an item, which may be nil, has the values of a change's row.
func (s *ChangeSet) holdsRow(c change, it item.Item) bool {
	if it == nil || c.row == absent || c.kind == deleteKey {
		return false
	}
	r := s.rowOf(c)
	return s.index.shapeOf(r).Digest(it) == r.digest
}

// respectsOthersItems reports whether the load never writes over an item that is not its own.
func (o Options) respectsOthersItems() bool {
	return o.policy().writes == wholeItem && o.OnConflict != ConflictOverwrite
}
