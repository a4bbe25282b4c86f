package yaml

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"terraform-provider-dynamodb/internal/format"
)

// yamlWriter writes YAML nodes as JSON, each on the line that it came from.
type yamlWriter struct {
	origin   *format.Origin
	onMarker func()
	json     []byte
	line     int
	sizes    map[*yaml.Node]int // of anchors, or -1 while one is being measured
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
		size += childSize
		if size > maxYAMLBytes {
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

func (w *yamlWriter) moveTo(line int) {
	for ; w.line < line; w.line++ {
		w.json = append(w.json, '\n')
	}
}

func (w *yamlWriter) value(node *yaml.Node) error {
	w.moveTo(node.Line)
	node = resolve(node)
	tag := ""
	if node.Style&yaml.TaggedStyle != 0 {
		tag = node.ShortTag()
	}
	switch {
	case tag != "" && !strings.HasPrefix(tag, "!!"):
		return w.origin.At(node.Line).Errorf("the value has a tag, which is not supported; put text that starts with ! in quotes")
	case node.Kind == yaml.SequenceNode && (tag == "" || tag == "!!seq"):
		return w.sequence(node.Content, 1)
	case node.Kind == yaml.MappingNode && (tag == "" || tag == "!!map"):
		return w.mapping(node)
	case node.Kind == yaml.MappingNode && tag == "!!set":
		return w.set(node)
	case node.Kind != yaml.ScalarNode:
	case tag == "!!str", tag == "!!timestamp", tag == "" && node.Style&^yaml.FlowStyle != 0:
		if strings.HasPrefix(node.Value, marker) {
			return w.marked("!!str", node.Value) // Otherwise it would pass for a marker.
		}
		return w.quoted(node.Value)
	case tag == "":
		return w.plain(node.Value)
	case slices.Contains(scalarTags, tag):
		return w.marked(tag, node.Value)
	}
	return w.origin.At(node.Line).Errorf("the value has a tag that is not supported for it, such as !!omap or one of Python's; remove the tag")
}

func (w *yamlWriter) set(node *yaml.Node) error {
	w.onMarker()
	w.json = append(w.json, '{')
	err := w.quoted(setMarker)
	w.json = append(w.json, ':')
	err = errors.Join(err, w.sequence(node.Content, 2))
	w.json = append(w.json, '}')
	return err
}

func (w *yamlWriter) quoted(text string) (err error) {
	w.json, err = jsontext.AppendQuote(w.json, text)
	return err
}

func (w *yamlWriter) sequence(nodes []*yaml.Node, step int) error {
	w.json = append(w.json, '[')
	err := w.elements(nodes, step)
	w.json = append(bytes.TrimSuffix(w.json, []byte(",")), ']')
	return err
}

func (w *yamlWriter) elements(nodes []*yaml.Node, step int) error {
	for i := 0; i < len(nodes); i += step {
		if err := w.value(nodes[i]); err != nil {
			return err
		}
		w.json = append(w.json, ',')
	}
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
		case key.Value == setMarker:
			return w.origin.At(key.Line).Errorf("the name %q is not supported in YAML; use JSON", setMarker)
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
