package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"iter"
)

// cursor walks JSON that an SDK wrote, without checking or copying it: the
// benchmark's endpoint shares its cores with what is measured. Bad JSON makes it
// run off the end and panic, which an HTTP server survives.
type cursor struct {
	text []byte
	at   int
}

// next moves to the next token and returns its first byte.
func (c *cursor) next() byte {
	for {
		switch b := c.text[c.at]; b {
		case ' ', ',', ':', '\n', '\r', '\t':
			c.at++
		default:
			return b
		}
	}
}

// more reports whether the open object or array goes on, and otherwise leaves it.
func (c *cursor) more() bool {
	if b := c.next(); b == '}' || b == ']' {
		c.at++
		return false
	}
	return true
}

func (c *cursor) enter() {
	c.next()
	c.at++
}

// str reads a string.
func (c *cursor) str() []byte {
	c.enter()
	start := c.at
	end := start + bytes.IndexByte(c.text[start:], '"')
	if bytes.IndexByte(c.text[start:end], '\\') < 0 {
		c.at = end + 1
		return c.text[start:end]
	}
	for ; c.text[c.at] != '"'; c.at++ {
		if c.text[c.at] == '\\' {
			c.at++
		}
	}
	c.at++
	unquoted, _ := jsontext.AppendUnquote(nil, c.text[start-1:c.at])
	return unquoted
}

// raw reads any value, and returns it as written.
func (c *cursor) raw() []byte {
	first := c.next()
	start := c.at
	switch first {
	case '"':
		c.str()
	case '{', '[':
		for c.enter(); c.more(); {
			c.raw()
		}
	default:
		c.at += bytes.IndexAny(c.text[c.at:], ",}]")
	}
	return c.text[start:c.at]
}

// itemSize reads an item and returns its size as DynamoDB bills it, give or take a byte a number.
func (c *cursor) itemSize() (size int) {
	for c.enter(); c.more(); {
		size += len(c.str()) + c.valueSize()
	}
	return size
}

func (c *cursor) valueSize() (size int) {
	c.enter()
	switch tag := c.str(); string(tag) {
	case "S", "N", "B":
		size = c.scalarSize(tag[0])
	case "SS", "NS", "BS":
		for c.enter(); c.more(); {
			size += c.scalarSize(tag[0])
		}
	case "L":
		size = 3
		for c.enter(); c.more(); {
			size += 1 + c.valueSize()
		}
	case "M":
		size = 3 + c.itemSize()
	default:
		c.raw()
		size = 1
	}
	c.more()
	return size
}

func (c *cursor) scalarSize(tag byte) int {
	length := len(c.str())
	switch tag {
	case 'N':
		return 1 + length/2
	case 'B':
		return base64.StdEncoding.DecodedLen(length)
	}
	return length
}

// Members yields the name and the text of each member of a JSON object.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		c := cursor{text: object}
		for c.enter(); c.more(); {
			if !yield(c.str(), c.raw()) {
				return
			}
		}
	}
}

// Member returns the text of an object's member, or nil.
func Member(object []byte, name string) []byte {
	for found, value := range Members(object) {
		if string(found) == name {
			return value
		}
	}
	return nil
}

// Scalar takes apart a value such as {"S": "a"}. The tag is empty for any type but S, N and B.
func Scalar(value []byte) (tag, content []byte) {
	c := cursor{text: value}
	c.enter()
	tag = c.str()
	if c.next() != '"' {
		return nil, nil
	}
	return tag, c.str()
}

// ItemSize is the size of an item in DynamoDB JSON.
func ItemSize(attributes []byte) int { return (&cursor{text: attributes}).itemSize() }
