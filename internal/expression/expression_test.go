package expression_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
)

var settings = expression.Settings{Key: "a key for tests"}

func document(t testing.TB, text string) item.Value {
	t.Helper()
	value, err := item.ParseJSON(text)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func evaluate(text string, row item.Item) (item.Value, error) {
	parsed, err := expression.Parse(text, settings)
	if err != nil {
		return item.Value{}, err
	}
	value, err := parsed.Value(row)
	return value, errors.Join(err, value.Err())
}

const sampleRow = `{"name":" Ada ","n":7,"price":1.15,"cell":"12","flag":"TRUE","none":null,"Article No":42,"code":"${n}","pattern":"/./",
	"big":99999999999999999999999999999999999998,"tags":["b","a","b"],"at":"2031-03-14T10:00:00Z",
	"address":{"Street":"High St","zip":"02139"},"people":[{"age":3},{"age":40},{}]}`

func TestExpressionsGiveWhatTerraformWould(t *testing.T) {
	row := document(t, sampleRow).Members()
	for text, want := range map[string]string{
		`lower(trimspace(name))`:                                                         `"ada"`,
		`format("%06d-%s", row["Article No"], cell)`:                                     `"000042-12"`,
		`formatlist("%s%03d", tags, cell)`:                                               `["b012","a012","b012"]`,
		`"${n}/${price}%{if n > 1}s%{endif}"`:                                            `"7/1.15s"`,
		`"%{for tag in tags}${tag};%{endfor}"`:                                           `"b;a;b;"`,
		`n > 5 && cell <= 12 && flag ? "y" : "n"`:                                        `"y"`,
		`[cell == 12, flag == true, cell == "12.0", name != 0, tags == ["b", "a", "b"]]`: `[true,true,false,true,true]`,
		`[contains([11, 12], cell), contains(tags, "c"), index(tags, "a")]`:              `[true,false,1]`,
		`[address.street, address["zip"], tags[1], tags[n - 7], people[1].age]`:          `["High St","02139","a","b",40]`,
		`{for i, tag in distinct(tags) : tag => i if i > 0}`:                             `{"a":1}`,
		`[for person in people : person.age if person.age > 18]`:                         `[40]`,
		`people[*].age`: `[3,40,null]`,
		`merge(address, { zip = n, (cell) = 1 })`:                                              `{"Street":"High St","zip":7,"12":1}`,
		`[max([n, 9]...), sum([n, cell, price]), length(name), length(address), -n % 4]`:       `[9,20.15,5,2,-3]`,
		`[replace(name, "/A(.)/", "$1"), replace(name, " ", "_"), regex("[a-z]+", name)]`:      `[" da ","_Ada_","da"]`,
		`[regex("(\\d+)-(x)?", at), regex("(?P<y>\\d+)", at).y, regexall("0\\d", at)]`:         `[["2031",null],"2031",["03","03","00","00"]]`,
		`[formatdate("YYYY-MM", at), timeadd(at, "1h"), timecmp(at, at)]`:                      `["2031-03","2031-03-14T11:00:00Z",0]`,
		`[alltrue([flag == true]), anytrue([n < 0]), one([n]), lookup({ a = 1 }, tags[1], 0)]`: `[true,false,7,1]`,
		`[transpose({ x = tags }).a, matchkeys([1, 2, 3], tags, ["b"])]`:                       `[["x"],[1,3]]`,
		`jsondecode(jsonencode(address)).zip`:                                                  `"02139"`,
		`[startswith(name, " A"), base64encode(cell), substr(sha256(cell), 0, 6)]`:             `[true,"MTI=","6b51d4"]`,

		// Numbers are decimal.
		`big + 1`: `99999999999999999999999999999999999999`,
		`[floor(price * 100), price * 3 - 3.45, price + 0.05 == 1.2]`: `[115,0,true]`,
		`length(tags) / 9`: `0.33333333333333333333333333333333333333`,
		`pow(10, n + 23)`:  `1e30`,

		// A missing attribute is null, and so is all that needs it.
		`[missing, lower(none), missing + 1, "a${missing}", address.no.more, tags[9], join("", [name, missing])]`: `[null,null,null,null,null,null,null]`,
		`[missing > 0 ? 1 : 2, [for x in missing : x], missing[*].a, !missing, missing > 0 && n > 0]`:             `[null,null,null,null,null]`,
		`[missing > 0 || n > 0, name > 0 && n < 0, missing == null, missing != "a"]`:                              `[true,false,true,true]`,
		`[coalesce(lower(missing), "", cell), try(address.no, tonumber(name), n), can(missing), can(n)]`:          `["12",7,false,true]`,

		// A row's text is only ever text.
		`[upper(code), "${code}!", replace(name, pattern, "x"), replace(name, "/A/", code)]`: `["${N}","${n}!"," Ada "," ${n}da "]`,
	} {
		got, err := evaluate(text, row)
		if err != nil || !got.Equal(document(t, want)) {
			t.Errorf("%s gave %s, %v; want %s", text, item.Item{{Value: got}}.AppendDynamoDBJSON(nil), err, want)
		}
	}
}

// Keys are derived with these functions. If an update changes their results, the changelog has to say so.
func TestTextFollowsUnicode17(t *testing.T) {
	row := document(t, `{"name":"प्रिया"}`).Members()
	got, err := evaluate(`"${substr(name, 0, 1)} ${length(name)} ${upper("ƛ")}"`, row)
	if want := "प्रि 2 \uA7DC"; err != nil || got.Text() != want {
		t.Errorf("got %q and %v, want %q", got.Text(), err, want)
	}
}

func TestParseRefusesWhatNoRowCouldMend(t *testing.T) {
	for text, want := range map[string]string{
		`a ==`:                      "at character",
		`file("x")`:                 `no function "file"`,
		`timestamp()`:               `no function "timestamp"`,
		`lower(a, b)`:               "another number of arguments",
		`try()`:                     "another number of arguments",
		`a + "b"`:                   "number",
		`lower([1])`:                "a string is needed",
		`keys(row)`:                 "needs a column's name",
		`regex("(", a)`:             "missing closing",
		`replace(a, "/(/", "")`:     "missing closing",
		`format(a, 1)`:              "never used as a pattern",
		`regex("${a}+", b)`:         "never used as a pattern",
		`format("%s %s", a)`:        "more verbs",
		`a + 1e99999999`:            "range",
		`a + log(1, -1)`:            "does not accept these values",
		`a + 1 / 0`:                 "division by zero",
		`format("%999999999d", a)`:  "limit",
		`indent(999999999, "\n")`:   "limit",
		strings.Repeat("a+", 40000): "64 KB",
	} {
		if _, err := expression.Parse(text, settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gave %v, want %q", text, err, want)
		}
	}
}

func TestAnErrorQuotesNoValue(t *testing.T) {
	row := document(t, `{"s":"SECRET","m":{"SECRET":1},"l":["SECRET","SECRET"],"huge":"1e999999999"}`).Members().With("b", item.Binary([]byte("SECRET")))
	for _, text := range []string{
		`s + 1`, `tonumber(s)`, `tobool(s)`, `format("%d", s)`, `formatdate("YYYY", s)`, `timecmp(s, s)`, `parseint(s, 10)`, `jsondecode(s)`,
		`regex("x", s)`, `{for x in l : x => 1}`, `s ? 1 : 2`, `true ? m : l`, `"a${m}"`, `try(s + 1, s - 1)`, `max(s...)`, `tomap({ a = m, b = s })`,
		`jsonencode(b)`, `huge + 1`, `format("%f", huge)`, `formatlist("%d", [huge])`, `sum([huge])`, `jsondecode(huge)`,
	} {
		if _, err := evaluate(text, row); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s gave the error %v", text, err)
		}
	}
}

