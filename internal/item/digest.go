package item

import (
	"encoding/binary"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// Digest identifies an item's content. State holds digests, so the encoding in
// this file is part of the manifest format.
type Digest uint64

// IsReplication reports whether global tables, not users, maintain the attribute.
func IsReplication(name string) bool { return strings.HasPrefix(name, "aws:rep:") }

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Digest hashes every attribute except those that global tables maintain.
func (it Item) Digest() Digest {
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	encoded := (*buffer)[:0]
	for _, attr := range it {
		if !IsReplication(attr.Name) {
			encoded = attr.Value.appendEncoded(appendText(encoded, attr.Name))
		}
	}
	*buffer = encoded
	return Digest(xxh3.Hash(encoded))
}

func (v Value) appendEncoded(to []byte) []byte {
	to = append(to, byte(v.kind))
	if v.nested == nil {
		return appendText(to, v.text)
	}
	to = binary.AppendUvarint(to, uint64(len(v.nested.elements)+len(v.nested.members)))
	for _, element := range v.nested.elements {
		to = element.appendEncoded(to)
	}
	for _, member := range v.nested.members {
		to = member.Value.appendEncoded(appendText(to, member.Name))
	}
	return to
}

func appendText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}
