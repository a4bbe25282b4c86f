package yaml

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/format/formattest"
	"terraform-provider-dynamodb/internal/format/json"
	"terraform-provider-dynamodb/internal/schema"
)

func read(content string, declared schema.Type) formattest.Result {
	var got formattest.Result
	options := json.Options{
		KeyColumns: []string{"id"}, TypeOf: schema.Object(map[string]schema.Type{"v": declared}).Member,
		IsNamed: func(string) bool { return false }, Warn: got.Warn,
	}
	return got.End(Read(formattest.Stream(content), options, got.Visit))
}

func TestAScalarHasOneReadingOrIsRefused(t *testing.T) {
	const unclear = "!declare it a `string` or a `number` in `schema`"
	var none schema.Type
	for _, c := range []struct {
		scalar   string
		declared schema.Type
		want     string
	}{
		{"1234e56", none, unclear},
		{"0e12345", none, unclear},
		{"[{x: 12E3}]", none, unclear},
		{"1234e56", schema.String, `{"S":"1234e56"}`},
		{"[1234e567]", schema.List(schema.String), `{"L":[{"S":"1234e567"}]}`},
		{"12e3", schema.Number, `{"N":"12000"}`},
		{"0123e45", none, `{"S":"0123e45"}`},
		{"[1e3, 1.5e3, 12e+3, 1e-3]", none, `{"L":[{"N":"1000"},{"N":"1500"},{"N":"12000"},{"N":"0.001"}]}`},
		{"[0123, 1_000, 0x1F, 0o17]", none, `{"L":[{"S":"0123"},{"S":"1_000"},{"S":"0x1F"},{"S":"0o17"}]}`},
		{"[no, on, 2031-03-14, 1:30]", none, `{"L":[{"S":"no"},{"S":"on"},{"S":"2031-03-14"},{"S":"1:30"}]}`},
		{"[1_000.5, -0x1F, 0o17, 0b11]", schema.List(schema.Number), `{"L":[{"N":"1000.5"},{"N":"-31"},{"N":"15"},{"N":"3"}]}`},
		{"{x: on, y: OFF}", schema.Map(schema.Bool), `{"M":{"x":{"BOOL":true},"y":{"BOOL":false}}}`},
		{".50", schema.String, `{"S":".50"}`},
		{".inf", none, "!NaN or infinity"},
		{".NaN", schema.String, `{"S":".NaN"}`},
		{"[!!int 0x1F, !!float 12e3, !!bool yes, !!null '']", none, `{"L":[{"N":"31"},{"N":"12000"},{"BOOL":true},{"NULL":true}]}`},
		{"!!int x", none, "!not a number"},
		{"!!bool x", none, "!does not fit its tag !!bool"},
		{"!!set {on, off}", none, `{"SS":["off","on"]}`},
	} {
		want := c.want
		if want[0] != '!' {
			want = `{"id":{"S":"a"},"v":` + want + "}"
		}
		t.Run(c.scalar, func(t *testing.T) {
			read("id: a\nv: "+c.scalar, c.declared).Expect(t, formattest.Result{Rows: []string{want}})
		})
	}
}

func TestATagThatIsNotUnderstoodIsRefused(t *testing.T) {
	for _, value := range []string{"!!omap [x: 1]", "!!python/object:x.Y {}", "!!python/name:x ''", "!!set [x]"} {
		read("id: a\nv: "+value, schema.Type{}).Expect(t, formattest.Result{Err: "f:2: the value has a tag that is not supported"})
	}
}

func TestANoBreakSpaceAfterAColonIsHintedAt(t *testing.T) {
	read("id:\u00a0a\nv: 1", schema.Type{}).Expect(t, formattest.Result{Err: "an ordinary space"})
}

func TestAByteOrderMarkIsOnlyTakenAtTheStart(t *testing.T) {
	read("\ufeffid: \"\\uFEFF\"", schema.Type{}).Expect(t, formattest.Result{Rows: []string{"{\"id\":{\"S\":\"\ufeff\"}}"}})
	for _, length := range []int{0, 4091, 4092} { // The longer lines split the mark between two reads.
		read("id: a\nv: "+strings.Repeat("x", length)+"\ufeff\nw: 1", schema.Type{}).Expect(t, formattest.Result{Err: "f:2: the line has an invisible byte-order mark"})
	}
}

func TestABinaryKeyTellsARow(t *testing.T) {
	read("id: !!binary AQI=\nl: [{}]", schema.Type{}).Expect(t, formattest.Result{Rows: []string{`{"id":{"B":"AQI="},"l":{"L":[{"M":{}}]}}`}})
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, func(content string) formattest.Result { return read(content, schema.List(schema.Number)) },
		"- &a {id: a, v: [0x1F, 12e3, .5]}\n- {<<: *a, id: b}\n", "a:\n  id: !!binary AQI=\n  s: !!set {x}\n---\nid: |\n  x\n")
}
