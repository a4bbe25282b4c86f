// Package format has what the readers of all formats share: places, streams of bytes
// and text, and the two kinds of record. Its subpackages turn bytes into records.
package format

import (
	"slices"
	"strings"
	"time"

	"terraform-provider-dynamodb/internal/item"
)

// Record is a row of a format that has names and types. Its receiver may change Item.
type Record struct {
	Place      Place
	Item       item.Item
	ExactTypes bool      // The file states DynamoDB's own types, which a key's type does not override.
	Spelled    item.Item // For placeholders, the text of numbers that the file spells otherwise, such as 1.10.
	Err        error     // The row cannot be read, though the rows after it can.

	HasValidText bool // Its strings are known to be UTF-8.
}

// Cells is a row of a format whose columns are named by a header. A reader reuses its slices.
type Cells struct {
	Place    Place
	Text     []string     // each cell as text: for a sheet, plain digits and ISO 8601
	Typed    []item.Value // for a sheet, the value of each cell that is not text
	Displays []Display    // for a sheet, how each cell is shown
	Err      error        // The row cannot be read, though the rows after it can.
}

// Display is how a sheet shows a cell. Few columns need that, so it is worked out on demand.
type Display struct {
	Format   CellFormat // It is nil if the cell is shown as its text.
	Stored   string
	IsMoment bool // The cell is a date, a time or a duration.
}

// CellFormat is a sheet's number format.
type CellFormat interface {
	// Show returns the string that a cell shows, or an invalid value.
	Show(stored string) item.Value
}

// Clone returns a row that outlasts the reader's next one.
func (c *Cells) Clone() *Cells {
	clone := *c
	clone.Text, clone.Typed, clone.Displays = slices.Clone(c.Text), slices.Clone(c.Typed), slices.Clone(c.Displays)
	return &clone
}

// Widen adds empty cells to a sheet's row until it has the width.
func (c *Cells) Widen(width int) {
	for len(c.Text) < width {
		c.Text = append(c.Text, "")
		c.Typed = append(c.Typed, item.Value{})
		c.Displays = append(c.Displays, Display{})
	}
}

// IsEmptyRow reports whether the cells hold nothing but blanks.
func IsEmptyRow(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// Layouts of ISO 8601 without a zone, in which readers spell times.
const (
	ISOTime     = "15:04:05.999999999"
	ISODateTime = time.DateOnly + "T" + ISOTime
)
