package item

import "encoding/binary"

// AppendBinary appends the item in the encoding that digests use, which is quick to read back.
func (it Item) AppendBinary(to []byte) []byte { return Map(it).appendEncoded(to) }

// FromBinary reads what AppendBinary wrote, and must be given nothing else. The item shares the text's memory.
func FromBinary(encoded string) Item { return (&decoder{encoded}).value().Members() }

type decoder struct{ rest string }

func (d *decoder) value() Value {
	kind := Kind(d.take(1)[0])
	switch {
	case kind == KindMap:
		members := make(Item, d.count())
		for i := range members {
			members[i].Name = d.take(d.count())
			members[i].Value = d.value()
		}
		return Map(members)
	case kind == KindList || kind.IsSet():
		elements := make([]Value, d.count())
		for i := range elements {
			elements[i] = d.value()
		}
		return Value{kind: kind, nested: &nested{elements: elements}}
	}
	return Value{kind: kind, text: d.take(d.count())}
}

func (d *decoder) count() int {
	count, width := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	d.take(width)
	return int(count)
}

func (d *decoder) take(length int) string {
	taken := d.rest[:length]
	d.rest = d.rest[length:]
	return taken
}
