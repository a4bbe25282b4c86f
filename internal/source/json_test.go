package source_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/source"
)

func jsonFile(content string) files { return files{"p.json": content} }

func selecting(name string) source.Input { return source.Input{Select: name} }

// The same two rows, plain as A and B, and typed as TA and TB.
var twoRows = strings.NewReplacer(
	"TA", `{"id":{"S":"a"},"n":{"N":"1"}}`, "TB", `{"id":{"S":"b"}}`, "<A>", `{"id":"a","n":1}`, "<B>", `{"id":"b"}`)

func TestEveryShapeGivesTheSameRowsAsJSONAndAsYAML(t *testing.T) {
	for name, shape := range map[string]string{
		"an array":             `[<A>, <B>]`,
		"lines":                "<A>\n\n<B>\n",
		"arrays in a row":      "[<A>]\n[<B>]",
		"typed, then plain":    `[TA, <B>]`,
		"export lines":         `{"Item":TA}` + "\n" + `{"Item":TB}`,
		"scan output":          `{"Items":[TA,TB],"Count":2,"LastEvaluatedKey":null,"ConsumedCapacity":null}`,
		"scan pages":           `{"Items":[TA],"LastEvaluatedKey":TA}` + "\n" + `{"Items":[]}` + "\n" + `{"Count":1,"Items":[TB]}`,
		"a batch request":      `{"Other":[{"PutRequest":{"Item":TA}},{"PutRequest":{"Item":TB}}]}`,
		"its whole input":      `{"RequestItems":{"products":[{"PutRequest":{"Item":TA}},{"PutRequest":{"Item":TB}}],"x":[TA]}}`,
		"bare requests":        `[{"PutRequest":{"Item":TA}},{"PutRequest":{"Item":TB}}]`,
		"a wrapper":            `{"version":2,"tags":["x"],"next":null,"data":[<A>,<B>],"meta":{"page":1}}`,
		"a wrapper's wrapper":  `{"result":{"data":[<A>,<B>]}}`,
		"labels":               `{"a":<A>,"b":<B>}`,
		"labels in a wrapper":  `{"version":2,"data":{"a":TA,"b":TB}}`,
		"a model":              `{"ModelName":"m","ModelMetadata":{},"DataModel":[{"TableName":"T","NonKeyAttributes":[{"AttributeName":"n"}],"TableData":[TA,TB]}]}`,
		"a model with facets":  `{"DataModel":[{"TableData":[TA],"TableFacets":[{"FacetName":"x","TableData":[TA]},{"TableData":[TB]}],"TableName":"T"}]}`,
		"one table of a model": `{"DataModel":[{"TableName":"x","TableData":[TB]},{"TableName":"Products","TableData":[TA,TB]}]}`,
	} {
		content, rows := twoRows.Replace(shape), list{`id="a" n=1`, `id="b"`}
		t.Run(name, reading{files: jsonFile(content), rows: rows}.check)
		t.Run(name+" in YAML", reading{files: files{"p.yml": strings.ReplaceAll(content, "\n", "\n---\n")}, rows: rows}.check)
	}
}

func TestARowIsNeverTakenForAWrapper(t *testing.T) {
	checkReadings(t, map[string]reading{
		"Item":            {files: jsonFile(`{"Item":{"id":"x"},"id":"a"}`), rows: list{`Item={id="x"} id="a"`}},
		"Items":           {files: jsonFile(`{"Items":[{"id":"x"}],"id":"a"}`), rows: list{`Items=[{id="x"}] id="a"`}, warnings: list{`to "Items"`}},
		"other objects":   {files: jsonFile(`{"o":{"id":"y"},"l":[{"id":"x"}],"id":"a"}`), input: selecting("."), rows: list{`id="a" l=[{id="x"}] o={id="y"}`}},
		"a typed one":     {files: jsonFile(`{"Item":{"S":"x"},"id":{"S":"a"}}`), rows: list{`Item="x" id="a"`}},
		"a member S":      {files: jsonFile(`{"id":"a","size":{"S":"small"}}`), rows: list{`id="a" size={S="small"}`}},
		"a change record": {files: jsonFile(`{"id":"a","Keys":{},"Metadata":{}}`), rows: list{`Keys={} Metadata={} id="a"`}},
		"without its key, among rows": {
			files: jsonFile(`{"l":[{"id":"x"}]}` + "\n" + `{"id":"b"}`), rows: list{`id="b"`}, bad: list{`|p.json:1: column "id": the key is missing`},
		},
		"all without their keys": {files: jsonFile(strings.Repeat(`{"v":1,"Items":[{"id":"x"}]}`+"\n", 2)), bad: list{"|p.json:1: ", "|p.json:2: "}},
		"with an empty list":     {files: jsonFile(`{"I D":"a","l":[]}`), bad: list{`"I D" differs from "id" only in case or spaces`}},
	})
}

