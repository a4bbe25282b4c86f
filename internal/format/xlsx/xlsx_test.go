package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/format/formattest"
)

type result = formattest.Result

func rows(all ...string) result { return result{Rows: all} }

// read spells each row as its cells with commas between them. The key is id.
func read(content, selects string) result {
	var got result
	options := Options{
		Selection: format.Selection{Select: selects, Table: "products"}, Warn: got.Warn,
		IsHeader: func(row *format.Cells) bool { return slices.Contains(row.Text, "id") },
	}
	return got.End(Read(formattest.Stream(content), options, func(eachRow Sheet) error {
		return eachRow(func(row *format.Cells) error {
			text := strings.Join(row.Text, ",")
			for _, value := range row.Typed {
				if value.Err() != nil {
					text = "!" + value.Err().Error()
				}
			}
			got.Rows = append(got.Rows, text)
			return nil
		})
	}))
}

// book packs sheets named s0, s1 and so on. Style 1 is a date.
func book(properties string, sheets ...string) string {
	parts := map[string]string{
		"_rels/.rels": `<r><Relationship Type="x/officeDocument" Target="b"/></r>`,
		"f":           `<s><cellXfs><xf/><xf numFmtId="14"/></cellXfs></s>`,
	}
	index, links := "", `<Relationship Type="x/styles" Target="f"/>`
	for i, sheet := range sheets {
		name := fmt.Sprint("s", i)
		index += fmt.Sprintf(`<sheet name=%q id=%[1]q/>`, name)
		links += fmt.Sprintf(`<Relationship Id=%q Type="x/worksheet" Target=%[1]q/>`, name)
		parts[name] = "<worksheet>" + sheet + "</worksheet>"
	}
	parts["b"], parts["_rels/b.rels"] = "<b>"+properties+"<sheets>"+index+"</sheets></b>", "<r>"+links+"</r>"
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range parts {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name}) // Writing to memory does not fail.
		_, _ = io.WriteString(part, content)
	}
	_ = archive.Close()
	return packed.String()
}

// grid writes rows that are parted by "/", and merged ranges.
func grid(lines string, merged ...string) string {
	var sheet strings.Builder
	for line := range strings.SplitSeq(lines, "/") {
		sheet.WriteString(`<row><c t="str"><v>` + strings.ReplaceAll(line, ",", `</v></c><c t="str"><v>`) + "</v></c></row>")
	}
	for _, cells := range merged {
		fmt.Fprintf(&sheet, `<x:mergeCell ref=%q/>`, cells)
	}
	return sheet.String()
}

func TestEscapedCharactersAreWhole(t *testing.T) {
	read(book("", grid("_xD83D__xDC4D_,_xd83d__xdc4d__x0021_,_xD83D_,_x005F_xD83D_")), "").Expect(t, rows("👍,👍!,_xD83D_,_xD83D_"))
}

func TestAFormulaNeedsARealResult(t *testing.T) {
	const uncalculated, noResult = `<calcPr fullCalcOnLoad="1"/>`, "!no saved result"
	formula := func(properties, kind, value string) result {
		return read(book(properties, `<row><c t="`+kind+`"><f>A9</f>`+value+`</c><c><v>0</v></c></row>`), "")
	}
	read(formattest.File(t, "testdata/formula.xlsx"), "").Expect(t, rows("id,net,gross", noResult))
	formula(uncalculated, "str", "<v></v>").Expect(t, rows(noResult))
	formula("", "str", "").Expect(t, rows(noResult))
	formula(uncalculated, "n", "<v>12</v>").Expect(t, result{Rows: []string{"12,0"}, Warnings: []string{"may be out of date"}})
	formula("", "n", "<v>0</v>").Expect(t, rows("0,0"))
	formula("", "str", "<v></v>").Expect(t, rows(",0"))
}

func TestDatesBefore1900CountAsTheirWriterDoes(t *testing.T) {
	read(formattest.File(t, "testdata/1890.xlsx"), "").Expect(t, rows("id,born", "a,1890-01-01"))
	const xlsxWriter = `<fileVersion rupBuild="4505"/><calcPr fullCalcOnLoad="1"/>`
	read(book(xlsxWriter, `<row><c s="1"><v>-3651</v></c></row>`), "").Expect(t, rows("1890-01-01"))
	read(book(`<workbookPr date1904="1"/>`, `<row><c s="1"><v>-1</v></c></row>`), "").Expect(t, rows("1903-12-31"))
}

