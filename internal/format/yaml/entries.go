package yaml

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	// A member of this size is cut into its own entries, as the rows in a wrapper need.
	largeMemberBytes = 16 << 10
	maxCutDepth      = 8
	// A document whose aliases expand it more is measured whole, before any of it is written.
	maxExpansion = 8
)

// entryWriter writes a document one entry of its outer blocks at a time, so that it never has
// the nodes of all. A line with a dash or a key at a block's indent starts an entry, unless a
// quote or a bracket is open, and then the entry before it does not parse. So the document
// means what its entries mean if each of them parses. Otherwise the library has to see it whole.
type entryWriter struct {
	yamlWriter
	largeMember int
	simple      simpleParser
	anchors     anchors
	room        int // what the entries may still measure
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
		case c < '\u00a0', c == '\u2028', c == '\u2029', c == '\ufeff', c == '\ufffe', c == '\uffff':
			return false
		}
	}
	return true
}

// block writes the sequence or the mapping that is all of the cursor's text.
func (w *entryWriter) block(next cursor, depth int) bool {
	indent, atEntry, brackets := next.indent, (*cursor).atKey, "{}"
	if next.atDash() {
		atEntry, brackets = (*cursor).atDash, "[]"
	}
	if !atEntry(&next) {
		return false
	}
	w.moveTo(next.line)
	w.json = append(w.json, brackets[0])
	for next.indent >= 0 {
		entry := next
		for isInEntry := true; isInEntry; isInEntry = next.indent >= 0 && (next.indent != indent || !atEntry(&next)) {
			if next.indent == 0 && strings.HasPrefix(next.text, "...") {
				return false // It may end the document.
			}
			next.advance()
		}
		if !w.entry(newCursor(entry.whole[:len(entry.whole)-len(next.whole)], entry.line), depth) {
			return false
		}
	}
	w.json[len(w.json)-1] = brackets[1]
	return true
}

// entry writes an element or a member, and a comma.
func (w *entryWriter) entry(entry cursor, depth int) bool {
	if len(entry.whole) >= w.largeMember && depth < maxCutDepth {
		if name, value, ok := cutMember(entry); ok {
			w.room -= len(name) + len(": : ")
			_ = w.quoted(name) // The text is valid UTF-8.
			w.json = append(w.json, ':')
			isWritten := w.block(value, depth+1)
			w.json = append(w.json, ',')
			return isWritten
		}
	}
	block := w.simple.parse(entry)
	if block == nil {
		block = w.load(entry)
	}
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

// cutMember returns the name and the value of a member, if that is a block on the lines below.
func cutMember(member cursor) (name string, value cursor, ok bool) {
	name, _, length := simpleKey(member.text, false)
	value = member
	value.skip(length)
	if length == 0 || !value.atLineEnd() || name == "<<" {
		return "", value, false
	}
	value.advance()
	return name, value, value.atBlockUnder(member.indent) && (value.atDash() || value.atKey())
}

// load returns the block that the library makes of an entry, or nil.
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
