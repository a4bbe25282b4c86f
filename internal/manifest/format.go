package manifest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/item"
)

// Format 2 is a version byte, five sections that each follow their length, and a checksum:
//
//	header    zstd of JSON, with the table of shapes
//	entries   zstd of, for each: flags, shape, bytes shared with the key before, bytes of its own
//	keys      zstd of each key's own bytes
//	digests   for each entry its Row digest, then its Item digest if flagged
//	extras    zstd of, for each: twice the step from the Expiry before, plus one if Shared;
//	          empty if no entry has either
//
// Format 1 lacks the extras. Like data stands together because it then compresses to almost nothing.
const formatVersion = 2

const (
	checksumBytes = 8

	ownerShift, driftShift = 3, 5
	statusMask, twoBits    = 0b111, 0b11
	hasItemDigestFlag      = 1 << 7
)

// MaxBytes keeps an encoded manifest well inside what Terraform can pass around.
const MaxBytes = 64 << 20

var errDamaged = errors.New("its record in the state is damaged")

// NewerFormatError is a manifest that a later release wrote.
type NewerFormatError struct {
	Version int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("its record in the state has format %d, from a newer release; this one reads up to format %d", e.Version, formatVersion)
}

// Encode returns the manifest in the current format.
func (m *Manifest) Encode() ([]byte, error) {
	shapes, entries, keys, digests := m.encodeEntries()
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true))
	if err != nil {
		return nil, err
	}
	header, err := storedHeader{m.Header, shapes}.pack(packer)
	if err != nil {
		return nil, err
	}
	pack := func(section []byte) []byte { return packer.EncodeAll(section, nil) }
	encoded := []byte{formatVersion}
	for _, section := range [][]byte{header, pack(entries), pack(keys), digests, pack(m.encodeExtras())} {
		encoded = append(binary.AppendUvarint(encoded, uint64(len(section))), section...)
	}
	return binary.LittleEndian.AppendUint64(encoded, xxh3.Hash(encoded)), nil
}

func (m *Manifest) encodeEntries() (shapes []*Shape, entries, keys, digests []byte) {
	shapeNumbers := map[*Shape]uint64{nil: 0}
	entries, digests = make([]byte, 0, 4*len(m.Keys)), make([]byte, 0, 8*len(m.Keys))
	var previous item.Key
	for i, e := range m.Entries {
		number, seen := shapeNumbers[e.Shape]
		if !seen {
			shapes = append(shapes, e.Shape)
			number = uint64(len(shapes))
			shapeNumbers[e.Shape] = number
		}
		flags := byte(e.Status) | byte(e.Owner)<<ownerShift | byte(e.Drift)<<driftShift
		digests = binary.LittleEndian.AppendUint64(digests, uint64(e.Row))
		if e.Item != e.Row {
			flags |= hasItemDigestFlag
			digests = binary.LittleEndian.AppendUint64(digests, uint64(e.Item))
		}
		key, common := m.Keys[i], 0
		for common < min(len(key), len(previous)) && key[common] == previous[common] {
			common++
		}
		entries = binary.AppendUvarint(append(entries, flags), number)
		entries = binary.AppendUvarint(binary.AppendUvarint(entries, uint64(common)), uint64(len(key)-common))
		keys, previous = append(keys, key[common:]...), key
	}
	return shapes, entries, keys, digests
}

func (m *Manifest) encodeExtras() (extras []byte) {
	if !slices.ContainsFunc(m.Entries, func(e Entry) bool { return e.Expiry != 0 || e.Shared }) {
		return nil
	}
	var previous Expiry
	for _, e := range m.Entries {
		extra := 2 * (int64(e.Expiry) - int64(previous))
		if e.Shared {
			extra++
		}
		extras, previous = binary.AppendVarint(extras, extra), e.Expiry
	}
	return extras
}

// Decode reads what Encode wrote, in this release or an earlier one.
func Decode(encoded []byte) (*Manifest, error) {
	end := len(encoded) - checksumBytes
	switch {
	case end < 1:
		return nil, errDamaged
	case encoded[0] > formatVersion:
		return nil, &NewerFormatError{Version: int(encoded[0])}
	case binary.LittleEndian.Uint64(encoded[end:]) != xxh3.Hash(encoded[:end]):
		return nil, errDamaged
	}
	unpacker, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer unpacker.Close()

	body := reader{rest: encoded[1:end]}
	unpack := func() []byte {
		section, err := unpacker.DecodeAll(body.section(), nil)
		body.damaged = body.damaged || err != nil
		return section
	}
	header, entries, keys, digests := body.section(), unpack(), unpack(), body.section()
	var extras []byte
	if encoded[0] >= 2 {
		extras = unpack()
	}
	var stored storedHeader
	if body.damaged || stored.unpack(unpacker, header) != nil {
		return nil, errDamaged
	}
	m := &Manifest{Header: stored.Header, Checksum: binary.LittleEndian.Uint64(encoded[end:])}
	shapes := append([]*Shape{nil}, stored.Shapes...)
	if !m.decodeEntries(shapes, reader{rest: entries}, reader{rest: keys}, reader{rest: digests}) || !m.decodeExtras(extras) {
		return nil, errDamaged
	}
	return m, nil
}

func (m *Manifest) decodeEntries(shapes []*Shape, entries, keys, digests reader) (ok bool) {
	most := len(digests.rest) / 8
	m.Keys, m.Entries = make([]item.Key, 0, most), make([]Entry, 0, most)
	var previous item.Key
	var arena item.KeyArena
	for len(entries.rest) > 0 {
		e := decodeEntry(entries.bytes(1)[0], &digests)
		shapeNumber, common, own := entries.number(), entries.number(), keys.bytes(entries.number())
		if shapeNumber >= uint64(len(shapes)) || common > uint64(len(previous)) {
			return false
		}
		e.Shape = shapes[shapeNumber]
		key := arena.Join(previous[:common], own)
		if !key.WellFormed() || key <= previous {
			return false
		}
		m.Keys, m.Entries, previous = append(m.Keys, key), append(m.Entries, e), key
	}
	return !entries.damaged && !keys.damaged && !digests.damaged
}

func decodeEntry(flags byte, digests *reader) Entry {
	e := Entry{Status: Status(flags & statusMask), Owner: Owner(flags >> ownerShift & twoBits), Drift: Drift(flags >> driftShift & twoBits)}
	e.Row = digests.digest()
	e.Item = e.Row
	if flags&hasItemDigestFlag != 0 {
		e.Item = digests.digest()
	}
	if e.Drift == Missing {
		return e.After(ItemLost) // Format 1 kept the owner of a missing item.
	}
	return e
}

func (m *Manifest) decodeExtras(extras []byte) (ok bool) {
	if len(extras) == 0 {
		return true
	}
	var expiry int64
	for i := range m.Entries {
		extra, size := binary.Varint(extras)
		if size <= 0 {
			return false
		}
		extras, expiry = extras[size:], expiry+extra>>1
		m.Entries[i].Expiry, m.Entries[i].Shared = Expiry(expiry), extra&1 == 1
	}
	return len(extras) == 0
}

// reader takes bytes off a section. Past the end it gives zeros, and notes the damage.
type reader struct {
	rest    []byte
	damaged bool
}

func (r *reader) bytes(n uint64) (taken []byte) {
	if n > uint64(len(r.rest)) {
		r.rest, r.damaged = nil, true
		return make([]byte, 8)
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.damaged = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) section() []byte { return r.bytes(r.number()) }

func (r *reader) digest() item.Digest { return item.Digest(binary.LittleEndian.Uint64(r.bytes(8))) }
