package manifest

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// storedHeader is the first section. Its JSON spells out the names of every shape, and can be
// as large as the input, so it is packed and unpacked as a stream.
type storedHeader struct {
	Header
	Shapes []*Shape `json:"shapes,omitzero"`
}

// storedShape has sorted lists.
type storedShape struct {
	Compared []string `json:"compared"`
	Initial  []string `json:"initial,omitempty"`
}

func (h storedHeader) pack(packer *zstd.Encoder) ([]byte, error) {
	var stored storedShape
	writeShape := func(to *jsontext.Encoder, s *Shape) error {
		stored.Compared, stored.Initial = slices.AppendSeq(stored.Compared[:0], s.Names(Compared)), slices.AppendSeq(stored.Initial[:0], s.Names(Initial))
		return json.MarshalEncode(to, &stored)
	}
	var packed bytes.Buffer
	packer.Reset(&packed)
	err := cmp.Or(json.MarshalWrite(packer, h, json.WithMarshalers(json.MarshalToFunc(writeShape))), packer.Close())
	return packed.Bytes(), err
}

func (h *storedHeader) unpack(unpacker *zstd.Decoder, packed []byte) error {
	names := new(Names)
	var stored storedShape
	var code []byte
	readShape := func(from *jsontext.Decoder, s *Shape) error {
		stored.Compared, stored.Initial = stored.Compared[:0], stored.Initial[:0]
		err := json.UnmarshalDecode(from, &stored)
		code = stored.appendCode(code[:0], names)
		*s = Shape{names, string(code)}
		return err
	}
	if err := unpacker.Reset(bytes.NewReader(packed)); err != nil {
		return err
	}
	return json.UnmarshalRead(unpacker, h, json.WithUnmarshalers(json.UnmarshalFromFunc(readShape)))
}

func (s storedShape) appendCode(code []byte, names *Names) []byte {
	for len(s.Compared)+len(s.Initial) > 0 {
		if len(s.Initial) == 0 || (len(s.Compared) > 0 && s.Compared[0] <= s.Initial[0]) {
			code, s.Compared = names.AppendCode(code, s.Compared[0], Typed), s.Compared[1:]
		} else {
			code, s.Initial = names.AppendCode(code, s.Initial[0], Initial), s.Initial[1:]
		}
	}
	return code
}
