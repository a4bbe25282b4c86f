package csv

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"terraform-provider-dynamodb/internal/format"
)

// lines hands out the lines of a text, and can go back to a mark.
type lines struct {
	origin  *format.Origin
	scanner *bufio.Scanner
	number  int      // of the last line that was handed out
	kept    []string // scanned since a mark, and not yet taken for good
	peeked  int      // how many of those were handed out since the mark
	marked  bool
}

func newLines(text io.Reader, origin *format.Origin) lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, format.MaxRowBytes)
	scanner.Split(scanLine)
	return lines{origin: origin, scanner: scanner}
}

// scanLine ends a line at LF, CRLF or CR.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	cr := bytes.IndexByte(data[:end], '\r')
	switch {
	case cr >= 0 && cr < end-1:
		return cr + 1, data[:cr], nil
	case end < len(data):
		return end + 1, bytes.TrimSuffix(data[:end], []byte("\r")), nil
	case atEOF && len(data) > 0:
		return end, bytes.TrimSuffix(data, []byte("\r")), nil
	}
	return 0, nil, nil
}

func (l *lines) mark() { l.marked = true }

func (l *lines) rewind() {
	l.number -= l.peeked
	l.peeked, l.marked = 0, false
}

func (l *lines) next() (string, error) {
	var line string
	switch {
	case l.peeked < len(l.kept) && l.marked:
		line = l.kept[l.peeked]
	case l.peeked < len(l.kept):
		line, l.kept = l.kept[0], l.kept[1:]
	default:
		if err := l.scan(); err != nil {
			return "", err
		}
		line = l.scanner.Text()
		if l.marked {
			l.kept = append(l.kept, line)
		}
	}
	if l.marked {
		l.peeked++
	}
	l.number++
	return line, nil
}

func (l *lines) scan() error {
	// After a failed read, the scanner still hands out the part of a line that it has.
	more := l.scanner.Scan()
	err := l.scanner.Err()
	switch {
	case err == nil && more:
		return nil
	case err == nil:
		return io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		err = format.ErrRowTooLarge
	}
	return l.origin.At(l.number + 1).Wrap(err)
}
