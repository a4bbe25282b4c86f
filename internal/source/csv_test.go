package source_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/source"
)

func csvFile(content string) files { return files{"p.csv": content} }

func withCSV(options source.CSVOptions) source.Input { return source.Input{CSV: options} }

func TestCSVGivesTheSameRowsHoweverItIsSaved(t *testing.T) {
	for name, content := range map[string]string{
		"commas":                  "id,v\na,x\nb,y\n",
		"semicolons":              "id;v\na;x\nb;y\n",
		"tabs":                    "id\tv\na\tx\nb\ty\n",
		"pipes":                   "v|id\nx|a\ny|b\n",
		"CRLF and a mark":         "\xef\xbb\xbfid,v\r\na,x\r\nb,y\r\n",
		"CR":                      "id,v\ra,x\rb,y\r",
		"no last line end":        "id,v\na,x\nb,y",
		"all quoted":              `"id";"v"` + "\n" + `"a"; "x" ` + "\n" + `"b";"y"`,
		"titles":                  "sep=;\n\"Stock, May\n\nAs of today\n\nid;v\na;x\nb;y\n",
		"a title like the key":    "ID\nid,v\na,x\nb,y\n",
		"capitals":                "ID,v\na,x\nb,y\n",
		"blanks around names":     "id ,\u00a0v \na,x\nb,y\n",
		"a space after each":      "id, v\na, x\nb,y\n",
		"aligned":                 "id  | v\na   | x\nb   | y\n",
		"sep=":                    "sep=:\nid:v\na:x\nb:y\n",
		"empty rows":              "\n,\nid,v\n\na,x\n,\n  \n,,,\nb,y\n\n",
		"empty columns":           ",id,v,\n,a,x,\n,b,y,\n",
		"a delimiter ends a row":  "id,v\na,x,\nb,y,\n",
		"replication's attribute": "id,v,aws:rep:updatetime\na,x,1\nb,y,2\n",
	} {
		t.Run(name, reading{files: csvFile(content), rows: list{`id="a" v="x"`, `id="b" v="y"`}}.check)
	}
}

func TestTheHeaderIsTheFirstRowWithTheKeyColumns(t *testing.T) {
	checkReadings(t, map[string]reading{
		"both keys are needed": {
			files: csvFile("id\nid,at\na,1\n"), target: keyed(text("id"), number("at")), rows: list{`at=1 id="a"`},
		},
		"other delimiters are text": {files: csvFile("id;a,b,c\nx;1,2|3\n"), rows: list{`a,b,c="1,2|3" id="x"`}},
		"one column of a tsv":       {files: files{"p.tsv": "id\na,b\n"}, rows: list{`id="a,b"`}},
		"a header over two lines":   {files: csvFile("\"net\nprice\",id\n1,a\n"), rows: list{"id=\"a\" net\nprice=\"1\""}},
		"a given delimiter":         {files: csvFile("id§v\na§x,y\n"), input: withCSV(source.CSVOptions{Delimiter: "§"}), rows: list{`id="a" v="x,y"`}},
		"none has them":             {files: csvFile("\nsku,v\na,SECRET\n"), fails: "p.csv:2: no header has the columns that the table's keys need: \"id\"; the columns found are \"sku\", \"v\"; set `csv.columns`"},
		"none is there":             {files: csvFile("a,SECRET-123\nb,y\n"), fails: "the line does not look like a header"},
		"a schema name with spaces": {
			files: csvFile("id,Unit Price\na,1\n"), schema: names{"unitprice": "number"},
			fails: "\"Unit Price\" differs only in case or spaces from \"unitprice\" in `schema`",
		},
		"a removed name in another case": {
			files: csvFile("id,Password\na,SECRET\n"), input: source.Input{RemoveFields: list{"password"}}, rows: list{`id="a"`},
		},
		"both spellings are there": {files: csvFile("id,ID\na,b\n"), rows: list{`ID="b" id="a"`}},
		"a space in one cell":      {files: csvFile("id,v\na, x\n"), rows: list{`id="a" v=" x"`}},
		"a space in the delimiter": {files: csvFile("id, v\na, x\n"), input: withCSV(source.CSVOptions{Delimiter: ", "}), rows: list{`id="a" v="x"`}},
		"a blank that is named":    {files: csvFile("id,v \na,x\n"), schema: names{"v ": "string"}, rows: list{`id="a" v ="x"`}},
		"a name twice":             {files: csvFile("id,v,v\na,1,2\n"), fails: `the header has "v" twice`},
		"an open quote":            {files: csvFile("id,\"v\na,1\n"), fails: "p.csv:1: a quoted cell starts in this row and is not closed"},
		"no name over a value":     {files: csvFile(",id\nSECRET,a\n"), bad: list{"id=a|p.csv:2: column 1 has a value but no name"}},
		"no name, removed":         {files: csvFile(",id\n0,a\n"), input: source.Input{RemoveFields: list{""}}, rows: list{`id="a"`}},
		"the header again":         {files: csvFile("id,v\nid,v\n"), bad: list{"|p.csv:2: the row repeats the header"}},
		"only a header":            {files: files{"a.csv": "id,v\n", "b.csv": " \n"}, empty: list{"a.csv", "b.csv"}},
	})
}

