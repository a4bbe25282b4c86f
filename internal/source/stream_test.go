package source_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"terraform-provider-dynamodb/internal/source"
)

// must is for building fixtures in memory, which fails only by a mistake in the test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(io.WriteString(writer, content))
	must(0, writer.Close())
	return packed.String()
}

func zstded(content string) string {
	return string(must(zstd.NewWriter(nil)).EncodeAll([]byte(content), nil))
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, content string) string {
	return must(unicode.UTF16(order, mark).NewEncoder().String(content))
}

func TestTheFormatComesFromTheExtensionUnderAnyCompression(t *testing.T) {
	const csv, json = "id\na\n", `{"id":"a"}`
	for name, content := range (files{
		"p.CSV": csv, "p.tsv": csv, "p.txt": csv, "p.jsonl": json, "p.ndjson": json, "p.yml": json,
		"p.csv.gz": gzipped("id\n") + gzipped("a\n"), "p.json.zst": zstded(json), "p.yaml.gz": gzipped(json),
		"p.xlsx.gz":     gzipped(workbookOf(sheet{"s", cells{{"id"}, {"a"}}})),
		"p.parquet.zst": zstded(parquetOf(idRow{"a"})),
	}) {
		t.Run(name, reading{files: files{name: content}, rows: list{`id="a"`}}.check)
	}
	checkReadings(t, map[string]reading{
		"format beats it":    {files: files{"p.txt.gz": gzipped(json)}, input: source.Input{Format: "json"}, rows: list{`id="a"`}},
		"an unknown one":     {files: files{"p.dat": csv}, fails: "p.dat: the extension does not tell the format; set `format`"},
		"an old workbook":    {files: files{"p.xls": "x"}, fails: "save it as .xlsx"},
		"a renamed workbook": {files: csvFile(workbookOf(sheet{"s", nil})), fails: "set `format` to xlsx"},
		"zero bytes":         {files: csvFile(""), fails: "p.csv: it has zero bytes"},
		"an empty shard":     {files: files{"p.json.gz": gzipped("")}, empty: list{"p.json.gz"}},
	})
}

func TestACutArchiveIsNeverAShorterInput(t *testing.T) {
	lines := strings.Repeat(`{"id":"a"}`+"\n", 20)
	for name, whole := range (files{
		"p.csv.gz": gzipped("id\na\nb\n"), "p.jsonl.gz": gzipped(lines), "p.jsonl.zst": zstded(lines), "p.yaml.gz": gzipped("- id: a\n- id: b\n"),
	}) {
		for size := 4; size < len(whole); size++ {
			t.Run(name, reading{files: files{name: whole[:size]}, fails: "the compressed data is damaged or cut short"}.check)
		}
	}
}

func TestTextIsDecodedAsDeclaredOrMarked(t *testing.T) {
	const content, western = "id\né€\n", "id\n\xe9\x80\n"
	rows := list{`id="é€"`}
	encoded := func(name string) source.Input { return source.Input{Encoding: name} }
	long := strings.Repeat("€", 100_000)
	checkReadings(t, map[string]reading{
		"windows-1252":         {files: csvFile(western), input: encoded("windows-1252"), rows: rows},
		"UTF-16 with a mark":   {files: csvFile(utf16(unicode.BigEndian, unicode.UseBOM, content)), rows: rows},
		"UTF-16 declared":      {files: csvFile(utf16(unicode.LittleEndian, unicode.IgnoreBOM, content)), input: encoded("utf-16le"), rows: rows},
		"JSON from PowerShell": {files: jsonFile(utf16(unicode.LittleEndian, unicode.UseBOM, `[{"id":"é€"}]`)), rows: rows},
		"a mark decides":       {files: csvFile("\ufeff" + content), input: encoded("windows-1252"), rows: rows},
		"content is text":      {input: source.Input{Content: new(content), Format: "csv", Encoding: "windows-1252"}, rows: rows},
		"U+FFFD in UTF-8":      {files: csvFile("id\n\ufffd"), rows: list{"id=\"\ufffd\""}},
		"U+FFFD in UTF-16":     {files: csvFile(utf16(unicode.LittleEndian, unicode.UseBOM, "id\n\ufffd")), rows: list{"id=\"\ufffd\""}},
		"U+FFFD as declared":   {files: csvFile(utf16(unicode.BigEndian, unicode.IgnoreBOM, "id\n\ufffd")), input: encoded("utf-16be"), rows: list{"id=\"\ufffd\""}},
		"half a UTF-16 pair":   {files: csvFile(utf16(unicode.LittleEndian, unicode.UseBOM, "id\n\ufd41ÿ") + "\x3d\xd8a\x00"), fails: "p.csv:2: the bytes are not valid text"},
		"across buffers":       {files: csvFile("id,v\na," + long), rows: list{`id="a" v="` + long + `"`}},

		"undeclared":         {files: csvFile(western), fails: "p.csv:2: the bytes are not valid text; set `encoding`"},
		"after a UTF-8 mark": {files: csvFile("\ufeff" + western), fails: "`encoding`"},
		"in JSON":            {files: jsonFile("{\"id\":\"a\"}\n{\"id\":\"\xe9\"}\n"), fails: "p.json:2: the bytes are not valid text"},
		"in YAML":            {files: yamlFile("- id: a\n- id: \xe9\n"), fails: "p.yaml:2: the bytes are not valid text"},
		"a cut character":    {files: csvFile("id\n\xe2\x82"), fails: "`encoding`"},
		"UTF-16 undeclared":  {files: csvFile(utf16(unicode.LittleEndian, unicode.IgnoreBOM, "id\na\n")), fails: "`encoding`"},
		"not as declared":    {files: csvFile("id\n\x81\n"), input: encoded("shift_jis"), fails: "p.csv:2: the bytes are not valid text"},
	})
}
