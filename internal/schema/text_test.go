package schema_test

import (
	"strconv"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// expectTexts reads each text as the type. A wanted value has the form of conversion.want.
func expectTexts(t *testing.T, expr string, notation schema.Notation, wanted map[string]string) {
	t.Helper()
	for text, want := range wanted {
		conversion{expr: expr, from: text, want: want}.check(t, func(declared schema.Type) item.Value { return declared.FromText(text, notation) })
	}
}

func num(digits string) string { return `{"N":"` + digits + `"}` }

func str(text string) string { return `{"S":` + strconv.Quote(text) + `}` }

func strs(texts ...string) string {
	var members []string
	for _, text := range texts {
		members = append(members, str(text))
	}
	return `{"L":[` + strings.Join(members, ",") + `]}`
}

func TestNumbersLoadAsPeopleTypeThem(t *testing.T) {
	const unclear, none = "!the comma may mark decimals or thousands; set `csv.decimal_separator`", "!not a number"
	expectTexts(t, "number", schema.Notation{}, map[string]string{
		"1234,50": num("1234.5"), "1,234.50": num("1234.5"), "1.234,50": num("1234.5"), "1 234,50": num("1234.5"),
		"1\u202f234.5": num("1234.5"), "1\u00a0234": num("1234"), "1'234.5": num("1234.5"), "12,34,567": num("1234567"),
		"1,234,567": num("1234567"), "1.234.567": num("1234567"), "1.234": num("1.234"), "0,234": num("0.234"),
		"1234,567": num("1234.567"), "1,5E+03": num("1500"), "−7.25": num("-7.25"), "(1,234.50)": num("-1234.5"),
		"7,25-": num("-7.25"), "１２．５": num("12.5"), "−1.234": num("-1.234"),
		"1,234": unclear, "-12,345": unclear, "(1,234)": unclear,
		"1,2,3": none, "12 34": none, "1.234.5": none, "1,23.4": none, "1 234,567.8": none, "(-1)": none, "-1-": none,
		"$5": none, "5%": none, "-": none, "()": none, ",": none, "NaN": none, "1,5e200": "!outside DynamoDB's range",
	})
	expectTexts(t, "number", schema.Notation{DecimalSeparator: "."}, map[string]string{
		"1,234": num("1234"), "1.234": num("1.234"), "1,5": "!while `csv.decimal_separator` is \".\"",
	})
	expectTexts(t, "number", schema.Notation{DecimalSeparator: ","}, map[string]string{
		"1,234": num("1.234"), "1.234": num("1234"), "1 234": num("1234"), "19.99": "!while `csv.decimal_separator` is \",\"", "0.234": "!while",
	})
}

func TestANumberTellsItsConvention(t *testing.T) {
	for text, want := range map[string]schema.DecimalMarks{
		"1.5": {Point: true}, "1.234": {Point: true}, "1,234,567": {Point: true}, "1,5": {Comma: true}, "1.234.567": {Comma: true},
		"15": {}, "1 234": {}, "1,234": {}, "n.a.": {},
	} {
		var got schema.DecimalMarks
		schema.Number.FromText(text, schema.Notation{Seen: &got})
		if got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestBooleansHaveShortForms(t *testing.T) {
	const yes, no = `{"BOOL":true}`, `{"BOOL":false}`
	expectTexts(t, "bool", schema.Notation{}, map[string]string{"t": yes, "Y": yes, "F": no, "n": no, "x": "!not a bool"})
}

func TestDatesLoadAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{
		"2031-03-14", "2031/03/14", "2031.3.14", "2031年3月14日", "20310314", "2031-Mar-14", "14.03.2031", "14. 3. 2031", "14/03/2031",
		"3/14/2031", "14-03-2031", "14 Mar 2031", "14-MAR-2031", "14MAR2031", "14th March, 2031", "March 14, 2031", "Mar. 14th 2031",
		"Friday, March 14, 2031", "2031-03-14 00:00:00", "3/14/2031 12:00 AM", "2031-03-14T00:00:00+09:00",
	} {
		expectTexts(t, "date", schema.Notation{}, map[string]string{text: str("2031-03-14")})
	}
	const unclear = "!set `csv.date_order`"
	expectTexts(t, "date", schema.Notation{}, map[string]string{
		"01.02.2031": str("2031-02-01"), "5/05/2031": str("2031-05-05"), "1 Sept 2031": str("2031-09-01"),
		"01/02/2031": unclear, "1-2-2031": unclear, "03.14.2031": "!unless `csv.date_order` is mdy",
		"14/03/31": "!a year of four digits", "47921": "!a spreadsheet's count of days", "2031-03": "!not a date", "SECRET": "!not a date",
		"29.02.2031": "!no such date", "13/13/2031": "!no such date", "14 Foo 2031": "!no such date", "0000-01-01": "!no such date",
		"2031-03-145": "!not a time", "2031-03-14 09:30": "!declare the type `timestamp`",
	})
	expectTexts(t, "date", schema.Notation{DateOrder: schema.DayFirst}, map[string]string{
		"01/02/2031": str("2031-02-01"), "2031/01/02": str("2031-01-02"), "03/14/2031": "!while `csv.date_order` is dmy",
	})
	expectTexts(t, "date", schema.Notation{DateOrder: schema.MonthFirst}, map[string]string{
		"01/02/2031": str("2031-01-02"), "03.14.2031": str("2031-03-14"), "14/03/2031": "!while `csv.date_order` is mdy",
	})
	expectTexts(t, "epoch_seconds", schema.Notation{}, map[string]string{
		"14.03.2031": num("1931212800"), "14 Mar 2031 1:00 pm": num("1931259600"), "1931212800.0": num("1931212800"),
	})
}

func TestTimestampsAreInUTCAndOfOneWidth(t *testing.T) {
	at := func(clock string) string { return str("2031-03-14T" + clock + "Z") }
	expectTexts(t, "timestamp", schema.Notation{}, map[string]string{
		"2031-03-14": at("00:00:00.000000000"), "2031-03-14T09:30:20Z": at("09:30:20.000000000"),
		"2031-03-14 09:30:20.12": at("09:30:20.120000000"), "2031-03-15T00:30:00,123456789+01": at("23:30:00.123456789"),
		"20310314T093000Z": at("09:30:00.000000000"), "Fri, 14 Mar 2031 09:30:00 GMT": at("09:30:00.000000000"),
		"March 14, 2031 at 12:05\u202fPM": at("12:05:00.000000000"), "14.03.2031 9:30 -0330": at("13:00:00.000000000"),
		"2031-03-14 24:00": "!no such", "2031-03-14 13:00 pm": "!no such", "9999-12-31T23:00-02:00": "!no such",
		"2031-03-14 09:30 CST": "!not a time", "2031-03-14 9": "!not a time", "2031-03-14T09:30:00.0000000001Z": "!finer than a nanosecond",
	})
}

func TestMembersAreSplitWithRegardToQuotesAndBrackets(t *testing.T) {
	const brackets, quotes, separator = "!whether the brackets are part of a member", "!quotes are not closed", "!`csv.list_separator`"
	redBlue := strs("red", "blue")
	expectTexts(t, "list(string)", schema.Notation{}, map[string]string{
		"{red,blue}": redBlue, `{"red","blue"}`: redBlue, "[red, blue]": redBlue, "['red', 'blue']": redBlue,
		"{'red', 'blue'}": redBlue, "('red', 'blue',)": redBlue, `"red", 'blue'`: redBlue,
		"{}": strs(), "()": strs(), "set()": strs(), "{a,NULL}": `{"L":[{"S":"a"},{"NULL":true}]}`,
		`"Smith, J", "a;b", ""`: strs("Smith, J", "a;b", ""), `"5"" nail",x`: strs(`5" nail`, "x"), `{"a\"b\\","{c}"}`: strs(`a"b\`, "{c}"),
		`5" nail, 6" nail`: strs(`5" nail`, `6" nail`), `"Big" Al, 'tis`: strs(`"Big" Al`, "'tis"), "a,,b": strs("a", "", "b"),
		"(new) lamp, desk (oak)": strs("(new) lamp", "desk (oak)"), "<5,>10": strs("<5", ">10"),
		"{red,blue": brackets, "red,blue]": brackets, "(red,blue)": brackets, "<red,blue>": brackets, "{{a,b},{c}}": brackets,
		"{a},{b}": brackets, "ARRAY[a,b]": brackets, "desk (oak, ash)": brackets, "[a] b": brackets,
		`"red,blue`: quotes, `['red]`: quotes, `['a\nb']`: "!a backslash", `['red' 'blue']`: separator, `"a";"b"`: separator,
		`{"a":1}`: "!a map does not fit",
	})
	expectTexts(t, "list(string)", schema.Notation{ListSeparator: "|"}, map[string]string{
		"{red,blue}": redBlue, "{red|blue}": redBlue, `"a|b" | c,d|:)`: strs("a|b", "c,d", ":)"), "{red|blue": brackets,
	})
	expectTexts(t, "list(string)", schema.Notation{ListSeparator: " "}, map[string]string{`"a b"  c`: strs("a b", "c")})
	expectTexts(t, "set(number)", schema.Notation{}, map[string]string{
		"{2,1.5}": `{"NS":["1.5","2"]}`, "356,064": `{"NS":["64","356"]}`, "10 100 200": separator, "{}": "",
	})
	expectTexts(t, "list(map(number))", schema.Notation{ListSeparator: "|"}, map[string]string{
		`{"a":1}|{"b":2}`: `{"L":[{"M":{"a":{"N":"1"}}},{"M":{"b":{"N":"2"}}}]}`, `[{a}]`: "!not valid JSON",
	})
}

func TestDynamoDBJSONLoadsWhereOnlyThatReadingFits(t *testing.T) {
	const cell, asTyped, asPlain = `{"w":{"N":"2"}}`, `{"M":{"w":{"N":"2"}}}`, `{"M":{"w":{"M":{"N":{"S":"2"}}}}}`
	const unclear = "!set `csv.json_cells`"
	for expr, wanted := range map[string]map[string]string{
		"map(number)":        {cell: asTyped, asTyped: asTyped, `{"N":"2"}`: `{"M":{"N":{"N":"2"}}}`, `{"w":{"S":"SECRET"}}`: `!"v.w": not a number`},
		"object({w=number})": {cell: asTyped},
		"map(map(string))":   {cell: asPlain},
		"list(string)":       {`[{"S":"x"}]`: strs("x"), `{"L":[{"S":"x"}]}`: strs("x")},
		"set(string)":        {`{"SS":["x"]}`: `{"SS":["x"]}`},
		"number":             {`{"N":"2"}`: num("2")},
		"list(json)":         {`[{"S":"x"}]`: unclear},
		"json":               {cell: unclear, `[{"S":"x"}]`: unclear, `{"size":{"S":4}}`: `{"M":{"size":{"M":{"S":{"N":"4"}}}}}`},
	} {
		expectTexts(t, expr, schema.Notation{}, wanted)
	}
	expectTexts(t, "json", schema.Notation{JSONCells: schema.PlainJSON}, map[string]string{cell: asPlain})
	expectTexts(t, "json", schema.Notation{JSONCells: schema.DynamoDBJSON}, map[string]string{
		cell: asTyped, `[{"S":"x"}]`: strs("x"), "[]": strs(), `{"w":{"N":"2"},"h":3}`: `!"v.h": DynamoDB JSON needs`,
	})
}

// Text that loads has the declared type, and a scalar loads again as itself.
func FuzzFromText(f *testing.F) {
	for _, text := range []string{"1.234,5", "(1,234.5)", "14 Mar 2031 9:30 pm +01", "1/13/2031", `{"a\"",b}`, "('a',)", `[{"S":"x"}]`} {
		f.Add(text, "", false)
	}
	types := []schema.Type{
		schema.Number, schema.Bool, schema.Date, schema.Timestamp, schema.EpochSeconds,
		schema.List(schema.String), schema.List(schema.Set(schema.Number)), schema.Map(schema.Date),
	}
	widths := map[schema.Kind]int{schema.KindDate: 10, schema.KindTimestamp: 30}
	f.Fuzz(func(t *testing.T, text, separator string, european bool) {
		notation := schema.Notation{ListSeparator: separator}
		if european {
			notation.DecimalSeparator, notation.DateOrder = ",", schema.DayFirst
		}
		for _, declared := range types {
			value := declared.FromText(text, notation)
			switch {
			case value.Kind() == item.KindInvalid, value.Kind() == item.KindNull, value.Kind() == item.KindAbsent:
			case value.Kind() != declared.Stored():
				t.Fatalf("as %s it is a %s", declared, value.Kind())
			case widths[declared.Kind()] > 0 && len(value.Text()) != widths[declared.Kind()]:
				t.Fatalf("as %s it is %q", declared, value.Text())
			case value.Text() != "" && declared.Kind() != schema.KindEpochSeconds && !declared.FromText(value.Text(), schema.Notation{}).Equal(value):
				t.Fatalf("as %s it is %q, which reads differently", declared, value.Text())
			}
		}
	})
}

func TestTextThatOnlySeemsToBeAListOrAZoneIsRefused(t *testing.T) {
	const separator, quotes, timeRange = "!it is not clear what separates", "!a member's quotes", "!what follows the date may be a range"
	expectTexts(t, "list(number)", schema.Notation{}, map[string]string{
		"1,000": separator, "1,200, 2,500": separator, "100,200": `{"L":[{"N":"100"},{"N":"200"}]}`,
	})
	expectTexts(t, "list(string)", schema.Notation{}, map[string]string{
		"[u'a', u'b']": quotes, "“a, b”, c": quotes, "[1 2 3]": separator, "frozenset({'a'})": "!it is not clear whether the brackets",
	})
	expectTexts(t, "timestamp", schema.Notation{}, map[string]string{
		"2031-03-14 9:00-17:00": timeRange, "2031-03-14 9:00-11:00": timeRange, "2031-03-14 09:00-05:00": str("2031-03-14T14:00:00.000000000Z"),
	})
}
