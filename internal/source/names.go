package source

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// naming matches the names in an input to those of the table and of the arguments.
type naming struct {
	mentionedByKey map[string][]string // Its keys come from format.NameKey.
	knownByKey     map[string][]string // It has the attributes that the load had before, by format.NameKey.
	// firstSeen has the mentioned names that a header or a row has had, each with the number of rows before it.
	firstSeen map[string]int
}

func newNaming(r *rules, target Target) naming {
	n := naming{mentionedByKey: map[string][]string{}, knownByKey: map[string][]string{}, firstSeen: map[string]int{}}
	for _, name := range slices.Sorted(maps.Keys(r.mentionedIn)) {
		key := format.NameKey(name)
		n.mentionedByKey[key] = append(n.mentionedByKey[key], name)
	}
	for _, name := range slices.Sorted(slices.Values(target.KnownColumns)) {
		if !target.KeysOnly {
			key := format.NameKey(name)
			n.knownByKey[key] = append(n.knownByKey[key], format.TrimName(name))
		}
	}
	return n
}

func (p *pipeline) noteName(name string) {
	if p.isMentioned(name) && !p.hasSeen(name) {
		p.firstSeen[name] = p.rowsTaken
	}
}

func (n *naming) hasSeen(name string) bool {
	_, isSeen := n.firstSeen[name]
	return isSeen
}

// resolveNames returns the attribute that each name of a header or a row stands for. Two
// may stand for the same one. Exact names, as in DynamoDB JSON, are not trimmed, and give
// way only to the table's key and to the arguments.
func (p *pipeline) resolveNames(written []string, exact bool) ([]string, error) {
	names := slices.Clone(written)
	for i, name := range names {
		if trimmed := format.TrimName(name); !exact && trimmed != "" && !p.isMentioned(name) {
			names[i] = trimmed
		}
	}
	resolved := slices.Clone(names)
	for i, name := range names {
		if p.isMentioned(name) || format.TrimName(name) == "" {
			continue
		}
		matches := slices.DeleteFunc(slices.Clone(p.mentionedByKey[format.NameKey(name)]), func(match string) bool {
			return slices.Contains(names, match) || (exact && p.mentionedIn[match].isSparse)
		})
		switch len(matches) {
		case 0:
		case 1:
			resolved[i] = matches[0]
		default:
			return nil, fmt.Errorf("the column %q could stand for any of %s; spell it like one of them", name, format.QuoteAll(matches))
		}
	}
	return resolved, nil
}

// mentionOf returns the mentioned name that a name in the input most likely stands for, or else that name.
func (p *pipeline) mentionOf(written string) string {
	if _, isPlain := p.plainNames[written]; isPlain || p.isMentioned(written) {
		return written
	}
	if matches := p.mentionedByKey[format.NameKey(written)]; len(matches) == 1 {
		return matches[0]
	}
	return written
}

func (p *pipeline) typeOf(written string) schema.Type { return p.types[p.mentionOf(written)] }

func (p *pipeline) isNamed(written string) bool { return p.isMentioned(p.mentionOf(written)) }

// isPlainName reports whether a name stands for itself, whatever else its row has.
func (p *pipeline) isPlainName(name string) bool {
	if p.isMentioned(name) {
		return true
	}
	key := format.NameKey(name)
	return format.TrimName(name) == name && p.mentionedByKey[key] == nil &&
		(p.knownByKey[key] == nil || slices.Contains(p.knownByKey[key], name))
}

// checkName reports whether DynamoDB allows the name.
func checkName(name string) error { return item.Item{{Name: name, Value: item.Null()}}.Validate() }

// checkSpacing refuses a name that lacks a space which a missing one has, or the reverse.
func (p *pipeline) checkSpacing(names []string) error {
	folded := map[string]string{}
	for _, name := range names {
		if !p.isMentioned(name) && format.TrimName(name) != "" {
			folded[format.Fold(name)] = name
		}
	}
	for _, wanted := range slices.Sorted(maps.Keys(p.mentionedIn)) {
		if name, found := folded[format.Fold(wanted)]; found && !slices.Contains(names, wanted) {
			return fmt.Errorf("the column %q differs only in case or spaces from %q in %s; make them the same", name, wanted, p.mentionedIn[wanted])
		}
	}
	return nil
}

// checkKnownColumns refuses a change of case that would rename an attribute in every item.
func (p *pipeline) checkKnownColumns(names []string) error {
	for _, name := range names {
		known := p.knownByKey[format.NameKey(name)]
		if p.isMentioned(name) || slices.Contains(known, name) {
			continue
		}
		for _, before := range known {
			if _, isDerived := p.input.DerivedFields[before]; !isDerived && p.oldName(before) == before && !slices.Contains(names, before) {
				return fmt.Errorf("the column %q differs only in case from %q, which the load had before; "+
					"name the spelling that the items should have in `schema`", name, before)
			}
		}
	}
	return nil
}

// checkUnseenNames reports the names in the arguments that no row had.
func (p *pipeline) checkUnseenNames() error {
	if p.rowsTaken == 0 {
		return nil
	}
	for _, s := range p.shapers {
		p.learnFrom(&s.rules)
	}
	if err := p.checkExpectations(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.mentionedIn)) {
		if p.mentionedIn[name].isArgument && !p.hasSeen(name) {
			p.warn(fmt.Sprintf("%s names %q, which no row has", p.mentionedIn[name], name))
		}
	}
	return nil
}
