package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"terraform-provider-dynamodb/internal/format/formattest"
	"terraform-provider-dynamodb/internal/schema"
)

type result = formattest.Result

func rows(rows ...string) result { return result{Rows: rows} }

func read(content string, named ...string) result {
	var got result
	options := Options{Warn: got.Warn, TypeOf: schema.Object(nil).Member, IsNamed: func(name string) bool { return slices.Contains(named, name) }}
	return got.End(Read(formattest.Stream(content), options, got.Visit))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// column writes a file whose only column is v, with a value in each row.
func column(node parquet.Node, values []parquet.Value, options ...parquet.WriterOption) string {
	var written bytes.Buffer
	writer := parquet.NewWriter(&written, append(options, parquet.NewSchema("", parquet.Group{"v": node}))...)
	for _, value := range values {
		must(writer.WriteRows([]parquet.Row{{value.Level(0, value.DefinitionLevel(), 0)}}))
	}
	must(0, writer.Close())
	return written.String()
}

func valuesOf[T any](all ...T) (values []parquet.Value) {
	for _, value := range all {
		values = append(values, parquet.ValueOf(value))
	}
	return values
}

func fileOf[Row any](rows []Row, options ...parquet.WriterOption) string {
	var written bytes.Buffer
	must(0, parquet.Write(&written, rows, options...))
	return written.String()
}

// withFooter changes the metadata to what other writers give.
func withFooter(content string, change func(*parquetformat.FileMetaData)) string {
	end := len(content) - 8
	start := end - int(binary.LittleEndian.Uint32([]byte(content[end:])))
	var metadata parquetformat.FileMetaData
	must(0, thrift.Unmarshal(new(thrift.CompactProtocol), []byte(content[start:end]), &metadata))
	change(&metadata)
	footer := must(thrift.Marshal(new(thrift.CompactProtocol), &metadata))
	return content[:start] + string(binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))) + "PAR1"
}

func marked(content string, element int, converted deprecated.ConvertedType) string {
	return withFooter(content, func(m *parquetformat.FileMetaData) { m.Schema[element].ConvertedType = thrift.New(converted) })
}

func texts(all ...string) (want result) {
	for _, text := range all {
		if text[0] != '!' {
			text = `{"v":{"S":"` + text + `"}}`
		}
		want.Rows = append(want.Rows, text)
	}
	return want
}

func TestTimesHaveTheWidthOfTheirUnit(t *testing.T) {
	const badYear, badTime = "!outside the years 0000 to 9999", "!outside 00:00 to 24:00"
	for name, c := range map[string]struct {
		node   parquet.Node
		values []parquet.Value
		want   result
	}{
		"milliseconds": {
			parquet.Timestamp(parquet.Millisecond), valuesOf[int64](20000, 20100, 20120, -1, 253402300799999, 253402300800000, -62167219200001),
			texts("1970-01-01T00:00:20.000Z", "1970-01-01T00:00:20.100Z", "1970-01-01T00:00:20.120Z", "1969-12-31T23:59:59.999Z", "9999-12-31T23:59:59.999Z", badYear, badYear),
		},
		"local microseconds": {parquet.TimestampAdjusted(parquet.Microsecond, false), valuesOf[int64](1e6), texts("1970-01-01T00:00:01.000000")},
		"nanoseconds":        {parquet.Timestamp(parquet.Nanosecond), valuesOf[int64](10), texts("1970-01-01T00:00:00.000000010Z")},
		"times":              {parquet.Time(parquet.Millisecond), valuesOf[int32](1500, 86_400_000, 86_400_001, -1), texts("00:00:01.500", "24:00:00.000", badTime, badTime)},
		"dates":              {parquet.Date(), valuesOf[int32](-1, 1<<31-1), texts("1969-12-31", badYear)},
		"INT96": {
			parquet.Leaf(parquet.Int96Type),
			valuesOf(deprecated.Int96{5e8, 0, 2440589}, deprecated.Int96{0, 0, 5373484}, deprecated.Int96{0, 0, 107_641_749}, deprecated.Int96{0, 1 << 20, 2440589}),
			texts("1970-01-02T00:00:00.500000000Z", "9999-12-31T00:00:00.000000000Z", badYear, badTime),
		},
	} {
		t.Run(name, func(t *testing.T) { read(column(c.node, c.values)).Expect(t, c.want) })
	}
}

