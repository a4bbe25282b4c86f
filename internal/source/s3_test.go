package source_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/storage"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// bucketFixture is a bucket in moto, and a count of the downloads from it.
type bucketFixture struct {
	*testenv.Bucket
	t         *testing.T
	downloads atomic.Int32
}

func bucketOf(t *testing.T, objects files) *bucketFixture {
	b := &bucketFixture{Bucket: testenv.NewBucket(t), t: t}
	for key, content := range objects {
		b.Put(key, []byte(content))
	}
	return b
}

// open stands for a new process, which has downloaded nothing.
func (b *bucketFixture) open(pattern string) (*source.Source, error) {
	api := s3.New(b.API.Options(), func(options *s3.Options) {
		options.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodGet && !r.URL.Query().Has("list-type") {
				b.downloads.Add(1)
			}
			return http.DefaultClient.Do(r)
		})
	})
	store := &storage.Store{SignIn: func(context.Context) (*s3.Client, error) { return api, nil }}
	return source.Open(b.t.Context(), paths(b.URL(pattern)), source.Access{Files: store})
}

func (b *bucketFixture) digest(pattern string) string { return must(must(b.open(pattern)).Digest()) }

func expectRows(t *testing.T, opened *source.Source, want string) {
	t.Helper()
	var rows list
	_, err := opened.Read(t.Context(), byID(), func(row source.Row) error {
		rows = append(rows, spellMembers(row.Item))
		return row.Err
	})
	if got := strings.Join(rows, ", "); got != want || err != nil {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestEveryFormatLoadsFromS3AndIsDownloadedOnlyToBeRead(t *testing.T) {
	b := bucketOf(t, files{
		"run=7/out/c=DE/1.csv.gz": gzipped("id\na"), "run=7/out/c=DE/2.json": `{"id":"b"}`, "run=7/out/c=DE/3.yaml": "- id: c", "run=7/out/_SUCCESS": "",
		"run=7/out/c=FR/4.parquet": parquetOf(idRow{"d"}), "run=7/out/c=FR/5.xlsx": workbookOf(sheet{"s", cells{{"id"}, {"e"}}}),
	})
	const all = "run=7/out/**"
	opened, before := must(b.open(all)), b.digest(all)
	if b.digest(all) != before || b.downloads.Load() > 0 {
		t.Errorf("the digest is unstable, or took %d downloads", b.downloads.Load())
	}
	for range 2 {
		expectRows(t, opened, `c="DE" id="a", c="DE" id="b", c="DE" id="c", c="FR" id="d", c="FR" id="e"`)
	}
	if b.downloads.Load() != 5 {
		t.Errorf("five objects took %d downloads", b.downloads.Load())
	}
	b.Put("run=7/out/c=DE/2.json", []byte(`{"id":"x"}`))
	if b.digest(all) == before {
		t.Error("an object of the same size with other bytes left the digest as it was")
	}
	b.Put("run=7/_delta_log/0.json", []byte("{}"))
	_, err := b.open(all)
	expectParts(t, "error", list{fmt.Sprint(err)}, list{"run=7 is a Delta Lake table"})
}

// exportWith returns a DynamoDB export of three items, with some files changed. An empty one is left out.
func exportWith(changes files) files {
	part := func(name string, count int) string {
		return fmt.Sprintf(`{"itemCount":%d,"md5Checksum":"x","etag":"y","dataFileS3Key":"elsewhere/AWSDynamoDB/1/data/%s.json.gz"}`+"\n", count, name)
	}
	export := files{
		"e/manifest-summary.json": `{"version":"2020-06-30","itemCount":3,"outputFormat":"DYNAMODB_JSON"}`,
		"e/manifest-files.json":   part("p", 2) + part("q", 0) + part("r", 1),
		"e/manifest-files.md5":    "abc",
		"e/data/p.json.gz":        gzipped(`{"Item":{"id":{"S":"a"}}}` + "\n" + `{"Item":{"id":{"S":"b"},"n":{"NS":["1"]}}}` + "\n"),
		"e/data/q.json.gz":        gzipped(""),
		"e/data/r.json.gz":        gzipped(`{"Item":{"id":{"S":"c"}}}` + "\n"),
		"e/data/stray.json.gz":    gzipped(`{"Item":{"id":{"S":"not in the manifest"}}}`),
	}
	maps.Copy(export, changes)
	maps.DeleteFunc(export, func(_, content string) bool { return content == "" })
	return export
}

func TestAnExportsSummaryStandsForItsDataFiles(t *testing.T) {
	const summaryPath = "e/manifest-summary.json"
	summary, whole := paths(summaryPath), list{`id="a"`, `id="b" n=<1>`, `id="c"`}
	broken := func(name, content, fails string) reading {
		return reading{files: exportWith(files{name: content}), input: summary, fails: fails}
	}
	checkReadings(t, map[string]reading{
		"whole":           {files: exportWith(nil), input: summary, rows: whole},
		"by a glob":       {files: exportWith(nil), input: paths("e/**"), rows: whole},
		"an empty table":  {files: exportWith(files{summaryPath: `{"itemCount":0}`, "e/manifest-files.json": "\n"}), input: summary, empty: list{summaryPath}},
		"a part missing":  broken("e/data/r.json.gz", "", "there is no data/r.json.gz"),
		"a part short":    broken("e/data/r.json.gz", gzipped(""), "counts 1 items in this file, but it has 0"),
		"a short list":    broken(summaryPath, `{"itemCount":4}`, "the summary counts 4 items, but the files in manifest-files.json have 3"),
		"no list":         broken("e/manifest-files.json", "", "there is no manifest-files.json"),
		"a damaged list":  broken("e/manifest-files.json", `{"itemCount":`, "manifest-files.json: unexpected EOF"),
		"incremental":     broken(summaryPath, `{"itemCount":3,"exportType":"INCREMENTAL_EXPORT"}`, "incremental export"),
		"in Ion":          broken(summaryPath, `{"itemCount":3,"outputFormat":"ION"}`, "Ion"),
		"another summary": broken(summaryPath, `{"id":"a"}`, "must be the summary of a DynamoDB export"),
	})

	b := bucketOf(t, exportWith(nil))
	before := b.digest(summaryPath)
	if b.downloads.Load() > 0 {
		t.Error("the digest took a download")
	}
	expectRows(t, must(b.open(summaryPath)), strings.Join(whole, ", "))
	b.Put("e/data/r.json.gz", []byte("other"))
	if b.digest(summaryPath) == before {
		t.Error("a changed data file left the digest as it was")
	}
}
