package yaml

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// JSON has no binary values or sets, so these travel as objects of one member.
const (
	binaryMarker = "\x00!!binary"
	setMarker    = "\x00!!set"
)

// yamlWriter writes YAML nodes as JSON, each on the line that it came from.
type yamlWriter struct {
	origin *format.Origin
	onTag  func() // called for each marker
	json   []byte
	line   int
	sizes  map[*yaml.Node]int // of anchors, or -1 while one is being measured
}

func (w *yamlWriter) convert(document *yaml.Node) ([]byte, error) {
	root := document
	if document.Kind == yaml.DocumentNode && len(document.Content) == 1 {
		root = document.Content[0]
	}
	w.json, w.sizes = w.json[:0], map[*yaml.Node]int{}
	if root.Value == "" && len(root.Content) == 0 {
		return nil, nil
	}
	size, err := w.measure(root)
	if err != nil {
		return nil, err
	}
	w.json = slices.Grow(w.json, size)
	err = w.value(root)
	w.json = append(w.json, ' ')
	return w.json, err
}

// measure refuses a document that is too large before any alias is expanded.
func (w *yamlWriter) measure(node *yaml.Node) (int, error) {
	place := w.origin.At(node.Line)
	node = resolve(node)
	if node.Anchor != "" {
		if size, known := w.sizes[node]; size < 0 {
			return 0, place.Errorf("an alias refers to a value that contains it")
		} else if known {
			return size, nil
		}
		w.sizes[node] = -1
	}
	size := len(node.Value) + len(": ")
	for _, child := range node.Content {
		childSize, err := w.measure(child)
		if err != nil {
			return 0, err
		}
		if size += childSize; size > maxYAMLBytes {
			return 0, place.Wrap(errYAMLTooLarge)
		}
	}
	if node.Anchor != "" {
		w.sizes[node] = size
	}
	return size, nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (w *yamlWriter) value(node *yaml.Node) error {
	for ; w.line < node.Line; w.line++ {
		w.json = append(w.json, '\n')
	}
	node = resolve(node)
	tag := ""
	if node.Style&yaml.TaggedStyle != 0 {
		tag = node.ShortTag()
	}
	switch {
	case tag != "" && !strings.HasPrefix(tag, "!!"):
		return w.origin.At(node.Line).Errorf("the value has a tag, which is not supported; put text that starts with ! in quotes")
	case node.Kind == yaml.SequenceNode:
		return w.sequence(node.Content, 1)
	case node.Kind == yaml.MappingNode && tag == "!!set":
		return w.marked(setMarker, func() error { return w.sequence(node.Content, 2) })
	case node.Kind == yaml.MappingNode:
		return w.mapping(node)
	case tag == "!!binary":
		return w.marked(binaryMarker, func() error { return w.quoted(strings.Join(strings.Fields(node.Value), "")) })
	case tag == "!!str", tag == "" && node.Style&^yaml.FlowStyle != 0:
		return w.quoted(node.Value)
	}
	return w.plain(node.Value)
}

func (w *yamlWriter) marked(marker string, content func() error) error {
	w.onTag()
	w.json = append(w.json, '{')
	err := w.quoted(marker)
	w.json = append(w.json, ':')
	err = errors.Join(err, content())
	w.json = append(w.json, '}')
	return err
}

func (w *yamlWriter) quoted(text string) (err error) {
	w.json, err = jsontext.AppendQuote(w.json, text)
	return err
}

// Decimal numbers only. In data, 007, 0x1F, 1_000 and +4930123 are codes, and stay text.
var yamlNumber = regexp.MustCompile(`^(-?)(0|[1-9][0-9]*)?(?:\.([0-9]*))?([eE][-+]?[0-9]+)?$`)

func (w *yamlWriter) plain(text string) error {
	switch text {
	case "", "~", "null", "Null", "NULL":
		w.json = append(w.json, "null"...)
		return nil
	case "true", "True", "TRUE", "false", "False", "FALSE":
		w.json = append(w.json, strings.ToLower(text)...)
		return nil
	}
	if !strings.ContainsAny(text[:1], "-.0123456789") {
		return w.quoted(text)
	}
	if jsontext.Value(text).IsValid() {
		w.json = append(w.json, text...)
		return nil
	}
	parts := yamlNumber.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return w.quoted(text)
	}
	// Only .5 and 5. are left, which JSON wants with a digit on both sides.
	w.json = append(w.json, parts[1]+max(parts[2], "0")+"."+max(parts[3], "0")+parts[4]...)
	return nil
}

func (w *yamlWriter) sequence(nodes []*yaml.Node, step int) error {
	w.json = append(w.json, '[')
	for i := 0; i < len(nodes); i += step {
		if i > 0 {
			w.json = append(w.json, ',')
		}
		if err := w.value(nodes[i]); err != nil {
			return err
		}
	}
	w.json = append(w.json, ']')
	return nil
}

func (w *yamlWriter) mapping(node *yaml.Node) error {
	w.json = append(w.json, '{')
	err := w.members(node, nil)
	w.json = append(bytes.TrimSuffix(w.json, []byte(",")), '}')
	return err
}

// members writes a mapping's own members, then those that << merges into it. Names in
// taken are overridden; it is nil where there is no merge.
func (w *yamlWriter) members(node *yaml.Node, taken map[string]bool) error {
	var merged []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		key := resolve(pair[0])
		switch {
		case key.Kind != yaml.ScalarNode:
			return w.origin.At(key.Line).Errorf("a name must be plain text; put text that starts with { or [ in quotes")
		case isMergeKey(key) && resolve(pair[1]).Kind == yaml.SequenceNode:
			merged = append(merged, resolve(pair[1]).Content...)
		case isMergeKey(key):
			merged = append(merged, pair[1])
		case !taken[key.Value]:
			if err := w.member(key.Value, pair[1]); err != nil {
				return err
			}
		}
	}
	if taken == nil && merged == nil {
		return nil
	} else if taken == nil {
		taken = map[string]bool{}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		taken[resolve(pair[0]).Value] = true
	}
	for _, source := range merged {
		if resolve(source).Kind != yaml.MappingNode {
			return w.origin.At(source.Line).Errorf("<< can only merge mappings")
		}
		if err := w.members(resolve(source), taken); err != nil {
			return err
		}
	}
	return nil
}

func isMergeKey(key *yaml.Node) bool { return key.Value == "<<" && key.Style&^yaml.TaggedStyle == 0 }

func (w *yamlWriter) member(name string, value *yaml.Node) error {
	if err := w.quoted(name); err != nil {
		return err
	}
	w.json = append(w.json, ':')
	err := w.value(value)
	w.json = append(w.json, ',')
	return err
}

// restoreTags turns markers into the values that they stand for, in place.
func restoreTags(value item.Value) item.Value {
	elements, members := value.Elements(), value.Members()
	for i := range elements {
		elements[i] = restoreTags(elements[i])
	}
	for i := range members {
		members[i].Value = restoreTags(members[i].Value)
	}
	switch {
	case value.Kind() != item.KindMap:
		return value
	case len(members) == 1 && members[0].Name == binaryMarker:
		return item.Base64(members[0].Value.Text())
	case len(members) == 1 && members[0].Name == setMarker:
		return item.Set(members[0].Value.Elements())
	}
	return item.Map(item.New(members))
}
