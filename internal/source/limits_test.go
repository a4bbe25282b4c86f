package source_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/source"
)

const megabyte = 1 << 20

// bomb unpacks to start and 80 MB of filler, and is then corrupt. So a reader that goes far past its limit gets another error.
func bomb(pack func(string) string, start, filler string) string {
	return pack(start) + strings.Repeat(pack(strings.Repeat(filler, megabyte/len(filler))), 80) + "not compressed"
}

func aliasExplosion() string {
	lines := list{"id: a", "l0: &l0 [x, x, x, x, x, x, x, x, x, x]"}
	for level := 1; level < 30; level++ {
		lines = append(lines, fmt.Sprintf("l%d: &l%[1]d [%s]", level, strings.Repeat(fmt.Sprintf("*l%d, ", level-1), 10)))
	}
	return strings.Join(lines, "\n")
}

func TestInputOverAStatedLimitIsRefusedEarly(t *testing.T) {
	const rowLimit, memoryCap = "larger than the limit of 16 MB", 200 * megabyte
	hugeCell := io.MultiReader(strings.NewReader(rawSheetStart+"<c><v>"), strings.NewReader(strings.Repeat("1", 17*megabyte)))
	for name, c := range map[string]struct{ content, want string }{
		"line.csv.gz":      {bomb(gzipped, "id,v\na,", "x"), ":2: the row is " + rowLimit},
		"quote.csv.zst":    {bomb(zstded, "id,v\na,\"", "1234567\n"), rowLimit + "; a quote may have been left open"},
		"string.json.gz":   {bomb(gzipped, `{"id":"a"}`+"\n"+`{"id":"`, "x"), ":2: the row is " + rowLimit},
		"list.json.zst":    {bomb(zstded, `{"l":[`, "1234567,"), rowLimit},
		"wrapped.json.zst": {bomb(zstded, `{"Items":[{"id":"`, "x"), rowLimit},
		"aliases.yaml":     {aliasExplosion(), "limit of 64 MB once aliases are expanded"},
		"long.yaml.zst":    {bomb(zstded, "", "- id: a\n"), "limit of 64 MB"},
		"cell.xlsx":        {rawWorkbook("", hugeCell), "row 2: the row is " + rowLimit},
		"cell.parquet":     {parquetOf(idRow{strings.Repeat("x", 17*megabyte)}), rowLimit},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(writeFiles(t, files{name: c.content}))
			before := memory().TotalAlloc
			_, err := must(open(t, source.Input{Files: list{name}})).Read(t.Context(), byID(), func(source.Row) error { return nil })
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
			if allocated := memory().TotalAlloc - before; allocated > memoryCap {
				t.Errorf("allocated %d MB", allocated/megabyte)
			}
		})
	}
}

func memory() (stats runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

func TestLargeFilesAreStreamed(t *testing.T) {
	const rows = 20 * 1024
	cell := strings.Repeat("x", 1024)
	row := `{"id":"a","v":"` + cell + `"}`
	for name, content := range (files{
		"p.csv":        "id,v\n" + strings.Repeat("a,"+cell+"\n", rows),
		"array.json":   "[" + strings.Repeat(row+",", rows-1) + row + "]",
		"wrapped.json": `{"data":[` + strings.Repeat(row+",", rows-1) + row + `],"total":1}`,
		"labels.json":  "{" + strings.Repeat(`"l":`+row+",", rows-1) + `"l":` + row + "}",
	}) {
		t.Chdir(writeFiles(t, files{name: content}))
		before, read := memory().HeapAlloc, 0
		_, err := must(open(t, source.Input{Files: list{name}})).Read(t.Context(), byID(), func(row source.Row) error {
			if read++; read == rows/2 && memory().HeapAlloc > before+4*megabyte {
				t.Errorf("%s is held in memory", name)
			}
			return row.Err
		})
		if err != nil || read != rows {
			t.Errorf("%s: read %d rows, %v", name, read, err)
		}
	}
}
