// Package load makes a table hold an input's rows.
//
// A pure function sets the input against the manifest and gives a ChangeSet. The guards
// and the report read that set. The apply carries it out, and has no other source of keys
// to write or delete. A Coordinator keeps the loads of one table from harming each other.
package load

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/table"
)

// TableFate is what the run that a load is part of does to its table.
type TableFate uint8

// The fates of a table.
const (
	TableStays    TableFate = iota
	TableMayBeNew           // The run creates it only if it is missing.
	TableIsNew
)

// Target is a table as it will be when the load runs.
type Target struct {
	API          *dynamodb.Client // It is nil if the table cannot be reached yet.
	Identity     string           // It is empty while the table is yet to be created.
	Home         table.Home
	Layout       item.Layout
	TTLAttribute string
	// WriteCapacity is in units a second. It is zero on demand.
	WriteCapacity int64
	// Limits are what the run has learnt of the table's capacity, from all who use it.
	Limits *bulk.Limits

	Fate TableFate
	// JustCreated means that this apply made the table, so no application uses it yet.
	JustCreated bool
}

// Unreached is the table that a manifest describes, for a plan that cannot reach it.
func Unreached(m *manifest.Manifest) Target {
	target := Target{Identity: m.TableIdentity, Layout: item.Layout{Keys: m.KeySchema}, TTLAttribute: m.TTLAttribute}
	if m.TableGone {
		target.Identity = ""
	}
	return target
}

// client returns a client for one job of a load.
func (t Target) client(options Options) *bulk.Client {
	return bulk.New(t.API, options.Table, bulk.Options{Limits: t.Limits, MaxReadUnits: options.ReadUnitsPerSecond})
}

// replaces reports whether the table that m describes has given way to this one.
func (t Target) replaces(m *manifest.Manifest) bool {
	if t.Identity == "" {
		return m.TableGone || t.Layout.Keys != m.KeySchema
	}
	return t.Identity != m.TableIdentity || t.Layout.Keys != m.KeySchema
}

// expiryTime is the time by which rows count as expired. Without a TTL, none does.
func (t Target) expiryTime() time.Time {
	if t.TTLAttribute == "" {
		return time.Time{}
	}
	return time.Now()
}

// Load is one input on its way to one table.
type Load struct {
	Options
	// Recheck compares every row with the table, whatever the manifest says.
	Recheck bool
	// FollowsDestroy means that the run first destroys the load that this one replaces, in another table.
	FollowsDestroy bool
	// KnownColumns are the attributes that the rows had at the last apply.
	KnownColumns []string
	Progress     Progress

	run         *Coordinator
	input       source.Input
	source      *source.Source
	bytesDigest string
}

// Open finds the input's files.
func Open(ctx context.Context, coordinator *Coordinator, options Options, input source.Input, access source.Access) (*Load, error) {
	if !options.ShowKeys {
		input.Items = withoutMapKeys(input.Items)
	}
	opened, err := source.Open(ctx, input, access)
	if err != nil {
		return nil, err
	}
	digest, err := opened.Digest()
	if err != nil {
		return nil, err
	}
	return &Load{Options: options, run: coordinator, input: input, source: opened, bytesDigest: digest}, nil
}

// loads returns the run's loads of this one's table.
func (l *Load) loads() *tableLoads { return l.run.table(l.Table) }

// changeSet reads the input, sets it against prior, and holds the result to the guards.
func (l *Load) changeSet(ctx context.Context, target Target, prior *manifest.Manifest, stateless bool) (*ChangeSet, error) {
	index, err := l.index(ctx, target, prior, stateless)
	if err != nil {
		return nil, err
	}
	set := diff(l.Options, index, prior, target, l.Recheck)
	if err := set.checkGuards(); err != nil {
		index.close()
		return nil, err
	}
	return set, nil
}

// index reads the whole input, unless this run already has. Terraform plans a resource
// again just before it applies it.
func (l *Load) index(ctx context.Context, target Target, prior *manifest.Manifest, stateless bool) (*inputIndex, error) {
	if err := l.checkAttributeLists(target.Layout.Keys); err != nil {
		return nil, err
	}
	id := fmt.Sprintf("%s %q %t %t", l.fingerprint(target), l.KnownColumns, l.ShowKeys, stateless)
	if index := l.loads().savedIndex(id); index != nil {
		return index, nil
	}
	rowTarget := l.rowTarget(target)
	rowTarget.KnownColumns, rowTarget.HidesKeys = l.KnownColumns, !l.ShowKeys
	index, err := buildIndex(ctx, l, rowTarget, prior, stateless)
	if err != nil {
		return nil, err
	}
	if !l.source.IsSnapshot() && index.parts == nil {
		l.loads().saveIndex(id, index)
	}
	return index, nil
}

func (l *Load) rowTarget(target Target) source.Target {
	return source.Target{Table: table.NameOf(l.Table), Layout: target.Layout, KeysOnly: l.policy().writes == noItem, TTLAttribute: target.TTLAttribute}
}

// checkInitialOnly refuses a name that narrowly misses a column, which would then overwrite what the name was to protect.
func (l *Load) checkInitialOnly(columns []string) error {
	for _, name := range l.InitialOnly {
		meant := slices.IndexFunc(columns, func(column string) bool {
			return format.SameName(column, name) || column == l.input.RenameFields[name] || strings.HasPrefix(name, column+".")
		})
		if meant >= 0 && !slices.Contains(columns, name) {
			return fmt.Errorf("`initial_only` names %q, but the rows set the whole attribute %q; write that name", name, columns[meant])
		}
	}
	return nil
}

func (o Options) checkAttributeLists(keys item.KeySchema) error {
	for _, key := range keys.Attrs() {
		switch {
		case slices.Contains(o.InitialOnly, key.Name):
			return fmt.Errorf("`initial_only` names %q, which is a key of the table", key.Name)
		case slices.Contains(o.RemoveAttributes, key.Name):
			return fmt.Errorf("`remove_attributes` names %q, which is a key of the table", key.Name)
		}
	}
	return nil
}
