package source_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/source"
)

func paths(patterns ...string) source.Input { return source.Input{Files: patterns} }

func TestFoldersBecomeColumns(t *testing.T) {
	all := paths("out/**")
	checkReadings(t, map[string]reading{
		"in every format": {
			files: files{
				"out/c=DE/n=01/p.csv": "id\na", "out/c=FR%2F2/n=2/run/p.json": `{"id":"b"}`,
				"out/c=__HIVE_DEFAULT_PARTITION__/N=3/p.parquet": parquetOf(idRow{"c"}),
			},
			input: all, schema: names{"n": "number"}, rows: list{`c="DE" id="a" n=1`, `c="FR/2" id="b" n=2`, `id="c" n=3`},
		},
		"as a key": {
			files: files{"out/c=DE/p.csv": "id\na", "out/c=FR/p.json": `{"b":{"id":"b"}}`}, input: all, target: keyed(text("c"), text("id")),
			rows: list{`c="DE" id="a"`, `c="FR" id="b"`},
		},
		"in a path":        {files: files{"branch=main/out/c=DE/p.csv": "id\na"}, input: paths("branch=main/out/c=DE/p.csv"), rows: list{`c="DE" id="a"`}},
		"removed":          {files: files{"out/c=DE/p.csv": "id\na"}, input: source.Input{Files: all.Files, RemoveFields: list{"c"}}, rows: list{`id="a"`}},
		"in the file too":  {files: files{"out/m=03/p.json": `{"id":"a","m":3}`}, input: all, rows: list{`id="a" m=3`}},
		"the file differs": {files: files{"out/c=DE/p.csv": "id,c\na,FR"}, input: all, rows: list{`c="FR" id="a"`}, warnings: list{`another "c" than the name of their folder`}},
		"folders differ":   {files: files{"out/c=1/c=2/p.csv": "id\na"}, input: all, fails: `give the column "c" different values`},
	})
	digest := func(folder string) string {
		return must(must(open(t, paths(writeFiles(t, files{folder + "/p.csv": "id\na"})+"/**"))).Digest())
	}
	if digest("c=DE") == digest("c=FR") {
		t.Error("another folder's value left the digest as it was")
	}
}

func TestAFolderThatSparkWroteLoads(t *testing.T) {
	tree := files{"out/_SUCCESS": "", "out/_tmp/x.csv": "id\nx", "out/_own.csv": "id\no", "out/0.csv": "", "out/1.csv": "id\na", "out/2.csv": "id\n"}
	checkReadings(t, map[string]reading{
		"its full parts":         {files: tree, input: paths("out/**"), rows: list{`id="a"`}, empty: list{"out/0.csv", "out/2.csv"}},
		"a written underscore":   {files: tree, input: paths("out/_*.csv", "out/{_tmp,none}/*"), rows: list{`id="o"`, `id="x"`}},
		"none of its parts full": {files: tree, input: paths("out/[02].csv"), fails: "out/0.csv: it has zero bytes"},
	})
	t.Chdir(writeFiles(t, tree))
	if _, report, err := readAll(t, paths("out/*"), byID()); err != nil || strings.Join(report.FullFiles, " ") != "out/1.csv" {
		t.Errorf("the full files are %q, %v", report.FullFiles, err)
	}
}

func TestATableWithALogIsRefusedByName(t *testing.T) {
	for marker, name := range (names{"_delta_log/0.json": "a Delta Lake", ".hoodie/x": "an Apache Hudi", "metadata/v1.metadata.json": "an Apache Iceberg"}) {
		tree := files{"t/" + marker: "{}", "t/c=1/p.parquet": parquetOf(idRow{"a"}), "t/notes.csv": "id\nn"}
		checkReadings(t, map[string]reading{
			name:               {files: tree, input: paths("t/c=1/*.parquet"), fails: "t is " + name + " table"},
			"a file beside it": {files: tree, input: paths("t/*.csv"), rows: list{`id="n"`}},
		})
	}
}

func TestAMessageEscapesAFilesName(t *testing.T) {
	checkReadings(t, map[string]reading{
		"a bad row":      {files: files{"\x1b[2J.csv": "id,v\n,x"}, bad: list{`\x1b[2J.csv:2: `}},
		"a bad file":     {files: files{"a\nb.dat": "x"}, fails: `a\nb.dat: the extension`},
		"an empty file":  {files: files{"\x1b.csv": "id"}, empty: list{`\x1b.csv`}},
		"a missing file": {input: paths("\x1b.csv"), fails: `\x1b.csv: no such file`},
		"its text":       {input: paths("id,v\na,SECRET\n"), fails: "`files[0]` holds the text of a file, not its path"},
		"its JSON":       {input: paths(`[{"id":"SECRET"}]`), fails: "give the text as `content`"},
	})
}

// endingContext ends after it has been asked so many times.
type endingContext struct {
	context.Context
	left int
}

func (c *endingContext) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestEndlessBlankLinesCanBeInterrupted(t *testing.T) {
	for name, content := range (files{
		"p.csv.gz": bomb(gzipped, "id,v\n", "\n"), "above.csv.zst": bomb(zstded, "", "\n"), "plain.csv": strings.Repeat("\n", 2*megabyte),
	}) {
		t.Chdir(writeFiles(t, files{name: content}))
		_, err := must(open(t, paths(name))).Read(&endingContext{t.Context(), 20}, byID(), nil)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
