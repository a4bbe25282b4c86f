// Package table describes, creates, converges and drops DynamoDB tables. It
// reads and changes only the settings that its caller declares.
package table

import (
	"slices"

	"terraform-provider-dynamodb/internal/item"
)

// Spec holds a table's settings, as declared or as found. In a declaration, a
// zero value means that the setting is not managed.
type Spec struct {
	Name string
	Keys item.KeySchema
	Throughput
	Global, Local  map[string]Index
	TTLAttribute   string
	StreamViewType string
	KMSKeyARN      string
	Class          string
	Recovery       *bool // point-in-time recovery
	Protection     *bool // deletion protection
	Tags           map[string]string
}

// Units is a pair of rates a second. Zero means not set.
type Units struct {
	Read, Write int64
}

// IsSet reports whether either rate is.
func (u Units) IsSet() bool { return u != Units{} }

// Throughput holds the rates of a table or of a global index.
type Throughput struct {
	Capacity Units // provisioned; not set on demand
	Max      Units // ceilings on demand
	Warm     Units // can only rise
}

// Index is a secondary index. A local one has no Throughput.
type Index struct {
	Keys       item.Index
	Projection string
	NonKey     []string // sorted
	Throughput
}

// SameShape reports whether both indexes have the same keys and projection,
// which DynamoDB cannot change in place.
func (x Index) SameShape(other Index) bool {
	return slices.Equal(x.Keys.Partition, other.Keys.Partition) && slices.Equal(x.Keys.Sort, other.Keys.Sort) &&
		x.Projection == other.Projection && slices.Equal(x.NonKey, other.NonKey)
}

// Layout is what a table with these keys and indexes demands of its items.
func (s Spec) Layout() item.Layout {
	layout := item.Layout{Keys: s.Keys, Indexes: map[string]item.Index{}}
	for _, indexes := range []map[string]Index{s.Global, s.Local} {
		for name, index := range indexes {
			layout.Indexes[name] = index.Keys
		}
	}
	return layout
}
