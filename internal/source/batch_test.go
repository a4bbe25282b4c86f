package source_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/source"
)

// rowsInBatches is enough for several batches, and leaves the last one part full.
const rowsInBatches = 3000

// onSeveralCores holds also on a machine that has one.
func onSeveralCores(t *testing.T) {
	before := runtime.GOMAXPROCS(4)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// numbered returns a line for each row, with %d as its number, except where others has the line.
func numbered(line string, others map[int]string) string {
	var text strings.Builder
	for i := range rowsInBatches {
		if other, isOther := others[i]; isOther {
			text.WriteString(other + "\n")
		} else {
			fmt.Fprintf(&text, line+"\n", i)
		}
	}
	return text.String()
}

func TestRowsWithExpressionsKeepTheirOrderTheirValuesAndTheirFiles(t *testing.T) {
	onSeveralCores(t)
	r := reading{
		files:  files{"a.csv": "id,n\n" + numbered("a%[1]d,0%[1]d", map[int]string{1500: "bad,SECRET", 1501: "id,n"}), "b.csv": "id,n\n", "c.csv": "id,n\nc,01"},
		schema: names{"n": "number"}, empty: list{"b.csv"},
		input: source.Input{Where: "n % 3 != 0", DerivedFields: names{"double": "{n * 2}", "written": "#{n}"}},
		bad:   list{"id=bad|a.csv:1502: `where`", "|a.csv:1503: the row repeats the header"},
	}
	for i := range rowsInBatches {
		if i%3 != 0 && i != 1501 {
			r.rows = append(r.rows, fmt.Sprintf(`double=%d id="a%d" n=%[2]d written="#0%[2]d"`, 2*i, i))
		}
	}
	r.rows = append(r.rows, `double=2 id="c" n=1 written="#01"`)
	r.check(t)
}

func TestVerdictsOnAWholeInputHoldAcrossCores(t *testing.T) {
	onSeveralCores(t)
	const plain = `{"id":"%d"}`
	readings := map[string]reading{
		"mixed decimal marks come before a later fault of the file": {
			files:  csvFile("id;n\n" + numbered("%d;1", map[int]string{5: "a;1.5", 2990: "b;2,5", 2995: `c;"open`})),
			schema: names{"n": "number"}, input: source.Input{Where: `id != ""`}, fails: "p.csv:2992: the numbers from p.csv:7 to here mix",
		},
		"marks in a derived field": {
			files:  csvFile("id;n\n" + numbered("%d;1", map[int]string{5: "a;1.5", 2000: "b;2,5"})),
			schema: names{"m": "number"}, input: deriving(names{"m": "{n}"}), fails: "p.csv:2002: the numbers from p.csv:7 to here mix",
		},
	}
	// Any core may get the one row that matters.
	for at := 40; at < 1000; at += 96 {
		readings[fmt.Sprint("a path, and a column in row ", at)] = reading{
			files: jsonFile(numbered(plain, map[int]string{at - 1: `{"id":"a","v":1}`, at: `{"id":"b","m.x":1}`})),
			input: deriving(names{"m.x": "{v}"}), fails: "is a path in the first rows",
		}
		readings[fmt.Sprint("an expression, and a column in row ", at)] = reading{
			files: jsonFile(numbered(plain, map[int]string{at - 1: `{"id":"a","v":1}`, at: `{"id":"b","v+1":1}`})),
			input: deriving(names{"d": "{v+1}"}), fails: "is an expression in the first rows",
		}
		readings[fmt.Sprint("a path only in row ", at)] = reading{
			files: jsonFile(numbered(plain, map[int]string{at: `{"id":"a","m":{"x":1}}`})),
			input: source.Input{Where: "m.x == 1"}, rows: list{`id="a" m={x=1}`},
		}
		readings[fmt.Sprint("a parent without the path only in row ", at)] = reading{
			files: jsonFile(numbered(plain, map[int]string{at: `{"id":"a","m":{"y":1}}`})),
			input: source.Input{Where: `id != ""`, RemoveFields: list{"m.x"}}, fails: "which no row has; correct the name",
		}
	}
	checkReadings(t, readings)
}

func TestABatchHoldsFewLargeRows(t *testing.T) {
	onSeveralCores(t)
	const rows, cellBytes = 600, 200_000
	cell := strings.Repeat("x", cellBytes)
	for name, c := range map[string]struct {
		value string
		input source.Input
	}{
		"read":     {cell, source.Input{Where: `id != ""`}},
		"left out": {cell, source.Input{Where: `id != ""`, RemoveFields: list{"v"}}},
		"derived":  {"x", deriving(names{"d": fmt.Sprintf(`{format("%%%ds", id)}`, cellBytes)})},
	} {
		t.Chdir(writeFiles(t, csvFile("id,v\n"+strings.Repeat("a,"+c.value+"\n", rows))))
		c.input.Files = list{"p.csv"}
		before, read := memory().HeapAlloc, 0
		_, err := must(open(t, c.input)).Read(t.Context(), byID(), func(row source.Row) error {
			if read++; (read == 1 || read == rows) && memory().HeapAlloc > before+20*megabyte {
				t.Errorf("%s: the rows are in memory at row %d", name, read)
			}
			return row.Err
		})
		if err != nil || read != rows {
			t.Errorf("%s: read %d rows, %v", name, read, err)
		}
	}
}

func TestNoRowFollowsTheOneThatStopsAReading(t *testing.T) {
	onSeveralCores(t)
	in := source.Input{Content: new("id\n" + numbered("%d", nil)), Format: "csv", Where: `id != ""`}
	for _, last := range []int{10, rowsInBatches - 10} {
		read := 0
		_, err := must(open(t, in)).Read(t.Context(), byID(), func(source.Row) error {
			if read++; read == last {
				return context.Canceled
			}
			return nil
		})
		if !errors.Is(err, context.Canceled) || read != last {
			t.Errorf("read %d rows, want %d: %v", read, last, err)
		}
	}
}
