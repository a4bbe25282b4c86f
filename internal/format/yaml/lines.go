package yaml

import (
	"regexp"
	"strings"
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

// until returns a cursor for the text from this one's line to a later one's.
func (c *cursor) until(end cursor) cursor {
	return newCursor(c.whole[:len(c.whole)-len(end.whole)], c.line)
}

// passEntry moves to the next entry at the indent. It fails at a line that may end the document.
func (c *cursor) passEntry(atEntry func(*cursor) bool) bool {
	for indent := c.indent; c.indent != 0 || !strings.HasPrefix(c.text, "..."); {
		c.advance()
		if c.indent < 0 || (c.indent == indent && atEntry(c)) {
			return true
		}
	}
	return false
}

// skip passes over some bytes, and the spaces after them.
func (c *cursor) skip(length int) {
	for length < len(c.text) && c.text[length] == ' ' {
		length++
	}
	c.text, c.indent = c.text[length:], c.indent+length
}

func (c *cursor) atLineEnd() bool { return c.text == "" || c.text[0] == '#' }

func (c *cursor) atDash() bool { return c.text == "-" || strings.HasPrefix(c.text, "- ") }

// usualKey matches a name that cannot be anything else, and its colon. Any other stays in the entry before it.
var usualKey = regexp.MustCompile(`^(?:([\pL\pN_](?: ?[\pL\pN_./@-]|#)*)|"([^"\\\t]*)"|'([^'\t]*)'):(?: |$)`)

// maxKeyBytes is within the library's own limit, so that it judges whatever comes near that.
const maxKeyBytes = 1000

func (c *cursor) atKey() bool {
	key := usualKey.FindString(c.text)
	return key != "" && len(key) < maxKeyBytes
}

// atBlockUnder reports whether the line starts the value of a key at the indent.
func (c *cursor) atBlockUnder(indent int) bool {
	return c.indent > indent || (c.indent == indent && c.atDash())
}
