// Package manifest is a load's memory of its rows: their keys and digests, never their
// values. It holds the entries, their transitions and their encoding, and does no I/O.
package manifest

import (
	"slices"

	"terraform-provider-dynamodb/internal/item"
)

// Manifest is what a load keeps in private state.
type Manifest struct {
	Header
	Keys    []item.Key // The keys are sorted.
	Entries []Entry    // There is one for each key.

	// Checksum is of the bytes that the manifest was decoded from. Terraform names no
	// resource in its calls, so this is how two calls are known to be about one load.
	Checksum uint64
}

// Header is what a manifest says of the load as a whole.
type Header struct {
	TableIdentity string         `json:"table"`
	Account       string         `json:"account,omitzero"` // Format 1 has no account or region.
	Region        string         `json:"region,omitzero"`
	KeySchema     item.KeySchema `json:"keys"`
	TTLAttribute  string         `json:"ttl_attribute,omitzero"`
	Action        string         `json:"action"`

	// Fingerprint identifies the input that the entries are of. While it stays the same, a plan need not read that input.
	Fingerprint string `json:"fingerprint,omitzero"`
	// BadRows is a digest of the rows that were skipped as bad.
	BadRows uint64 `json:"bad_rows,omitzero"`
	// These are digests of the paths of the files with rows, and of those without.
	FullPaths  []uint64 `json:"full_paths,omitzero"`
	EmptyPaths []uint64 `json:"empty_paths,omitzero"`
	// GuessedParts has the digests of the names of the sheets and sets of rows that were read without a `select`.
	GuessedParts []uint64 `json:"guessed_parts,omitzero"`
	// EmptyNames is all that format 1 knows of files: digests of the empty ones' base names.
	EmptyNames []uint64 `json:"empty_files,omitzero"`

	// TableGone means that the last refresh did not find the table that was loaded.
	TableGone bool `json:"table_gone,omitzero"`
	// MissingAt is the Unix time at which a refresh last found that an item had gone.
	MissingAt int64 `json:"refreshed_at,omitzero"`
}

// Find returns the entry of a key, which is the zero Entry if there is none.
func (m *Manifest) Find(key item.Key) Entry {
	if at, found := slices.BinarySearch(m.Keys, key); found {
		return m.Entries[at]
	}
	return Entry{}
}

// Edited returns a copy in which edit has replaced each entry. An entry that edit
// makes Untracked is left out.
func (m *Manifest) Edited(edit func(item.Key, Entry) Entry) *Manifest {
	edited := &Manifest{Header: m.Header, Keys: m.Keys, Entries: make([]Entry, len(m.Entries)), Checksum: m.Checksum}
	for i, entry := range m.Entries {
		edited.Entries[i] = edit(m.Keys[i], entry)
	}
	edited.Compact()
	return edited
}

// Compact drops the Untracked entries. It leaves the old slice of keys as it is,
// since another manifest may share it.
func (m *Manifest) Compact() {
	if !slices.ContainsFunc(m.Entries, func(e Entry) bool { return e.Status == Untracked }) {
		return
	}
	m.Keys = slices.Clone(m.Keys)
	kept := 0
	for i, entry := range m.Entries {
		if entry.Status != Untracked {
			m.Keys[kept], m.Entries[kept] = m.Keys[i], entry
			kept++
		}
	}
	m.Keys, m.Entries = m.Keys[:kept], m.Entries[:kept]
}
