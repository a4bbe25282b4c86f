package source_test

import (
	"errors"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

func TestWhereLeavesRowsOutOfTheInput(t *testing.T) {
	where := func(text string) source.Input { return source.Input{Where: text} }
	inStock := where(`region == "EU" && stock > 0`)
	checkReadings(t, map[string]reading{
		"other rows cannot be bad": {
			files: csvFile("id,Region,stock,price\na,EU,1,\"1,5\"\n,US,SECRET,1.5\nc,EU,0,SECRET\nd,EU,,1"), schema: names{"stock": "number", "price": "number"},
			input: inStock, rows: list{`id="a" price=1.5 region="EU" stock=1`},
		},
		"a failure is a bad row":    {files: csvFile("id,region,stock\na,EU,SECRET"), input: inStock, bad: list{"id=a|p.csv:2: `where`: in `stock > 0`"}},
		"it must give a bool":       {files: jsonFile(`{"id":"a","n":1}`), input: where("n"), bad: list{"it gives a number"}},
		"a file is not empty by it": {files: csvFile("id,on\na,no"), input: where("on")},
		"a delete reads its columns": {
			files: csvFile("id,stock,x\na,1,\nb,0,"), schema: names{"stock": "number"}, target: deleting(), input: where("stock == 0"), rows: list{`id="b"`},
		},
		"a removed column": {files: csvFile("id,x\na,1\nb,2"), input: source.Input{Where: "x > 1", RemoveFields: list{"x"}}, rows: list{`id="b"`}},
		"a misspelt name":  {files: csvFile("id,region\na,EU"), input: where(`regoin != "EU"`), fails: "`where` reads \"regoin\", which no row has"},
		"a misspelt path":  {files: jsonFile(`{"id":"a","m":{"x":1}}`), input: where(`m.y != 1`), fails: "`where` reads \"m.y\", which no row has"},
		"a test for null":  {files: csvFile("id\na"), input: where(`gone == null || gone > 0`), rows: list{`id="a"`}, warnings: list{"gone"}},
		"a decimal comma": {
			files: csvFile("id;n\na;1.234"), input: source.Input{Where: "n > 1000", CSV: source.CSVOptions{DecimalSeparator: ","}}, rows: list{`id="a" n="1.234"`},
		},
		"many costly rows": {files: csvFile("id,n\n" + strings.Repeat("a,999999999\n", 20)), input: where(`indent(n, id) == ""`), fails: "p.csv:12: the expression takes more"},
	})
}

func TestAPlaceholderIsAColumnOrElseAnExpression(t *testing.T) {
	const decomposed = "e\u0301"
	checkReadings(t, map[string]reading{
		"keys below a title": {
			files: csvFile("Stock\n\nArticle No,Category\n42, Tools \n43,"), target: keyed(text("PK"), text("SK")),
			input: deriving(names{"PK": "CAT#{lower(trimspace(category))}", "SK": `{format("%06d", row["Article No"])}`}, "Article No", "category"),
			rows:  list{`PK="CAT#tools" SK="000042"`}, bad: list{`needs a value in "category"`},
		},
		"alone, it keeps its type": {
			files: csvFile("id,t\na,x y"), schema: names{"s": "string"},
			input: deriving(names{"n": "{length(t)}", "s": "{length(t)}", "set": `{toset(split(" ", t))}`, "m": `{ { b = "}" } }`, "on": "{true}"}, "t"),
			rows:  list{`id="a" m={b="}"} n=3 on=true s="3" set=<"x" "y">`},
		},
		"names that read as expressions": {
			files: csvFile("Title\n\nuser.id,max(t),a/b,2024,weight(kg),No. 1\n1,2,3,4,5,6"),
			input: deriving(names{"id": "{user.id}{max(t)}{a/b}{2024}{weight(kg)}{No. 1}"}, "user.id", "max(t)", "a/b", "2024", "weight(kg)", "No. 1"),
			rows:  list{`id="123456"`},
		},
		"such a name in wrapped DynamoDB JSON": {
			files: jsonFile(`{"v":1,"rows":[{"user.id":{"N":"1"}}]}`), input: deriving(names{"id": "{user.id}"}), rows: list{`id="1" user.id=1`},
		},
		"a key from a path": {
			files: jsonFile(`{"user":{"id":1},"l":[{"x":1}]}`), input: deriving(names{"id": "{user.id}"}, "l"), rows: list{`id="1" user={id=1}`},
		},
		"a key from either column": {files: csvFile("b\nx"), input: deriving(names{"id": "{coalesce(a, b)}"}, "b"), rows: list{`id="x"`}, warnings: list{`"a"`}},
		"in a delete":              {files: csvFile("a,b\nX,y"), target: deleting(), input: deriving(names{"id": "{k}", "k": "{lower(a)}", "z": "{c + 1}"}), rows: list{`id="x"`}},
		"a column that comes late": {files: jsonFile(`[{"id":"a"},{"id":"b","7":1}]`), input: deriving(names{"d": "{7}"}), fails: `write {row["7"]}`},
		"a number sign":            {files: csvFile("id,Order\na,1"), input: deriving(names{"d": "{Order #}"}), fails: `"Order #", which no row has`},
		"a misspelt function":      {files: csvFile("id\na"), input: deriving(names{"d": "{lowr(id)}"}), fails: `no function "lowr"`},
		"a failure":                {files: csvFile("id,n\na,SECRET"), input: deriving(names{"d": "{n * 2}"}), bad: list{"id=a|p.csv:2: column \"d\": in `n * 2`"}},
		"other text is not normalised": {
			files: jsonFile(`{"id":"a","m":{"x":"` + decomposed + `","y":1}}`), input: deriving(names{"m.y": "{m.y + 1}", "copy": "{m.x}"}),
			rows: list{`copy="` + decomposed + `" id="a" m={x="` + decomposed + `" y=2}`},
		},
	})
}

func TestValidationTellsExpressionsFromNames(t *testing.T) {
	for placeholder, want := range (names{
		"Price (EUR)": "", "5\" nail": "", "C++": "", "row": "", "e-mail": "", "a / b": "", "Done?": "",
		"weight(kg)": "warning", "price *": "warning",
		"lower(name": "error", `file("x")`: "error", "uuid()": "error", "a == ": "error", "row[a]": "error",
	}) {
		got := ""
		if warnings, err := deriving(names{"d": "{" + placeholder + "}"}).CheckReshaping(); err != nil {
			got = "error"
		} else if warnings != nil {
			got = "warning"
		}
		if got != want {
			t.Errorf("{%s} gave %q, want %q", placeholder, got, want)
		}
	}
}

func TestRenamingKeepsValuesAndTypes(t *testing.T) {
	renaming := func(fields names, removed ...string) source.Input {
		return source.Input{RenameFields: fields, RemoveFields: removed}
	}
	indexed := keyed(number("id"), item.KeyAttr{})
	indexed.TTLAttribute, indexed.KnownColumns = "ttl", list{"id", "n"}
	indexed.Layout.Indexes = map[string]item.Index{"i": {Partition: []item.KeyAttr{number("rank")}}}
	required := renaming(names{"a": "b"})
	required.RequiredFields = list{"a"}
	checkReadings(t, map[string]reading{
		"to what the table names": {
			files: csvFile("Title\n\nArticle No,r,until,count\n07,1,1970-01-02,3"), target: indexed, schema: names{"n": "number"},
			input: renaming(names{"article no": "id", "r": "rank", "until": "ttl", "count": "n"}), rows: list{"id=7 n=3 rank=1 ttl=86400"},
		},
		"a swap":              {files: jsonFile(`{"id":"a","x":1,"y":[2]}`), input: renaming(names{"x": "y", "y": "x"}), rows: list{`id="a" x=[2] y=1`}},
		"then removed":        {files: jsonFile(`{"id":"a","m":{"x":1,"y":2},"z":1}`), input: renaming(names{"m": "n", "z": "q"}, "n.x", "q"), rows: list{`id="a" n={y=2}`}},
		"required":            {files: csvFile("id,a\nx,1\ny,"), input: required, rows: list{`b="1" id="x"`}, bad: list{"`required_fields`"}},
		"onto another":        {files: csvFile("id,x,y\na,1,SECRET"), input: renaming(names{"x": "y"}), bad: list{`column "y": the row has it already`}},
		"two to one":          {files: csvFile("id"), input: renaming(names{"x": "z", "y": "z"}), fails: `gives both "x" and "y"`},
		"away from a key":     {files: csvFile("id"), input: renaming(names{"id": "z"}), fails: "which is a key"},
		"removed by old name": {files: csvFile("id"), input: renaming(names{"m": "n"}, "m.x"), fails: "use the new name"},
		"a name no row has":   {files: csvFile("id\na"), input: renaming(names{"x": "y"}), rows: list{`id="a"`}, warnings: list{"`rename_fields` names \"x\""}},
	})
}

func TestANameThatIsNoColumnIsAPath(t *testing.T) {
	checkReadings(t, map[string]reading{
		"building a map": {files: csvFile("id,c\na,x\nb,"), input: deriving(names{"at.city": "{c}", "all": "{try(at.city, 0)}"}, "c"), rows: list{`all="x" at={city="x"} id="a"`, `all=0 id="b"`}},
		"in lists": {
			files: jsonFile(`{"id":"a","l":[{"x":1,"y":2},{"X":3}],"p":[1,2]}`), input: deriving(names{"p[1]": "z"}, "l[*].x", "p[0]"), rows: list{`id="a" l=[{y=2} {}] p=["z"]`},
		},
		"a column":          {files: csvFile("id,a,a.b,a.c\nx,1,2,3"), input: deriving(names{"a.b": "y"}, "a.c"), rows: list{`a="1" a.b="y" id="x"`}},
		"a new column":      {files: csvFile("id\nx"), input: deriving(names{`row["a.b"]`: "y"}), rows: list{`a.b="y" id="x"`}},
		"a key":             {files: csvFile("id\nx"), target: keyed(text("a.b"), item.KeyAttr{}), input: deriving(names{"a.b": "{id}"}), rows: list{`a.b="x" id="x"`}},
		"a column now gone": {files: csvFile("id,Price\nx,1"), input: deriving(nil, "price.1"), rows: list{`Price="1" id="x"`}, warnings: list{"price.1"}},
		"a misspelt member": {files: jsonFile(`{"id":"a","m":{"x":1}}`), input: deriving(nil, "m.y"), fails: `"m.y", which no row has`},
		"a column that comes late": {
			files: jsonFile(`[{"id":"a"},{"id":"b","m.x":1}]`), input: deriving(names{"m.x": "1"}), fails: "is a path in the first rows",
		},
	})
}

func TestNothingPassesAMaskByMistake(t *testing.T) {
	masking := func(fields names, removed ...string) source.Input {
		in := deriving(fields, removed...)
		in.Where, in.PseudonymKey = `pseudonym(id) != ""`, "key"
		return in
	}
	email, street := names{"email": "{length(pseudonym(email))}"}, names{"at.street": "{length(pseudonym(at.street))}"}
	checkReadings(t, map[string]reading{
		"another case":          {files: csvFile("id,EMAIL\na,SECRET"), input: masking(email), rows: list{`email=36 id="a"`}},
		"both cases":            {files: jsonFile(`{"id":"a","email":"x","E Mail":"SECRET"}`), input: masking(email), bad: list{`column "E Mail" differs only in case`}},
		"both cases, removed":   {files: jsonFile(`{"id":"a","ssn":"x","SSN":"SECRET"}`), input: masking(nil, "ssn"), bad: list{`column "SSN" differs`}},
		"a constant":            {files: csvFile("id,Email\na,SECRET"), input: masking(names{"email": "none"}), bad: list{`column "Email" differs`}},
		"a constant, in schema": {files: csvFile("id,Email\na,SECRET"), schema: names{"Email": "string"}, input: masking(names{"email": "none"}), bad: list{"differs"}},
		"a copy by another case": {
			files: jsonFile(`{"id":"a","At":{"street":"SECRET"}}`), input: masking(names{"at.street": street["at.street"], "a": "{At.street}"}), fails: "which no row has",
		},
		"a misspelt field":     {files: csvFile("id,email"), input: masking(names{"emial": "{pseudonym(lower(email))}"}), fails: "the original would be written too"},
		"one from a loop":      {files: csvFile("id,l"), input: masking(names{"k": "{[for x in l : pseudonym(x)]}"}), fails: "the original would be written too"},
		"a misspelt source":    {files: csvFile("id,email\na,SECRET"), input: masking(names{"emial": `{try(pseudonym(emial), "")}`}), fails: "which no row has"},
		"a misspelt removal":   {files: csvFile("id,ssn\na,SECRET"), input: masking(nil, "snn"), fails: `"snn", which no row has`},
		"one that schema has":  {files: csvFile("id\na"), schema: names{"ssn": "string"}, input: masking(nil, "ssn"), rows: list{`id="a"`}, warnings: list{"ssn", "ssn"}},
		"other fields see it":  {files: csvFile("id,email\na,SECRET"), input: masking(names{"email": email["email"], "G": "E#{email}"}), rows: list{`G="E#36" email=36 id="a"`}},
		"they see a part":      {files: jsonFile(`{"id":"a","at":{"street":"SECRET"}}`), input: masking(names{"at.street": street["at.street"], "a": "{(at)}"}), rows: list{`a={street=36} at={street=36} id="a"`}},
		"members in any case":  {files: jsonFile(`{"id":"a","At":{"STREET":"SECRET","street":"x"}}`), input: masking(street), rows: list{`at={STREET=36 street=36} id="a"`}},
		"a misspelt path":      {files: jsonFile(`{"id":"a","at":{"stret":"SECRET"}}`), input: masking(street), fails: `"at.street", which no row has`},
		"a column of the name": {files: csvFile("id,at.street\na,SECRET"), input: masking(street), fails: `write row["at.street"]`},
		"a column and a path":  {files: jsonFile(`{"id":"a","m.x":"SECRET","m":{"x":"SECRET"}}`), input: masking(nil, "m.x"), rows: list{`id="a" m={}`}},
		"a path that does not fit": {
			files: jsonFile(`[{"id":"a","at":{"street":"x","zip":1}},{"id":"b","at":"SECRET"},{"id":"c","at":[{"street":"SECRET"}]},{"id":"d"}]`),
			input: masking(street, "at.zip"), rows: list{`at={street=36} id="a"`, `id="d"`}, bad: list{"does not fit the string", "does not fit the list"},
		},
		"no key": {files: csvFile("id,email"), input: deriving(email), fails: "`pseudonym_key`"},
	})
}

func TestPathsIntoOneListMeanTheElementsThatTheRowHas(t *testing.T) {
	phones := jsonFile(`{"id":"a","p":[null,"one","two"]}`)
	checkReadings(t, map[string]reading{
		"removed": {files: phones, input: source.Input{RemoveFields: list{"p[0]", "p[1]", "p[0]"}}, rows: list{`id="a" p=["two"]`}},
		"derived": {files: phones, input: source.Input{DerivedFields: names{"p[0]": "{upper(p[0])}", "p[1]": "{upper(p[1])}"}}, rows: list{`id="a" p=[null "ONE" "two"]`}},
	})
}

func TestAMaskedValueMustGoAsAWhole(t *testing.T) {
	for _, in := range []source.Input{
		{DerivedFields: names{"ids": "{[for c in contacts : pseudonym(c.email)]}"}, RemoveFields: list{"contacts[*].name"}},
		{DerivedFields: names{"a.hash": "{pseudonym(a)}"}},
	} {
		if _, err := in.CheckReshaping(); !errors.Is(err, source.ErrUnmasked) {
			t.Errorf("%v gives %v", in.DerivedFields, err)
		}
	}
}

func TestWhereNeedsItsColumnsInEveryHeaderAndForADeleteInSomeRow(t *testing.T) {
	two := files{"a.csv": "id,status\na,active", "b.csv": "id,state\nb,active"}
	checkReadings(t, map[string]reading{
		"one header lacks it": {files: two, input: source.Input{Files: list{"*.csv"}, Where: `status != "active"`}, fails: "b.csv:1: `where` reads"},
		"a test for null":     {files: jsonFile(`{"id":"a","login":1}`), input: source.Input{Where: "logn == null"}, target: deleting(), fails: "would hold of every row"},
	})
}