func TestSelectChoosesAmongSetsOfRows(t *testing.T) {
	two := jsonFile(`{"x":[{"id":"a"}],"y":[{"id":"b"}]}`)
	checkReadings(t, map[string]reading{
		"no choice":           {files: two, fails: "p.json: the file has several sets of rows: \"x\", \"y\"; set `select`"},
		"by name":             {files: two, input: selecting("y"), rows: list{`id="b"`}},
		"all":                 {files: two, input: selecting("*"), rows: list{`id="a"`, `id="b"`}},
		"a wrong name":        {files: two, input: selecting("z"), fails: `"z", which is not one of the file's sets of rows: "x", "y"`},
		"the table's name":    {files: jsonFile(`{"x":[{"id":"a"}],"products":[{"id":"b"}]}`), rows: list{`id="b"`}},
		"the table's, empty":  {files: jsonFile(`{"x":[{"id":"a"}],"products":[]}`), empty: list{"p.json"}},
		"by path":             {files: jsonFile(`{"x":{"l":[{"id":"a"}]},"y":{"l":[{"id":"b"}]}}`), input: selecting("y.l"), rows: list{`id="b"`}},
		"inside rows":         {files: jsonFile(`{"id":"1"} {"id":"2","l":[{"id":"a"}]} {"id":"3"}`), input: selecting("l"), rows: list{`id="a"`}},
		"a file without sets": {files: jsonFile(`{"id":"a"} {"id":"b"}`), input: selecting("l"), rows: list{`id="a"`, `id="b"`}},
		"a row beside a set":  {files: jsonFile(`{"top":{"id":"x"},"l":[{"id":"a"}]}`), rows: list{`id="a"`}, warnings: list{`not "top" beside them`}},
		"empty ones":          {files: files{"a.json": "[]", "b.json": `{"Items":[],"Count":0}`, "c.json": "\n"}, empty: list{"a.json", "b.json", "c.json"}},
	})
}

func TestFormatsThatCouldBeMisreadAreRefusedByName(t *testing.T) {
	const put, remove = `{"PutRequest":{"Item":{"id":{"S":"a"}}}}`, `{"DeleteRequest":{"Key":{"id":{"S":"b"}}}}`
	checkReadings(t, map[string]reading{
		"Ion by its extension": {files: files{"p.ion.gz": gzipped("x")}, fails: "Amazon Ion"},
		"Ion by its marker":    {files: jsonFile(`$ion_1_0 {Item:{id:"a"}}`), fails: "Amazon Ion"},
		"Ion without a marker": {files: jsonFile(`{Item:{id:"a"}}`), fails: "Amazon Ion"},
		"an incremental export": {
			files: jsonFile(`{"Metadata":{},"Keys":{"id":{"S":"a"}},"NewImage":{"id":{"S":"a"}}}`), fails: "p.json:1: this is an incremental export",
		},
		"a DeleteRequest":      {files: jsonFile(`{"T":[` + put + ",\n" + remove + `]}`), fails: "p.json:2: a DeleteRequest can only be loaded with `action_on_data = \"delete\"`"},
		"but not for a delete": {files: jsonFile(`{"T":[` + remove + `]}`), target: deleting(), rows: list{`id="b"`}},
		"unless beside a put":  {files: jsonFile(`[` + put + "," + remove + `]`), target: deleting(), fails: "mixes PutRequest and DeleteRequest"},
	})
}

