package source

import (
	"fmt"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// emitRecord emits a row from a format that has names and types.
func (p *pipeline) emitRecord(record format.Record) error {
	if record.Err != nil {
		return p.reject(record.Place, record.Err)
	}
	it := record.Item
	var faults []error
	isPlain := p.hasPlainNames(it)
	if !isPlain {
		names, err := p.namesOf(record)
		if err != nil {
			return record.Place.Wrap(err)
		}
		it, faults = p.rename(it, names)
	}
	p.spelled = p.spelled[:0]
	emptied := false
	for i := range it {
		attr := &it[i]
		if !isPlain || p.lastNames[i].isMentioned {
			attr.Value = p.convertAttribute(*attr, &record)
		}
		emptied = emptied || attr.Value.Kind() == item.KindAbsent || item.IsReplication(attr.Name)
	}
	if emptied {
		it = item.New(it.Filter(func(name string) bool { return !item.IsReplication(name) }))
	}
	return p.finish(Row{Place: record.Place, Item: it}, isPlain && record.HasValidText, faults)
}

// plainName is a name in a record that stands for itself.
type plainName struct {
	text        string
	isMentioned bool
}

// Only so many plain names are remembered, as some inputs have new ones in every row.
const maxPlainNames = 10_000

// hasPlainNames reports whether each attribute keeps its name. Most rows repeat the names of the row before.
func (p *pipeline) hasPlainNames(it item.Item) bool {
	for i := range it {
		attr := &it[i]
		if i < len(p.lastNames) && p.lastNames[i].text == attr.Name {
			continue
		}
		name, isKnown := p.plainNames[attr.Name]
		if !isKnown {
			if !p.isPlainName(attr.Name) || checkName(attr.Name) != nil {
				return false
			}
			name = strings.Clone(attr.Name) // The original shares the memory of its whole row.
			p.noteName(name)
			if len(p.plainNames) < maxPlainNames {
				p.plainNames[name] = name
			}
		}
		p.lastNames = append(p.lastNames[:i], plainName{name, p.isMentioned(name)})
	}
	return true
}

func (p *pipeline) namesOf(record format.Record) ([]string, error) {
	written := make([]string, len(record.Item))
	for i, attr := range record.Item {
		written[i] = attr.Name
	}
	names, err := p.resolveNames(written, record.ExactTypes)
	if err != nil || record.ExactTypes {
		return names, err
	}
	return names, p.checkKnownColumns(names)
}

// rename gives each attribute its name. Two that get the same one are a fault.
func (p *pipeline) rename(it item.Item, names []string) (item.Item, []error) {
	renamed := make([]item.Attr, 0, len(it))
	writtenAs := make(map[string]string, len(it))
	var faults []error
	for i, name := range names {
		p.noteName(name)
		other, isTaken := writtenAs[name]
		switch {
		case !isTaken:
			writtenAs[name] = it[i].Name
			renamed = append(renamed, item.Attr{Name: name, Value: it[i].Value})
		case !p.ignores(name):
			faults = append(faults, fmt.Errorf("both %q and %q stand for the attribute %q; rename one", other, it[i].Name, name))
		}
	}
	return item.New(renamed), faults
}

// convert leaves the types of DynamoDB JSON to `schema` alone: a key's type does not change them.
func (p *pipeline) convert(name string, value item.Value, exact bool) item.Value {
	declared, hasType := p.types[name]
	if !hasType {
		return value
	}
	_, inSchema := p.declared[name]
	switch {
	case isBlank(value) && (!inSchema || p.isIndexKey(name)):
		return value
	case !inSchema && (exact || value.Kind() > item.KindBinary):
		return value
	}
	return declared.Convert(value, p.notation)
}

// convertAttribute also notes the attribute's spelling, if a placeholder needs that.
func (p *pipeline) convertAttribute(attr item.Attr, record *format.Record) item.Value {
	value := p.convert(attr.Name, attr.Value, record.ExactTypes)
	if !p.keepsSpelling(attr.Name) {
		return value
	}
	switch spelled := record.Spelled.Get(attr.Name); {
	case spelled.Kind() == item.KindAbsent:
		p.noteSpelling(attr.Name, value, attr.Value.Text())
	case attr.Value.Kind() == item.KindInvalid:
		p.spelled = p.spelled.With(attr.Name, spelled) // It is of no certain type, but its text is certain.
	default:
		p.noteSpelling(attr.Name, value, spelled.Text())
	}
	return value
}