func TestWhatCannotBeReadIsRefusedByName(t *testing.T) {
	type parts struct {
		Metadata []byte `parquet:"metadata"`
		Value    []byte `parquet:"value"`
	}
	type unmarked struct {
		V *parts `parquet:"v,optional"`
	}
	twelve := column(parquet.Leaf(parquet.FixedLenByteArrayType(12)), valuesOf([12]byte{}))
	timestamp := withFooter(twelve, func(m *parquetformat.FileMetaData) {
		m.Schema[1].LogicalType = *parquet.Timestamp(parquet.Nanosecond).Type().LogicalType()
	})
	lzo := withFooter(twelve, func(m *parquetformat.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.Codec = parquetformat.LZO })
	twice := withFooter(fileOf([]struct{ A, B int }{{}}), func(m *parquetformat.FileMetaData) { m.Schema[2].Name = "A" })

	read(formattest.File(t, "testdata/variant.parquet")).Expect(t, rows("!the Parquet type VARIANT is not supported"))
	read(fileOf([]unmarked{{&parts{[]byte{1, 0, 0}, []byte{0}}}, {}})).Expect(t, rows("!VARIANT", `{"v":{"NULL":true}}`))
	read(marked(twelve, 1, deprecated.Interval)).Expect(t, rows("!INTERVAL"))
	read(timestamp).Expect(t, rows("!stored as FIXED_LEN_BYTE_ARRAY"))
	read(column(parquet.BSON(), valuesOf("x"))).Expect(t, rows("!BSON"))
	read(column(parquet.JSON(), valuesOf("{", `{"S":"x"}`))).Expect(t, rows("!not valid JSON", `{"v":{"M":{"S":{"S":"x"}}}}`))
	read(lzo).Expect(t, result{Err: "LZO"})
	read("PARE").Expect(t, result{Err: "encrypted"})
	read(twice).Expect(t, result{Err: `two columns named "A"`})
}

func TestOlderListsAndMapsFollowTheRulesOfTheFormat(t *testing.T) {
	type one struct{ N int }
	type list struct{ V struct{ Repeated []one } }
	var row list
	row.V.Repeated = []one{{1}}
	const numbers, objects = `{"V":{"L":[{"N":"1"}]}}`, `{"V":{"L":[{"M":{"N":{"N":"1"}}}]}}`
	for name, want := range map[string]string{"list": numbers, "bag": numbers, "other_tuple": numbers, "V_tuple": objects, "array": objects} {
		renamed := withFooter(fileOf([]list{row}), func(m *parquetformat.FileMetaData) { m.Schema[2].Name = name })
		read(marked(renamed, 1, deprecated.List)).Expect(t, rows(want))
	}

	type entry struct {
		Key   string
		Value int
	}
	var entries struct{ Map []entry }
	entries.Map = []entry{{"k", 1}}
	file := fileOf([]struct{ V struct{ Map []entry } }{{entries}})
	const asMap = `{"V":{"M":{"k":{"N":"1"}}}}`
	read(marked(file, 1, deprecated.MapKeyValue)).Expect(t, rows(asMap))
	read(marked(marked(file, 1, deprecated.Map), 2, deprecated.MapKeyValue)).Expect(t, rows(asMap))
	read(marked(file, 1, deprecated.List)).Expect(t, rows(`{"V":{"L":[{"M":{"Key":{"S":"k"},"Value":{"N":"1"}}}]}}`))
	read(marked(fileOf([]struct{ V one }{{}}), 1, deprecated.List)).Expect(t, result{Err: "not laid out as one"})
}

