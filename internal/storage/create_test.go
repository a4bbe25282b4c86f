package storage

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv"
)

func storeAt(endpoint string) *Store {
	return &Store{SignIn: func(ctx context.Context) (*s3.Client, error) {
		connection, err := connect.Open(ctx, connect.Settings{S3Endpoint: endpoint})
		if err != nil {
			return nil, err
		}
		return connection.S3(), nil
	}}
}

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func TestAFileAppearsOnlyWholeAndReplacesOnlyWhenAsked(t *testing.T) {
	bucket, folder := testenv.NewBucket(t), t.TempDir()
	readLocal := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		return content
	}
	for prefix, read := range map[string]func(string) []byte{bucket.URL(""): bucket.Get, folder + "/": readLocal} {
		store := storeAt(testenv.Moto(t))
		create := func(name string, overwrite bool, text string, then func() error) error {
			return store.Create(t.Context(), prefix+name, overwrite, func(to io.Writer) error {
				_, err := io.WriteString(to, text)
				return errors.Join(err, then())
			})
		}
		succeed, fail := func() error { return nil }, func() error { return errors.New("the scan failed") }
		expectText := func(name, want string) {
			t.Helper()
			if got := string(read(name)); got != want {
				t.Errorf("%s%s holds %.20q, want %.20q", prefix, name, got, want)
			}
		}

		expectError(t, create("a", false, "cut", fail), "the scan failed")
		must(t, create("a", false, "first", succeed))
		expectError(t, create("a", false, "second", fail), "already exists")
		expectError(t, create("a", true, "cut", fail), "the scan failed")
		expectText("a", "first")
		severalParts := strings.Repeat("0123456789", 1800_000)
		must(t, create("a", true, severalParts, succeed))
		expectText("a", severalParts)

		expectError(t, create("b", false, "late", func() error { return create("b", false, "early", succeed) }), "already exists")
		expectText("b", "early")
		expectError(t, create("c/", false, "", succeed), "is a folder")
	}
}
