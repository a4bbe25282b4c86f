package source_test

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"terraform-provider-dynamodb/internal/source"
)

type cells = [][]any

type sheet struct {
	name string
	rows cells
}

// formatted is a number under a format's code.
type formatted struct {
	number float64
	code   string
}

func workbookOf(sheets ...sheet) string {
	book := excelize.NewFile()
	must(0, book.SetSheetName("Sheet1", sheets[0].name))
	for _, sheet := range sheets {
		must(book.NewSheet(sheet.name))
		must(0, book.SetSheetVisible(sheet.name, sheet.name != "hidden"))
		for y, row := range sheet.rows {
			for x, value := range row {
				at := must(excelize.CoordinatesToCellName(x+1, y+1))
				if cell, isFormatted := value.(formatted); isFormatted {
					must(0, book.SetCellStyle(sheet.name, at, at, must(book.NewStyle(&excelize.Style{CustomNumFmt: &cell.code}))))
					value = cell.number
				}
				must(0, book.SetCellValue(sheet.name, at, value))
			}
		}
	}
	return must(book.WriteToBuffer()).String()
}

func xlsxFile(sheets ...sheet) files { return files{"p.xlsx": workbookOf(sheets...)} }

// rawWorkbook has one sheet, for cells that excelize does not write.
func rawWorkbook(properties string, sheet io.Reader) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range (files{
		"_rels/.rels":         `<Relationships><Relationship Type="x/officeDocument" Target="/book.xml"/></Relationships>`,
		"book.xml":            `<workbook><workbookPr ` + properties + `/><sheets><sheet name="s" r:id="1"/></sheets></workbook>`,
		"_rels/book.xml.rels": `<Relationships><Relationship Id="1" Type="x/worksheet" Target="s.xml"/><Relationship Type="x/styles" Target="f.xml"/></Relationships>`,
		"f.xml":               `<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`,
	}) {
		must(io.WriteString(must(archive.Create(name)), content))
	}
	must(io.Copy(must(archive.Create("s.xml")), sheet))
	must(0, archive.Close())
	return packed.String()
}

const rawSheetStart = `<worksheet><sheetData><row><c t="str"><v>id</v></c><c t="str"><v>v</v></c></row><row><c t="str"><v>a</v></c>`

func rawCell(properties, cell string) files {
	return files{"p.xlsx": rawWorkbook(properties, bytes.NewBufferString(rawSheetStart+cell+`</row></sheetData></worksheet>`))}
}

func TestCellsOfASheetKeepTheirTypes(t *testing.T) {
	for _, c := range []struct {
		cell           any
		declared, want string
	}{
		{cell: "00601", want: `"00601"`},
		{cell: true, want: "true"},
		{cell: 0.30000000000000004, want: "0.3"},
		{cell: int64(9007199254740993), want: "9007199254740993"},
		{cell: "a\r\nb", want: `"a\nb"`},
		{cell: formatted{0.25, "0%"}, want: "0.25"},
		{cell: formatted{3, `[Red]0.0" days"\h`}, want: "3"},
		{cell: formatted{45322, "dd/mm/yyyy"}, want: `"2024-01-31"`},
		{cell: formatted{59, "mmm"}, want: `"1900-02-28"`},
		{cell: formatted{0.4375, "h:mm AM/PM"}, want: `"10:30:00"`},
		{cell: formatted{1.0625, "[h]:mm"}, want: `"PT25H30M0S"`},
		{cell: time.Date(2024, 1, 31, 9, 30, 1, 0, time.UTC), want: `"2024-01-31T09:30:01"`},
		{cell: formatted{45322, "d-mmm-yy"}, declared: "epoch_seconds", want: "1706659200"},
		{cell: formatted{601, "00000"}, declared: "string", want: `"00601"`},
		{cell: "1.5", declared: "number", want: "1.5"},
		{cell: 1, declared: "bool", want: "true"},
		{cell: 5, declared: "set(number)", want: "<5>"},
	} {
		r := reading{files: xlsxFile(sheet{"s", cells{{"id", "v"}, {7, c.cell}}}), rows: list{`id="7" v=` + c.want}}
		if c.declared != "" {
			r.schema = names{"v": c.declared}
		}
		t.Run(c.want, r.check)
	}
}

