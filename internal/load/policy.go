package load

import "terraform-provider-dynamodb/internal/manifest"

// writeScope is how much of an item a row stands for.
type writeScope uint8

const (
	wholeItem      writeScope = iota
	someAttributes            // The item's other attributes stay.
	noItem                    // The row is a key that no item may have.
)

// policy is what an action writes, owns and deletes. No other code asks which action a load has.
type policy struct {
	writes writeScope
	// creates means that a row makes its item if there is none. Such a load holds its
	// items: no other load deletes them.
	creates bool
	// When their rows leave, the items that the load created go, or those that it adopted.
	removesCreated, removesAdopted bool
	// sharesItems means that the application may add to an item that the load created,
	// so that a destroy leaves such an item.
	sharesItems bool
}

var policies = map[Action]policy{
	Insert: {writes: wholeItem, creates: true, removesCreated: true, removesAdopted: true},
	Upsert: {writes: someAttributes, creates: true, removesCreated: true, sharesItems: true},
	Update: {writes: someAttributes},
	Delete: {writes: noItem},
}

func (o Options) policy() policy { return policies[o.Action] }

func policyOf(m *manifest.Manifest) policy { return policies[Action(m.Action)] }

// needsItems reports whether a row without an item is a bad row.
func (p policy) needsItems() bool { return p.writes == someAttributes && !p.creates }

// removes reports whether an item goes when its row leaves.
func (p policy) removes(owner manifest.Owner) bool {
	return (owner == manifest.Created && p.removesCreated) || (owner == manifest.Adopted && p.removesAdopted)
}

// inherit returns what is left of an entry that was made under another action.
func (p policy) inherit(e manifest.Entry) manifest.Entry {
	switch {
	case e.Owner == manifest.NotOurs || p.writes == noItem:
		return manifest.Entry{}
	case p.writes == wholeItem && e.Owner != manifest.Created:
		// To replace the item would strip someone else's attributes, so on_conflict decides.
		return manifest.Entry{}
	case !p.creates:
		e.Owner = manifest.Adopted
	}
	return e
}
