package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const signatureBytes = 8

// ErrIon refuses Amazon Ion, however it was recognised.
var ErrIon = errors.New("the Amazon Ion format is not supported; export the table as DynamoDB JSON")

var errZip = errors.New("the file is a workbook or a zip archive, not text; for a workbook, set `format` to xlsx")

// refuseBySignature names a format that would otherwise be read as garbled rows.
func refuseBySignature(stored *bufio.Reader, isUTF8 bool) error {
	head, err := stored.Peek(signatureBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case bytes.HasPrefix(head, []byte("$ion_1_0")), bytes.HasPrefix(head, []byte("\xe0\x01\x00\xea")):
		return ErrIon
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return errZip
	case isUTF8 && bytes.IndexByte(head[:min(len(head), 2)], 0) >= 0:
		return errEncoding // UTF-16 without a mark is valid UTF-8, with a NUL beside each letter.
	}
	return nil
}
