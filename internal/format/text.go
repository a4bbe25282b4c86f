package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errEncoding = errors.New("the bytes are not valid text; set `encoding` to the file's own, such as \"windows-1252\" or \"utf-16le\"")

// CheckEncoding reports whether a stream can be given the encoding.
func CheckEncoding(name string) error {
	_, err := encodingOf(name)
	return err
}

// encodingOf leaves UTF-8 as it is, because its decoder would replace bad bytes.
func encodingOf(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	found, err := htmlindex.Get(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("`encoding` must be a name such as utf-8, utf-16le, windows-1252, iso-8859-1 or shift_jis, not %q", name)
	case found == unicode.UTF8:
		return encoding.Nop, nil
	}
	return found, nil
}

// Text returns the file as UTF-8, without a byte-order mark. Reading fails at the first bad byte.
func (s *Stream) Text() (io.Reader, error) {
	declared, err := encodingOf(s.encoding)
	if err != nil {
		return nil, err
	}
	unpacked, _, err := s.unpack()
	if err != nil {
		return nil, err
	}
	stored := bufio.NewReaderSize(unpacked, int(min(ChunkBytes, s.raw.Size())))
	if err := refuseBySignature(stored, declared == encoding.Nop); err != nil {
		return nil, err
	}
	decoder := strictDecoder{unicode.BOMOverride(declared.NewDecoder())}
	return textReader{transform.NewReader(stored, transform.Chain(decoder, encoding.UTF8Validator))}, nil
}

// textReader words the validator's error for users. It holds an error back until the text
// before it has been taken, so that a reader can tell its line.
type textReader struct{ io.Reader }

func (t textReader) Read(to []byte) (int, error) {
	n, err := t.Reader.Read(to)
	switch {
	case n > 0:
		return n, nil
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return 0, errEncoding
	}
	return 0, err
}

// strictDecoder fails where a decoder has put U+FFFD for bad bytes, which x/text has no
// option to report. A U+FFFD that the file itself holds is text like any other.
type strictDecoder struct{ transform.Transformer }

func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = d.Transformer.Transform(dst, src, atEOF)
	decoded := bytes.Count(dst[:nDst], replacement)
	if decoded > 0 && decoded > storedReplacements(src[:nSrc]) {
		return bytes.Index(dst, replacement), nSrc, errEncoding
	}
	return nDst, nSrc, err
}

var replacement = []byte("\ufffd")

// storedReplacements counts U+FFFD as UTF-8 has it, and as UTF-16 has it in either byte order.
func storedReplacements(stored []byte) int {
	count := bytes.Count(stored, replacement)
	for unit := range slices.Chunk(stored, 2) {
		if string(unit) == "\xfd\xff" || string(unit) == "\xff\xfd" {
			count++
		}
	}
	return count
}
