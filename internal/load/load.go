// Package load makes a table hold an input's rows, and remembers what it did.
//
// A Manifest records each row that was loaded. Refresh compares the table with the
// manifest and needs no file. Plan compares the input with the manifest and needs no
// table. Apply looks up the items that the plan names, then writes what differs.
package load

import (
	"context"
	"fmt"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

// Action is what a row does to its item.
type Action string

// The values of action_on_data.
const (
	Insert Action = "insert"
	Upsert Action = "upsert"
	Update Action = "update"
	Delete Action = "delete"
)

// partial reports whether a row is only some of its item's attributes.
func (a Action) partial() bool { return a == Upsert || a == Update }

// OnConflict is what Insert does when someone else's different item has a row's key.
type OnConflict string

// The values of on_conflict.
const (
	ConflictError     OnConflict = "error"
	ConflictOverwrite OnConflict = "overwrite"
	ConflictSkip      OnConflict = "skip"
)

// Options are a load's settings, apart from its input.
type Options struct {
	Table          string
	Action         Action
	OnConflict     OnConflict
	SkipBadRows    bool
	RepairDrift    bool
	InitialOnly    []string
	Batch          bool
	UnitsPerSecond float64
}

// TableFate is what the run that a load is part of does to its table.
type TableFate uint8

// MayBeNew is a table that is created only if it is missing.
const (
	TableStays TableFate = iota
	TableMayBeNew
	TableIsNew
)

// Load is one input on its way to one table.
type Load struct {
	Options
	Reapply   bool // check every row against the table, whatever the manifest says
	TableFate TableFate
	Progress  Progress

	run    *Run
	input  source.Input
	source *source.Source
	digest string
}

// Open finds the input's files and takes their digest.
func Open(run *Run, options Options, input source.Input) (*Load, error) {
	opened, err := source.Open(input)
	if err != nil {
		return nil, err
	}
	digest, err := opened.Digest()
	if err != nil {
		return nil, err
	}
	return &Load{Options: options, run: run, input: input, source: opened, digest: digest}, nil
}

// SourceDigest identifies the input's bytes when it was opened.
func (l *Load) SourceDigest() string { return l.digest }

// survey reads the whole input, unless this run already has: Terraform plans a
// resource again just before it applies it.
func (l *Load) survey(ctx context.Context, layout item.Layout, limited bool) (*survey, error) {
	for _, name := range l.InitialOnly {
		if layout.Keys.Has(name) {
			return nil, fmt.Errorf("`initial_only` names %q, which is a key of the table", name)
		}
	}
	in := l.input
	id := fmt.Sprintf("%q %t", []any{
		l.digest, layout, l.Action, l.InitialOnly,
		in.Files, in.Format, in.Select, in.Encoding, in.CSV, in.Schema, in.DerivedFields, in.RemoveFields,
	}, l.SkipBadRows)

	peers := l.run.table(l.Table)
	peers.noteReading(+1)
	defer peers.noteReading(-1)
	if s := peers.savedSurvey(id); s != nil {
		return s, nil
	}
	s := &survey{source: l.source, target: source.Target{Table: l.Table, Layout: layout, KeysOnly: l.Action == Delete}}
	declared := func(name string) bool {
		_, found := l.input.Schema[name]
		return found
	}
	if err := s.take(ctx, l.Options, declared, limited); err != nil {
		return nil, err
	}
	peers.saveSurvey(id, s)
	return s, nil
}