func TestCellsMergedDownwardsShareTheirValue(t *testing.T) {
	read(formattest.File(t, "testdata/merged.xlsx"), "").Expect(t, rows("country,id,n", "DE,a,1", "DE,b,1", "FR,c,1", "FR,d,1"))
	for name, c := range map[string]struct {
		sheet string
		want  result
	}{
		"in the last column":    {grid("id,v/a,x/b/c", "B2:B3"), rows("id,v", "a,x", "b,x", "c")},
		"over a hidden value":   {grid("id,v/a,x/b,old/c,/d,old", "B2:B3", "B4:B5"), rows("id,v", "a,x", "b,x", "c", "d,")},
		"whole rows":            {grid("id,v/a,x/,/b,y", "A2:A3", "B2:B3"), rows("id,v", "a,x", "b,y")},
		"in a title or header":  {grid("Stock/id,price/,net/a,1", "A1:B1", "A2:A3"), rows("Stock", "id,price", ",net", "a,1")},
		"across named columns":  {grid("id,v,w/a,x/Fruit", "B2:C2", "A3:C3"), rows("id,v,w", "!merged with one to its left", "!merged with one to its left")},
		"across, like its name": {grid("id,v,,w/a,x,,y/b,,,z", "B1:C1", "B2:C3"), rows("id,v,,w", "a,x,,y", "b,x,,z")},
	} {
		t.Run(name, func(t *testing.T) { read(book("", c.sheet), "").Expect(t, c.want) })
	}
}

func TestEveryMergeOfALongSheetIsFound(t *testing.T) {
	const pairs = 5000
	var merged []string
	for i := range pairs {
		merged = append(merged, fmt.Sprintf("B%d:B%d", 2*i+2, 2*i+3))
	}
	got := read(book("", grid("id,v"+strings.Repeat("/a,x/a", pairs), merged...)), "")
	if len(got.Rows) != 2*pairs+1 || slices.Contains(got.Rows, "a") {
		t.Errorf("got %d rows, of which row %d is not filled: %s", len(got.Rows), slices.Index(got.Rows, "a"), got.Err)
	}
}

func TestASheetWithoutTheKeyIsNoCandidate(t *testing.T) {
	data, notes := grid("Stock/id,name,price/a,x,1"), grid("Read me/Ask before you edit")
	want := rows("Stock", "id,name,price", "a,x,1")
	warned := result{Rows: want.Rows, Warnings: []string{`the sheet "s0" lacks the key columns`}}
	broken := grid("sku,name,price/b,y,2")

	read(book("", notes, data), "").Expect(t, want)
	meanings, archive := grid("column,meaning/id,the key/name,its name"), grid("id,reason/z,old")
	read(book("", meanings, data), "").Expect(t, want)
	read(book("", meanings, broken), "").Expect(t, result{Err: "several sheets"})
	read(book("", grid("Key,Product/id,name/a,x"), archive), "").Expect(t, result{Err: "several sheets"})
	read(book("", notes, data), "*").Expect(t, warned)
	read(book("", broken, data), "").Expect(t, warned)
	read(book("", broken, data), "*").Expect(t, rows(append([]string{"sku,name,price", "b,y,2"}, want.Rows...)...))
	read(book("", notes, data), "s0").Expect(t, rows("Read me", "Ask before you edit"))
	read(book("", grid("id"), data), "").Expect(t, result{Err: "several sheets"})
	read(book("", notes, broken), "").Expect(t, result{Err: "several sheets"})
}

func TestARowWithMoreCellsThanASheetHasColumnsIsDamage(t *testing.T) {
	row := func(cells int) string {
		return book("", "<row>"+strings.Repeat(`<c r="A1"><v>1</v></c>`, cells)+"</row>")
	}
	read(row(maxSheetColumns), "").Expect(t, rows("1"))
	read(row(maxSheetColumns+1), "").Expect(t, result{Err: "row 1: not an xlsx workbook"})
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, func(content string) result { return read(content, "") }, formattest.File(f, "testdata/merged.xlsx"))
}

// FuzzSheet gets past the archive's checksums, which stop most changes to a whole file.
func FuzzSheet(f *testing.F) {
	formattest.Fuzz(f, func(sheet string) result { return read(book("", sheet, grid("Notes")), "") },
		grid("id,v/a,_x0009_/b", "B2:C3"), `<row r="2"><c r="B2" s="1"><f/><v>1.5</v></c><c t="inlineStr"><is><r><t>id</t></r></is></c></row>`)
}

// A sheet of this many rows is parsed in several runs.
func longSheet(between string) (sheet string, want result) {
	var text strings.Builder
	for i := range 4000 {
		line := fmt.Sprint("row", i)
		text.WriteString(grid(line))
		if i > 1500 {
			text.WriteString(between)
		}
		want.Rows = append(want.Rows, line)
	}
	return text.String(), want
}

func TestAnEndTagThatIsOnlyTextCutsNoSheet(t *testing.T) {
	hidden := strings.Repeat(grid("hidden"), 10)
	for _, between := range []string{"", "<!--" + hidden + "-->", "<x><![CDATA[" + hidden + "]]></x>", "<?x " + hidden + "?>"} {
		sheet, want := longSheet(between)
		read(book("", sheet), "").Expect(t, want)
	}
}

func TestALongSheetThatIsDamagedIsAnError(t *testing.T) {
	sheet, _ := longSheet("")
	for damaged, place := range map[string]string{
		"<sheetData>" + sheet:                        "row 4000",
		strings.Replace(sheet, "row2500<", "&;<", 1): "row 2501",
	} {
		if got := read(book("", damaged), ""); !strings.Contains(got.Err, place+": not an xlsx workbook") {
			t.Errorf("the error is %q, want one at %s", got.Err, place)
		}
	}
}
