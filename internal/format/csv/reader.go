// Package csv splits delimited text into cells.
package csv

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"terraform-provider-dynamodb/internal/format"
)

const quoteAdvice = "inside a quoted cell write a quote twice, or set `csv.escape` if a backslash comes before it; " +
	"if quotes are plain text, set `csv.quote = \"\"`"

var (
	errTextAfterQuote = errors.New("text follows the closing quote of a cell; " + quoteAdvice)
	errUnclosedQuote  = errors.New("a quoted cell starts in this row and is not closed properly, so the rows after it cannot be told apart; " + quoteAdvice)
	errLastEscape     = errors.New("the file ends right after `csv.escape`; write a backslash that is text twice")
	errSwallowedRows  = errors.New("a quoted cell runs over lines that are each a whole row; set `csv.quote = \"\\\"\"` if they are one cell, or `csv.quote = \"\"` if they are rows")
)

// Dialect is how a file writes its cells.
type Dialect struct {
	Delimiter string
	// Quote is one character, or "" for none. Nil stands for a double quote, in a file
	// that is refused if a stray quote may have joined several rows.
	Quote *string
	// Escapes says that a backslash makes text of a quote, a delimiter, a line end or a backslash.
	Escapes bool
	Padding Padding
}

// Padding is the blanks that stand beside every delimiter, and so belong to no cell.
type Padding struct{ Before, After bool }

// Reader splits text into rows. A quote inside an unquoted cell, as in 5" nail, is text.
// encoding/csv allows that only together with unclosed quotes, which swallow rows.
type Reader struct {
	Dialect Dialect // It may change between rows.

	lines    lines
	quote    string
	row      format.Cells
	size     int // of the row so far
	unquoted []byte
}

// NewReader returns a reader at the start of the text.
func NewReader(text io.Reader, origin *format.Origin, dialect Dialect) *Reader {
	r := &Reader{Dialect: dialect, lines: newLines(text, origin), quote: `"`}
	if dialect.Quote != nil {
		r.quote = *dialect.Quote
	}
	return r
}

// Line is the number of the last line that has been taken.
func (r *Reader) Line() int { return r.lines.number }

// SkipLine takes one line without splitting it, and returns it.
func (r *Reader) SkipLine() (string, error) { return r.lines.next() }

func (r *Reader) peekLine() (string, error) {
	r.lines.mark()
	defer r.lines.rewind()
	return r.lines.next()
}

// A spreadsheet that saves the line again may quote it, and pad it to the table's width.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([^"])"?[,;\t ]*$`)

// ReadSepLine takes a first line such as sep=; and returns its delimiter, or else "".
func (r *Reader) ReadSepLine() (string, error) {
	line, err := r.peekLine()
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	found := sepLine.FindStringSubmatch(line)
	if found == nil {
		return "", err
	}
	_, err = r.SkipLine()
	return found[1], err
}

// Peek splits the next row at a delimiter without taking it, though it takes blank lines
// before it. Bad quotes are only the row's Err, as it may be a title or have another delimiter.
func (r *Reader) Peek(delimiter string) (*format.Cells, error) {
	line, err := r.peekLine()
	for err == nil && strings.TrimSpace(line) == "" {
		if _, err := r.SkipLine(); err != nil {
			return nil, err
		}
		line, err = r.peekLine()
	}
	if err != nil {
		return nil, err
	}
	settled := r.Dialect.Delimiter
	r.Dialect.Delimiter = delimiter
	r.lines.mark()
	row, err := r.Read()
	r.lines.rewind()
	r.Dialect.Delimiter = settled
	if errors.Is(err, errUnclosedQuote) || errors.Is(err, errSwallowedRows) {
		r.row.Err = err
		return &r.row, nil
	}
	return row, err
}

// PeekPadding returns the padding of the next line.
func (r *Reader) PeekPadding() Padding {
	line, _ := r.peekLine() // Read reports the error.
	pieces := strings.Split(strings.Trim(line, r.Dialect.Delimiter), r.Dialect.Delimiter)
	padding := Padding{Before: len(pieces) > 1, After: len(pieces) > 1}
	for i := 1; i < len(pieces); i++ {
		padding.Before = padding.Before && strings.HasSuffix(pieces[i-1], " ")
		padding.After = padding.After && strings.HasPrefix(pieces[i], " ")
	}
	return padding
}

// Read returns the next row, which the next call reuses, or io.EOF.
func (r *Reader) Read() (*format.Cells, error) {
	rest, err := r.lines.next()
	if err != nil {
		return nil, err
	}
	row := &r.row
	row.Place, row.Text, row.Err = r.lines.origin.At(r.Line()), row.Text[:0], nil
	r.size = len(rest)
	rest, more := r.cutPlainCells(rest)
	for more {
		var cell string
		cell, rest, more, err = r.cutCell(rest)
		if err != nil {
			return nil, row.Place.Wrap(err)
		}
		row.Text = append(row.Text, cell)
	}
	switch {
	case r.Line() == int(row.Place.Line):
	case row.Err != nil:
		return nil, row.Place.Wrap(errUnclosedQuote)
	case r.Dialect.Quote == nil && r.linesAreRows():
		return nil, row.Place.Wrap(errSwallowedRows)
	}
	return row, nil
}