func TestColumnsNameAFileWithoutAHeader(t *testing.T) {
	named := withCSV(source.CSVOptions{Columns: list{"v", "id"}})
	checkReadings(t, map[string]reading{
		"they settle the delimiter": {files: csvFile("\n1,2,3;a\n4;b\n"), input: named, rows: list{`id="a" v="1,2,3"`, `id="b" v="4"`}},
		"two delimiters fit":        {files: csvFile("1,5;a\n"), input: named, fails: "set `csv.delimiter`"},
		"sep= settles it":           {files: csvFile("sep=;\n1,5;a\n"), input: named, rows: list{`id="a" v="1,5"`}},
		"sep= is no row":            {files: csvFile("sep=,\n1,a\n"), input: named, rows: list{`id="a" v="1"`}},
		"a space after each":        {files: csvFile("1, a\n"), input: named, rows: list{`id="a" v="1"`}},
		"there is a header":         {files: csvFile("V,ID\n"), input: named, bad: list{"the row repeats the header"}},
		"they replace it":           {files: csvFile("x,y\n1,a\n"), input: withCSV(source.CSVOptions{Columns: list{"v", "id"}, HeaderRow: 1}), rows: list{`id="a" v="1"`}},
		"too few of them":           {files: csvFile("a,SECRET\n"), input: withCSV(source.CSVOptions{Columns: list{"id"}}), bad: list{"`csv.columns` names 1"}},
		"a row of another width":    {files: csvFile("1,a,SECRET\n"), input: named, bad: list{"|p.csv:1: split at \",\", the row has 3 cell(s) and `csv.columns` names 2"}},
		"they lack the key":         {files: csvFile("1\n"), input: withCSV(source.CSVOptions{Columns: list{"v"}}), fails: "the columns \"v\" lack \"id\""},
	})
}

