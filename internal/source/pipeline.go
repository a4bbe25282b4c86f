package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// pipeline is one reading of a source. Every format hands it rows.
type pipeline struct {
	rules
	ctx      context.Context
	input    Input
	target   Target
	notation schema.Notation
	rowType  schema.Type
	visit    func(Row) error

	rows    int
	unseen  []string // names in the arguments that no row has had yet
	report  Report
	stopped error // by the visitor or the context, so no fault of the input's
}

func newPipeline(ctx context.Context, in Input, target Target, visit func(Row) error) (*pipeline, error) {
	settled, err := newRules(in, target)
	if err != nil {
		return nil, err
	}
	p := &pipeline{rules: settled, ctx: ctx, input: in, target: target, visit: visit, rowType: schema.Object(settled.types)}
	p.notation = schema.Notation{DecimalSeparator: in.CSV.DecimalSeparator, ListSeparator: in.CSV.ListSeparator}
	for _, name := range slices.Sorted(maps.Keys(p.mentionedIn)) {
		if p.mentionedIn[name].isArgument {
			p.unseen = append(p.unseen, name)
		}
	}
	return p, nil
}

func (p *pipeline) emit(row Row) error {
	p.rows++
	row.Err = row.Place.Wrap(row.Err)
	if p.stopped = p.ctx.Err(); p.stopped == nil {
		p.stopped = p.visit(row)
	}
	return p.stopped
}

// reject emits a bad row whose key cannot be trusted.
func (p *pipeline) reject(place Place, cause error) error {
	return p.emit(Row{Place: place, Err: cause})
}

// emitRecord emits a row from a format that has types.
func (p *pipeline) emitRecord(record format.Record) error {
	if record.Err != nil {
		return p.reject(record.Place, record.Err)
	}
	it := record.Item
	p.unseen = slices.DeleteFunc(p.unseen, func(name string) bool { return it.Get(name).Kind() != item.KindAbsent })
	emptied := false
	for i, attr := range it {
		it[i].Value = p.convert(attr.Name, attr.Value, record.ExactTypes)
		emptied = emptied || it[i].Value.Kind() == item.KindAbsent || item.IsReplication(attr.Name)
	}
	if emptied {
		it = item.New(it.Filter(func(name string) bool { return !item.IsReplication(name) }))
	}
	return p.emit(p.finish(Row{Place: record.Place, Item: it}, false))
}

func (p *pipeline) convert(name string, value item.Value, exact bool) item.Value {
	declared, hasType := p.types[name]
	if !hasType {
		return value
	}
	_, inSchema := p.input.Schema[name]
	switch kind := value.Kind(); {
	case isBlank(value) && (!inSchema || p.isIndexKey(name)):
		return value
	case !inSchema && (exact || kind > item.KindBinary):
		return value
	}
	return declared.Convert(value, p.notation)
}

func (p *pipeline) isIndexKey(name string) bool {
	return slices.ContainsFunc(p.indexKeys, func(key indexKey) bool { return key.Name == name })
}

// finish takes a converted row the rest of the way. If the caller has seen that its
// values are valid and small, they are not checked again.
func (p *pipeline) finish(row Row, knownValid bool) Row {
	it, keys := row.Item, p.target.Layout.Keys
	for i := range p.derived {
		field := &p.derived[i]
		value := field.build(it, p.notation)
		it, knownValid = it.With(field.name, value), false
	}
	row.Item = nil
	if row.Key, row.Err = keys.KeyOf(it); row.Err != nil {
		row.Err = p.explainKey(it, row.Err)
		return row
	}
	if p.target.KeysOnly {
		row.Item = keys.Item(row.Key)
		return row
	}
	for _, name := range p.input.RemoveFields {
		it = it.With(name, item.Value{})
	}
	if it, row.Err = p.checkIndexKeys(it); row.Err == nil && !knownValid {
		row.Err = inColumn(it.Validate())
	}
	if row.Err == nil {
		row.Item = it
	}
	return row
}

func (p *pipeline) checkIndexKeys(it item.Item) (item.Item, error) {
	for _, key := range p.indexKeys {
		if value := it.Get(key.Name); isBlank(value) {
			it = it.With(key.Name, item.Value{})
		} else if err := key.Check(value, key.maxBytes); err != nil {
			return nil, fmt.Errorf("%w (a key of index %q)", inColumn(err), key.index)
		}
	}
	return it, nil
}

// explainKey adds to a key's fault what would most likely resolve it.
func (p *pipeline) explainKey(it item.Item, cause error) error {
	cause = inColumn(cause)
	for _, wanted := range p.keyColumns {
		if !isBlank(it.Get(wanted)) {
			continue
		}
		for _, attr := range it {
			if attr.Name != wanted && !p.isMentioned(attr.Name) && format.Fold(attr.Name) == format.Fold(wanted) {
				return fmt.Errorf("%w; %q differs from %q only in case or spaces", cause, attr.Name, wanted)
			}
		}
		if !p.target.Layout.Keys.Has(wanted) {
			return fmt.Errorf("%w; `derived_fields` needs a value in %q", cause, wanted)
		}
	}
	return cause
}

func inColumn(err error) error {
	if _, isAttr := errors.AsType[*item.AttrError](err); isAttr {
		return fmt.Errorf("column %w", err)
	}
	return err
}

func (p *pipeline) warn(warning string) {
	if !slices.Contains(p.report.Warnings, warning) {
		p.report.Warnings = append(p.report.Warnings, warning)
	}
}

func (p *pipeline) warnOfUnseenNames() {
	if p.rows == 0 {
		return
	}
	for _, name := range p.unseen {
		p.warn(fmt.Sprintf("%s names %q, which no row has", p.mentionedIn[name], name))
	}
}
