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
	spelled    item.Item // It has the current row's values for placeholders, as they are written or shown.

	lookalikes map[string]string // It has, for each name so far, the guarded name that it resembles, or "".
	costlyRows int

	rows     int  // This includes the rows that `where` leaves out.
	hadNames bool // Some row could be read as far as its names.
	report   Report
	stopped  error // The visitor or the context stopped the reading, so the input is not at fault.
}

func newPipeline(ctx context.Context, in Input, target Target, visit func(Row) error) (*pipeline, error) {
	shape, err := parseReshaping(in)
	if err != nil {
		return nil, err
	}
	in.Schema = shape.underOldNames(in.Schema)
	settled, err := newRules(in, shape, target)
	if err != nil {
		return nil, err
	}
	p := &pipeline{
		rules: settled, naming: newNaming(&settled, target), ctx: ctx, input: in, target: target, visit: visit,
		neededColumns: settled.keyColumns, plainNames: map[string]string{}, lookalikes: map[string]string{}, report: Report{GuessedParts: map[string]bool{}},
	}
	p.notation = schema.Notation{
		DecimalSeparator: in.CSV.DecimalSeparator, ListSeparator: in.CSV.ListSeparator,
		DateOrder: in.CSV.DateOrder, JSONCells: in.CSV.JSONCells, Seen: &p.decimals.seen,
	}
	return p, nil
}

func (p *pipeline) emit(row Row) error {
	p.rows++
	if row.Err != nil {
		row.Err = row.Place.Wrap(row.Err)
	}
	p.stopped = p.ctx.Err()
	if p.stopped == nil {
		p.stopped = p.visit(row)
	}
	return p.stopped
}

// reject emits a bad row whose key cannot be trusted.
func (p *pipeline) reject(place Place, cause error) error {
	return p.emit(Row{Place: place, Err: cause})
}

// finish takes a converted row the rest of the way, and emits it. If the caller knows
// that its names and strings are valid, a small row of scalars is not checked again.
func (p *pipeline) finish(row Row, hasValidText bool, faults []error) error {
	p.hadNames = true
	knownValid := hasValidText && len(p.folders)+len(p.derived)+len(p.renames) == 0 && isSmallAndFlat(row.Item)
	it := p.addFolders(row.Item)
	isSelected, err := p.selects(it)
	if !isSelected {
		p.rows++
		p.decimals.seen = p.decimals.accepted
		p.stopped = p.ctx.Err()
		return p.stopped
	}
	if err != nil {
		faults = append(faults, err)
	}
	it = p.derive(it)
	if p.costlyRows > maxCostlyRows {
		return row.Place.Errorf("%w, as on %d rows before it", expression.ErrTooCostly, maxCostlyRows)
	}
	if err := p.decimals.check(row.Place); err != nil {
		return err
	}
	if !p.target.KeysOnly {
		faults = append(faults, p.lookalikeFaults(it)...)
	}
	it = p.renameFields(it)

	keys := p.target.Layout.Keys
	key, err := keys.KeyOf(it)
	if err != nil && p.target.hasKeys() {
		faults = append(faults, p.keyFaults(it)...)
	}
	switch {
	case !p.target.KeysOnly:
		it, faults = p.checkAttributes(it, knownValid && !p.masks, faults)
	case err == nil:
		it = keys.Item(key)
	}
	row.Key, row.Item = key, it
	if len(faults) > 0 {
		row.Item, row.Err = nil, rowErrors(faults)
	}
	return p.emit(row)
}

func isSmallAndFlat(it item.Item) bool {
	size := 0
	for i := range it {
		if it[i].Value.Kind() > item.KindNull {
			return false
		}
		size += len(it[i].Name) + len(it[i].Value.Text()) + 1
	}
	return size <= item.MaxSize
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
	seen     schema.DecimalMarks
	accepted schema.DecimalMarks // This is what had been seen before the current row.
	first    Place               // The first number with a mark is here.
}

func (d *decimalCheck) check(row Place) error {
	d.accepted = d.seen
	if d.first.Origin == nil && (d.seen.Point || d.seen.Comma) {
		d.first = row
	}
	if !d.seen.Point || !d.seen.Comma {
		return nil
	}
	return row.Errorf("the numbers from %s to here mix decimal points with decimal commas; "+
		"set `csv.decimal_separator` to the one that is meant, and the other mark is read as parting thousands", d.first)
}
