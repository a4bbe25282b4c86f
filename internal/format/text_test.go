package format_test

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"terraform-provider-dynamodb/internal/format"
)

// UTF-16 is refused, or decoded to text that encodes to the same bytes.
func FuzzText(f *testing.F) {
	for _, stored := range []string{"a\x00\xfd\xff", "\x3d\xd8\x4d\xdc", "\x41\xfd\xff\x00\x3d\xd8", "a"} {
		f.Add(stored)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		file := strings.NewReader("\xff\xfe" + stored)
		text, err := format.NewStream(t.Context(), "p.csv", io.NewSectionReader(file, 0, file.Size()), "").Text()
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := io.ReadAll(text)
		units := make([]uint16, len(stored)/2)
		if _, err := binary.Decode([]byte(stored), binary.LittleEndian, units); err != nil {
			t.Fatal(err)
		}
		want := utf16.Decode(units)
		isValid := len(stored)%2 == 0 && slices.Equal(utf16.Encode(want), units)
		if !isValid && (slices.Contains(units, 0xfdff) || strings.Contains(stored, "\ufffd")) {
			return // These bytes are U+FFFD in another encoding, and may hide half a character beside them.
		}
		if isValid != (err == nil) || (isValid && string(decoded) != string(want)) {
			t.Fatalf("got %q, %v", decoded, err)
		}
	})
}