func TestWorkOnARowIsBounded(t *testing.T) {
	row := item.New([]item.Attr{
		{Name: "n", Value: item.Int(1000)},
		{Name: "text", Value: item.String(strings.Repeat("a", 300_000))},
		{Name: "digits", Value: item.String(strings.Repeat("1", 300_000))},
	})
	doubling := "text"
	for range 40 {
		doubling = fmt.Sprintf(`[for s in [%s] : "${s}${s}"][0]`, doubling)
	}
	for _, text := range []string{
		`[for a in range(n) : [for b in range(n) : [for c in range(n) : 1]]]`,
		`try([for a in range(n) : [for b in range(n) : tonumber(text)]], 1)`,
		`setproduct(range(n), range(n), range(n))`,
		`indent(n * n * n, text)`,
		`join(text, range(n))`,
		`replace(text, "a", text)`,
		`replace(text, "/a*b|a/", "")`,
		`regexall("a*b|a", text)`,
		`regex("(a|b){1000}c", text)`,
		`formatlist("%s%s", range(n), text)`,
		`formatlist("%1000000s", range(n))`,
		`format("` + strings.Repeat("%[1]s", 1000) + `", text)`,
		`split("", text)`,
		`distinct(concat(range(n), range(n), range(n), range(n)))`,
		`parseint(digits, 10)`,
		`trim(text, digits)`,
		doubling,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := evaluate(text, row)
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; !errors.Is(err, expression.ErrTooCostly) || allocated > 200 {
			t.Errorf("%.60s allocated %d MB and gave %v", text, allocated, err)
		}
	}
	if _, err := evaluate(`upper(replace(text, "/a+/", "b"))`, row); err != nil {
		t.Errorf("plain work on a large row: %v", err)
	}
}

