package csv_test

import (
	standard "encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/format/csv"
)

// readAll stops at the first fault. It peeks at another delimiter before each row, which must change nothing.
func readAll(text string, dialect csv.Dialect) (rows [][]string, lines []uint32, err error) {
	reader := csv.NewReader(strings.NewReader(text), &format.Origin{Name: "p.csv"}, dialect)
	for {
		var row *format.Cells
		_, err := reader.Peek(";")
		if err == nil {
			row, err = reader.Read()
		}
		switch {
		case errors.Is(err, io.EOF):
			return rows, lines, nil
		case err != nil:
			return nil, nil, err
		case row.Err != nil:
			return nil, nil, row.Err
		}
		rows = append(rows, slices.Clone(row.Text))
		lines = append(lines, row.Place.Line)
	}
}

func TestRowsHaveTheLinesTheyStartOn(t *testing.T) {
	rows, lines, err := readAll("a,b\r\n\n\"1\r\n2\",\"\"\"\"\rc,", csv.Dialect{Delimiter: ","})
	if diff := cmp.Diff([][]string{{"a", "b"}, {"1\n2", `"`}, {"c", ""}}, rows); diff != "" || !slices.Equal(lines, []uint32{1, 3, 5}) {
		t.Errorf("got lines %v, %v\n%s", lines, err, diff)
	}
}

func TestABackslashEscapesOnlyWhatNeedsIt(t *testing.T) {
	for text, want := range map[string][]string{
		`"a\"b","c\\",d`: {`a"b`, `c\`, "d"},
		`a\,b,\"c,d\\`:   {"a,b", `"c`, `d\`},
		`C:\temp,\N`:     {`C:\temp`, `\N`},
		"a\\\nb,c,d":     {"a\nb", "c", "d"},
		`"a""b"`:         {`a"b`},
	} {
		rows, _, err := readAll(text, csv.Dialect{Delimiter: ",", Escapes: true})
		if err != nil || len(rows) != 1 || !slices.Equal(rows[0], want) {
			t.Errorf("%s: got %q, %v", text, rows, err)
		}
	}
}

func TestACellOverLinesIsRefusedOnlyIfEachIsARow(t *testing.T) {
	for text, refused := range map[string]bool{
		"a,\"x,1\nb,y\",2": true, "a,\"x\n\nb,y\"": true, "\"a\nb\"": true,
		"a,\"x\ny\"": false, "a,\"x\nb,y\nz\"": false, "a,\"x\n\"": false, "\"a\n\"": false,
	} {
		if _, _, err := readAll(text, csv.Dialect{Delimiter: ","}); (err != nil) != refused {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

// No dialect panics, and what encoding/csv reads strictly is read alike.
func FuzzReader(f *testing.F) {
	for _, text := range []string{"a,b\n1,\"2\n\"\"\"\n", `a\,"b\"`, "a , 'b'\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _, _ = readAll(text, csv.Dialect{Delimiter: "§", Escapes: true, Padding: csv.Padding{Before: true, After: true}})
		reference := standard.NewReader(strings.NewReader(text))
		reference.FieldsPerRecord = -1
		want, err := reference.ReadAll()
		hasBlankRow := slices.ContainsFunc(want, func(row []string) bool { return len(row) == 1 && format.IsEmptyRow(row) })
		if err != nil || hasBlankRow || strings.Contains(text, "\r") {
			return
		}
		if got, _, err := readAll(text, csv.Dialect{Delimiter: ",", Quote: new(`"`)}); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}