func TestCellsAreReadAsOtherProgramsWriteThem(t *testing.T) {
	const failed = `<c t="e"><f>1/0</f><v>#N/A</v></c>`
	checkReadings(t, map[string]reading{
		"runs of text":       {files: rawCell("", `<c t="inlineStr"><is><r><rPr><b/></rPr><t>x_x0009_</t></r><r><t>y</t></r><rPh><t>z</t></rPh></is></c>`), rows: list{`id="a" v="x\ty"`}},
		"dates from 1904":    {files: rawCell(`date1904="1"`, `<c s="1"><v>1</v></c>`), rows: list{`id="a" v="1904-01-02"`}},
		"a formula's result": {files: rawCell("", `<c><f>1+1</f><v>2</v></c>`), rows: list{`id="a" v=2`}},
		"no result":          {files: rawCell("", `<c><f>1+1</f><v/></c>`), bad: list{`id=a|p.xlsx, sheet "s", row 2: column "v": the formula has no saved result`}},
		"an error":           {files: rawCell("", failed), bad: list{"list it in `csv.null_values`"}},
		"an expected error":  {files: rawCell("", failed), input: withCSV(source.CSVOptions{NullValues: list{"#N/A"}}), rows: list{`id="a"`}},
		"a cut sheet":        {files: files{"p.xlsx": rawWorkbook("", bytes.NewBufferString(rawSheetStart+"</row>"))}, fails: "a damaged one"},
		"not a workbook":     {files: files{"p.xlsx": "id\na\n"}, fails: "p.xlsx: not an xlsx workbook"},
		"a password":         {files: files{"p.xlsx": "\xd0\xcf\x11\xe0"}, fails: "has a password"},
	})
}

func TestASheetIsReadLikeCSV(t *testing.T) {
	checkReadings(t, map[string]reading{
		"titles and gaps": {
			files: xlsxFile(sheet{"s", cells{{"Stock"}, {}, {nil, "id", 2024}, {nil, "a"}, {}, {nil, "b", 1}, {nil, "c", 1, "SECRET"}}}),
			rows:  list{`id="a"`, `2024=1 id="b"`}, bad: list{`id=c|p.xlsx, sheet "s", row 7: column 4 has a value but no name`},
		},
		"csv options": {
			files: xlsxFile(sheet{"s", cells{{"a", "1,5"}, {"b", 2.5}, {"c"}}}), schema: names{"n": "number"},
			input: withCSV(source.CSVOptions{Columns: list{"id", "n"}, DecimalSeparator: ",", EmptyCells: "as_null"}),
			rows:  list{`id="a" n=1.5`, `id="b" n=2.5`, `id="c" n=null`},
		},
		"a key in another case": {files: xlsxFile(sheet{"s", cells{{"Id "}, {"a"}}}), rows: list{`id="a"`}},
	})
}

func TestSelectChoosesAmongSheets(t *testing.T) {
	a, b := cells{{"id"}, {"a"}}, cells{{"id"}, {"b"}}
	two := xlsxFile(sheet{"x", a}, sheet{"y", b})
	checkReadings(t, map[string]reading{
		"no choice":        {files: two, fails: "several sheets: \"x\", \"y\"; set `select`"},
		"by name":          {files: two, input: selecting("y"), rows: list{`id="b"`}},
		"all":              {files: two, input: selecting("*"), rows: list{`id="a"`, `id="b"`}},
		"the table's name": {files: xlsxFile(sheet{"x", a}, sheet{"Products", b}), rows: list{`id="b"`}},
		"the only one":     {files: xlsxFile(sheet{"empty", nil}, sheet{"hidden", a}, sheet{"y", b}), rows: list{`id="b"`}},
	})
}
