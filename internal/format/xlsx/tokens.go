package xlsx

import (
	"bufio"
	"encoding/xml"
	"io"
	"strings"
	"unicode/utf8"

	"terraform-provider-dynamodb/internal/format"
)

type tokenKind int

const (
	otherToken tokenKind = iota
	startToken
	endToken
	textToken
)

// element is a start tag, with the only attributes that rows and cells need.
type element struct {
	name    string // without its prefix
	r, s, t string
}

func (e *element) set(attribute, value string) {
	switch {
	case attribute == "r" && e.r == "":
		e.r = value
	case attribute == "s" && e.s == "":
		e.s = value
	case attribute == "t" && e.t == "":
		e.t = value
	}
}

// tokenizer cuts plain tags and plain text out of its buffer, many times as fast as encoding/xml.
// That gets all the rest: entities, comments, faults, and a token that the buffer has only a part of.
type tokenizer struct {
	start element // of the latest start token
	text  string  // of the latest text token; it shares memory with much of the file

	input     *bufio.Reader
	decoder   *xml.Decoder // It reads from input, which it does not buffer again.
	buffered  string       // a copy of the end of input's buffer, from the next token on
	inDecoder bool         // The decoder may hold the next token, or its first byte.
	owesEnd   bool         // The latest tag closed itself.
}

func newTokenizer(part io.Reader) tokenizer {
	input := bufio.NewReaderSize(part, format.ChunkBytes)
	return tokenizer{input: input, decoder: xml.NewDecoder(input)}
}

func (t *tokenizer) read() (tokenKind, error) {
	if t.owesEnd {
		t.owesEnd = false
		return endToken, nil
	}
	if !t.inDecoder {
		if kind, length := t.plainToken(t.buffered); length > 0 {
			t.buffered = t.buffered[length:]
			return kind, nil
		}
	}
	return t.decode()
}

// decode takes the next token from the decoder.
func (t *tokenizer) decode() (tokenKind, error) {
	_, _ = t.input.Discard(t.input.Buffered() - len(t.buffered)) // Both calls stay within the buffer.
	before := t.decoder.InputOffset()
	token, err := t.decoder.RawToken()
	// The copy still holds unless the decoder has gone beyond it.
	if left := t.input.Buffered(); t.decoder.InputOffset()-before < int64(len(t.buffered))-1 {
		t.buffered = t.buffered[len(t.buffered)-left:]
	} else {
		ahead, _ := t.input.Peek(left)
		t.buffered = string(ahead)
	}
	kind := otherToken
	switch token := token.(type) {
	case xml.StartElement:
		kind, t.start = startToken, element{name: token.Name.Local}
		for _, attr := range token.Attr {
			t.start.set(attr.Name.Local, attr.Value)
		}
	case xml.EndElement:
		kind = endToken
	case xml.CharData:
		kind, t.text = textToken, string(token)
	}
	t.inDecoder = kind == startToken || kind == textToken
	return kind, err
}

// plainToken returns the length of the token that starts the text, or 0 if it is not plain and whole.
func (t *tokenizer) plainToken(text string) (tokenKind, int) {
	switch {
	case len(text) < 2:
		return otherToken, 0
	case text[0] != '<':
		t.text = plainText(text, '<')
		return textToken, len(t.text)
	case text[1] != '/':
		return startToken, t.plainStartTag(text)
	}
	if name, end := plainName(text, len("</")); name != "" && text[end] == '>' {
		return endToken, end + 1
	}
	return otherToken, 0
}

func (t *tokenizer) plainStartTag(text string) int {
	name, at := plainName(text, len("<"))
	t.start = element{name: name}
	for name != "" {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, ">"):
			return at + len(">")
		case strings.HasPrefix(rest, "/>"):
			t.owesEnd = true
			return at + len("/>")
		case strings.HasPrefix(rest, " />"):
			at++
			continue
		case !strings.HasPrefix(rest, " "):
			return 0
		}
		name, at = plainName(text, at+1)
		if !strings.HasPrefix(text[at:], `="`) {
			return 0
		}
		value := plainText(text[at+len(`="`):], '"')
		if value == "" {
			return 0
		}
		t.start.set(name, value)
		at += len(`=""`) + len(value)
	}
	return 0
}

// plainName returns the name at an offset, without its prefix, and the offset of the byte after it.
// The name is empty unless it is of ASCII letters and digits, and such a byte follows.
func plainName(text string, from int) (name string, end int) {
	start := from
	for end = from; end < len(text); end++ {
		switch c := text[end]; {
		case 'a' <= c|' ' && c|' ' <= 'z', '0' <= c && c <= '9' && end > start:
		case c == ':' && start == from && end > from:
			start = end + 1
		default:
			return text[start:end], end
		}
	}
	return "", end
}

// isSpecial has the bytes that may end a text, or stand for something else, or be a fault.
var isSpecial = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' && c != '\n' && c != '\t' || c >= utf8.RuneSelf || strings.ContainsRune(`<>&"`, rune(c))
	}
	return table
}()

// plainText returns the text before the closing byte, or nothing if it does not stand for itself.
func plainText(text string, closing byte) string {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case !isSpecial[c]:
		case c == closing:
			return text[:i]
		case c != '"':
			character, size := utf8.DecodeRuneInString(text[i:])
			if size == 1 || character == 0xFFFE || character == 0xFFFF {
				return ""
			}
			i += size - 1
		}
	}
	return ""
}
