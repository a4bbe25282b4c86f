package item

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// DynamoDB's limits on key values, for tables and indexes alike.
const (
	MaxPartitionKeyBytes = 2048
	MaxSortKeyBytes      = 1024
)

// KeyAttr is the name and type (string, number or binary) of a key attribute.
type KeyAttr struct {
	Name string
	Kind Kind
}

// FromText reads a value of this key as a configuration spells it: a number as digits, and a binary value as base64.
func (a KeyAttr) FromText(text string) Value {
	switch a.Kind {
	case KindNumber:
		return Number(text)
	case KindBinary:
		return Base64(text)
	}
	return String(text)
}

// Check reports, as an *AttrError, why value cannot be this key.
func (a KeyAttr) Check(value Value, maxBytes int) error {
	var cause error
	switch {
	case value.kind == KindInvalid:
		cause = value.Err()
	case value.kind == KindAbsent:
		cause = errors.New("the key is missing or empty")
	case value.kind != a.Kind:
		cause = fmt.Errorf("the key must be a %s, not a %s", a.Kind, value.kind)
	case value.text == "":
		cause = errors.New("the key is empty")
	case len(value.text) > maxBytes:
		cause = fmt.Errorf("the key takes %d bytes, and DynamoDB allows %d", len(value.text), maxBytes)
	default:
		_, cause = value.validate(1)
		if cause == nil {
			return nil
		}
	}
	return &AttrError{Attr: a.Name, Cause: cause}
}

// KeySchema is a table's primary key. Sort is the zero KeyAttr if there is none.
type KeySchema struct {
	Partition, Sort KeyAttr
}

// Attrs lists the one or two key attributes.
func (s KeySchema) Attrs() []KeyAttr {
	if s.Sort.Name == "" {
		return []KeyAttr{s.Partition}
	}
	return []KeyAttr{s.Partition, s.Sort}
}

// Has reports whether name is a key attribute.
func (s KeySchema) Has(name string) bool {
	return name == s.Partition.Name || (name == s.Sort.Name && name != "")
}

// Index is the key of a secondary index. A global index's partition key and
// sort key may each have several attributes.
type Index struct {
	Partition, Sort []KeyAttr
}

// Layout is a table's primary key and its indexes, which is all that it demands of items.
type Layout struct {
	Keys    KeySchema
	Indexes map[string]Index
}

// Key identifies an item within a table: two bytes for the length of the
// partition key, then both key values. State holds keys in this form.
type Key string

const keyHeader = 2

// KeyOf returns the item's key, or an *AttrError. The key shares no memory with the item.
func (s KeySchema) KeyOf(it Item) (Key, error) {
	partition, sort := it.Get(s.Partition.Name), Value{}
	if err := s.Partition.Check(partition, MaxPartitionKeyBytes); err != nil {
		return "", err
	}
	if s.Sort.Name != "" {
		sort = it.Get(s.Sort.Name)
		if err := s.Sort.Check(sort, MaxSortKeyBytes); err != nil {
			return "", err
		}
	}
	length := len(partition.text)
	return Key(string([]byte{byte(length >> 8), byte(length)}) + partition.text + sort.text), nil
}

// KeysOf returns the key of each item.
func (s KeySchema) KeysOf(items []Item) (keys []Key, err error) {
	keys = make([]Key, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		keys[i], err = s.KeyOf(items[i])
	}
	return keys, err
}

// WellFormed reports whether a key read from state can be taken apart.
func (k Key) WellFormed() bool { return len(k) > keyHeader && k.partitionEnd() <= len(k) }

func (k Key) partitionEnd() int { return keyHeader + int(k[0])<<8 + int(k[1]) }

// Partition is the content of the partition key.
func (k Key) Partition() string { return string(k[keyHeader:k.partitionEnd()]) }

// Item returns the key attributes that key stands for.
func (s KeySchema) Item(key Key) Item {
	it := append(make(Item, 0, 2), Attr{s.Partition.Name, Value{kind: s.Partition.Kind, text: key.Partition()}})
	if s.Sort.Name == "" {
		return it
	}
	return it.With(s.Sort.Name, Value{kind: s.Sort.Kind, text: string(key[key.partitionEnd():])})
}

// Format writes a key for people, as in "sku=A-17" or "year=2013, title=Rush".
func (s KeySchema) Format(key Key) string {
	it := s.Item(key)
	var parts []string
	for _, attr := range s.Attrs() {
		text := it.Get(attr.Name).text
		if attr.Kind == KindBinary {
			text = base64.StdEncoding.EncodeToString([]byte(text))
		} else if strings.TrimSpace(text) != text || strings.ContainsFunc(text, isUnprintable) {
			text = strconv.Quote(text)
		}
		parts = append(parts, attr.Name+"="+text)
	}
	return strings.Join(parts, ", ")
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }
