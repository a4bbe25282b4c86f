package yaml

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// Both are well within the library's own limits, so that it judges whatever comes near those.
const (
	maxSimpleDepth = 100
	maxSimpleKey   = 1000
)

// cursor walks the lines that are neither blank nor comments.
type cursor struct {
	text   string // what is left of the current line
	indent int    // the column of text, or -1 after the last line
	line   int
	whole  string // from the start of the current line on
	rest   string // from the start of the next line on
}

func newCursor(text string, line int) cursor {
	c := cursor{line: line - 1, rest: text}
	c.advance()
	return c
}

func (c *cursor) advance() {
	for c.rest != "" {
		c.whole = c.rest
		c.text, c.rest, _ = strings.Cut(c.rest, "\n")
		c.text, c.indent, c.line = strings.TrimSuffix(c.text, "\r"), 0, c.line+1
		c.skip(0)
		if !c.atLineEnd() {
			return
		}
	}
	c.text, c.whole, c.indent = "", "", -1
}

// skip passes over some bytes, and the spaces after them.
func (c *cursor) skip(length int) {
	for length < len(c.text) && c.text[length] == ' ' {
		length++
	}
	c.text, c.indent = c.text[length:], c.indent+length
}

func (c *cursor) atLineEnd() bool { return c.text == "" || c.text[0] == '#' }

func (c *cursor) atDash() bool { return startsWithSign(c.text, '-') }

func (c *cursor) atKey() bool {
	_, _, length := simpleKey(c.text, false)
	return length > 0
}

// atBlockUnder reports whether the line starts the value of a key at the indent.
func (c *cursor) atBlockUnder(indent int) bool {
	return c.indent > indent || (c.indent == indent && c.atDash())
}

func startsWithSign(text string, sign byte) bool {
	return text != "" && text[0] == sign && (len(text) == 1 || text[1] == ' ')
}

// simpleParser makes the library's nodes, many times as fast, for the YAML that most data is:
// blocks, with scalars and brackets that end on their line. It declines all else, and every fault.
type simpleParser struct {
	cursor
	nodes []*yaml.Node // Each parse uses them again.
	used  int
}

// parse returns the block that the cursor's text is, or nil. The nodes last until the next call.
func (p *simpleParser) parse(from cursor) *yaml.Node {
	if strings.Contains(from.whole, "\t") {
		return nil
	}
	p.cursor, p.used = from, 0
	if root := p.block(0); p.indent < 0 {
		return root
	}
	return nil
}

func (p *simpleParser) node(kind yaml.Kind, style yaml.Style, value string) *yaml.Node {
	if p.used == len(p.nodes) {
		p.nodes = append(p.nodes, new(yaml.Node))
	}
	node := p.nodes[p.used]
	p.used++
	node.Kind, node.Style, node.Value, node.Line, node.Content = kind, style, value, p.line, node.Content[:0]
	return node
}

// block stops at the first line of another indent, which an outer block then has to match.
func (p *simpleParser) block(depth int) *yaml.Node {
	indent, isSequence := p.indent, p.atDash()
	block := p.node(yaml.MappingNode, 0, "")
	for p.indent == indent && p.atDash() == isSequence {
		if isSequence {
			block.Kind = yaml.SequenceNode
			p.skip(len("-"))
		} else if !p.addKey(block, false) {
			return nil
		}
		value := p.blockValue(indent, isSequence, depth+1)
		if value == nil {
			return nil
		}
		block.Content = append(block.Content, value)
	}
	return block
}

// blockValue reads what follows a dash or a key at the indent.
func (p *simpleParser) blockValue(indent int, afterDash bool, depth int) *yaml.Node {
	switch {
	case depth > maxSimpleDepth:
		return nil
	case p.atLineEnd():
		null := p.node(yaml.ScalarNode, 0, "")
		p.advance()
		if p.indent > indent || (!afterDash && p.atBlockUnder(indent)) {
			return p.block(depth)
		}
		return null
	case afterDash && (p.atDash() || p.atKey()):
		return p.block(depth)
	}
	value := p.inline(false, depth)
	if !p.atLineEnd() {
		return nil
	}
	p.advance()
	return value
}