func TestNoCSVRowIsLostOrMergedSilently(t *testing.T) {
	checkReadings(t, map[string]reading{
		"a quote inside a cell is text": {files: csvFile("id,v\na,5\" nail\nb,6\"\n"), rows: list{`id="a" v="5\" nail"`, `id="b" v="6\""`}},
		"line ends in a cell become LF": {
			files: csvFile("id,v\r\na,\"1\r\n\r\n\"\"2\"\"\"\r\n,x\r\n"), rows: list{`id="a" v="1\n\n\"2\""`}, bad: list{"|p.csv:5: "},
		},
		"a quote that is never closed": {files: csvFile("id,v\na,\"SECRET\nb,y\n"), fails: "p.csv:2: a quoted cell starts in this row and is not closed"},
		"a quote that another closes":  {files: csvFile("id,v\na,\"x\nb,y\nc,\"z\"\n"), fails: "p.csv:2: a quoted cell starts"},
		"a ragged row over lines":      {files: csvFile("id,v\na,\"x\nb,\",y\"\n"), fails: "the row runs to line 3"},
		"text after a closing quote":   {files: csvFile("id,v\na,\"x\"SECRET\nb,y\n"), rows: list{`id="b" v="y"`}, bad: list{"|p.csv:2: text follows the closing quote"}},
		"too many cells":               {files: csvFile("id,v\na,x,SECRET\nb,y\n"), rows: list{`id="b" v="y"`}, bad: list{"|p.csv:2: split at \",\", the row has 3"}},
		"a cell pushed along":          {files: csvFile("id,v,w\na,x,\nb,y, z,\n"), rows: list{`id="a" v="x"`}, bad: list{"|p.csv:3: "}},
		"a last row cut short":         {files: csvFile("id,v,w\na,x,y\nb,x"), rows: list{`id="a" v="x" w="y"`}, bad: list{"the row is cut short"}},
	})
}

