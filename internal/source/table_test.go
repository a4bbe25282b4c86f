package source_test

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/source"
)

// checkTables reads each text, whose cells are parted by commas, as a CSV file and as a sheet.
func checkTables(t *testing.T, readings map[string]reading) {
	t.Helper()
	for name, r := range readings {
		t.Run(name+" in CSV", r.check)
		var rows cells
		for line := range strings.SplitSeq(r.files["p.csv"], "\n") {
			var row []any
			for cell := range strings.SplitSeq(line, ",") {
				row = append(row, cell)
			}
			rows = append(rows, row)
		}
		r.files = xlsxFile(sheet{"s", rows})
		t.Run(name+" in a sheet", r.check)
	}
}

func TestALineAboveTheHeaderIsATitleOrAnError(t *testing.T) {
	const sorted, couldBeRow = "alice,x\nbob,x\nid,v\njudy,x", "1: the line could be a row, but stands above the header"
	const wide = "id,v,w,x\na,1,2,3"
	wideRow := list{`id="a" v="1" w="2" x="3"`}
	headerAt := func(line int) source.Input { return withCSV(source.CSVOptions{HeaderRow: line}) }
	checkTables(t, map[string]reading{
		"a sorted file":           {files: csvFile(sorted), fails: "set `csv.header_row = 3`"},
		"the header's line":       {files: csvFile(sorted), input: headerAt(3), rows: list{`id="judy" v="x"`}},
		"another line":            {files: csvFile("Stock,May\nid,v\na,x"), input: headerAt(1), fails: `the columns found are "Stock", "May"`},
		"an empty line":           {files: csvFile("t\n\nid,v\na,x"), input: headerAt(2), fails: "`csv.header_row` is 2, but that line is empty"},
		"past the end":            {files: csvFile(sorted), input: headerAt(9), fails: "`csv.header_row` is 9"},
		"one sorted column":       {files: csvFile("alice\nid\njudy"), fails: couldBeRow},
		"the header sorted last":  {files: csvFile("alice\nid"), fails: couldBeRow},
		"a row with few values":   {files: csvFile("alice,x,,\n" + wide), fails: couldBeRow},
		"a row without its key":   {files: csvFile(",1,2,3\n" + wide), fails: couldBeRow},
		"a padded title":          {files: csvFile("Stock,,,\n" + wide), rows: wideRow, warnings: list{"1: the line is taken for a title"}},
		"rows have as little":     {files: csvFile("alice,,,\n" + wide + "\njudy,,,"), fails: couldBeRow},
		"a title that is set off": {files: csvFile("Stock,\n,\nid,v\na,"), rows: list{`id="a"`}},
		"details that are":        {files: csvFile("By,alice,,\n\n" + wide), rows: wideRow, warnings: list{"set `csv.header_row = 3` to confirm"}},
		"names of groups":         {files: csvFile(",Sizes,,Other\n" + wide), rows: wideRow},
		"no key of the right type": {
			files: csvFile("By,alice,,\nid,v,w,x\n1,,,"), target: keyed(number("id"), item.KeyAttr{}), rows: list{"id=1"},
		},
	})
}

