package load

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/item"
)

// Format 1 is a version byte, four sections that each follow their length, and a checksum:
//
//	header    zstd of JSON, with the table of shapes
//	entries   zstd of, for each: flags, shape, bytes shared with the key before, bytes of its own
//	keys      zstd of each key's own bytes
//	digests   for each entry its digest, then its stored digest if flagged
//
// Like data stands together because it then compresses to almost nothing.
const formatVersion = 1

const (
	checksumBytes = 8

	ownerShift, driftShift = 3, 5
	statusMask, twoBits    = 0b111, 0b11
	hasStoredFlag          = 1 << 7
)

// MaxManifestBytes keeps a manifest well inside what Terraform can pass around.
const MaxManifestBytes = 64 << 20

var errDamaged = errors.New("its record in the state is damaged")

type storedHeader struct {
	header
	Shapes []*shape `json:"shapes,omitzero"`
}

// Encode returns the manifest in the current format.
func (m *Manifest) Encode() ([]byte, error) {
	head := storedHeader{header: m.header}
	shapeNumbers := map[*shape]uint64{nil: 0}
	entries, digests := make([]byte, 0, 4*len(m.keys)), make([]byte, 0, 8*len(m.keys))
	var keys []byte
	var previous item.Key
	for i, e := range m.entries {
		number, seen := shapeNumbers[e.shape]
		if !seen {
			head.Shapes = append(head.Shapes, e.shape)
			number = uint64(len(head.Shapes))
			shapeNumbers[e.shape] = number
		}
		flags := byte(e.status) | byte(e.owner)<<ownerShift | byte(e.drift)<<driftShift
		digests = binary.LittleEndian.AppendUint64(digests, uint64(e.digest))
		if e.stored != e.digest {
			flags |= hasStoredFlag
			digests = binary.LittleEndian.AppendUint64(digests, uint64(e.stored))
		}
		key, shared := m.keys[i], 0
		for shared < min(len(key), len(previous)) && key[shared] == previous[shared] {
			shared++
		}
		entries = binary.AppendUvarint(append(entries, flags), number)
		entries = binary.AppendUvarint(binary.AppendUvarint(entries, uint64(shared)), uint64(len(key)-shared))
		keys, previous = append(keys, key[shared:]...), key
	}

	headJSON, err := json.Marshal(head)
	if err != nil {
		return nil, err
	}
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true))
	if err != nil {
		return nil, err
	}
	encoded := []byte{formatVersion}
	for _, section := range [][]byte{packer.EncodeAll(headJSON, nil), packer.EncodeAll(entries, nil), packer.EncodeAll(keys, nil), digests} {
		encoded = append(binary.AppendUvarint(encoded, uint64(len(section))), section...)
	}
	return binary.LittleEndian.AppendUint64(encoded, xxh3.Hash(encoded)), nil
}

// DecodeManifest reads what Encode wrote, in this release or an earlier one.
func DecodeManifest(encoded []byte) (*Manifest, error) {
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
	var sections [3][]byte
	for i := range sections {
		if sections[i], err = unpacker.DecodeAll(body.bytes(body.number()), nil); err != nil {
			return nil, errDamaged
		}
	}
	var head storedHeader
	if err := json.Unmarshal(sections[0], &head); err != nil {
		return nil, errDamaged
	}
	m := &Manifest{header: head.header}
	shapes := append([]*shape{nil}, head.Shapes...)
	if !m.decodeEntries(shapes, reader{rest: sections[1]}, reader{rest: sections[2]}, reader{rest: body.bytes(body.number())}) || body.short {
		return nil, errDamaged
	}
	return m, nil
}

func (m *Manifest) decodeEntries(shapes []*shape, entries, keys, digests reader) (ok bool) {
	most := len(digests.rest) / 8
	m.keys, m.entries = make([]item.Key, 0, most), make([]entry, 0, most)
	var previous item.Key
	var arena strings.Builder // one allocation serves many keys
	for len(entries.rest) > 0 {
		flags := entries.bytes(1)[0]
		e := entry{status: status(flags & statusMask), owner: owner(flags >> ownerShift & twoBits), drift: drift(flags >> driftShift & twoBits)}
		e.digest = digests.digest()
		if e.stored = e.digest; flags&hasStoredFlag != 0 {
			e.stored = digests.digest()
		}
		shapeNumber, shared, own := entries.number(), entries.number(), keys.bytes(entries.number())
		if shapeNumber >= uint64(len(shapes)) || shared > uint64(len(previous)) {
			return false
		}
		e.shape = shapes[shapeNumber]
		if arena.Cap()-arena.Len() < int(shared)+len(own) {
			arena = strings.Builder{}
			arena.Grow(64 << 10)
		}
		start := arena.Len()
		arena.WriteString(string(previous[:shared]))
		arena.Write(own)
		key := item.Key(arena.String()[start:])
		if !key.WellFormed() || key <= previous {
			return false
		}
		m.keys, m.entries, previous = append(m.keys, key), append(m.entries, e), key
	}
	return !entries.short && !keys.short && !digests.short
}

// NewerFormatError is a manifest that a later release wrote.
type NewerFormatError struct {
	Version int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("its record in the state has format %d, from a newer release; this one reads up to format %d", e.Version, formatVersion)
}

// reader takes bytes off a section. Past the end it gives zeros, and notes that.
type reader struct {
	rest  []byte
	short bool
}

func (r *reader) bytes(n uint64) (taken []byte) {
	if n > uint64(len(r.rest)) {
		r.rest, r.short = nil, true
		return make([]byte, 8)
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.short = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) digest() item.Digest { return item.Digest(binary.LittleEndian.Uint64(r.bytes(8))) }
