package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

var (
	errTextAfterQuote = errors.New("text follows the closing quote of a cell; inside a quoted cell, write a quote twice")
	errUnclosedQuote  = errors.New("a quoted cell starts in this row and is not closed properly, so the rows after it cannot be told apart")
)

// csvReader splits text into records. A quote inside an unquoted cell, as in 5" nail,
// is text. encoding/csv allows that only together with unclosed quotes, which swallow rows.
type csvReader struct {
	origin    *origin
	delimiter string
	scanner   *bufio.Scanner
	line      int      // the last one taken
	ahead     []string // lines that peek has scanned and read has not taken
	peeked    int      // how many of those the current peek has taken
	peeking   bool
	cells     []string
	unquoted  []byte
}

func newCSVReader(text io.Reader, from *origin) *csvReader {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, maxRowBytes)
	scanner.Split(scanLine)
	return &csvReader{origin: from, scanner: scanner}
}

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

func (r *csvReader) nextLine() (string, error) {
	r.line++
	if r.peeked == len(r.ahead) {
		// After a failed read, the scanner still hands out the part of a line that it has.
		more := r.scanner.Scan()
		switch err := r.scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return "", r.origin.at(r.line).wrap(errRowTooLarge)
		case err != nil:
			return "", r.origin.at(r.line).wrap(err)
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

// peek splits the next record that is not blank, without taking it. Bad quotes are
// no error here, as the line may be a title or have another delimiter.
func (r *csvReader) peek(delimiter string) ([]string, Place, error) {
	for {
		line := r.line
		r.delimiter, r.peeking = delimiter, true
		cells, place, err := r.read()
		r.line, r.peeked, r.peeking = line, 0, false
		switch {
		case errors.Is(err, errTextAfterQuote), errors.Is(err, errUnclosedQuote):
			return cells, place, nil
		case err != nil || strings.TrimSpace(r.ahead[0]) != "":
			return cells, place, err
		}
		r.skipLine()
	}
}

// skipLine drops the first line of the record that peek has seen.
func (r *csvReader) skipLine() { r.line, r.ahead = r.line+1, r.ahead[1:] }

// read returns the next record, whose slice the next call reuses. Reading can go on
// after errTextAfterQuote, but after no other error.
func (r *csvReader) read() ([]string, Place, error) {
	rest, err := r.nextLine()
	place := r.origin.at(r.line)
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
				return r.cells, place, place.wrap(err)
			}
			var after string
			after, rest, more = r.cutCell(rest)
			malformed = malformed || strings.Trim(after, " \t") != ""
		}
		r.cells = append(r.cells, cell)
	}
	switch {
	case malformed && r.line > int(place.line):
		return nil, place, place.wrap(errUnclosedQuote)
	case malformed:
		return nil, place, errTextAfterQuote
	}
	return r.cells, place, nil
}

func (r *csvReader) cutCell(text string) (cell, rest string, more bool) {
	if len(r.delimiter) > 1 {
		return strings.Cut(text, r.delimiter)
	}
	if i := strings.IndexByte(text, r.delimiter[0]); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

// cutOpeningQuote allows the space that people type after a delimiter.
func (r *csvReader) cutOpeningQuote(text string) (string, bool) {
	if text != "" && text[0] == ' ' && r.delimiter != " " {
		text = strings.TrimLeft(text, " ")
	}
	if text != "" && text[0] == '"' {
		return text[1:], true
	}
	return "", false
}

// quotedCell reads up to the closing quote, adding any further lines to the record's size.
func (r *csvReader) quotedCell(text string, size *int) (cell, rest string, err error) {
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
			if *size += len(text) + 1; *size > maxRowBytes {
				return "", "", fmt.Errorf("%w; a quote may have been left open", errRowTooLarge)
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
