package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errEncoding = errors.New("the bytes are not valid text; set `encoding` to the file's own, such as \"windows-1252\" or \"utf-16le\"")

// ErrIon refuses Amazon Ion, however it was recognised.
var ErrIon = errors.New("the Amazon Ion format is not supported; export the table as DynamoDB JSON")

// CheckEncoding reports whether a stream can be given the encoding.
func CheckEncoding(name string) error {
	_, err := decoderFor(name)
	return err
}

// decoderFor returns nil for UTF-8, which needs no decoding.
func decoderFor(name string) (transform.Transformer, error) {
	if name == "" {
		return nil, nil
	}
	encoding, err := htmlindex.Get(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("`encoding` must be a name such as utf-8, utf-16le, windows-1252, iso-8859-1 or shift_jis, not %q", name)
	case encoding == unicode.UTF8:
		return nil, nil
	}
	return encoding.NewDecoder(), nil
}

// Text returns the file as valid UTF-8, without a byte-order mark.
func (s *Stream) Text() (io.Reader, error) {
	unpacked, compressed, err := s.unpack()
	if err != nil {
		return nil, err
	}
	decoder, err := decoderFor(s.encoding)
	if err != nil {
		return nil, err
	}
	size := ChunkBytes
	if !compressed {
		size = int(min(ChunkBytes, s.raw.Size()+1))
	}
	in := bufio.NewReaderSize(unpacked, size)
	head, err := in.Peek(len("$ion_1_0"))
	begins := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case begins("$ion_1_0"), begins("\xe0\x01\x00\xea"):
		return nil, ErrIon
	case begins("PK\x03\x04"):
		return nil, errors.New("the file is a workbook or a zip archive, not text; for a workbook, set `format` to xlsx")
	case begins("\xef\xbb\xbf"):
		_, err = in.Discard(len("\ufeff"))
		return &validText{in: in}, err
	case begins("\xff\xfe"), begins("\xfe\xff"):
		decoder = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder()
	case decoder == nil:
		return &validText{in: in}, nil
	}
	decoded := transform.NewReader(in, decoder)
	return &validText{in: bufio.NewReaderSize(decoded, size), decoded: true}, nil
}

// validText passes on whole characters up to the first bad byte, and fails there.
type validText struct {
	in      *bufio.Reader
	decoded bool // by a decoder that puts U+FFFD for bad bytes
	checked int  // buffered bytes that are known to be valid
	started bool
	err     error
}

func (t *validText) Read(to []byte) (int, error) {
	if t.checked == 0 && t.err == nil {
		t.err = t.checkMore()
	}
	if t.checked == 0 {
		return 0, t.err
	}
	n, err := t.in.Read(to[:min(len(to), t.checked)])
	t.checked -= n
	return n, err
}

// checkMore returns the error that lies right after the bytes that it has checked.
func (t *validText) checkMore() error {
	chunk, err := t.in.Peek(t.in.Size())
	if !t.started && bytes.IndexByte(chunk[:min(len(chunk), 4)], 0) >= 0 {
		return errEncoding // UTF-16 without a mark would pass for UTF-8
	}
	t.started = true
	if !errors.Is(err, io.EOF) {
		chunk = withoutCutRune(chunk)
	}
	if utf8.Valid(chunk) && (!t.decoded || !bytes.Contains(chunk, []byte("\ufffd"))) {
		t.checked = len(chunk)
		return err
	}
	for {
		r, size := utf8.DecodeRune(chunk[t.checked:])
		if r == utf8.RuneError && (size <= 1 || t.decoded) {
			return errEncoding
		}
		t.checked += size
	}
}

func withoutCutRune(chunk []byte) []byte {
	for i := max(0, len(chunk)-utf8.UTFMax+1); i < len(chunk); i++ {
		if !utf8.FullRune(chunk[i:]) {
			return chunk[:i]
		}
	}
	return chunk
}