func TestQuotesHaveOneReadingOrAskForIt(t *testing.T) {
	const stray, escaped = "id\tv\na\t\"Open\nb\tMiddle\nc\tSingle 12\"\n", "id,v\n" + `a,"say \"hi\" now"`
	quote := func(mark string) source.Input { return withCSV(source.CSVOptions{Quote: &mark}) }
	checkReadings(t, map[string]reading{
		"lines that are rows": {files: csvFile(stray), fails: "p.csv:2: a quoted cell runs over lines that are each a whole row; set `csv.quote"},
		"without quotes":      {files: csvFile(stray), input: quote(""), rows: list{`id="a" v="\"Open"`, `id="b" v="Middle"`, `id="c" v="Single 12\""`}},
		"with quotes":         {files: csvFile(stray), input: quote(`"`), rows: list{`id="a" v="Open\nb\tMiddle\nc\tSingle 12"`}},
		"an address":          {files: csvFile("id,v\na,\"1 Main St\nSpringfield\"\n"), rows: list{`id="a" v="1 Main St\nSpringfield"`}},
		"single quotes":       {files: csvFile("'id','v'\n'a','it''s, \"x'"), input: quote("'"), rows: list{`id="a" v="it's, \"x"`}},
		"a backslash":         {files: csvFile(escaped), bad: list{"set `csv.escape`"}},
		"before a delimiter":  {files: csvFile("id,v\na,x\\,y"), bad: list{"set `csv.escape`"}},
		"as the escape":       {files: csvFile(escaped), input: withCSV(source.CSVOptions{Escape: `\`}), rows: list{`id="a" v="say \"hi\" now"`}},
	})
}

func TestAFileKeepsToOneDecimalMark(t *testing.T) {
	numbers := names{"n": "number", "m": "number"}
	const mixed = "id;n;m\na;1.234;1\nb;2;3\nc;4;1,5\n"
	checkReadings(t, map[string]reading{
		"commas": {files: csvFile("id;n;m\na;1234,50;1.234,5\n"), schema: numbers, rows: list{`id="a" m=1234.5 n=1234.5`}},
		"points": {files: csvFile("id,n,m\na,\"1,234.50\",2.5\n"), schema: numbers, rows: list{`id="a" m=2.5 n=1234.5`}},
		"both":   {files: csvFile(mixed), schema: numbers, fails: "p.csv:4: the numbers from p.csv:2 to here mix decimal points with decimal commas; set `csv.decimal_separator`"},
		"settled": {
			files: csvFile(mixed), schema: numbers, input: withCSV(source.CSVOptions{DecimalSeparator: ","}),
			rows: list{`id="a" m=1 n=1234`, `id="b" m=3 n=2`, `id="c" m=1.5 n=4`},
		},
		"one in each file": {files: files{"a.csv": "id;n\na;1,5", "b.csv": "id;m\nb;1.5"}, schema: numbers, rows: list{`id="a" n=1.5`, `id="b" m=1.5`}},
		"JSON has its own": {
			files: csvFile("id;n;l\na;1,5;[2.5]"), schema: names{"n": "number", "l": "list(number)"}, rows: list{`id="a" l=[2.5] n=1.5`},
		},
	})
}

func TestCellsAreTextUnlessDeclared(t *testing.T) {
	const blanks = "id,n,s\na,,\n"
	checkReadings(t, map[string]reading{
		"nothing is guessed": {files: csvFile("id,zip,c,b,s\n007,00601,NA,true, x \n"), rows: list{`b="true" c="NA" id="007" s=" x " zip="00601"`}},
		"keys take the table's types": {
			files: csvFile("n,b\n 1.0 ,AQI=\n"), target: keyed(number("n"), item.KeyAttr{Name: "b", Kind: item.KindBinary}), rows: list{"b=0x0102 n=1"},
		},
		"a wrong bool, and zeros": {
			files: csvFile("id,on,zip\na,True,00420\nb,SECRET,1\n"), schema: names{"on": "bool"},
			rows: list{`id="a" on=true zip="00420"`}, bad: list{`id=b|p.csv:3: column "on": not a bool`},
		},
		"separators": {
			files: csvFile("id;n;l\na;1,5;2,5|3\n"), schema: names{"n": "number", "l": "list(number)"},
			input: withCSV(source.CSVOptions{DecimalSeparator: ",", ListSeparator: "|"}), rows: list{`id="a" l=[2.5 3] n=1.5`},
		},
		"empty cells are omitted": {files: csvFile("id,n,s\na, ,\"\"\n"), schema: names{"n": "number"}, rows: list{`id="a"`}},
		"or null":                 {files: csvFile(blanks), schema: names{"n": "number"}, input: withCSV(source.CSVOptions{EmptyCells: "as_null"}), rows: list{`id="a" n=null s=null`}},
		"or empty strings":        {files: csvFile(blanks), schema: names{"n": "number"}, input: withCSV(source.CSVOptions{EmptyCells: "as_empty_string"}), rows: list{`id="a" s=""`}},
		"null values are empty cells": {
			files: csvFile("id,n,s,t\na, - ,NA,NAB\nNA,1,x,y\n"), schema: names{"n": "number"},
			input: withCSV(source.CSVOptions{NullValues: list{"NA", "-"}, EmptyCells: "as_null"}),
			rows:  list{`id="a" n=null s=null t="NAB"`}, bad: list{`|p.csv:3: column "id": the key is missing or empty`},
		},
	})
}

func TestWhateverACSVWriterWritesIsReadBack(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("a\"\n ,;|\té")), 1, 6, -1)
	itemtest.Check(t, func(rt *rapid.T) {
		cells := rapid.SliceOfN(cell, 1, 5).Draw(rt, "cells")
		var written strings.Builder
		writer := csv.NewWriter(&written)
		writer.Comma = rapid.RuneFrom([]rune(",;|\t")).Draw(rt, "delimiter")
		records := [][]string{{"v", "id", "w"}}
		for _, cell := range cells {
			records = append(records, list{cell, "k", cell})
		}
		if err := writer.WriteAll(records); err != nil {
			rt.Fatal(err)
		}
		rows, _, err := readAll(t, source.Input{Content: new(written.String()), Format: "csv", CSV: source.CSVOptions{Quote: new(`"`)}}, byID())
		if err != nil || len(rows) != len(cells) {
			rt.Fatalf("got %d rows, %v", len(rows), err)
		}
		for i, row := range rows {
			if want := item.String(cells[i]); row.Item.Get("v") != want || row.Item.Get("w") != want {
				rt.Fatalf("row %d is %s, %v", i, spellMembers(row.Item), row.Err)
			}
		}
	})
}
