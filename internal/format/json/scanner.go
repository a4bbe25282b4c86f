package json

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"

	"terraform-provider-dynamodb/internal/format"
)

var newline = []byte("\n")

// scanner is a decoder that knows its line, and holds no more than a row.
type scanner struct {
	jsontext.Decoder
	origin   *format.Origin
	text     *format.Budget
	unread   []byte       // handed back by skipLine
	readErr  error        // of the latest read of text
	newlines int          // that the decoder has been given
	last     format.Place // of the latest row
}

func newScanner(text io.Reader, from *format.Origin) *scanner {
	s := &scanner{origin: from, text: format.RowBudget(text)}
	s.restart()
	return s
}

// restart leaves repeated names to the parser of each row, where they spoil only that row.
func (s *scanner) restart() {
	s.Reset(readerFunc(s.feed), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(to []byte) (int, error) { return f(to) }

func (s *scanner) feed(to []byte) (n int, err error) {
	if len(s.unread) > 0 {
		n = copy(to[:min(len(to), format.ChunkBytes)], s.unread)
		s.unread = s.unread[n:]
	} else {
		n, err = s.text.Read(to)
		s.readErr = err
	}
	s.newlines += bytes.Count(to[:n], newline)
	return n, err
}

// line is where the last token or value ends.
func (s *scanner) line() int { return 1 + s.newlines - bytes.Count(s.UnreadBuffer(), newline) }

// skipToken passes over a bracket that PeekKind has seen.
func (s *scanner) skipToken() error {
	_, err := s.ReadToken()
	return err
}

// untilClosed visits the rest of an object or an array, and takes its closing bracket.
// The visitor gets a member's name, and must take its value.
func (s *scanner) untilClosed(opening jsontext.Kind, visit func(name string) error) error {
	for kind := s.PeekKind(); kind != ']' && kind != '}'; kind = s.PeekKind() {
		name := ""
		if opening == '{' {
			token, err := s.ReadToken()
			if err != nil {
				return err
			}
			name = token.String()
		}
		if err := visit(name); err != nil {
			return err
		}
	}
	return s.skipToken()
}

// row returns the next value's text and place.
func (s *scanner) row() (string, format.Place, error) {
	raw, err := s.ReadValue()
	if err != nil {
		return "", format.Place{}, err
	}
	place := s.origin.At(s.line() - bytes.Count(raw, newline))
	place.Nth = 1
	if place.Line == s.last.Line {
		place.Nth += s.last.Nth
	}
	s.last = place
	s.text.Renew()
	return string(raw), place, nil
}

// nextPlace is where the next token starts.
func (s *scanner) nextPlace() format.Place {
	rest := bytes.TrimLeft(s.UnreadBuffer(), " \t\r\n,:")
	return s.origin.At(1 + s.newlines - bytes.Count(rest, newline))
}

// fault gives a decoder's error its place.
func (s *scanner) fault(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, format.ErrRowTooLarge):
		return s.nextPlace().Wrap(format.ErrRowTooLarge)
	case s.readErr != nil && errors.Is(err, s.readErr):
		return s.origin.At(1 + s.newlines).Wrap(s.readErr) // The decoder may have wrapped it as a fault of syntax.
	case !isSyntax:
		return s.origin.At(1 + s.newlines).Wrap(err)
	}
	unread := s.UnreadBuffer()
	before := unread[:max(0, min(len(unread), int(syntax.ByteOffset-s.InputOffset())))]
	place := s.origin.At(s.line() + bytes.Count(before, newline))
	cause := syntaxCause(err, unread, s.InputOffset())
	if i := bytes.LastIndexByte(before, '\n'); i >= 0 {
		return place.Errorf("%w (column %d)", cause, len(before)-i)
	}
	return place.Errorf("%w (byte %d)", cause, syntax.ByteOffset+1)
}

// skipLine drops the line on which the next value starts. It returns the first line
// after it that is not blank, where the decoder will go on.
func (s *scanner) skipLine() ([]byte, error) {
	ahead := bytes.TrimLeft(s.UnreadBuffer(), " \t\r\n")
	s.newlines -= bytes.Count(ahead, newline)
	s.unread = slices.Concat(ahead, s.unread)
	s.restart()
	line, err := s.peekLine()
	for err == nil && len(line) > 0 {
		s.newlines, s.unread = s.newlines+1, s.unread[len(line):]
		s.text.Renew()
		line, err = s.peekLine()
		if len(bytes.TrimSpace(line)) > 0 {
			break
		}
	}
	return line, err
}

func (s *scanner) peekLine() ([]byte, error) {
	for searched := 0; ; {
		if i := bytes.IndexByte(s.unread[searched:], '\n'); i >= 0 {
			return s.unread[:searched+i+1], nil
		}
		searched, s.unread = len(s.unread), slices.Grow(s.unread, 1<<10)
		n, err := s.text.Read(s.unread[searched:cap(s.unread)])
		s.unread = s.unread[:searched+n]
		if n == 0 && errors.Is(err, io.EOF) {
			return s.unread, nil
		} else if n == 0 && err != nil {
			return nil, err
		}
	}
}