// omitsEmpty writes nothing for a page without values, as parquet-java does.
type omitsEmpty struct{ compress.Codec }

func (c omitsEmpty) Encode(to, from []byte) ([]byte, error) {
	if len(from) == 0 {
		return to[:0], nil
	}
	return c.Codec.Encode(to, from)
}

func TestAPageOfOnlyNullsMayHaveNoBytes(t *testing.T) {
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw} {
		file := column(parquet.Optional(parquet.Leaf(parquet.FloatType)), []parquet.Value{{}}, parquet.DataPageVersion(2), parquet.Compression(omitsEmpty{codec}))
		read(file).Expect(t, rows(`{"v":{"NULL":true}}`))
	}
}

func TestEveryKindOfPageMustMatchItsChecksum(t *testing.T) {
	for _, node := range []parquet.Node{parquet.String(), parquet.Encoded(parquet.String(), &parquet.RLEDictionary)} {
		for version := 1; version <= 2; version++ {
			file := column(node, valuesOf("intact"), parquet.DataPageVersion(version), parquet.DataPageStatistics(false))
			read(file).Expect(t, texts("intact"))
			read(strings.Replace(file, "intact", "broken", 1)).Expect(t, result{Err: "checksum"})
		}
	}
}

func TestAnIndexIsDataOnlyIfItHasAName(t *testing.T) {
	const index = "__index_level_0__"
	filtered := formattest.File(t, "testdata/filtered.parquet")
	read(filtered).Expect(t, rows(`{"country":{"S":"DE"},"id":{"S":"a"}}`, `{"country":{"S":"DE"},"id":{"S":"b"}}`, `{"country":{"S":"FR"},"id":{"S":"d"}}`))

	type labelled struct {
		V     string `parquet:"v"`
		Index string `parquet:"__index_level_0__"`
	}
	file := fileOf([]labelled{{"x", "i"}})
	read(file).Expect(t, result{Rows: texts("x").Rows, Warnings: []string{"index without a name"}})
	read(file, index).Expect(t, rows(`{"`+index+`":{"S":"i"},"v":{"S":"x"}}`))

	ranged := func(description string) result {
		return read(column(parquet.String(), valuesOf("x", "y"), parquet.KeyValueMetadata("pandas", `{"index_columns":[{"kind":"range",`+description+`}]}`)))
	}
	ranged(`"name":"id","start":10,"stop":30,"step":10`).Expect(t, rows(`{"id":{"N":"10"},"v":{"S":"x"}}`, `{"id":{"N":"20"},"v":{"S":"y"}}`))
	ranged(`"name":"id","start":2,"stop":0,"step":-1`).Expect(t, rows(`{"id":{"N":"2"},"v":{"S":"x"}}`, `{"id":{"N":"1"},"v":{"S":"y"}}`))
	ranged(`"name":null,"start":0,"stop":2,"step":1`).Expect(t, texts("x", "y"))
	ranged(`"name":"v","start":0,"stop":2,"step":1`).Expect(t, texts("x", "y"))
	ranged(`"name":"id","start":0,"stop":9,"step":1`).Expect(t, texts("x", "y"))
}

func TestAPeriodOrADurationOfPandasIsNotLoadedAsItsCount(t *testing.T) {
	for _, name := range []string{"period[M]", "timedelta64[us]"} {
		metadata := parquet.KeyValueMetadata("pandas", `{"columns":[{"field_name":"v","numpy_type":"`+name+`"}]}`)
		if got := read(column(parquet.Int(64), valuesOf(int64(732)), metadata)); !strings.Contains(got.Rows[0], "bare count") {
			t.Errorf("a %s gives %+v", name, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	type nested struct {
		L []string `parquet:"l,list"`
		M map[string]int
	}
	formattest.Fuzz(f, func(content string) result { return read(content) },
		formattest.File(f, "testdata/variant.parquet"), fileOf([]nested{{[]string{"x"}, map[string]int{"k": 1}}}),
		column(parquet.Timestamp(parquet.Millisecond), valuesOf[int64](1)))
}
