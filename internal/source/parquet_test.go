package source_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"terraform-provider-dynamodb/internal/source"
)

type idRow struct {
	ID string `parquet:"id"`
}

// parquetOf puts two rows in each row group.
func parquetOf[Row any](rows ...Row) string {
	var written bytes.Buffer
	must(0, parquet.Write(&written, rows, parquet.MaxRowsPerRowGroup(2), parquet.Compression(&parquet.Zstd)))
	return written.String()
}

func TestParquetScalarsAreExact(t *testing.T) {
	type row struct {
		ID       []byte           `parquet:"id"`
		Binary   []byte           `parquet:"b"`
		Date     int32            `parquet:"date,date"`
		Decimal  int64            `parquet:"dec,decimal(2:18)"`
		Float    float32          `parquet:"f"`
		Hive     deprecated.Int96 `parquet:"hive"`
		JSON     string           `parquet:"json,json"`
		Moment   time.Time        `parquet:"ts,timestamp(microsecond)"`
		Unsigned uint64           `parquet:"u"`
		UUID     [16]byte         `parquet:"uuid,uuid"`
		Wide     [9]byte          `parquet:"wide,decimal(3:20)"`
	}
	first := row{
		ID: []byte("a"), Binary: []byte{1, 2}, Date: 19753, Decimal: 123456789012345678, Float: 1.1,
		Hive: deprecated.Int96{1e9, 0, 2440589}, JSON: `{"k":1}`, Moment: time.UnixMicro(-1), Unsigned: math.MaxUint64,
		UUID: [16]byte{0: 0xab, 15: 1}, Wide: [9]byte{0: 0xff},
	}
	second := first
	second.Float = float32(math.NaN())
	reading{
		files: files{"p.parquet": parquetOf(first, second)},
		rows: list{`b=0x0102 date="2024-01-31" dec=1234567890123456.78 f=1.1 hive="1970-01-02T00:00:01.000000000Z" id="a" json={k=1} ` +
			`ts="1969-12-31T23:59:59.999999Z" u=18446744073709551615 uuid="ab000000-0000-0000-0000-000000000001" wide=-18446744073709551.616`},
		bad: list{`id=a|p.parquet, row 2: column "f": DynamoDB cannot store NaN`},
	}.check(t)
}

type nestedRow struct {
	ID    string           `parquet:"id"`
	Lines []nestedLine     `parquet:"lines,list"`
	Map   map[string]int32 `parquet:"map"`
	Owner *idRow           `parquet:"owner,optional"`
}

type nestedLine struct {
	Note *string `parquet:"note,optional"`
	Tags []int32 `parquet:"tags"`
}

func nestedParquet() string {
	return parquetOf(
		nestedRow{ID: "a", Lines: []nestedLine{{Tags: []int32{1, 2}}, {Note: new("x")}, {Tags: []int32{3}}}, Map: map[string]int32{"k": 1, "j": 2}},
		nestedRow{ID: "b", Owner: &idRow{"o"}},
		nestedRow{ID: "c", Lines: []nestedLine{{}}})
}

func TestParquetKeepsNestedValues(t *testing.T) {
	reading{files: files{"p.parquet": nestedParquet()}, rows: list{
		`id="a" lines=[{note=null tags=[1 2]} {note="x" tags=[]} {note=null tags=[3]}] map={j=2 k=1} owner=null`,
		`id="b" lines=[] map={} owner={id="o"}`,
		`id="c" lines=[{note=null tags=[]}] map={} owner=null`,
	}}.check(t)
}

func TestADamagedParquetFileIsAnErrorAndNoPanic(t *testing.T) {
	whole, path := nestedParquet(), filepath.Join(t.TempDir(), "p.parquet")
	refused := 0
	for i := 0; i < len(whole); i += 7 {
		damaged := []byte(whole)
		damaged[i] ^= 0x15
		must(0, os.WriteFile(path, damaged, 0o600))
		if rows, _, err := readAll(t, source.Input{Files: list{path}}, byID()); err != nil {
			refused++
		} else if len(rows) != 3 {
			t.Errorf("damage at byte %d silently gave %d rows", i, len(rows))
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
	reading{files: files{"p.parquet": whole[:len(whole)/2]}, fails: "p.parquet: not a Parquet file, or a damaged one"}.check(t)
}
