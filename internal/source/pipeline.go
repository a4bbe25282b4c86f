package source

import (
	"context"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// pipeline is one reading of a source. Every format hands it rows.
type pipeline struct {
	rules
	naming
	ctx      context.Context
	input    Input
	target   Target
	notation schema.Notation
	visit    func(Row) error

	// These hold for the current file.
	folders       []folderColumn
	neededColumns []string // These are the key columns that no folder gives.
	decimals      decimalCheck

	plainNames map[string]string // These names in records stand for themselves.
	lastNames  []plainName

	// Converting the current row fills in these two.
	spelled item.Item
	marks   schema.DecimalMarks

	current draft
	batch   batch
	shapers []*shaper

	rowsTaken   int // This counts the rows that could be read as far as their names.
	rows        int // This counts those that are done with, also if they are bad or `where` leaves them out.
	costlyParts int
	report      Report
	stopped     error // The visitor or the context stopped the reading, so the input is not at fault.
}

func newPipeline(ctx context.Context, in Input, target Target, visit func(Row) error) (*pipeline, error) {
	settled, err := newRules(in, target)
	if err != nil {
		return nil, err
	}
	p := &pipeline{
		rules: settled, naming: newNaming(&settled, target), ctx: ctx, input: in, target: target, visit: visit,
		neededColumns: settled.keyColumns, plainNames: map[string]string{}, report: Report{GuessedParts: map[string]bool{}},
	}
	p.notation = schema.Notation{
		DecimalSeparator: in.CSV.DecimalSeparator, ListSeparator: in.CSV.ListSeparator,
		DateOrder: in.CSV.DateOrder, JSONCells: in.CSV.JSONCells, Seen: &p.marks,
	}
	return p, p.addShapers(1)
}

// reject takes a bad row whose key cannot be trusted.
func (p *pipeline) reject(place Place, cause error) error {
	p.current = draft{Place: place, Err: cause, stage: rejected}
	return p.takeCurrent()
}

// finish takes a converted row the rest of the way. If the caller knows that its names
// and strings are valid, a small row of scalars is not checked again.
func (p *pipeline) finish(row Row, hasValidText bool, faults []error) error {
	row.Item = p.addFolders(row.Item)
	p.current = draft{Row: row, number: p.rowsTaken, faults: faults, hasValidText: hasValidText && len(p.folders) == 0, spelled: p.spelled, marks: p.marks}
	p.rowsTaken, p.marks = p.rowsTaken+1, schema.DecimalMarks{}
	return p.takeCurrent()
}

// emit gives the verdicts that depend on the rows before, and hands the row to the visitor.
func (p *pipeline) emit(d *draft) error {
	if d.stage == converted {
		p.shapers[0].shape(d)
	}
	if d.stage == shaped {
		p.costlyParts += d.costlyParts
		if p.costlyParts > maxCostlyRows {
			return d.Place.Errorf("%w, as on %d rows before it", expression.ErrTooCostly, maxCostlyRows)
		}
		if err := p.decimals.check(d.marks, d.Place); err != nil {
			return err
		}
	}
	p.rows++
	p.stopped = p.ctx.Err()
	if p.stopped == nil && d.stage != leftOut {
		if d.Err != nil {
			d.Err = d.Place.Wrap(d.Err)
		}
		p.stopped = p.visit(d.Row)
	}
	return p.stopped
}

func (p *pipeline) noteSpelling(name string, value item.Value, text string) {
	if value.Kind() == item.KindNumber {
		p.spelled = p.spelled.With(name, item.String(strings.TrimSpace(text)))
	}
}

func (p *pipeline) warn(warning string) {
	if !slices.Contains(p.report.Warnings, warning) {
		p.report.Warnings = append(p.report.Warnings, warning)
	}
}

// decimalCheck refuses a file that has numbers of both conventions, in which 1.234 could mean either.
type decimalCheck struct {
	seen  schema.DecimalMarks
	first Place // The first number with a mark is here.
}

func (d *decimalCheck) check(marks schema.DecimalMarks, row Place) error {
	d.seen.Point, d.seen.Comma = d.seen.Point || marks.Point, d.seen.Comma || marks.Comma
	if d.first.Origin == nil && (d.seen.Point || d.seen.Comma) {
		d.first = row
	}
	if !d.seen.Point || !d.seen.Comma {
		return nil
	}
	return row.Errorf("the numbers from %s to here mix decimal points with decimal commas; "+
		"set `csv.decimal_separator` to the one that is meant, and the other mark is read as parting thousands", d.first)
}
