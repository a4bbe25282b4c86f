package export_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/export"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/storage"
)

var keys = item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindNumber}}

var target = source.Target{Layout: item.Layout{Keys: keys}}

func filled(t *testing.T, count int) *testenv.Table {
	t.Helper()
	table := testenv.CreateTable(t, testenv.Dynalite(t), keys)
	generator, items := itemtest.Item(), make([]item.Item, count)
	for i := range items {
		items[i] = generator.Example(i).With("id", item.Int(int64(i)))
	}
	table.Put(items...)
	return table
}

// clientOf calls before ahead of each request.
func clientOf(table *testenv.Table, before func()) *bulk.Client {
	return bulk.New(testenv.Client(table.Endpoint, func(options *dynamodb.Options) {
		options.HTTPClient = smithyhttp.ClientDoFunc(func(request *http.Request) (*http.Response, error) {
			before()
			return http.DefaultClient.Do(request)
		})
	}), table.Name, bulk.Options{})
}

func loadBack(t *testing.T, path string) []item.Item {
	t.Helper()
	input, err := source.Open(t.Context(), source.Input{Files: []string{path}}, source.Access{})
	if err != nil {
		t.Fatal(err)
	}
	var items []item.Item
	if _, err := input.Read(t.Context(), target, func(row source.Row) error {
		items = append(items, slices.Clone(row.Item))
		return row.Err
	}); err != nil {
		t.Fatal(err)
	}
	return items
}

func expectFolder(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	got := map[string]string{}
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		got[entry.Name()] = string(text)
	}
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the folder holds %.200q (%v), want %q", got, err, want)
	}
}

func TestALoadReadsAnExportBackExactlyAndInKeyOrder(t *testing.T) {
	t.Parallel()
	table := filled(t, 120)
	for name, magic := range map[string]string{"a.jsonl": `{"Item":{`, "a.yaml": "- id: 0\n", "a.YML.gz": "\x1f\x8b", "a.json.gz": "\x1f\x8b", "a.jsonl.ZST": "\x28\xb5\x2f\xfd"} {
		job := &export.Export{Table: target, Path: filepath.Join(t.TempDir(), "new", name)}
		if err := job.Run(t.Context(), clientOf(table, func() {}), &storage.Store{}); err != nil {
			t.Fatal(err)
		}
		written, _ := os.ReadFile(job.Path)
		expectFolder(t, filepath.Dir(job.Path), map[string]string{name: string(written)})
		if info, err := os.Stat(job.Path); err != nil || info.Mode().Perm() != 0o600 || !strings.HasPrefix(string(written), magic) {
			t.Errorf("%s: %v, %v, starts with %.9q", name, info, err, written)
		}
		if got := loadBack(t, job.Path); job.Items() != 120 || !slices.EqualFunc(got, table.Items(), item.Item.Equal) {
			t.Errorf("%s: counted %d items, and the %d read back are not the table's", name, job.Items(), len(got))
		}
	}
}

func TestAnEmptyTableReadsBackAsNoRows(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"a.jsonl", "a.yaml"} {
		job := &export.Export{Table: target, Path: filepath.Join(t.TempDir(), name)}
		if err := job.Run(t.Context(), clientOf(filled(t, 0), func() {}), &storage.Store{}); err != nil || len(loadBack(t, job.Path)) != 0 {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALargeTableBecomesSeveralYAMLDocuments(t *testing.T) {
	t.Parallel()
	table := filled(t, 0)
	for i := range 12 {
		table.Put(item.Item{{Name: "id", Value: item.Int(int64(i))}, {Name: "text", Value: item.String(strings.Repeat("x", 390_000))}})
	}
	job := &export.Export{Table: target, Path: filepath.Join(t.TempDir(), "a.yaml")}
	err := job.Run(t.Context(), clientOf(table, func() {}), &storage.Store{})
	written, _ := os.ReadFile(job.Path)
	if err != nil || strings.Count(string(written), "\n---\n") != 1 || !slices.EqualFunc(loadBack(t, job.Path), table.Items(), item.Item.Equal) {
		t.Errorf("got %v, and %d bytes", err, len(written))
	}
}

func TestAnExportIsReshapedOrNotWrittenAtAll(t *testing.T) {
	t.Parallel()
	table := filled(t, 0)
	for i := range 4 {
		table.Put(testenv.Item(t, fmt.Sprintf(`{"id":%d,"ssn":"SECRET"}`, i)))
	}
	type names = map[string]string
	for want, in := range map[string]source.Input{
		"- number: 7\n- number: 8\n- number: 9\n": {
			Where: "id > 0", DerivedFields: names{"id": "{10 - id}"}, RenameFields: names{"id": "number"}, RemoveFields: []string{"ssn"},
		},
		`"snn", which no row has`: {RemoveFields: []string{"snn"}},
		"in `ssn + 1`":            {DerivedFields: names{"n": "{ssn + 1}"}},
	} {
		folder := t.TempDir()
		job := &export.Export{Table: target, Path: filepath.Join(folder, "a.yaml"), Reshaping: in}
		err := job.Run(t.Context(), clientOf(table, func() {}), &storage.Store{})
		switch {
		case err == nil:
			expectFolder(t, folder, names{"a.yaml": want})
		case strings.Contains(err.Error(), want) && !strings.Contains(err.Error(), "SECRET"):
			expectFolder(t, folder, nil)
		default:
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFileIsReplacedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	table, folder := filled(t, 3), t.TempDir()
	path := filepath.Join(folder, "a.jsonl")
	for _, meanwhile := range []func(){
		func() { _ = os.WriteFile(path, []byte("theirs"), 0o400) },
		func() { t.Error("the table was read although the file exists") },
	} {
		if err := (&export.Export{Table: target, Path: path}).Run(t.Context(), clientOf(table, meanwhile), &storage.Store{}); !strings.Contains(fmt.Sprint(err), "`overwrite = true`") {
			t.Errorf("got %v", err)
		}
		expectFolder(t, folder, map[string]string{"a.jsonl": "theirs"})
	}
	if err := (&export.Export{Table: target, Path: path, Overwrite: true}).Run(t.Context(), clientOf(table, func() {}), &storage.Store{}); err != nil || len(loadBack(t, path)) != 3 {
		t.Errorf("got %v", err)
	}
	for _, notAFile := range []string{folder, filepath.Join(folder, "new") + "/"} {
		if err := (&export.Export{Table: target, Path: notAFile, Overwrite: true}).Run(t.Context(), nil, &storage.Store{}); !strings.Contains(fmt.Sprint(err), "must name a file") {
			t.Errorf("%s: got %v", notAFile, err)
		}
	}
}

func TestAnInterruptedExportLeavesTheOldFileAndNoOther(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	job := &export.Export{Table: target, Path: filepath.Join(folder, "a.jsonl.gz"), Overwrite: true}
	if err := os.WriteFile(job.Path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var calls atomic.Int64
	err := job.Run(ctx, clientOf(filled(t, 50), func() {
		if calls.Add(1) == 10 {
			interrupt()
		}
	}), &storage.Store{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expectFolder(t, folder, map[string]string{"a.jsonl.gz": "old"})
}
