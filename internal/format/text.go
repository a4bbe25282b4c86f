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
	replacement, _ := declared.NewEncoder().Bytes(replacementUTF8) // Most encodings do not have it.
	decoder := &strictDecoder{Transformer: unicode.BOMOverride(declared.NewDecoder()), replacement: replacement}
	stored := bufio.NewReaderSize(unpacked, int(min(ChunkBytes, s.raw.Size())))
	if err := refuseBySignature(stored, declared == encoding.Nop); err != nil {
		return nil, err
	}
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

var (
	replacementUTF8 = []byte("\ufffd")
	// How U+FFFD is stored after each byte-order mark.
	replacementAfterMark = map[string]string{"\xef\xbb\xbf": "\ufffd", "\xff\xfe": "\xfd\xff", "\xfe\xff": "\xff\xfd"}
)

// strictDecoder fails where a decoder has put U+FFFD for bad bytes, which x/text does
// without a word. A U+FFFD that the file itself holds is text like any other.
type strictDecoder struct {
	transform.Transformer
	replacement []byte // U+FFFD as the file would store it
	started     bool
}

func (d *strictDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if !d.started {
		for mark, replacement := range replacementAfterMark {
			if bytes.HasPrefix(src, []byte(mark)) {
				d.replacement = []byte(replacement)
			}
		}
	}
	nDst, nSrc, err = d.Transformer.Transform(dst, src, atEOF)
	d.started = d.started || nSrc > 0
	if decoded := bytes.Count(dst[:nDst], replacementUTF8); decoded > 0 && decoded > d.countStored(src[:nSrc]) {
		return bytes.Index(dst, replacementUTF8), nSrc, errEncoding
	}
	return nDst, nSrc, err
}

func (d *strictDecoder) countStored(src []byte) int {
	const utf16Unit = 2
	if len(d.replacement) == 0 {
		return 0
	}
	if len(d.replacement) != utf16Unit {
		return bytes.Count(src, d.replacement)
	}
	count := 0
	for unit := range slices.Chunk(src, utf16Unit) {
		if bytes.Equal(unit, d.replacement) {
			count++
		}
	}
	return count
}
