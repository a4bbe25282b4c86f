// Package csv splits delimited text into cells.
package csv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"terraform-provider-dynamodb/internal/format"
)

var (
	// ErrTextAfterQuote spoils one row only.
	ErrTextAfterQuote = errors.New("text follows the closing quote of a cell; inside a quoted cell, write a quote twice")
	errUnclosedQuote  = errors.New("a quoted cell starts in this row and is not closed properly, so the rows after it cannot be told apart")
)

// Reader splits text into records. A quote inside an unquoted cell, as in 5" nail,
// is text. encoding/csv allows that only together with unclosed quotes, which swallow rows.
type Reader struct {
	origin    *format.Origin
	Delimiter string
	scanner   *bufio.Scanner
	line      int      // the last one taken
	ahead     []string // lines that peek has scanned and read has not taken
	peeked    int      // how many of those the current peek has taken
	peeking   bool
	cells     []string
	unquoted  []byte
}

// NewReader returns a reader whose Delimiter must be set before Read.
func NewReader(text io.Reader, from *format.Origin) *Reader {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, format.MaxRowBytes)
	scanner.Split(scanLine)
	return &Reader{origin: from, scanner: scanner}
}

// Line is the number of the last line that Read has taken.
func (r *Reader) Line() int { return r.line }

// scanLine ends a line at LF, CRLF or CR.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	switch cr := bytes.IndexByte(data[:end], '\r'); {
	case cr >= 0 && cr < end-1:
		return cr + 1, data[:cr], nil
	case end < len(data):
		return end + 1, bytes.TrimSuffix(data[:end], []byte("\r")), nil
	case atEOF && len(data) > 0:
		return end, bytes.TrimSuffix(data, []byte("\r")), nil
	}
	return 0, nil, nil
}

func (r *Reader) nextLine() (string, error) {
	r.line++
	if r.peeked == len(r.ahead) {
		// After a failed read, the scanner still hands out the part of a line that it has.
		more := r.scanner.Scan()
		switch err := r.scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return "", r.origin.At(r.line).Wrap(format.ErrRowTooLarge)
		case err != nil:
			return "", r.origin.At(r.line).Wrap(err)
		case !more:
			return "", io.EOF
		case !r.peeking:
			return r.scanner.Text(), nil
		}
		r.ahead = append(r.ahead, r.scanner.Text())
	}
	line := r.ahead[r.peeked]
	if r.peeking {
		r.peeked++
	} else {
		r.ahead = r.ahead[1:]
	}
	return line, nil
}

// Peek splits the next record that is not blank, without taking it. Bad quotes are
// no error here, as the line may be a title or have another delimiter.
func (r *Reader) Peek(delimiter string) ([]string, format.Place, error) {
	for {
		line := r.line
		r.Delimiter, r.peeking = delimiter, true
		cells, place, err := r.Read()
		r.line, r.peeked, r.peeking = line, 0, false
		switch {
		case errors.Is(err, ErrTextAfterQuote), errors.Is(err, errUnclosedQuote):
			return cells, place, nil
		case err != nil || strings.TrimSpace(r.ahead[0]) != "":
			return cells, place, err
		}
		r.SkipLine()
	}
}

// SkipLine drops the first line of the record that peek has seen.
func (r *Reader) SkipLine() { r.line, r.ahead = r.line+1, r.ahead[1:] }

// Read returns the next record, whose slice the next call reuses. Reading can go on
// after ErrTextAfterQuote, but after no other error.
func (r *Reader) Read() ([]string, format.Place, error) {
	rest, err := r.nextLine()
	place := r.origin.At(r.line)
	if err != nil {
		return nil, place, err
	}
	r.cells = r.cells[:0]
	size, malformed := len(rest), false
	for more := true; more; {
		var cell string
		if quoted, isQuoted := r.cutOpeningQuote(rest); !isQuoted {
			cell, rest, more = r.cutCell(rest)
		} else {
			if cell, rest, err = r.quotedCell(quoted, &size); err != nil {
				return r.cells, place, place.Wrap(err)
			}
			var after string
			after, rest, more = r.cutCell(rest)
			malformed = malformed || strings.Trim(after, " \t") != ""
		}
		r.cells = append(r.cells, cell)
	}
	switch {
	case malformed && r.line > int(place.Line):
		return nil, place, place.Wrap(errUnclosedQuote)
	case malformed:
		return nil, place, ErrTextAfterQuote
	}
	return r.cells, place, nil
}

func (r *Reader) cutCell(text string) (cell, rest string, more bool) {
	if len(r.Delimiter) > 1 {
		return strings.Cut(text, r.Delimiter)
	}
	if i := strings.IndexByte(text, r.Delimiter[0]); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

// cutOpeningQuote allows the space that people type after a delimiter.
func (r *Reader) cutOpeningQuote(text string) (string, bool) {
	if text != "" && text[0] == ' ' && r.Delimiter != " " {
		text = strings.TrimLeft(text, " ")
	}
	if text != "" && text[0] == '"' {
		return text[1:], true
	}
	return "", false
}

// quotedCell reads up to the closing quote, adding any further lines to the record's size.
func (r *Reader) quotedCell(text string, size *int) (cell, rest string, err error) {
	r.unquoted = r.unquoted[:0]
	for {
		before, after, found := strings.Cut(text, `"`)
		switch {
		case !found:
			r.unquoted = append(append(r.unquoted, text...), '\n')
			if text, err = r.nextLine(); errors.Is(err, io.EOF) {
				return "", "", errUnclosedQuote
			} else if err != nil {
				return "", "", err
			}
			if *size += len(text) + 1; *size > format.MaxRowBytes {
				return "", "", fmt.Errorf("%w; a quote may have been left open", format.ErrRowTooLarge)
			}
		case strings.HasPrefix(after, `"`):
			r.unquoted, text = append(append(r.unquoted, before...), '"'), after[1:]
		case len(r.unquoted) == 0:
			return before, after, nil
		default:
			r.unquoted = append(r.unquoted, before...)
			return string(r.unquoted), after, nil
		}
	}
}
