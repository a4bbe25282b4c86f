package schema_test

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// conversion wants a value in DynamoDB JSON, nothing for the absent value, or a part
// of the error after "!".
type conversion struct {
	expr, from, want string
	notation         schema.Notation
}

func (c conversion) check(t *testing.T, convert func(schema.Type) item.Value) {
	t.Helper()
	declared, err := schema.Parse(c.expr)
	if err != nil {
		t.Fatal(err)
	}
	row := item.Item{}.With("v", convert(declared))
	cause, wantsError := strings.CutPrefix(c.want, "!")
	if err := row.Validate(); err != nil {
		if !wantsError || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q as %s: got %v, want %s", c.from, c.expr, err, c.want)
		}
		return
	}
	got := string(row.AppendDynamoDBJSON(nil))
	if got = strings.TrimPrefix(got[1:len(got)-1], `"v":`); got != c.want {
		t.Errorf("%q as %s: got %s, want %s", c.from, c.expr, got, c.want)
	}
}

func TestTextIsReadAsItsDeclaredTypeOrIsInvalid(t *testing.T) {
	comma, bar := schema.Notation{DecimalSeparator: ","}, schema.Notation{ListSeparator: "|"}
	for _, c := range []conversion{
		{expr: "string", from: " 007 ", want: `{"S":" 007 "}`},
		{expr: "number", from: " 1.50\u00a0", want: `{"N":"1.5"}`},
		{expr: "number", from: "SECRET", want: "!not a number"},
		{expr: "number", from: "", want: "!not a number"},
		{expr: "number", from: "1e200", want: "!outside DynamoDB's range"},
		{expr: "number", from: "1,5", notation: comma, want: `{"N":"1.5"}`},
		{expr: "list(bool)", from: "TRUE|Yes|1| false|nO|0", notation: bar, want: `{"L":[{"BOOL":true},{"BOOL":true},{"BOOL":true},{"BOOL":false},{"BOOL":false},{"BOOL":false}]}`},
		{expr: "bool", from: "SECRET", want: "!not a bool"},
		{expr: "binary", from: " AQI= ", want: `{"B":"AQI="}`},
		{expr: "binary", from: "SECRET!", want: "!not base64"},
		{expr: "epoch_seconds", from: "1970-01-02", want: `{"N":"86400"}`},
		{expr: "epoch_seconds", from: "1970-01-02 00:01", want: `{"N":"86460"}`},
		{expr: "epoch_seconds", from: "1970-01-02T01:30:01.9+0130", want: `{"N":"86401"}`},
		{expr: "epoch_seconds", from: "1900000000", want: `{"N":"1900000000"}`},
		{expr: "epoch_seconds", from: "1900000000000", want: "!milliseconds"},
		{expr: "epoch_seconds", from: "20300131", want: "!too small"},
		{expr: "epoch_seconds", from: "01/02/2030", want: "!`csv.date_order`"},
		{expr: "epoch_seconds", from: "2030-02-30", want: "!no such date"},
		{expr: "set(string)", from: "b| a|b|", notation: bar, want: `{"SS":["a","b"]}`},
		{expr: "set(string)", from: ` ["a|b", 1.10]`, notation: bar, want: `{"SS":["1.10","a|b"]}`},
		{expr: "set(string)", from: "[]", want: ""},
		{expr: "set(string)", from: "b c, a", want: `{"SS":["a","b c"]}`},
		{expr: "set(string)", from: "a;SECRET", want: "!`csv.list_separator`"},
		{expr: "set(number)", from: "1,5", notation: comma, want: "!`csv.list_separator`"},
		{expr: "set(string)", from: `["SECRET"|`, notation: bar, want: "!write a JSON array"},
		{expr: "set(number)", from: "2  1.0 1", notation: schema.Notation{ListSeparator: " "}, want: `{"NS":["1","2"]}`},
		{expr: "list(number)", from: "1||3", notation: bar, want: `!"v[1]": not a number`},
		{expr: "list(number)", from: "[1.5]", notation: comma, want: `{"L":[{"N":"1.5"}]}`},
		{expr: "map(number)", from: `{"a":"1"}`, want: `{"M":{"a":{"N":"1"}}}`},
		{expr: "map(number)", from: `"SECRET"`, want: "!a string does not fit the type map"},
		{expr: "json", from: `{"a":[1,null]}`, want: `{"M":{"a":{"L":[{"N":"1"},{"NULL":true}]}}}`},
		{expr: "json", from: `"1"`, want: `{"S":"1"}`},
		{expr: "json", from: "SECRET", want: "!not valid JSON"},
	} {
		c.check(t, func(declared schema.Type) item.Value { return declared.FromText(c.from, c.notation) })
	}
}

func TestConvertingNeverDropsAndNeverInventsANull(t *testing.T) {
	for _, c := range []conversion{
		{expr: "string", from: "1", want: `{"S":"1"}`},
		{expr: "string", from: "true", want: `{"S":"true"}`},
		{expr: "string", from: "[]", want: "!a list does not fit the type string"},
		{expr: "number", from: "null", want: `{"NULL":true}`},
		{expr: "number", from: "true", want: "!a bool does not fit"},
		{expr: "bool", from: "0", want: `{"BOOL":false}`},
		{expr: "bool", from: "2", want: "!not a bool"},
		{expr: "epoch_seconds", from: "0", want: `{"N":"0"}`},
		{expr: "epoch_seconds", from: "47515", want: "!too small"},
		{expr: "date", from: "20310314", want: `{"S":"2031-03-14"}`},
		{expr: "date", from: "47921", want: "!not a date"},
		{expr: "set(number)", from: `[2,"1",2]`, want: `{"NS":["1","2"]}`},
		{expr: "set(number)", from: `[1,null]`, want: "!not a null"},
		{expr: "list(string)", from: `{}`, want: "!a map does not fit"},
		{expr: "list(json)", from: `["a",null]`, want: `{"L":[{"S":"a"},{"NULL":true}]}`},
		{expr: "json", from: `"[]"`, want: `{"L":[]}`},
		{expr: "object({a=number,b=bool,e=set(string)})", from: `{"a":"1","e":[],"z":"1"}`, want: `{"M":{"a":{"N":"1"},"z":{"S":"1"}}}`},
		{expr: "object({l=list(object({n=number}))})", from: `{"l":[{},{"n":"SECRET"}]}`, want: `!"v.l[1].n": not a number`},
	} {
		value, err := item.ParseJSON(c.from)
		if err != nil {
			t.Fatal(err)
		}
		c.check(t, func(declared schema.Type) item.Value { return declared.Convert(value, c.notation) })
	}
}

func TestBinaryBecomesAStringOnlyIfItIsText(t *testing.T) {
	for _, c := range []conversion{{expr: "string", from: "é", want: `{"S":"é"}`}, {expr: "string", from: "\xe9", want: "!not UTF-8 text"}} {
		c.check(t, func(declared schema.Type) item.Value {
			return declared.Convert(item.Binary([]byte(c.from)), c.notation)
		})
	}
}
