package source_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

func TestBadArgumentsAreRefusedBeforeAnythingIsRead(t *testing.T) {
	one := list{"missing.csv"}
	for want, in := range map[string]source.Input{
		"set exactly one of":                           {},
		"`files`, `content`, `items` and `from_table`": {Files: one, Items: []source.Literal{}},
		"`content` needs `format`":                     {Content: new("x")},
		"csv, json or yaml":                            {Content: new("x"), Format: "xlsx"},
		"`format` must be":                             {Files: one, Format: "xml"},
		"Amazon Ion":                                   {Files: one, Format: "ion"},
		"`encoding` must be":                           {Files: one, Encoding: "ansi"},
		"`csv.delimiter` must be":                      {Files: one, CSV: source.CSVOptions{Delimiter: `\t`}},
		"`csv.decimal_separator` must be":              {Files: one, CSV: source.CSVOptions{DecimalSeparator: "1"}},
		"`csv.empty_cells` must be":                    {Files: one, CSV: source.CSVOptions{EmptyCells: "null"}},
		"`csv.columns` has \"a\" twice":                {Files: one, CSV: source.CSVOptions{Columns: list{"a", "a"}}},
		"`derived_fields` \"a\": write":                {Files: one, DerivedFields: names{"a": "{b"}},
		`"a", "b" are built from each other`:           {Files: one, DerivedFields: names{"a": "{b}", "b": "{a}"}},
		"`derived_fields` has an empty name":           {Files: one, DerivedFields: names{"": "x"}},
		"`csv.date_order` must be":                     {Files: one, CSV: source.CSVOptions{DateOrder: "ymd"}},
		"`csv.json_cells` must be":                     {Files: one, CSV: source.CSVOptions{JSONCells: "ion"}},
		"`csv.quote` must be":                          {Files: one, CSV: source.CSVOptions{Quote: new(",")}},
		"`csv.escape` must be":                         {Files: one, CSV: source.CSVOptions{Escape: "/"}},
		"`csv.header_row` counts":                      {Files: one, CSV: source.CSVOptions{HeaderRow: -1}},
		"`csv.footer_rows` must be":                    {Files: one, CSV: source.CSVOptions{FooterRows: new(-1)}},
		"`files` has an empty path":                    {Files: list{""}},
	} {
		if err := in.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestGlobsGiveEachFileOnceAndInOrder(t *testing.T) {
	tree := files{
		"d/b.csv": "id\nb", "d/a.csv": "id\na", "d/e/c.csv": "id\nc", "d/.a.csv": "junk", "d/~$a.csv": "junk",
		"x[1]/y[2].csv": "id\ny", "x1/y2.csv": "id\nwrong",
	}
	of := func(patterns ...string) source.Input { return source.Input{Files: patterns} }
	checkReadings(t, map[string]reading{
		"one folder":           {files: tree, input: of("d/b.csv", "./d/*.csv"), rows: list{`id="a"`, `id="b"`}},
		"any depth":            {files: tree, input: of("d/**/*.csv"), rows: list{`id="a"`, `id="b"`, `id="c"`}},
		"a path that exists":   {files: tree, input: of("x[1]/y[2].csv"), rows: list{`id="y"`}},
		"a folder that exists": {files: tree, input: of("x[1]/*.csv"), rows: list{`id="y"`}},
		"a folder alone":       {files: tree, input: of("d"), fails: "d is a folder"},
	})
}

func TestAMissingFileIsNeverAnEmptyInput(t *testing.T) {
	t.Chdir(writeFiles(t, csvFile("id\na")))
	for _, patterns := range []list{{"p.csv", "q.csv"}, {"p.csv", "*.json"}, {"none/**"}, {}} {
		if _, err := open(t, source.Input{Files: patterns}); !errors.Is(err, source.ErrMissing) {
			t.Errorf("%q gave %v", patterns, err)
		}
	}
	opened := must(open(t, source.Input{Files: list{"p.csv"}}))
	must(0, os.Remove("p.csv"))
	if _, err := opened.Read(t.Context(), byID(), nil); !errors.Is(err, source.ErrMissing) {
		t.Errorf("a file that has gone since gave %v", err)
	}
}

func TestTheDigestFollowsBytesAndNotPaths(t *testing.T) {
	digest := func(in source.Input) string { return must(must(open(t, in)).Digest()) }
	inFolder := func(dir string) source.Input { return source.Input{Files: list{filepath.Join(dir, "*")}} }
	dir := writeFiles(t, files{"a.csv": "12", "b.csv": "3"})
	opened := must(open(t, inFolder(dir)))
	before := must(opened.Digest())
	if moved := digest(inFolder(writeFiles(t, files{"x.csv": "12", "y.csv": "3"}))); moved != before {
		t.Error("other paths changed the digest")
	}
	must(0, os.WriteFile(filepath.Join(dir, "b.csv"), []byte("4"), 0o600))
	seen := map[string]bool{before: true}
	for i, other := range (list{
		must(opened.Digest()),
		digest(inFolder(writeFiles(t, files{"a.csv": "1", "b.csv": "23"}))),
		digest(source.Input{Content: new("1"), Format: "csv"}),
		digest(source.Input{Content: new("2"), Format: "csv"}),
		digest(literals(item.String("1"))),
		digest(literals(item.String("2"))),
	}) {
		if seen[other] {
			t.Errorf("input %d has the digest of an earlier one", i)
		}
		seen[other] = true
	}
}

func literals(values ...item.Value) source.Input {
	in := source.Input{Items: []source.Literal{}}
	for _, value := range values {
		in.Items = append(in.Items, source.Literal{Label: "items[0]", Value: value})
	}
	return in
}

func TestItemsAreObjectsOrStringsOfJSON(t *testing.T) {
	const object = `{"id":7,"n":"1"}`
	shared := must(item.ParseJSON(object))
	checkReadings(t, map[string]reading{
		"objects":      {input: literals(shared), schema: names{"n": "number"}, rows: list{`id="7" n=1`}},
		"JSON":         {input: literals(item.String(`{"id":"a"}`), item.String(`{"id":{"S":"b"}}`)), rows: list{`id="a"`, `id="b"`}},
		"none":         {input: literals()},
		"other things": {input: literals(item.String("{SECRET"), item.String("SECRET"), item.Int(1), item.Value{}), bad: list{"|items[0]: not valid JSON", "put it in brackets", "must be an object", "must be an object"}},
	})
	if !shared.Equal(must(item.ParseJSON(object))) {
		t.Errorf("reading changed its input to %s", spell(shared))
	}
}

func TestReadingStopsWithTheVisitorOrTheContext(t *testing.T) {
	for format, content := range (files{"csv": "id\na\nb", "json": `[{"id":"a"},{"id":"b"}]`}) {
		opened := must(open(t, source.Input{Content: &content, Format: format}))
		stop, visits := errors.New("enough"), 0
		_, err := opened.Read(t.Context(), byID(), func(source.Row) error { visits++; return stop })
		if !errors.Is(err, stop) || err.Error() != "enough" || visits != 1 {
			t.Errorf("%s: got %v after %d rows", format, err, visits)
		}
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := opened.Read(ctx, byID(), func(source.Row) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v after cancelling", format, err)
		}
		cancel()
	}
}

func TestRowsTellTheirPlaceAndWhetherTheyHadTypes(t *testing.T) {
	t.Chdir(writeFiles(t, files{"a.csv": "id\n\na", "b.json": "[\n\n{\n\"id\":\"b\"}]"}))
	rows, _, err := readAll(t, source.Input{Files: list{"*"}}, byID())
	if err != nil || len(rows) != 2 {
		t.Fatal(rows, err)
	}
	if rows[0].Place.String() != "a.csv:3" || rows[1].Place.String() != "b.json:3" || !rows[0].FromCells || rows[1].FromCells {
		t.Errorf("got %+v", rows)
	}
}

// Whatever the text, reading ends without a panic, and each row is either valid or bad.
func FuzzRead(f *testing.F) {
	for _, content := range (list{
		"sep=;\nBy;x;\n\nID; n; l\na; 1,5; {b,c}\nTotal;1;", "t\nid,v\r\na,\"x\n\"\"\"\n", `{"l":[{"id":"a"}],"m":{"k":{"id":{"S":"b"}}}}`, "{\"id\":1}\n{\"id\n\n{\"Item\":{}}",
		`{"DataModel":[{"TableFacets":[{"TableData":[{}]}]}]}`, "- &a {id: a, s: !!set {x}}\n- <<: *a\n---\nid: .5\n",
	}) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, format := range (list{"csv", "json", "yaml"}) {
			in := source.Input{Content: &content, Format: format, Schema: map[string]schema.Type{"n": schema.Number, "l": schema.List(schema.String)}}
			rows, _, _ := readAll(t, in, byID())
			for _, row := range rows {
				if row.Err == nil && (row.Key == "" || row.Item.Validate() != nil) {
					t.Fatalf("%s: %s passed as a good row", format, spellMembers(row.Item))
				}
			}
		}
	})
}
