package source_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

func TestANameTakesTheSpellingOfAKeyOrAnArgument(t *testing.T) {
	type capitals struct {
		ID    string `parquet:"ID"`
		Price string `parquet:"PRICE"`
		Note  string `parquet:"Note "`
	}
	const object = `{"ID":1.10,"PRICE":"2","Note ":"x"}`
	for name, content := range (files{
		"p.csv": "ID,PRICE,Note \n1.10,2,x", "p.json": object, "labels.json": `{"1.10":` + object + "}", "p.yaml": "- " + object,
		"p.xlsx":     workbookOf(sheet{"s", cells{{"ID", "PRICE", "Note "}, {"1.10", 2, "x"}}}),
		"p.parquet":  parquetOf(capitals{"1.10", "2", "x"}),
		"typed.json": `{"Item":{"ID":{"S":"1.10"},"PRICE":{"N":"2"},"Note":{"S":"x"}}}`,
	}) {
		t.Run(name, reading{files: files{name: content}, schema: names{"price": "number"}, rows: list{`Note="x" id="1.10" price=2`}}.check)
	}
	indexed := byID()
	indexed.Layout.Indexes = map[string]item.Index{"by-group": {Partition: []item.KeyAttr{text("grp")}}}
	checkReadings(t, map[string]reading{
		"accents as macOS writes them": {files: csvFile("id,Cafe\u0301\na,1"), schema: names{"café": "number"}, rows: list{`café=1 id="a"`}},
		"an index's key":               {files: jsonFile(`{"id":"a","Grp":"x"}`), target: indexed, rows: list{`grp="x" id="a"`}},
		"an export stays exact":        {files: jsonFile(`{"id":{"S":"a"},"Grp":{"S":"x"}," v":{"S":"y"}}`), target: indexed, rows: list{` v="y" Grp="x" id="a"`}},
		"a wrapper's own ID":           {files: jsonFile(`{"ID":"export","data":[{"id":"a"}]}`), rows: list{`id="a"`}},
		"two columns for one name":     {files: csvFile("ID,Id\na,b"), fails: `the header has "id" twice, in columns 1 and 2`},
		"two members for one name":     {files: jsonFile(`{"id":"a","v":1,"v ":2}`), bad: list{`both "v" and "v " stand for the attribute "v"`}},
		"one column for two names":     {files: csvFile("id,AB\na,1"), schema: names{"ab": "number", "aB": "bool"}, fails: `"AB" could stand for any of "aB", "ab"`},
	})
}

func TestAColumnCannotChangeItsCaseUnnoticed(t *testing.T) {
	const renamed = `the column "NAME" differs only in case from "name", which the load had before`
	before := byID()
	before.KnownColumns = list{"id", "name"}
	checkReadings(t, map[string]reading{
		"in a header":       {files: csvFile("ID,NAME\na,x"), target: before, fails: renamed},
		"in a later object": {files: jsonFile(`[{"id":"a","name":"x"},{"id":"b","NAME":"y"}]`), target: before, fails: renamed},
		"the old spelling":  {files: csvFile("id,NAME\na,x"), target: before, schema: names{"name": "string"}, rows: list{`id="a" name="x"`}},
		"the new one":       {files: csvFile("id,NAME\na,x"), target: before, schema: names{"NAME": "string"}, rows: list{`NAME="x" id="a"`}},
		"one more column":   {files: csvFile("id,name,NAME\na,x,y"), target: before, rows: list{`NAME="y" id="a" name="x"`}},
	})
}

func TestAPlaceholderNeedsAColumn(t *testing.T) {
	team := deriving(names{"G": "TEAM#{team}"})
	unset := literals(must(item.ParseJSON(`{"id":"a"}`)))
	unset.DerivedFields, unset.Items[0].Nulls = team.DerivedFields, list{"team"}
	checkReadings(t, map[string]reading{
		"a renamed column": {files: csvFile("id,squad\na,x"), input: team, fails: "`derived_fields` builds \"G\" from \"team\", which no row has"},
		"in one file of two": {
			files: files{"a.csv": "id,team\na,x", "b.csv": "id,squad\nb,x"}, input: team,
			rows: list{`G="TEAM#x" id="a" team="x"`, `id="b" squad="x"`}, warnings: list{`b.csv:1: the header lacks "team", so its rows get no "G"`},
		},
		"an empty one":    {files: csvFile("id,team\na,"), input: team, rows: list{`id="a"`}},
		"one row has it":  {files: jsonFile(`[{"id":"a"},{"id":"b","Team":"x"}]`), input: team, rows: list{`id="a"`, `G="TEAM#x" id="b" team="x"`}},
		"no rows":         {files: jsonFile(`[]`), input: team, empty: list{"p.json"}},
		"a null in items": {input: unset, rows: list{`id="a"`}},
	})
}

