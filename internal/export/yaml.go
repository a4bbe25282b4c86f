package export

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

// yamlList writes each item as an element of a list, with its keys first.
func yamlList(table source.Target) encoding {
	keys := table.Layout.Keys
	rank := func(attr item.Attr) int {
		return -slices.Index([]string{keys.Sort.Name, keys.Partition.Name}, attr.Name)
	}
	return encoding{empty: "[]\n", separator: "---\n", encode: func(it item.Item) ([]byte, error) {
		if needsTypes(it, table) {
			typed, err := item.ParseJSON(string(it.AppendDynamoDBJSON(nil)))
			if err != nil {
				return nil, err
			}
			it = typed.Members()
		}
		attrs := slices.Clone(it)
		slices.SortStableFunc(attrs, func(a, b item.Attr) int { return rank(a) - rank(b) })
		list := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{mappingNode(attrs)}}
		return yaml.Dump(list, yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false))
	}}
}

// needsTypes reports whether a load would tidy the item up if it were plain YAML. A load
// takes DynamoDB JSON as it is, in YAML too.
func needsTypes(it item.Item, table source.Target) bool {
	if ttl := it.Get(table.TTLAttribute); !schema.EpochSeconds.Convert(ttl, schema.Notation{}).Equal(ttl) {
		return true
	}
	named := []item.KeyAttr{{Name: table.TTLAttribute}}
	for _, index := range table.Layout.Indexes {
		named = slices.Concat(named, index.Partition, index.Sort)
	}
	return slices.ContainsFunc(it, func(attr item.Attr) bool {
		return format.TrimName(attr.Name) != attr.Name ||
			slices.ContainsFunc(named, func(key item.KeyAttr) bool { return key.Name != attr.Name && format.SameName(key.Name, attr.Name) })
	})
}

func mappingNode(members []item.Attr) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, member := range members {
		node.Content = append(node.Content, textNode(member.Name), valueNode(member.Value))
	}
	return node
}

func valueNode(value item.Value) *yaml.Node {
	switch value.Kind() {
	case item.KindString:
		node := textNode(value.Text())
		if isParagraph(value.Text()) {
			node.Style = yaml.LiteralStyle
		}
		return node
	case item.KindNumber, item.KindBool:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.Text()}
	case item.KindNull:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case item.KindBinary:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!binary", Style: yaml.TaggedStyle, Value: base64.StdEncoding.EncodeToString([]byte(value.Text()))}
	case item.KindMap:
		return mappingNode(value.Members())
	case item.KindList:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, element := range value.Elements() {
			list.Content = append(list.Content, valueNode(element))
		}
		return list
	}
	set := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!set", Style: yaml.TaggedStyle}
	for _, member := range value.Elements() {
		set.Content = append(set.Content, valueNode(member), &yaml.Node{Kind: yaml.ScalarNode})
	}
	return set
}

// Some version of YAML reads each of these words as a bool or a null.
var reservedWord = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)

// textNode leaves the quotes out only where no YAML reader takes the text for something else.
// The library adds those that the syntax needs.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if strings.IndexFunc(text, unicode.IsLetter) != 0 || strings.ContainsFunc(text, isUnprintable) || reservedWord.MatchString(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// isParagraph reports whether text of several lines can stand as a block, where editors will not change it.
func isParagraph(text string) bool {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	return len(lines) > 1 && lines[0] != "" && lines[len(lines)-1] != "" && !slices.ContainsFunc(lines, func(line string) bool {
		return strings.TrimSpace(line) != line || strings.ContainsFunc(line, isUnprintable)
	})
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }
