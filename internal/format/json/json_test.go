package json

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/format/formattest"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

type result = formattest.Result

// reading is a file for the table "products", whose key is id.
type reading struct {
	content, selects, labelField string
	types                        map[string]schema.Type
	want                         result
}

func (r reading) options(got *result) Options {
	return Options{
		KeyColumns: []string{"id"}, Selection: format.Selection{Select: r.selects, Table: "products"}, LabelField: r.labelField,
		TypeOf: schema.Object(r.types).Member, Warn: got.Warn,
		IsNamed: func(name string) bool { return r.types[name].Kind() != schema.KindUndeclared },
	}
}

func (r reading) read() result {
	var got result
	return got.End(Read(formattest.Stream(r.content), r.options(&got), got.Visit))
}

func check(t *testing.T, readings []reading) {
	t.Helper()
	for _, r := range readings {
		t.Run(r.content, func(t *testing.T) { r.read().Expect(t, r.want) })
	}
}

func rows(all ...string) result { return result{Rows: all} }
func fails(part string) result  { return result{Err: part} }

func warned(part string, all ...string) result { return result{Rows: all, Warnings: []string{part}} }

const a, b = `{"id":{"S":"a"}}`, `{"id":{"S":"b"}}`

func TestAFailedExportNeverTakesThePlaceOfTheRows(t *testing.T) {
	const several, failed = "several sets of rows", "as after a failed export"
	check(t, []reading{
		{content: `{"data":[],"errors":[{"id":"a"}]}`, want: fails(`"data", "errors"; set ` + "`select`")},
		{content: `{"data":[{"id":"a"}],"errors":[]}`, want: fails(several)},
		{content: `{"users":[],"notices":[{"id":"a"}]}`, want: fails(several)},
		{content: `{"data":null,"notices":[{"id":"a"}]}`, want: fails(several)},
		{content: `{"data":{},"notices":[{"id":"a"}]}`, want: fails(several)},
		{content: `{"data":{"users":[]},"notices":[{"id":"a"}]}`, want: fails(several)},
		{content: `{"users":[],"notice":{"id":"a"}}`, want: fails(several)},
		{content: `{"DataModel":[{"TableName":"x"},{"TableName":"y","TableData":[` + a + `]}]}`, want: fails(several)},
		{content: `{"users":null,"errors":[{"id":"a"}]}`, want: fails(failed)},
		{content: `{"error":{"details":[{"id":"a"}]}}`, want: fails(failed)},
		{content: `{"validationErrors":[{"id":"a"}]}`, want: fails(failed)},
		{content: `{"error":{"id":"a"}}`, want: fails("a failed export's error")},
		{content: `{"error":{"code":429}}`, labelField: "id", selects: ".", want: fails("a failed export's error")},
		{content: `{"id":"request","data":[],"errors":[{"code":429}]}`, want: fails(failed)},
		{content: `{"data":[],"errors":[{"id":"a"}]}`, selects: "*", want: fails(failed)},
		{content: `{"products":null,"notices":[{"id":"a"}]}`, want: fails(`"products" is null`)},
		{content: `{"users":null,"notices":[{"id":"a"}]}`, selects: "users", want: fails(`"users" is null`)},
		{content: `{"id":"a","message":"too many requests"}`, selects: "data", want: fails(failed)},
		{content: `{"id":"a","errors":[{"id":"b"}]}`, selects: "data", want: fails("not one of the file's sets")},
		{content: `{"data":[{"id":"a"}],"data":[{"id":"b"}]}`, want: fails(`"data" is there twice`)},

		{content: `{"data":[{"id":"a"}],"errors":[]}`, selects: "data", want: rows(a)},
		{content: `{"data":[{"id":"a"}],"errors":[{"id":"b"}]}`, selects: "data", want: warned("may be incomplete", a)},
		{content: `{"data":[{"id":"a"}],"errors":null,"meta":{}}`, want: rows(a)},
		{content: `{"errors":[{"id":"a"}]}`, selects: "errors", want: rows(a)},
		{content: `{"error":{"id":"error"}}`, selects: "*", want: rows(`{"id":{"S":"error"}}`)},
		{content: `{"id":"a","errors":[{}]}`, selects: ".", want: rows(`{"errors":{"L":[{"M":{}}]},"id":{"S":"a"}}`)},
		{content: `{"errors":{"L":[{"M":{}}]},"id":{"S":"a"}}`, want: rows(`{"errors":{"L":[{"M":{}}]},"id":{"S":"a"}}`)},
		{content: `{"Id":"export","data":[{"id":"a"}]}`, want: rows(a)},
		{content: `{"Id":"a","lines":[{}]}`, want: rows(`{"Id":{"S":"a"},"lines":{"L":[{"M":{}}]}}`)},
	})
}

func TestALastPageThatIsNotTheEndWarns(t *testing.T) {
	const cut = `{"Items":[` + a + `],"LastEvaluatedKey":` + a + `}`
	check(t, []reading{
		{content: cut, want: warned("f: its last page has LastEvaluatedKey, so the file is not the whole table", a)},
		{content: `{"Items":[],"NextToken":"x"}`, want: warned("NextToken")},
		{content: `{"Responses":{"t":[` + a + `]},"UnprocessedKeys":{"t":{}}}`, want: warned("UnprocessedKeys", a)},
		{content: `{"Responses":{"t":[` + a + `]},"UnprocessedKeys":{ }}`, want: rows(a)},
		{content: cut + `{"Items":[` + b + `]}`, want: rows(a, b)},
		{content: `{"Items":[` + b + `]}` + cut, want: warned("LastEvaluatedKey", b, a)},
	})
}

func TestALabelGoesIntoTheLabelField(t *testing.T) {
	const on, nested = `{"id":{"S":"a"},"on":{"BOOL":true}}`, `{"id":{"S":"a"},"m":{"M":{"x":{"N":"1"}}}}`
	check(t, []reading{
		{content: `{"a":{"on":true},"b":{}}`, labelField: "id", want: rows(on, b)},
		{content: `{"a":{"on":true}} {"b":{}}`, labelField: "id", want: rows(on, b)},
		{content: `{"a":{"on":{"BOOL":true}}}`, labelField: "id", want: rows(on)},
		{content: `{"version":2,"flags":{"a":{"on":true},"b":{}}}`, labelField: "id", want: rows(on, b)},
		{content: `{"products":{"a":{"on":true}}}`, labelField: "id", want: rows(on)},
		{content: `{"flags":{"a":{"on":true}}}`, labelField: "id", want: fails(`"flags", "."; set ` + "`select`")},
		{content: `{"meta":{"v":2},"flags":{"a":{"on":true}}}`, labelField: "id", want: fails("several sets")},
		{content: `{"meta":{"v":2},"flags":{"a":{"on":true}}}`, labelField: "id", selects: "flags", want: rows(on)},
		{content: `{"r":{"v":2,"flags":{"a":{"on":true}}}}`, labelField: "id", selects: "r.flags", want: rows(on)},
		{content: `{"flags":{}}`, labelField: "id", selects: "flags"},
		{content: `{}`, labelField: "id"},
		{content: `{"a":{"m":{"x":1}}}`, labelField: "id", selects: ".", want: rows(nested)},
		{content: `{"a":{"m":{"x":1}}}`, labelField: "id", types: map[string]schema.Type{"m": schema.JSON}, want: rows(nested)},
		{content: `{"a":{"l":[{"id":"x"}]}}`, labelField: "id", want: rows(`{"id":{"S":"a"},"l":{"L":[{"M":{"id":{"S":"x"}}}]}}`)},
		{content: `{"Count":{},"Item":{}}`, labelField: "id", want: rows(`{"id":{"S":"Count"}}`, `{"id":{"S":"Item"}}`)},
		{content: `{"a":{"id":"a"},"b":{"id":"x"},"c":1}`, labelField: "id", want: rows(a, "!differs from its label", "!must be an object")},
		{content: `{"7":{"v":{"S":"x"}}}`, labelField: "id", types: map[string]schema.Type{"id": schema.Number}, want: rows(`{"id":{"N":"7"},"v":{"S":"x"}}`)},
		{content: `{"all":{"x":{"id":"a"}}}`, labelField: "name", want: rows(`{"id":{"S":"a"},"name":{"S":"x"}}`)},
		{content: `[{"id":"a"}]`, labelField: "id", want: rows(a)},

		{content: `{"a":{"on":true}}`, want: rows("!set `label_field`")},
		{content: `{"version":2,"flags":{"a":{"on":true}}}`, want: rows("!set `label_field`")},
		{content: `{"flags":{"a":{"on":true}}}`, selects: "flags", want: fails("set `label_field`")},
		{content: `{"a":{"l":[]},"b":{"l":[{}]}}`, want: fails("set `label_field`")},
		{content: `{"x":{"id":"a"},"id":{"id":"b"}}`, want: warned("labels of its rows are not loaded", a, b)},
		{content: `{"a":{"id":"a"}}`, want: rows(a)},
	})
}

func TestDataPipelineExportsAreTyped(t *testing.T) {
	const want = `{"b":{"BOOL":true},"id":{"S":"a"},"l":{"L":[{"NULL":true},{"B":"AQI="}]},"m":{"M":{"n":{"NS":["1"]}}},"r":{"BS":["AQI="]},"t":{"SS":["x"]}}`
	const export = `{"id":{"s":"a"},"t":{"sS":["x"]},"b":{"bOOL":true},"l":{"l":[{"nULLValue":true},{"b":"AQI="}]},"m":{"m":{"n":{"nS":["1.0"]}}},"r":{"bS":["AQI="]}}`
	check(t, []reading{
		{content: export, want: rows(want)},
		{content: strings.NewReplacer("sS", "ss", "bOOL", "bool", "nULLValue", "nullValue").Replace(export), want: rows(want)},
		{content: `{"id":"a","size":{"s":"x"}}`, want: rows(`{"id":{"S":"a"},"size":{"M":{"s":{"S":"x"}}}}`)},
		{content: `{"id":{"S":"a"},"size":{"s":"x"}}`, want: rows("!DynamoDB JSON needs")},
		{content: "id\x03{\"s\":\"a\"}\x02n\x03{\"n\":\"1\"}\n", want: fails("Data Pipeline's old format")},
	})
}

func TestOtherProgramsFormsAreNamed(t *testing.T) {
	const buffer, dated = `{"type":"Buffer","data":[1]}`, `{"id":{"S":"a"},"v":{"M":{"$date":{"S":"x"}}}}`
	declaring := func(name string, declared schema.Type) map[string]schema.Type {
		return map[string]schema.Type{name: declared}
	}
	check(t, []reading{
		{content: `{"id":{"$oid":"x"},"l":[{}]}`, types: declaring("id", schema.String), want: rows(`!MongoDB's Extended JSON, {"$oid": …}`)},
		{content: `{"id":"a","v":[{"$numberLong":"1"}]}`, types: declaring("v", schema.List(schema.Number)), want: rows("!$numberLong")},
		{content: `{"id":"a","v":{"$date":"x"}}`, want: warned(`in column "v" the value is MongoDB's`, dated)},
		{content: `{"id":"a","v":{"$date":"x"}}`, types: declaring("v", schema.JSON), want: rows(dated)},
		{content: `{"id":"a","v":{"$date":"x"}}`, types: declaring("v", schema.Map(schema.String)), want: rows(dated)},
		{content: `{"id":` + buffer + `}`, types: declaring("id", schema.Binary), want: rows("!Node.js Buffer")},
		{content: `{"id":{"B":` + buffer + `}}`, want: rows("!Node.js Buffer")},
		{content: `{"id":{"S":"a"},"v":{"BS":[{"0":1,"1":2}]}}`, want: rows("!Uint8Array")},
	})
}

func TestANumberKeepsItsSpellingInAnEnvelope(t *testing.T) {
	check(t, []reading{{
		content: `{"PutRequest":{"Item":{"id":1.10,"n":1.10}}}`, types: map[string]schema.Type{"id": schema.String},
		want: rows(`{"id":{"S":"1.10"},"n":{"N":"1.1"}}`),
	}})
}

func TestARecordSpellsItsPlaceholders(t *testing.T) {
	for _, content := range []string{`{"id":"a","v":1.10}`, `{"Item":{"id":"a","v":1.10}}`, `{"id":{"S":"a"},"v":{"N":"1.10"}}`} {
		options := reading{}.options(new(result))
		options.Placeholders = []string{"id", "v"}
		var got format.Record
		err := Read(formattest.Stream(content), options, func(record format.Record) error {
			got = record
			return nil
		})
		if err != nil || !got.Spelled.Equal(item.Item{{Name: "v", Value: item.String("1.10")}}) || got.Item.Get("v") != item.Number("1.1") {
			t.Errorf("%s: got %v, %v", content, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, func(content string) result {
		got := reading{content: content}.read()
		labelled := reading{content: content, labelField: "id", selects: "data"}.read()
		got.Rows = append(got.Rows, labelled.Rows...)
		return got
	}, a+"\n{\n"+b, `{"data":{"a":{"n":1.10}},"errors":[]}`, `{"Items":[{"id":{"s":"a"}}],"NextToken":"x"}`,
		`{"DataModel":[{"TableName":"T","TableData":[`+a+`]}]}`, `[{"PutRequest":{"Item":{"id":1e3,"v":{"$oid":""}}}}]`)
}

func TestAFailedPageIsNotPassedOver(t *testing.T) {
	const page = `{"data":[{"id":"a"}]}`
	check(t, []reading{
		{content: page + `{"error":"rate limited"}` + page, selects: "data", want: fails(`object 2 of the file lacks "data"`)},
		{content: page + `{"errorList":[{"id":"e"}]}`, selects: "data", want: fails("object 2")},
		{content: page + `{"orders":[{"id":"b"}]}`, selects: "data", want: rows(a)},
	})
}

func TestABadEscapeIsNotQuoted(t *testing.T) {
	for _, value := range []string{`x\ud83dSECRET`, `C:\uSECRET`} {
		got := reading{content: `[{"id":"` + value + `"}]`}.read()
		if printed := got.Err + strings.Join(got.Rows, ""); !strings.Contains(printed, "bad escape") || strings.Contains(printed, "SECR") {
			t.Errorf("%s gives %s", value, printed)
		}
	}
}

func TestABadByteIsNotCalledAFaultOfSyntax(t *testing.T) {
	for _, content := range []string{"{\"rows\":[\n{\"id\":\"\xff\"}]}", "[\n{\"id\":\"\xff\"}]"} {
		reading{content: content}.read().Expect(t, result{Err: "f:2: the bytes are not valid text"})
	}
}