func TestALastRowOfTotalsNeedsFooterRows(t *testing.T) {
	const total = "id,v\na,3\nTotal,3\n,\n"
	footer := func(rows int) source.Input { return withCSV(source.CSVOptions{FooterRows: &rows}) }
	readings := map[string]reading{
		"left out":          {files: csvFile(total), input: footer(1), rows: list{`id="a" v="3"`}},
		"kept":              {files: csvFile(total), input: footer(0), rows: list{`id="a" v="3"`, `id="Total" v="3"`}},
		"above a note":      {files: csvFile(total + "Printed today,"), fails: "3: the row reads like a total"},
		"with a short note": {files: csvFile(total + "Printed today"), input: footer(2), rows: list{`id="a" v="3"`}},
		"beside the key":    {files: csvFile("v,id\n3,a\nTotal,1"), fails: "`csv.footer_rows`"},
		"in the sort key":   {files: csvFile("id,v\na,total"), target: keyed(text("id"), text("v")), fails: "`csv.footer_rows`"},
		"in the middle":     {files: csvFile("id,v\ntotal,1\nb,2"), rows: list{`id="total" v="1"`, `id="b" v="2"`}},
		"in another column": {files: csvFile("id,v\na,Total"), rows: list{`id="a" v="Total"`}},
	}
	for _, label := range (list{"Total", " TOTALS: ", "Grand Total", "Sub-total", "Total (3 items)", "Total: 3", "Sum", "Average", "Summe", "合計", "(3 rows)"}) {
		readings[label] = reading{files: csvFile("id,v\na,3\n" + label + ",3"), fails: "3: the row reads like a total below the data; set `csv.footer_rows`"}
	}
	for _, key := range (list{"Total Recall", "Total 90", "total:sales", "totally", "Summer"}) {
		readings[key] = reading{files: csvFile("id,v\n" + key + ",3"), rows: list{`id="` + key + `" v="3"`}}
	}
	checkTables(t, readings)
}

func TestALineUnderTheHeaderIsNoItem(t *testing.T) {
	underlines := list{"2: the row only underlines the header"}
	checkReadings(t, map[string]reading{
		"Markdown":     {files: csvFile("| id | v |\n|:---|---|\n| a  | 1 |"), rows: list{`id="a" v="1"`}, bad: underlines},
		"sqlcmd":       {files: csvFile("id,v\n--,-\na,1"), rows: list{`id="a" v="1"`}, bad: underlines},
		"dashes alone": {files: csvFile("id,v\na,---\n---,-"), rows: list{`id="a" v="---"`, `id="---" v="-"`}},
	})
}

func TestAMergeConflictFailsTheFile(t *testing.T) {
	const conflict = ": the line marks a merge conflict"
	checkTables(t, map[string]reading{
		"one column":       {files: csvFile("id\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic"), fails: "2" + conflict},
		"several":          {files: csvFile("id,v\na,1\n=======\nb,2"), fails: "3" + conflict},
		"above the header": {files: csvFile("<<<<<<< HEAD\nid,v\na,1"), fails: "1" + conflict},
		"text like it":     {files: csvFile("id,v\n=======,<<<<<<< x"), rows: list{`id="=======" v="<<<<<<< x"`}},
	})
}

func TestLinesThatOnlySeemToBeTitlesOrRowsAreRefused(t *testing.T) {
	const couldBeRow, anotherHeader, total = "the line could be a row", "looks like another header", "reads like a total"
	hiding := byID()
	hiding.HidesKeys = true
	checkReadings(t, map[string]reading{
		"a short row above the header": {files: csvFile("alice,x\nid,v,w\njudy,x,y"), fails: couldBeRow},
		"a long row above the header":  {files: csvFile("alice,Smith, J\nid,v\njudy,x"), fails: couldBeRow},
		"a title with a comma":         {files: csvFile("Stock, May\nid,v,w\na,1,2"), rows: list{`id="a" v="1" w="2"`}},
		"details that name the key":    {files: csvFile("ID,4711\nDate,today\n\nid,v\na,x"), fails: "set `csv.header_row = 4`"},
		"a header in another order":    {files: csvFile("id,v,w\na,1,2\nw,id,v\n2,b,1"), fails: anotherHeader},
		"a row about the key":          {files: csvFile("id,v\nid,text"), rows: list{`id="id" v="text"`}},
		"a total with a unit":          {files: csvFile("id,v\na,1\nGrand Total (EUR),1"), fails: total},
		"a total above a note":         {files: csvFile("id,v\na,1\nTotal,1\nPrices in EUR,"), fails: total},
		"joined files":                 {files: csvFile("id,v\n\ufeffa,1"), rows: list{`id="a" v="1"`}},
		"a token in the first line":    {files: csvFile("ghp_aBcDeFgHiJ,x"), fails: "does not look like a header"},
		"hidden keys":                  {files: csvFile("alice,x"), target: hiding, fails: "`show_keys = true` would list"},
	})
}