func TestAPlaceholderGivesANumberAsItIsWritten(t *testing.T) {
	version := deriving(names{"d": "V#{v}"})
	want := list{`d="V#1.10" id="a" v=1.1`}
	checkReadings(t, map[string]reading{
		"in CSV":         {files: csvFile("id,v\na, 1.10"), schema: names{"v": "number"}, input: version, rows: want},
		"in JSON":        {files: jsonFile(`{"id":"a","V":1.10}`), input: version, rows: want},
		"in an envelope": {files: jsonFile(`{"Item":{"id":"a","v":1.10}}`), input: version, rows: want},
		"in a string":    {files: jsonFile(`{"id":"a","v":"1.10"}`), schema: names{"v": "number"}, input: version, rows: want},
		"in YAML":        {files: yamlFile("- {id: a, v: 1.10}\n- {id: b, v: 2}"), input: version, rows: append(want, `d="V#2" id="b" v=2`)},
		"in a sheet":     {files: xlsxFile(sheet{"s", cells{{"id", "v"}, {"a", formatted{2139, "00000"}}}}), input: version, rows: list{`d="V#02139" id="a" v=2139`}},
		"a date is stored first": {
			files: csvFile("id,v\na,14 Mar 2031"), schema: names{"v": "date"}, input: version, rows: list{`d="V#2031-03-14" id="a" v="2031-03-14"`},
		},
	})
}

func TestTheTTLAttributeIsATimeInSeconds(t *testing.T) {
	expiring := byID()
	expiring.TTLAttribute = "ttl"
	checkReadings(t, map[string]reading{
		"in CSV":        {files: csvFile("id,TTL\na,1931212800\nb,2031-03-14\nc,"), target: expiring, rows: list{`id="a" ttl=1931212800`, `id="b" ttl=1931212800`, `id="c"`}},
		"in JSON":       {files: jsonFile(`{"id":"a","ttl":"14 Mar 2031"}`), target: expiring, rows: list{`id="a" ttl=1931212800`}},
		"derived":       {files: csvFile("id\n2031-03-14"), target: expiring, input: deriving(names{"ttl": "{id}"}), rows: list{`id="2031-03-14" ttl=1931212800`}},
		"milliseconds":  {files: jsonFile(`{"id":"a","ttl":1931212800000}`), target: expiring, bad: list{"milliseconds (the table's TTL attribute"}},
		"declared":      {files: csvFile("id,ttl\na,never"), target: expiring, schema: names{"ttl": "string"}, rows: list{`id="a" ttl="never"`}},
		"in an export":  {files: jsonFile(`{"id":{"S":"a"},"ttl":{"N":"5"}}`), target: expiring, rows: list{`id="a" ttl=5`}},
		"no row has it": {files: csvFile("id\na"), target: expiring, rows: list{`id="a"`}},
	})
}

func TestARowWithoutARequiredFieldIsBad(t *testing.T) {
	const lacks = "column \"v\": it has no value, and `required_fields` names it"
	required := source.Input{RequiredFields: list{"v"}}
	checkReadings(t, map[string]reading{
		"cells":    {files: csvFile("id,V\na,0\nb,\nc, "), input: required, rows: list{`id="a" v="0"`}, bad: list{"id=b|p.csv:3: " + lacks, lacks}},
		"objects":  {files: jsonFile(`[{"id":"a","v":false},{"id":"b","v":null},{"id":"c"}]`), input: required, rows: list{`id="a" v=false`}, bad: list{lacks, lacks}},
		"derived":  {files: csvFile("id,w\na,"), input: source.Input{RequiredFields: list{"v"}, DerivedFields: names{"v": "{w}"}}, bad: list{lacks}},
		"removed":  {files: csvFile("id,v\na,1\nb,"), input: source.Input{RequiredFields: list{"v"}, RemoveFields: list{"v"}}, rows: list{`id="a"`}, bad: list{lacks}},
		"a delete": {files: csvFile("id\na"), input: required, target: deleting(), rows: list{`id="a"`}},
	})
}

func TestABadRowTellsAllItsFaults(t *testing.T) {
	declared := names{"b": "bool", "n": "number"}
	const notBool, notNumber = `column "b": not a bool: write true, false, yes, no, t, f, y, n, 1 or 0`, `column "n": not a number: write it in digits, without a unit`
	checkReadings(t, map[string]reading{
		"cells": {
			files: csvFile("id,b,n\n,SECRET,SECRET"), schema: declared,
			bad: list{`|p.csv:2: column "id": the key is missing or empty; and ` + notBool + "; and " + notNumber + "; a mark for no value belongs in `csv.null_values`"},
		},
		"JSON has no null_values": {
			files: jsonFile(`{"id":"a","n":"SECRET","z":1e999}`), schema: names{"n": "number"}, bad: list{notNumber + `; and column "z": the number is outside`},
		},
	})
}
