package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// The most merged ranges in a sheet, which bounds the memory that they take.
const maxMerges = 1 << 21

var errMergedAcross = errors.New("the cell is merged with one to its left, so it is not clear whose the value is; " +
	"unmerge them, or leave the column out with `remove_fields`")

// merge is a range of cells that shows the content of its first.
type merge struct {
	top, bottom uint32
	left, right int
	content     *cell // It is set once the first row has been read.
}

// merges gives the rows of one sheet what their merged cells show.
type merges struct {
	ahead    []merge // in the order of their first rows
	open     []merge
	isHeader func(*format.Cells) bool // It is nil from the header on.
	header   []string
}

var mergeTag = regexp.MustCompile(`^<(?:\w+:)?mergeCell\s[^>]*?ref\s*=\s*["']([A-Z]+)(\d+):([A-Z]+)(\d+)`)

// readMerges looks ahead, as a sheet lists them after its rows. It searches the bytes, which
// takes a small part of the time that parsing them would.
func (b *workbook) readMerges(sheet sheet, isHeader func(*format.Cells) bool) (*merges, error) {
	content, err := b.openPart(sheet.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }() // It repeats the error of a read.
	found := &merges{isHeader: isHeader}
	tags := bufio.NewScanner(content)
	tags.Buffer(make([]byte, format.ChunkBytes), format.ChunkBytes)
	tags.Split(splitMergeTags)
	for tags.Scan() {
		if parts := mergeTag.FindStringSubmatch(tags.Text()); parts != nil {
			top, _ := strconv.ParseUint(parts[2], 10, 32)
			bottom, _ := strconv.ParseUint(parts[4], 10, 32)
			found.ahead = append(found.ahead, merge{top: uint32(top), bottom: uint32(bottom), left: columnIndex(parts[1]), right: columnIndex(parts[3])})
		}
		if len(found.ahead) > maxMerges {
			return nil, errors.New("a sheet has more than the limit of 2 million merged ranges; save it as CSV")
		}
	}
	slices.SortStableFunc(found.ahead, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return found, nil // Reading the rows meets any damage again, and gives it a place.
}

// splitMergeTags yields the start of each tag that has mergeCell in its name.
func splitMergeTags(data []byte, atEOF bool) (advance int, token []byte, err error) {
	const name, longestPrefix, longestTag = "mergeCell", 32, 128
	i := bytes.Index(data, []byte(name))
	switch {
	case i < 0:
		return max(0, len(data)-longestPrefix-len(name)), nil, nil
	case len(data)-i < longestTag && !atEOF:
		return max(0, i-longestPrefix), nil, nil
	}
	start := max(0, bytes.LastIndexByte(data[:i], '<'))
	return i + len(name), data[start:min(len(data), i+longestTag)], nil
}

// apply fills a row's cells that are merged with one above. Merges in titles and in the
// header are layout, and are left as they are.
func (m *merges) apply(row *format.Cells) error {
	if len(m.ahead) == 0 && len(m.open) == 0 {
		return nil
	}
	line := row.Place.Line
	m.open = slices.DeleteFunc(m.open, func(open merge) bool { return open.bottom < line })
	for ; len(m.ahead) > 0 && m.ahead[0].top <= line; m.ahead = m.ahead[1:] {
		next := m.ahead[0]
		if m.isHeader != nil || next.bottom < line {
			continue
		}
		next.content = new(cell)
		if next.top == line {
			*next.content = cellAt(row, next.left)
		}
		m.open = append(m.open, next)
	}
	if m.isHeader != nil && m.isHeader(row) {
		m.isHeader, m.header = nil, slices.Clone(row.Text)
	}
	covered := 0
	for _, open := range m.open {
		covered += max(1, open.right-open.left+1)
		if covered > maxSheetColumns || max(open.left, open.right) >= maxSheetColumns {
			return errNotWorkbook // The ranges overlap, or lie outside the sheet.
		}
		m.fill(row, open)
	}
	return nil
}

func (m *merges) fill(row *format.Cells, open merge) {
	for position := open.left; position <= open.right; position++ {
		var content cell // A covered cell may still hold a value, which nobody sees.
		switch {
		case position == open.left:
			content = *open.content
		case open.content.text != "" && position < len(m.header) && m.header[position] != "":
			content = cell{text: open.content.text, value: item.Invalid(errMergedAcross)}
		}
		if content.text != "" || position < len(row.Text) {
			putCell(row, position, content)
		}
	}
}
