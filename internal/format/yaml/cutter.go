package yaml

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"terraform-provider-dynamodb/internal/format"
)

const (
	// The library gets entries in runs of this size. A larger member is cut into its own entries.
	runBytes    = 16 << 10
	maxCutDepth = 8
)

var errNeedsWhole = errors.New("the document cannot be read by its entries")

// piece is a run of entries, or a mark of the JSON around such runs.
type piece struct {
	mark byte
	line int    // An opening bracket stands on this line.
	name string // A colon follows this name.

	run cursor
	// These are set if the run could be parsed alone.
	block   *yaml.Node
	anchors anchors
}

// cutter cuts a document into pieces, by its lines alone.
type cutter struct {
	runBytes int
	emit     format.Emit[piece]
}

// block cuts the sequence or the mapping that is all of the cursor's text.
func (c cutter) block(next cursor, depth int) error {
	atEntry, brackets := (*cursor).atKey, "{}"
	if next.atDash() {
		atEntry, brackets = (*cursor).atDash, "[]"
	}
	if !atEntry(&next) {
		return errNeedsWhole
	}
	err := c.emit(&piece{mark: brackets[0], line: next.line}, 0)
	for run := next; err == nil && next.indent >= 0; {
		entry := next
		if !next.passEntry(atEntry) {
			return errNeedsWhole
		}
		member := entry.until(next)
		switch {
		case len(member.whole) >= c.runBytes && depth < maxCutDepth && hasBlockValue(member):
			err, run = cmp.Or(c.entries(run.until(entry)), c.member(member, depth)), next
		case len(run.whole)-len(next.whole) >= c.runBytes || next.indent < 0:
			err, run = c.entries(run.until(next)), next
		}
	}
	if err != nil {
		return err
	}
	return c.emit(&piece{mark: brackets[1]}, 0)
}

// member cuts a member whose value is a block.
func (c cutter) member(member cursor, depth int) error {
	name, value := cutKey(member)
	value.advance()
	if err := cmp.Or(c.emit(&piece{mark: ':', name: name}, 0), c.block(value, depth+1)); err != nil {
		return err
	}
	return c.emit(&piece{mark: ','}, 0)
}

func (c cutter) entries(run cursor) error {
	if run.whole == "" {
		return nil
	}
	return c.emit(&piece{run: run}, len(run.whole))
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