func (p *simpleParser) addKey(mapping *yaml.Node, inFlow bool) bool {
	name, style, length := simpleKey(p.text, inFlow)
	mapping.Content = append(mapping.Content, p.node(yaml.ScalarNode, style, name))
	p.skip(length)
	return length > 0
}

// inline reads a value that ends on its line.
func (p *simpleParser) inline(inFlow bool, depth int) *yaml.Node {
	switch {
	case depth > maxSimpleDepth:
		return nil
	case strings.HasPrefix(p.text, "["):
		return p.flow(yaml.SequenceNode, "]", depth)
	case strings.HasPrefix(p.text, "{"):
		return p.flow(yaml.MappingNode, "}", depth)
	}
	value, style, length := simpleScalar(p.text, inFlow)
	if length == 0 || !p.endValue(length) {
		return nil
	}
	return p.node(yaml.ScalarNode, style, value)
}

// endValue skips the end of a value. A comment may follow only after a space.
func (p *simpleParser) endValue(length int) bool {
	touchesComment := strings.HasPrefix(p.text[length:], "#")
	p.skip(length)
	return !touchesComment
}

func (p *simpleParser) flow(kind yaml.Kind, closing string, depth int) *yaml.Node {
	flow := p.node(kind, yaml.FlowStyle, "")
	p.skip(len("["))
	for !strings.HasPrefix(p.text, closing) {
		if kind == yaml.MappingNode && !p.addKey(flow, true) {
			return nil
		}
		value := p.inline(true, depth+1)
		flow.Content = append(flow.Content, value)
		switch {
		case value == nil:
			return nil
		case strings.HasPrefix(p.text, ","):
			p.skip(len(","))
		case !strings.HasPrefix(p.text, closing):
			return nil
		}
	}
	if !p.endValue(len(closing)) {
		return nil
	}
	return flow
}

// simpleKey is simpleScalar for a name with its colon. A tab in the name might start a comment.
func simpleKey(text string, inFlow bool) (name string, style yaml.Style, length int) {
	name, style, length = simpleScalar(text, inFlow)
	if length == 0 || length > maxSimpleKey || !startsWithSign(text[length:], ':') || strings.Contains(name, "\t") {
		return "", 0, 0
	}
	return name, style, length + len(":")
}

// simpleScalar reads the scalar that starts a line's text. The length is 0 if there is no simple one.
func simpleScalar(text string, inFlow bool) (value string, style yaml.Style, length int) {
	if text == "" {
		return "", 0, 0
	}
	switch text[0] {
	case '"', '\'':
		value, _, isClosed := strings.Cut(text[1:], text[:1])
		switch {
		case isClosed && text[0] == '\'':
			return value, yaml.SingleQuotedStyle, len(value) + len("''")
		case isClosed && !strings.Contains(value, `\`):
			return value, yaml.DoubleQuotedStyle, len(value) + len(`""`)
		}
		return "", 0, 0
	case '-':
		if len(text) == 1 || text[1] < '0' || text[1] > '9' {
			return "", 0, 0
		}
	case '?', ':', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '%', '@', '`':
		return "", 0, 0
	}
	for length < len(text) && (!mayEndPlain[text[length]] || !endsPlain(text, length, inFlow)) {
		length++
	}
	value = strings.TrimRight(text[:length], " ")
	return value, 0, len(value)
}

var mayEndPlain = [256]bool{':': true, '#': true, ',': true, '?': true, '[': true, ']': true, '{': true, '}': true}

// endsPlain is too eager in brackets, where the caller then meets a sign that it declines.
func endsPlain(text string, at int, inFlow bool) bool {
	return inFlow || startsWithSign(text[at:], ':') || (text[at] == '#' && text[at-1] == ' ')
}