func TestJSONValuesKeepTheirTypes(t *testing.T) {
	checkReadings(t, map[string]reading{
		"an array is a list":     {files: jsonFile(`{"id":"a","v":["y","x","x"]}`), rows: list{`id="a" v=["y" "x" "x"]`}},
		"null, empty and absent": {files: jsonFile(`{"id":"a","n":null,"e":"","aws:rep:x":1}`), rows: list{`e="" id="a" n=null`}},
		"numbers are exact": {
			files: jsonFile(`[{"id":9007199254740992},{"id":9007199254740993,"v":0.12345678901234567890123},
				{"id":1.0,"v":` + strings.Repeat("1", 39) + `}]`),
			target: keyed(number("id"), item.KeyAttr{}),
			rows:   list{"id=9007199254740992", "id=9007199254740993 v=0.12345678901234567890123"},
			bad:    list{`id=1|p.json:2: column "v": the number has more than the 38 significant digits`},
		},
		"binary at every depth": {
			files: jsonFile(`{"id":{"S":"a"},"m":{"M":{"b":{"B":"AQI="}}},"s":{"BS":["AQI="]}}`), rows: list{`id="a" m={b=0x0102} s=<0x0102>`},
		},
		"sets lose repeats, and empty ones go": {
			files: jsonFile(`{"id":{"S":"a"},"e":{"SS":[]},"n":{"NS":["5.0","5","4"]},"d":{"L":[]}}`), schema: names{"d": "set(string)"}, rows: list{`id="a" n=<4 5>`},
		},
		"a number that becomes text keeps its spelling": {
			files: jsonFile(`{"id":1.10,"m":{"l":[2.50],"n":2.50}}`), schema: names{"m": "object({l=list(string)})"}, rows: list{`id="1.10" m={l=["2.50"] n=2.5}`},
		},
		"a key of another type": {
			files: jsonFile("{\"id\":true}\n{\"id\":{\"N\":\"1\"}}"),
			bad:   list{`|p.json:1: column "id": the key must be a string, not a bool`, "|p.json:2: column \"id\": the key must be a string, not a number"},
		},
		"a plain value among typed ones": {files: jsonFile(`{"id":{"S":"a"},"v":"SECRET"}`), bad: list{`id=a|p.json:1: column "v": DynamoDB JSON needs`}},
	})
}

func TestBrokenJSONSpoilsOneRowOnlyWhereThatIsSafe(t *testing.T) {
	const a, b = `{"id":"a"}` + "\n", `{"id":"b"}` + "\n"
	both := list{`id="a"`, `id="b"`}
	checkReadings(t, map[string]reading{
		"a bad line":       {files: jsonFile(a + `{"id":SECRET}` + "\n\n" + b + "{}"), rows: both, bad: list{"|p.json:2: not valid JSON: invalid character", "|p.json:5: "}},
		"a bad first line": {files: jsonFile(`{"l":[{}],"id":"x",}` + "\n" + a + b), rows: both, bad: list{"|p.json:1: not valid JSON"}},
		"lines cut short":  {files: jsonFile(a + `{"l":[` + "\n" + `{"v":` + "\n" + b), rows: both, bad: list{"|p.json:2: not valid JSON: it is cut short", "|p.json:3: "}},
		"a cut last line":  {files: jsonFile(a + b + `{"id":"SECRET`), rows: both, bad: list{"|p.json:3: not valid JSON: it is cut short"}},
		"a name twice":     {files: jsonFile(`[` + a + `,{"id":"x","id":"y"},` + b + `]`), rows: both, bad: list{`|p.json:2: the name "id" is there twice`}},
		"not an object":    {files: jsonFile(`[{"id":"a"},"SECRET",{"id":"b"}]`), rows: both, bad: list{"|p.json:1 (row 2 of the line): a row must be an object, not a string"}},

		"a broken object over lines": {files: jsonFile(a + "{\"l\": [\n  " + b), fails: "not valid JSON: it is cut short"},
		"a cut array":                {files: jsonFile("[" + a + "," + b), fails: "p.json:3: not valid JSON: it is cut short"},
		"a cut wrapper":              {files: jsonFile(`{"l":[` + a + "," + b + "]"), fails: "cut short"},
		"a trailing comma":           {files: jsonFile("[\n  {\"id\": \"a\"},\n]"), fails: "p.json:2: not valid JSON: invalid character ',' at start of value; remove the stray or trailing comma"},
		"a fault in a row":           {files: jsonFile("[{\n  \"id\": 'SECRET'\n}]"), fails: "p.json:2: not valid JSON: invalid character '\\'' at start of value; JSON needs double quotes (column 9)"},
	})
}

func TestAnExportOfAnyItemsIsReadBackExactly(t *testing.T) {
	itemtest.Check(t, func(rt *rapid.T) {
		items := rapid.SliceOfN(itemtest.Item(), 1, 3).Draw(rt, "items")
		envelope := rapid.SampledFrom([][2]string{{"", "\n"}, {`{"Item":`, "}\n"}}).Draw(rt, "envelope")
		var export []byte
		for i := range items {
			items[i] = items[i].With("id", item.String("a"))
			export = append(items[i].AppendDynamoDBJSON(append(export, envelope[0]...)), envelope[1]...)
		}
		rows, _, err := readAll(t, source.Input{Content: new(string(export)), Format: "json"}, byID())
		if err != nil || len(rows) != len(items) {
			rt.Fatalf("got %d rows, %v", len(rows), err)
		}
		for i, row := range rows {
			if !row.Item.Equal(items[i]) {
				rt.Fatalf("row %d is %s, %v", i, spellMembers(row.Item), row.Err)
			}
		}
	})
}
