package yaml

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"terraform-provider-dynamodb/internal/format"
)

const (
	// A document whose aliases expand it more is measured whole, before any of it is written.
	maxExpansion = 8
	// A larger run waits for its turn, as its nodes take many times the memory of its text.
	maxBytesParsedAhead = 256 << 10
)

// entryWriter writes a document a few entries of its outer blocks at a time, so that it never has
// the nodes of all, and all cores parse them. A line with a dash or a key at a block's indent starts
// an entry, unless a quote or a bracket is open, and then the entry before it does not parse. So the
// document means what its entries mean if each of them parses. Otherwise the library has to see it whole.
type entryWriter struct {
	yamlWriter
	runBytes int
	anchors  anchors
	room     int // what the entries may still measure
}

// document reports whether it could write a document's content.
func (w *entryWriter) document(content cursor) bool {
	line := w.line
	w.json = slices.Grow(w.json[:0], len(content.whole)+len(content.whole)/8)
	w.sizes, w.anchors, w.room = map[*yaml.Node]int{}, anchors{}, min(maxYAMLBytes, maxExpansion*len(content.whole))
	cut := func(emit format.Emit[piece]) error { return cutter{w.runBytes, emit}.block(content, 0) }
	var err error
	if len(content.whole) < w.runBytes { // A stream may have a small document for each row.
		err = cut(func(p *piece, _ int) error { return w.write(*p) })
	} else {
		err = format.Ahead(cut, parseAlone, w.write)
	}
	w.json = append(w.json, ' ')
	if err != nil {
		w.line = line
	}
	return err == nil
}

// contentOf returns a document without the lines that mark its start and its end.
func contentOf(text string, line int) cursor {
	if strings.HasSuffix(strings.TrimRight(text, "\r\n"), "\n...") {
		text = text[:strings.LastIndex(text, "...")]
	}
	content := newCursor(text, line)
	if content.indent == 0 && isDocumentStart([]byte(content.text)) && newCursor(content.text[len("---"):], 0).indent < 0 {
		content.advance()
	}
	return content
}

// hasOrdinaryLines reports whether the text lacks characters that YAML forbids, or that end a line unusually.
func hasOrdinaryLines(text string) bool {
	for i, c := range text {
		switch {
		case ' ' <= c && c <= '~', c == '\n', c == '\t', c == '\r' && strings.HasPrefix(text[i:], "\r\n"):
		case c < '\u00a0', c == '\u2028', c == '\u2029', c == '\ufffe', c == '\uffff':
			return false
		}
	}
	return true
}

// parseAlone parses a run that refers to no anchor before it.
func parseAlone(p *piece) {
	if p.run.whole != "" && len(p.run.whole) <= maxBytesParsedAhead {
		p.anchors = anchors{}
		p.block = load(p.run, p.anchors)
	}
}

func (w *entryWriter) write(p piece) error {
	switch p.mark {
	case '[', '{':
		w.moveTo(p.line)
		w.json = append(w.json, p.mark)
	case ']', '}':
		w.json[len(w.json)-1] = p.mark
	case ':':
		w.room -= len(p.name) + len(": : ")
		_ = w.quoted(p.name) // The text is valid UTF-8.
		w.json = append(w.json, p.mark)
	case ',':
		w.json = append(w.json, p.mark)
	default:
		return w.entries(p)
	}
	return nil
}

// entries writes a run of elements or members, each with a comma.
func (w *entryWriter) entries(p piece) error {
	block := p.block
	if block != nil {
		maps.Copy(w.anchors, p.anchors)
	} else {
		block = load(p.run, w.anchors)
	}
	if block == nil {
		return errNeedsWhole
	}
	size, err := w.measure(block)
	w.room -= size
	if err != nil || w.room < 0 {
		return errNeedsWhole
	}
	if block.Kind == yaml.SequenceNode {
		return w.elements(block.Content, 1)
	}
	for pair := range slices.Chunk(block.Content, 2) {
		if isMergeKey(resolve(pair[0])) {
			return errNeedsWhole // What it adds depends on the other entries.
		}
	}
	return w.members(block, nil)
}

// load returns the block that the library makes of some entries, or nil.
func load(entry cursor, known anchors) *yaml.Node {
	var document yaml.Node
	loader, err := yaml.NewLoader(strings.NewReader(entry.whole), yaml.WithPlugin(known))
	if err != nil || loader.Load(&document) != nil || !errors.Is(loader.Load(new(yaml.Node)), io.EOF) {
		return nil
	}
	addLines(&document, entry.line-1)
	return document.Content[0]
}

func addLines(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		addLines(child, lines)
	}
}

// anchors is a plugin for the library that lets an entry refer to the anchors of earlier ones.
type anchors map[string]*yaml.Node

func (a anchors) NewAliasDataContext(yaml.AliasDataServices) (yaml.AliasDataContext, error) {
	return a, nil
}

func (anchors) BeginDocument() error { return nil }

func (anchors) EndDocument() error { return nil }

func (a anchors) DefineAnchor(name string, node *yaml.Node) error {
	a[name] = node
	return nil
}

func (a anchors) ResolveAlias(name string) (*yaml.Node, bool, error) {
	node, found := a[name]
	return node, found, nil
}
