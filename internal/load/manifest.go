package load

import (
	"slices"

	"terraform-provider-dynamodb/internal/item"
)

// Manifest is a load's memory: keys and digests, never values.
type Manifest struct {
	header
	keys    []item.Key // sorted
	entries []entry    // one for each key
}

type header struct {
	TableIdentity string         `json:"table"`
	Keys          item.KeySchema `json:"keys"`
	Action        Action         `json:"action"`

	// These let a plan see that the bad rows, or the files without rows, are others now.
	BadRows    uint64   `json:"bad_rows,omitzero"`
	EmptyFiles []uint64 `json:"empty_files,omitzero"`

	// What the last refresh found. The TTL fields are set only if items were missing.
	TableGone    bool   `json:"table_gone,omitzero"`
	TTLAttribute string `json:"ttl_attribute,omitzero"`
	RefreshedAt  int64  `json:"refreshed_at,omitzero"`
}

// entry is what became of one row. The zero entry is a row that the load does not know.
type entry struct {
	digest item.Digest // of the row's compared attributes
	stored item.Digest // of the whole item: as this load left it or, if it left it alone, as it found it
	shape  *shape
	status status
	owner  owner
	drift  drift
}

// The numbers of these three types are part of the manifest format.
type (
	status uint8
	owner  uint8
	drift  uint8
)

const (
	unknown     status = iota
	loaded             // the table had the row when the load last looked
	skipped            // someone else's item is in the way
	rejected           // the row does not fit its item
	inDoubt            // a failed apply may have written it
	unconfirmed        // likewise, but the item was not ours before: it is now only if it is untouched
)

const (
	notOurs owner = iota
	adopted       // the item was there before
	created
)

const (
	inStep drift = iota
	altered
	missing
)

// untouched reports whether nobody has changed the item since this load wrote it.
func (e entry) untouched(it item.Item) bool {
	if e.owner == notOurs || e.status == rejected {
		return false
	}
	whole := it.Digest()
	return whole == e.stored || whole == e.digest || (e.owner == adopted && e.shape.digest(it) == e.digest)
}

// under returns the entries that still hold for a load that now does action.
func (m *Manifest) under(action Action) *Manifest {
	if action == m.Action {
		return m
	}
	next := &Manifest{header: m.header, keys: m.keys, entries: slices.Clone(m.entries)}
	next.Action = action
	for i := range next.entries {
		switch e := &next.entries[i]; {
		case e.owner == notOurs || action == Delete:
			*e = entry{}
		case action == Insert && e.owner != created:
			// Replacing it would strip someone else's attributes: on_conflict decides.
			*e = entry{}
		case action == Update:
			e.owner = adopted
		}
	}
	next.compact()
	return next
}

// compact drops the zero entries. It leaves the old slice of keys as it is, for a claim may share it.
func (m *Manifest) compact() {
	if !slices.ContainsFunc(m.entries, func(e entry) bool { return e.status == unknown }) {
		return
	}
	m.keys = slices.Clone(m.keys)
	kept := 0
	for i, e := range m.entries {
		if e.status != unknown {
			m.keys[kept], m.entries[kept] = m.keys[i], e
			kept++
		}
	}
	m.keys, m.entries = m.keys[:kept], m.entries[:kept]
}
