package storage

import (
	"bytes"
	"io"
	"os"
	"testing"
	"testing/iotest"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAScratchReadsBackAtAnyOffsetAndKeepsNothingReadable(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	scratch, err := NewScratch()
	must(t, err)
	defer scratch.Close()
	var want []byte
	for length := range 40 {
		piece := bytes.Repeat([]byte("secret!"), length)
		_, err := scratch.Write(piece)
		must(t, err)
		want = append(want, piece...)
	}
	must(t, iotest.TestReader(scratch.Reader(), want))

	stored, err := io.ReadAll(scratch.file)
	must(t, err)
	if len(stored) != len(want) || bytes.Contains(stored, []byte("secret")) {
		t.Errorf("the disk has %d bytes of %d, or readable ones", len(stored), len(want))
	}
	if info, err := scratch.file.Stat(); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	if names, err := os.ReadDir(folder); err != nil || len(names) > 0 {
		t.Errorf("a kill would leave %v (%v)", names, err)
	}
}
