package yaml

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	// The library gets entries in runs of this size. A larger member is cut into its own entries.
	runBytes    = 16 << 10
	maxCutDepth = 8
	// A document whose aliases expand it more is measured whole, before any of it is written.
	maxExpansion = 8
)

// entryWriter writes a document a few entries of its outer blocks at a time, so that it never has
// the nodes of all. A line with a dash or a key at a block's indent starts an entry, unless a
// quote or a bracket is open, and then the entry before it does not parse. So the document
// means what its entries mean if each of them parses. Otherwise the library has to see it whole.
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
	isWritten := w.block(content, 0)
	w.json = append(w.json, ' ')
	if !isWritten {
		w.line = line
	}
	return isWritten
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

// block writes the sequence or the mapping that is all of the cursor's text.
func (w *entryWriter) block(next cursor, depth int) bool {
	atEntry, brackets := (*cursor).atKey, "{}"
	if next.atDash() {
		atEntry, brackets = (*cursor).atDash, "[]"
	}
	if !atEntry(&next) {
		return false
	}
	w.moveTo(next.line)
	w.json = append(w.json, brackets[0])
	for run := next; next.indent >= 0; {
		entry := next
		if !next.passEntry(atEntry) {
			return false
		}
		member := entry.until(next)
		switch {
		case len(member.whole) >= w.runBytes && depth < maxCutDepth && hasBlockValue(member):
			if !w.entries(run.until(entry)) || !w.member(member, depth) {
				return false
			}
			run = next
		case len(run.whole)-len(next.whole) >= w.runBytes || next.indent < 0:
			if !w.entries(run.until(next)) {
				return false
			}
			run = next
		}
	}
	w.json[len(w.json)-1] = brackets[1]
	return true
}

// member writes a member whose value is a block, and a comma.
func (w *entryWriter) member(member cursor, depth int) bool {
	name, value := cutKey(member)
	value.advance()
	w.room -= len(name) + len(": : ")
	_ = w.quoted(name) // The text is valid UTF-8.
	w.json = append(w.json, ':')
	isWritten := w.block(value, depth+1)
	w.json = append(w.json, ',')
	return isWritten
}

// entries writes a run of elements or members, each with a comma.
func (w *entryWriter) entries(run cursor) bool {
	if run.whole == "" {
		return true
	}
	block := w.load(run)
	if block == nil {
		return false
	}
	size, err := w.measure(block)
	w.room -= size
	if err != nil || w.room < 0 {
		return false
	}
	if block.Kind == yaml.SequenceNode {
		return w.elements(block.Content, 1) == nil
	}
	for pair := range slices.Chunk(block.Content, 2) {
		if isMergeKey(resolve(pair[0])) {
			return false // What it adds depends on the other entries.
		}
	}
	return w.members(block, nil) == nil
}

// hasBlockValue reports whether an entry is a member whose value is a block on the lines below.
func hasBlockValue(entry cursor) bool {
	if !entry.atKey() {
		return false
	}
	name, value := cutKey(entry)
	if !value.atLineEnd() || name == "<<" {
		return false
	}
	value.advance()
	return value.atBlockUnder(entry.indent) && (value.atDash() || value.atKey())
}

func cutKey(member cursor) (name string, rest cursor) {
	key := usualKey.FindStringSubmatch(member.text)
	member.skip(len(key[0]))
	return strings.Join(key[1:], ""), member
}

// load returns the block that the library makes of some entries, or nil.
func (w *entryWriter) load(entry cursor) *yaml.Node {
	var document yaml.Node
	loader, err := yaml.NewLoader(strings.NewReader(entry.whole), yaml.WithPlugin(w.anchors))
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
