package sample

import (
	"context"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// These bound the cost of the search for entities. It has few segments, so that each can cross a whole partition.
const (
	maxProbes     = 500
	probeItems    = 4
	probeSegments = 8
)

// Entities tells the kinds of item in a single-table design apart. The zero Entities has one kind.
type Entities struct {
	Attribute, Separator string
}

// Of returns the item's entity, which is "" if its attribute is missing or has no text.
// The name is normalised, as Terraform cannot keep two spellings of one apart.
func (e Entities) Of(it item.Item) string {
	value := it.Get(e.Attribute)
	if value.Kind() == item.KindAbsent {
		if i := slices.IndexFunc(it, func(attr item.Attr) bool { return e.isAttribute(attr.Name) }); i >= 0 {
			value = it[i].Value
		}
	}
	text := value.Text()
	if value.Kind() == item.KindBinary {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	name, _ := e.cut(norm.NFC.String(text))
	return strings.Clone(name) // The text may be part of a whole page.
}

func (e Entities) isAttribute(stored string) bool { return norm.NFC.String(stored) == e.Attribute }

// cut returns the text before the separator. One at the very start, as in "#ORDER#1", is part of the name.
func (e Entities) cut(text string) (name string, found bool) {
	rest := strings.TrimPrefix(text, e.Separator)
	if end := strings.Index(rest, e.Separator); e.Separator != "" && end >= 0 {
		return text[:len(text)-len(rest)+end], true
	}
	return text, false
}

// findEntities starts the sample with a few items of each entity that it can find. A partition holds
// its items in the order of their sort keys, so each probe jumps over the keys that start like its last one.
func (s *sampler) findEntities(ctx context.Context, entities Entities) error {
	share, counts := max(s.wanted/schema.MaxEntities, 1), map[string]int{}
	streams := segmentsOf(probeSegments)
	for probes := len(streams); len(streams) > 0 && probes <= maxProbes; probes += len(streams) {
		pages, err := s.readEach(ctx, streams, probeItems)
		if err != nil {
			return err
		}
		for _, it := range interleave(pages) {
			entity := entities.Of(it)
			if s.wanted == 0 || counts[entity] == share || s.wasFound(it) {
				continue
			}
			counts[entity]++
			s.wanted--
			s.found[s.keyOf(it)] = true
			if err := s.visit(it); err != nil {
				return err
			}
		}
		var unfinished []stream
		for i, page := range pages {
			if !page.Last {
				streams[i].After = entities.pastSimilar(page.Items[len(page.Items)-1], s.keys)
				unfinished = append(unfinished, streams[i])
			}
		}
		streams = unfinished
	}
	return nil
}

func (s *sampler) wasFound(it item.Item) bool { return len(s.found) > 0 && s.found[s.keyOf(it)] }

func (s *sampler) keyOf(it item.Item) item.Key {
	key, _ := s.keys.KeyOf(it) // A stored item has a valid key.
	return key
}

// usualPrefix matches the part of a sort key that tends to name its entity: the words up to
// a "#", or else the first word and the character after it.
var usualPrefix = regexp.MustCompile(`^#*(?:[^#0-9]+#|\pL*[^\pL#])`)

// pastSimilar returns the place after the items of a partition that are likely to be of this item's entity.
func (e Entities) pastSimilar(it item.Item, keys item.KeySchema) bulk.Cursor {
	sortKey := it.Get(keys.Sort.Name)
	prefix := usualPrefix.FindString(sortKey.Text())
	switch {
	case sortKey.Kind() != item.KindString || e.isAttribute(keys.Partition.Name):
		sortKey = lastSortKey(keys.Sort.Kind)
	case e.isAttribute(keys.Sort.Name):
		if name, separated := e.cut(sortKey.Text()); separated {
			sortKey = lastStartingWith(name + e.Separator)
		}
	case strings.ContainsAny(prefix, "0123456789"):
		sortKey = lastStartingWith(prefix[:len(prefix)-1] + "9") // The digit starts an id or a date, so any digit is alike.
	case prefix != "":
		sortKey = lastStartingWith(prefix)
	}
	return after(keys, it.Get(keys.Partition.Name), sortKey)
}
