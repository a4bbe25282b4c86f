package source_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

func TestASheetGivesWhatItShowsWhereAStringIsAskedFor(t *testing.T) {
	one := func(cell any) files { return xlsxFile(sheet{"s", cells{{"id", "v"}, {"a", cell}}}) }
	zip, day, half := one(formatted{2139, "00000"}), one(formatted{47921, "dd.mm.yyyy"}), one(formatted{1.5, "# ?/?"})
	built := source.Input{DerivedFields: names{"d": "X#{v}"}}
	copied := source.Input{DerivedFields: names{"d": "{v}"}}
	checkReadings(t, map[string]reading{
		"declared":           {files: one(formatted{21391234, `00000\-0000`}), schema: names{"v": "string"}, rows: list{`id="a" v="02139-1234"`}},
		"a key":              {files: xlsxFile(sheet{"s", cells{{"id"}, {formatted{1.1, "0.00"}}}}), rows: list{`id="1.10"`}},
		"a placeholder":      {files: zip, input: built, rows: list{`d="X#02139" id="a" v=2139`}},
		"a number's copy":    {files: one(formatted{0.255, "0%"}), input: copied, schema: names{"d": "number"}, rows: list{`d=0.255 id="a" v=0.255`}},
		"a date":             {files: day, input: built, rows: list{`d="X#14.03.2031" id="a" v="2031-03-14"`}},
		"a date as a key":    {files: day, target: keyed(text("id"), text("v")), rows: list{`id="a" v="2031-03-14"`}},
		"a date as a string": {files: day, schema: names{"v": "string"}, rows: list{`id="a" v="14.03.2031"`}},
		"a declared date":    {files: day, input: built, schema: names{"v": "date"}, rows: list{`d="X#2031-03-14" id="a" v="2031-03-14"`}},
		"a date's copy":      {files: one(formatted{47921, "mmm"}), input: copied, schema: names{"d": "date"}, rows: list{`d="2031-03-14" id="a" v="2031-03-14"`}},
		"a fraction":         {files: half, rows: list{`id="a" v=1.5`}},
		"a fraction's text":  {files: half, input: built, bad: list{"not supported as text"}},
		"a zero is no null":  {files: one(formatted{0, `0;-0;"-"`}), input: withCSV(source.CSVOptions{NullValues: list{"-"}}), rows: list{`id="a" v=0`}},
		"above a footer": {
			files: xlsxFile(sheet{"s", cells{{"id"}, {formatted{1, "0.0"}}, {formatted{2, "0.00"}}, {"Total"}}}),
			input: withCSV(source.CSVOptions{FooterRows: new(1)}), rows: list{`id="1.0"`, `id="2.00"`},
		},
		"beside notes": {files: xlsxFile(sheet{"notes", cells{{"Read me"}}}, sheet{"s", cells{{"ID"}, {"a"}}}), rows: list{`id="a"`}},
	})
}

func TestAPlaceholderGivesANumberAsItsFileSpellsIt(t *testing.T) {
	type decimalRow struct {
		ID string `parquet:"id"`
		V  int64  `parquet:"V,decimal(2:18)"`
	}
	decimal := files{"p.parquet": parquetOf(decimalRow{"a", 110})}
	built, want := source.Input{DerivedFields: names{"d": "X#{v}"}}, list{`d="X#1.10" id="a" v=1.1`}
	checkReadings(t, map[string]reading{
		"JSON":              {files: jsonFile(`{"id":"a","V":1.10}`), input: built, rows: want},
		"YAML":              {files: yamlFile("id: a\nv: 1.10"), input: built, rows: want},
		"Parquet":           {files: decimal, input: built, rows: want},
		"Parquet, declared": {files: decimal, schema: names{"v": "string"}, rows: list{`id="a" v="1.10"`}},
		"a hash": {
			files: yamlFile("id: a\nv: 1234e56"), rows: list{`d="X#1234e56" id="a"`},
			input: source.Input{DerivedFields: built.DerivedFields, RemoveFields: list{"v"}},
		},
	})
}

func TestALabelCanBeTheKey(t *testing.T) {
	flags := yamlFile("checkout:\n  on: true\nsearch:\n  on: false\n")
	on := item.Map(item.Item{{Name: "on", Value: item.Bool(true)}})
	checkReadings(t, map[string]reading{
		"itself": {files: flags, input: source.Input{LabelField: "id"}, rows: list{`id="checkout" on=true`, `id="search" on=false`}},
		"in a placeholder": {
			files: flags, rows: list{`id="F#checkout" on=true`, `id="F#search" on=false`},
			input: source.Input{LabelField: "flag", DerivedFields: names{"id": "F#{flag}"}, RemoveFields: list{"flag"}},
		},
		"half of it": {
			files: yamlFile("flags:\n  a: {env: dev}\n"), input: source.Input{LabelField: "id"}, target: keyed(text("id"), text("env")), rows: list{`env="dev" id="a"`},
		},
		"a number": {files: yamlFile("404: {on: true}"), input: source.Input{LabelField: "id"}, target: keyed(number("id"), item.KeyAttr{}), rows: list{"id=404 on=true"}},
		"in items": {
			input: source.Input{LabelField: "id", Items: []source.Literal{{Label: `items["a"]`, InMap: true, MapKey: "a", Value: on}}}, rows: list{`id="a" on=true`},
		},
		"not without the argument": {files: flags, bad: list{"set `label_field`"}},
	})
}
