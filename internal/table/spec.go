// Package table describes, creates, converges and drops DynamoDB tables. It
// reads and changes only the settings that its caller declares.
package table

import (
	"fmt"
	"slices"
	"strings"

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
	ManagedKey     *bool // Whether the key is the one that AWS manages.
	Class          string
	Policy         string             // The resource policy, as JSON.
	Replicas       map[string]Replica // They are keyed by region.
	Recovery       *bool              // Whether point-in-time recovery is on.
	Protection     *bool              // Whether deletion protection is on.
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
	Capacity Units // Only a provisioned table has it.
	Max      Units // Only an on-demand table has these ceilings.
	Warm     Units // It can only rise.
}

// Index is a secondary index. A local one has no Throughput.
type Index struct {
	Keys       item.Index
	Projection string
	NonKey     []string // They are sorted.
	Throughput
}

// SameShape reports whether both indexes have the same keys and projection,
// which DynamoDB cannot change in place.
func (x Index) SameShape(other Index) bool {
	return slices.Equal(x.Keys.Partition, other.Keys.Partition) && slices.Equal(x.Keys.Sort, other.Keys.Sort) &&
		x.Projection == other.Projection && slices.Equal(x.NonKey, other.NonKey)
}

// Equal reports whether both indexes have the same shape and rates.
func (x Index) Equal(other Index) bool { return x.SameShape(other) && x.Throughput == other.Throughput }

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

// Fits reports why a table with the settings s could never be as declared.
// Settings that were never read, and so have no keys, fit anything.
func (s Spec) Fits(declared Spec) error {
	if s.Keys == (item.KeySchema{}) {
		return nil
	}
	if ifDeclared(declared.Keys, s.Keys) != declared.Keys {
		return fmt.Errorf("the table's key is %s, but `partition_key` and `sort_key` declare %s", spellKeys(s.Keys), spellKeys(declared.Keys))
	}
	for _, name := range names(declared.Local) {
		if !s.Local[name].SameShape(declared.Local[name]) {
			return fmt.Errorf("the table has no local index %q as `local_secondary_indexes` declares it, and DynamoDB makes local indexes only with their table", name)
		}
	}
	return nil
}

func spellKeys(keys item.KeySchema) string {
	var parts []string
	for _, attr := range keys.Attrs() {
		parts = append(parts, fmt.Sprintf("%q (%s)", attr.Name, attr.Kind.Tag()))
	}
	return strings.Join(parts, " and ")
}

// Lacks names the global and the local indexes that other has, and s has not.
func (s Spec) Lacks(other Spec) (global, local []string) {
	return missingFrom(s.Global, other.Global), missingFrom(s.Local, other.Local)
}

func (s Spec) hasCeilings() bool {
	return s.Max.IsSet() || slices.ContainsFunc(names(s.Global), func(name string) bool { return s.Global[name].Max.IsSet() })
}
