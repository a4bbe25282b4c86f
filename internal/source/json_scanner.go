package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var newline = []byte("\n")

// jsonScanner is a decoder that knows its line, and holds no more than a row.
type jsonScanner struct {
	jsontext.Decoder
	origin   *origin
	text     *budget
	unread   []byte // handed back by skipLine
	newlines int    // that the decoder has been given
	last     Place  // of the latest row
}

func newJSONScanner(text io.Reader, from *origin) *jsonScanner {
	s := &jsonScanner{origin: from, text: rowBudget(text)}
	s.restart()
	return s
}

// restart leaves repeated names to the parser of each row, where they spoil only that row.
func (s *jsonScanner) restart() {
	s.Reset(readerFunc(s.feed), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(to []byte) (int, error) { return f(to) }

func (s *jsonScanner) feed(to []byte) (n int, err error) {
	if len(s.unread) > 0 {
		n = copy(to[:min(len(to), chunkBytes)], s.unread)
		s.unread = s.unread[n:]
	} else {
		n, err = s.text.Read(to)
	}
	s.newlines += bytes.Count(to[:n], newline)
	return n, err
}

// line is where the last token or value ends.
func (s *jsonScanner) line() int { return 1 + s.newlines - bytes.Count(s.UnreadBuffer(), newline) }

// skipToken passes over a bracket that PeekKind has seen.
func (s *jsonScanner) skipToken() error {
	_, err := s.ReadToken()
	return err
}

// untilClosed visits the rest of an object or an array, and takes its closing bracket.
// The visitor gets a member's name, and must take its value.
func (s *jsonScanner) untilClosed(opening jsontext.Kind, visit func(name string) error) error {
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
func (s *jsonScanner) row() (string, Place, error) {
	raw, err := s.ReadValue()
	if err != nil {
		return "", Place{}, err
	}
	place := s.origin.at(s.line() - bytes.Count(raw, newline))
	if place.nth = 1; place.line == s.last.line {
		place.nth += s.last.nth
	}
	s.last = place
	s.text.renew()
	return string(raw), place, nil
}

// nextPlace is where the next token starts.
func (s *jsonScanner) nextPlace() Place {
	rest := bytes.TrimLeft(s.UnreadBuffer(), " \t\r\n,:")
	return s.origin.at(1 + s.newlines - bytes.Count(rest, newline))
}

// fault gives a decoder's error its place.
func (s *jsonScanner) fault(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errRowTooLarge):
		return s.nextPlace().wrap(errRowTooLarge)
	case !isSyntax:
		if cause := errors.Unwrap(err); cause != nil && strings.HasPrefix(err.Error(), "jsontext:") {
			err = cause
		}
		return s.origin.at(1 + s.newlines).wrap(err)
	}
	unread := s.UnreadBuffer()
	before := unread[:max(0, min(len(unread), int(syntax.ByteOffset-s.InputOffset())))]
	place := s.origin.at(s.line() + bytes.Count(before, newline))
	if i := bytes.LastIndexByte(before, '\n'); i >= 0 {
		return place.errorf("%w (column %d)", jsonCause(err), len(before)-i)
	}
	return place.errorf("%w (byte %d)", jsonCause(err), syntax.ByteOffset+1)
}

func jsonCause(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("not valid JSON: it is cut short, or a bracket or a quote is not closed")
	case !isSyntax:
		return fmt.Errorf("not valid JSON: %w", err)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the name %q is there twice in one object", syntax.JSONPointer.LastToken())
	}
	return fmt.Errorf("not valid JSON: %w%s", syntax.Err, jsonAdvice(syntax.Err.Error()))
}

func jsonAdvice(message string) string {
	for start, advice := range map[string]string{
		"invalid character '/'":                    "; JSON has no comments",
		"invalid character '#'":                    "; JSON has no comments",
		`invalid character '\''`:                   "; JSON needs double quotes",
		"invalid character ',' at start":           "; remove the stray or trailing comma",
		"invalid character 'I' at start":           "; JSON has no Infinity",
		"invalid character '}' at start of string": "; remove the trailing comma",
		"invalid character 'N' at start":           "; JSON has no NaN or None, so write null",
		`invalid character '\n' in string`:         "; a quote is not closed",
		`invalid character '\r' in string`:         "; a quote is not closed",
		"invalid character '“' at start of ":       "; JSON needs straight quotes",
	} {
		if strings.HasPrefix(message, start) {
			return advice
		}
	}
	return ""
}

// skipLine drops the line on which the next value starts. It returns the first line
// after it that is not blank, where the decoder will go on.
func (s *jsonScanner) skipLine() ([]byte, error) {
	ahead := bytes.TrimLeft(s.UnreadBuffer(), " \t\r\n")
	s.newlines -= bytes.Count(ahead, newline)
	s.unread = slices.Concat(ahead, s.unread)
	s.restart()
	line, err := s.peekLine()
	for err == nil && len(line) > 0 {
		s.newlines, s.unread = s.newlines+1, s.unread[len(line):]
		s.text.renew()
		if line, err = s.peekLine(); len(bytes.TrimSpace(line)) > 0 {
			break
		}
	}
	return line, err
}

func (s *jsonScanner) peekLine() ([]byte, error) {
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
