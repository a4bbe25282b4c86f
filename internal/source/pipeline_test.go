package source_test

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

func deriving(fields names, removed ...string) source.Input {
	return source.Input{DerivedFields: fields, RemoveFields: removed}
}

func TestDerivedFieldsAreBuiltAndThenFieldsRemoved(t *testing.T) {
	singleTable := keyed(text("PK"), text("SK"))
	checkReadings(t, map[string]reading{
		"keys from a spreadsheet": {
			files: csvFile("Users\nid;team\n7;x\n8;\n;y"), target: singleTable,
			input: deriving(names{"PK": "USER#{id}", "SK": "PROFILE", "G": "{team}#{PK}"}, "id", "team"),
			rows:  list{`G="x#USER#7" PK="USER#7" SK="PROFILE"`, `PK="USER#8" SK="PROFILE"`},
			bad:   list{"|p.csv:5: column \"PK\": the key is missing or empty; `derived_fields` needs a value in \"id\""},
		},
		"from typed values": {
			files: jsonFile(`{"n":{"N":"1.50"},"t":{"BOOL":true},"b":{"B":"AQI="},"z":{"NULL":true}}`),
			input: deriving(names{"id": "{{{n}}}{t}{b}", "none": "x{z}"}, "n", "t", "b", "z"), rows: list{`id="{1.50}trueAQI="`},
		},
		"in place of a column": {
			files: csvFile("id\n07"), target: keyed(number("id"), item.KeyAttr{}), input: deriving(names{"id": "1{id}"}), rows: list{"id=107"},
		},
		"with a declared type": {
			files: csvFile("id;day;n\na;1970-01-02;1,5"), schema: names{"ttl": "epoch_seconds", "n": "number", "m": "number"},
			input: source.Input{DerivedFields: names{"ttl": "{day}T00:01Z", "m": "{n}"}, RemoveFields: list{"day"}, CSV: source.CSVOptions{DecimalSeparator: ","}},
			rows:  list{`id="a" m=1.5 n=1.5 ttl=86460`},
		},
		"from a list":                 {files: jsonFile(`{"id":"a","l":["SECRET"]}`), input: deriving(names{"d": "{l}"}), bad: list{`id=a|p.json:1: column "d": built from "l", a list`}},
		"from a bad value":            {files: csvFile("id,n\na,SECRET"), schema: names{"n": "number"}, input: deriving(names{"d": "{n}"}, "n"), bad: list{`built from "n": not a number`}},
		"a removed column may be bad": {files: jsonFile(`{"id":"a","n":1e999}`), input: deriving(nil, "n"), rows: list{`id="a"`}},
		"a key cannot be removed":     {files: csvFile("id\na"), input: deriving(nil, "id"), fails: "`remove_fields` names \"id\", which is a key"},
	})
}

func TestANameThatNoRowHasGetsAWarning(t *testing.T) {
	reading{
		files:  files{"a.csv": "id,x\na,1", "b.json": `[{"id":"b"},{"id":"c","y":2}]`},
		schema: names{"x": "number", "y": "string", "z": "bool"}, input: deriving(nil, "r"),
		rows:     list{`id="a" x=1`, `id="b"`, `id="c" y="2"`},
		warnings: list{"`remove_fields` names \"r\"", "`schema` names \"z\""},
	}.check(t)
}

func TestIndexKeysTakeTheTablesTypesOrAreLeftOut(t *testing.T) {
	indexed := byID()
	indexed.Layout.Indexes = map[string]item.Index{"by-group": {Partition: []item.KeyAttr{text("grp")}, Sort: []item.KeyAttr{number("rank")}}}
	checkReadings(t, map[string]reading{
		"cells": {
			files: csvFile("id,grp,rank\na,,\nb,01,02\nc,x,SECRET"), target: indexed, input: withCSV(source.CSVOptions{EmptyCells: "as_null"}),
			rows: list{`id="a"`, `grp="01" id="b" rank=2`}, bad: list{`id=c|p.csv:4: column "rank": not a number`},
		},
		"documents": {
			files: jsonFile(`[{"id":"a","grp":null,"rank":""},{"id":"b","grp":1,"rank":"2"},{"id":"c","grp":["SECRET"]}]`), target: indexed,
			rows: list{`id="a"`, `grp="1" id="b" rank=2`}, bad: list{`the key must be a string, not a list (a key of index "by-group")`},
		},
		"too long":             {files: csvFile("id,grp\na," + strings.Repeat("x", 2049)), target: indexed, bad: list{"the key takes 2049 bytes"}},
		"a conflicting schema": {files: csvFile("id\na"), target: indexed, schema: names{"rank": "string"}, fails: "`schema` declares \"rank\" as string, but the key of index \"by-group\" is a number"},
		"with the table's key": {files: csvFile("id\n1"), schema: names{"id": "number"}, fails: "but the table's key is a string"},
	})
}

func TestRowsOverDynamoDBsLimitsAreBad(t *testing.T) {
	fill := strings.Repeat("x", item.MaxSize-len("id"+"a"+"v"))
	checkReadings(t, map[string]reading{
		"size": {
			files: csvFile("id,v\na," + fill + "\nb,x" + fill), rows: list{`id="a" v="` + fill + `"`}, bad: list{"id=b|p.csv:3: the item takes 409601 bytes"},
		},
		"a sort key":   {files: csvFile("id,s\na," + fill[:1025]), target: keyed(text("id"), text("s")), bad: list{`|p.csv:2: column "s": the key takes 1025 bytes`}},
		"depth":        {files: csvFile("id,v\na," + strings.Repeat("[", 33) + strings.Repeat("]", 33)), schema: names{"v": "json"}, bad: list{"nested deeper"}},
		"a name":       {files: jsonFile(`{"id":"a","":1}`), bad: list{"id=a|p.json:1: an attribute has an empty name"}},
		"a header":     {files: csvFile("id," + fill[:65536] + "\na,1"), fails: "p.csv:1: an attribute name is longer"},
		"an empty key": {files: jsonFile(`{"id":""}`), bad: list{`|p.json:1: column "id": the key is empty`}},
	})
}

func TestADeleteReadsOnlyKeys(t *testing.T) {
	reading{
		files:  files{"a.csv": "id,n,N,x,x,\na,bad,1,2,3,4", "b.json": `{"id":"b","n":1e999,"":1}`},
		target: deleting(), schema: names{"n": "number", "unseen": "bool"}, rows: list{`id="a"`, `id="b"`},
	}.check(t)
}