func TestValuesSurviveAnExpression(t *testing.T) {
	itemtest.Check(t, func(t *rapid.T) {
		row := item.New([]item.Attr{{Name: "v", Value: itemtest.Value().Draw(t, "v")}, {Name: "n", Value: itemtest.Number().Draw(t, "n")}})
		for text, want := range map[string]item.Value{`row["v"]`: row.Get("v"), `n * 1 + 0`: row.Get("n"), `tonumber("${n}")`: row.Get("n")} {
			if got, err := evaluate(text, row); err != nil || !got.Equal(want) {
				t.Fatalf("%s gave %v, %v", text, got, err)
			}
		}
		if got, err := evaluate(`[v][0]`, row); err != nil || got.Kind() != row.Get("v").Kind() {
			t.Fatalf("got a %s, %v", got.Kind(), err)
		}
	})
}

func TestAPseudonymDependsOnTheValueAndTheKeyAlone(t *testing.T) {
	of := func(value item.Value) item.Value {
		got, err := evaluate("pseudonym(v)", item.Item{{Name: "v", Value: value}})
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	const pinned = "796145682279646774167113882894499111" // Tables hold pseudonyms, so they must be the same in every release.
	if text, number := of(item.String("7")), of(item.Number("7.0")); text != item.String(pinned) || number != item.Number(pinned) {
		t.Errorf("got %v and %v", text, number)
	}
	if of(item.String("8")).Text() == pinned || of(item.Binary([]byte("7"))).Kind() != item.KindBinary || of(item.Null()) != item.Null() {
		t.Error("another value has the same pseudonym, or one of another type")
	}
	if of(document(t, `{"a":1}`)) == of(document(t, `{"a":2}`)) {
		t.Error("two maps have one pseudonym")
	}
	other, _ := expression.Parse(`pseudonym("7")`, expression.Settings{Key: "another"})
	if got, _ := other.Value(nil); len(got.Text()) != len(pinned) || got.Text() == pinned {
		t.Errorf("another key gave %v", got)
	}
}

func TestTheKeyIsNeverPrinted(t *testing.T) {
	a, b := expression.Settings{Key: "SECRET-1"}, expression.Settings{Key: "SECRET-2"}
	encodedA, _ := json.Marshal(a)
	encodedB, _ := json.Marshal(b)
	if printed := fmt.Sprintf("%v %#v %q %s", a, a, a.Key, encodedA); strings.Contains(printed, "SECRET") || string(encodedA) == string(encodedB) {
		t.Errorf("got %s and %s", printed, encodedB)
	}
}

func FuzzNoExpressionPanics(f *testing.F) {
	for _, text := range []string{`people[*].age[n]`, `"%{for t in tags}${t}%{endfor}"`, `{(n) = toset(tags)[*].a}`, `max(none...)`, `row[null]`} {
		f.Add(text)
	}
	row := document(f, sampleRow).Members()
	f.Fuzz(func(_ *testing.T, text string) { _, _ = evaluate(text, row) })
}

func TestARowsResultDoesNotDependOnEarlierRows(t *testing.T) {
	const text = `jsonencode([a, b])`
	reused, _ := expression.Parse(text, settings)
	long := strings.Repeat("x", 200)
	for _, row := range []string{
		`{"a":"1"}`, `{"a":1}`, `{"b":1}`, `{"a":"1","b":""}`, `{"a":"","b":"1"}`, `{"a":[1]}`, `{"a":[2]}`, `{"a":"` + long + `1"}`, `{"a":"` + long + `2"}`, `{"a":"1"}`,
	} {
		want, _ := evaluate(text, document(t, row).Members())
		if got, err := reused.Value(document(t, row).Members()); err != nil || got != want {
			t.Errorf("%s gave %v, %v", row, got, err)
		}
	}
}