// cutPlainCells takes the cells before the line's first quote, if they need only to be cut at one byte, as most do.
func (r *Reader) cutPlainCells(line string) (rest string, more bool) {
	if len(r.Dialect.Delimiter) != 1 || r.Dialect.Escapes || r.Dialect.Padding != (Padding{}) {
		return line, true
	}
	delimiter := r.Dialect.Delimiter[0]
	firstQuote := strings.Index(line, r.quote)
	if r.quote == "" || firstQuote < 0 {
		r.row.Text = appendCells(r.row.Text, line, delimiter)
		return "", false
	}
	end := strings.LastIndexByte(line[:firstQuote], delimiter)
	if end >= 0 {
		r.row.Text = appendCells(r.row.Text, line[:end], delimiter)
	}
	return line[end+1:], true
}

func appendCells(cells []string, line string, delimiter byte) []string {
	for {
		end := strings.IndexByte(line, delimiter)
		if end < 0 {
			return append(cells, line)
		}
		cells = append(cells, line[:end])
		line = line[end+1:]
	}
}

// linesAreRows reports whether each line of the row, taken alone, has as many cells as the row.
func (r *Reader) linesAreRows() bool {
	delimiter, wanted := r.Dialect.Delimiter, len(r.row.Text)
	width, lines := 0, 1
	for _, cell := range r.row.Text {
		width++
		first, rest, spans := strings.Cut(cell, "\n")
		if !spans {
			continue
		}
		width += strings.Count(first, delimiter)
		for line := range strings.SplitSeq(rest, "\n") {
			if width != wanted && width != 0 {
				return false
			}
			width = 0 // stands for a blank line, which is no row and no sign of a cell
			if strings.TrimSpace(line) != "" {
				width = 1 + strings.Count(line, delimiter)
				lines++
			}
		}
		width = max(width, 1)
	}
	return width == wanted && lines > 1
}

func (r *Reader) cutCell(text string) (cell, rest string, more bool, err error) {
	// People type a space after a delimiter, also before a quote.
	trimmed := text
	if r.Dialect.Delimiter != " " {
		trimmed = strings.TrimLeft(text, " ")
	}
	if r.quote != "" && strings.HasPrefix(trimmed, r.quote) {
		return r.cutQuoted(trimmed[len(r.quote):])
	}
	if r.Dialect.Padding.After {
		text = trimmed
	}
	if r.Dialect.Escapes {
		cell, rest, more, err = r.cutEscaped(text)
	} else {
		cell, rest, more = strings.Cut(text, r.Dialect.Delimiter)
	}
	if r.Dialect.Padding.Before {
		cell = strings.TrimRight(cell, " ")
	}
	return cell, rest, more, err
}

// cutQuoted reads a cell from just after its opening quote.
func (r *Reader) cutQuoted(text string) (cell, rest string, more bool, err error) {
	r.unquoted = r.unquoted[:0]
	for {
		before, after, found := r.cutAtMark(text, r.quote)
		switch {
		case !found:
			text, err = r.continueCell(before, errUnclosedQuote)
			if err != nil {
				return "", "", false, err
			}
		case strings.HasPrefix(after, r.quote):
			r.unquoted = append(append(r.unquoted, before...), r.quote...)
			text = after[len(r.quote):]
		default:
			after, rest, more = strings.Cut(after, r.Dialect.Delimiter)
			if strings.Trim(after, " \t") != "" {
				r.row.Err = errTextAfterQuote
			}
			return r.endCell(before), rest, more, nil
		}
	}
}

// cutEscaped reads a cell without quotes, which an escaped line end continues.
func (r *Reader) cutEscaped(text string) (cell, rest string, more bool, err error) {
	r.unquoted = r.unquoted[:0]
	for {
		before, after, found := r.cutAtMark(text, r.Dialect.Delimiter)
		backslashes := len(text) - len(strings.TrimRight(text, `\`))
		if found || backslashes%2 == 0 {
			return r.endCell(before), after, found, nil
		}
		text, err = r.continueCell(before, errLastEscape)
		if err != nil {
			return "", "", false, err
		}
	}
}

// cutAtMark cuts the text at the first mark that is not escaped. What precedes the last
// escape goes to r.unquoted, and the remainder is returned as before. A backslash before
// an ordinary character stays, as in C:\temp or \N.
func (r *Reader) cutAtMark(text, mark string) (before, after string, found bool) {
	if !r.Dialect.Escapes {
		return strings.Cut(text, mark)
	}
	start := 0
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], mark):
			return text[start:i], text[i+len(mark):], true
		case text[i] == '\\' && r.isEscapable(text[i+1:]):
			r.unquoted = append(r.unquoted, text[start:i]...)
			i++
			start = i
		}
	}
	return text[start:], "", false
}

func (r *Reader) isEscapable(text string) bool {
	return text == "" || text[0] == '\\' || strings.HasPrefix(text, r.Dialect.Delimiter) || (r.quote != "" && strings.HasPrefix(text, r.quote))
}

// continueCell ends the cell's current line with its last piece, and returns the next line.
func (r *Reader) continueCell(piece string, atEnd error) (string, error) {
	r.unquoted = append(append(r.unquoted, piece...), '\n')
	line, err := r.lines.next()
	r.size += len(line) + 1
	switch {
	case errors.Is(err, io.EOF):
		return "", atEnd
	case r.size > format.MaxRowBytes:
		return "", fmt.Errorf("%w; a quote may have been left open", format.ErrRowTooLarge)
	}
	return line, err
}

func (r *Reader) endCell(piece string) string {
	if len(r.unquoted) == 0 {
		return piece
	}
	r.unquoted = append(r.unquoted, piece...)
	return string(r.unquoted)
}
