package xlsx

import (
	"cmp"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
)

// show returns what a cell gives where a string is asked for, or "!" and why it gives none.
func show(content cell) string {
	shown := item.String(content.text)
	if content.display.Format != nil {
		shown = content.display.Format.Show(content.display.Stored)
	}
	if err := cmp.Or(content.value.Err(), shown.Err()); err != nil {
		return "!" + err.Error()
	}
	return shown.Text()
}

func expectText(t *testing.T, what, got, want string) {
	t.Helper()
	if cause, isBad := strings.CutPrefix(want, "!"); got != want && (!isBad || !strings.Contains(got, cause)) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

const accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`

func TestANumberIsShownAsItsFormatSays(t *testing.T) {
	const phone, unsupported = `[<=9999999]###\-####;\(###\)\ ###\-####`, "!not supported as text"
	for _, c := range [][3]string{
		{"General", "4006381333931", "4006381333931"},
		{"@", "1.5", "1.5"},
		{"00000", "2139", "02139"},
		{"00000", "-21", "-00021"},
		{"00", "12345", "12345"},
		{`00000\-0000`, "21391234", "02139-1234"},
		{"000-00-0000", "1234567", "001-23-4567"},
		{`000\.000\.000\-00`, "1234567890", "012.345.678-90"},
		{`0#" "##" "##" "##" "##`, "612345678", "06 12 34 56 78"},
		{`"SKU-2030/A;"0000`, "7", "SKU-2030/A;0007"},
		{`\+0\ 000`, "1234", "+1 234"},
		{"0000000000000000000", "9007199254740993", "0009007199254740993"},
		{phone, "5551234", "555-1234"},
		{phone, "2125551234", "(212) 555-1234"},
		{`[<=99999]00000;00000\-0000`, "2139", "02139"},
		{`[>=1000000]0.0,,"M";[>=1000]0.0,"k";0`, "2450000", "2.5M"},
		{`[>=1000000]0.0,,"M";[>=1000]0.0,"k";0`, "1200", "1.2k"},
		{`[>=1000000]0.0,,"M";[>=1000]0.0,"k";0`, "-12", "-12"},
		{"0.00", "1.1000000000000001", "1.10"},
		{"0.00", "1.005", "1.01"},
		{"0.00", "-0.001", "0.00"},
		{"0.0#", "1.5", "1.5"},
		{"#.##", "0.5", ".5"},
		{".00", "12.5", "12.50"},
		{"?.??", "1.25", "1.25"},
		{"0", "2.5", "3"},
		{"#,##0.00", "-1234567.891", "-1,234,567.89"},
		{"#,##0", "999.5", "1,000"},
		{"0.0%", "0.07", "7.0%"},
		{"0.00E+00", "99999", "1.00E+05"},
		{"0.00E+00", "0.00123", "1.23E-03"},
		{"##0.0E+0", "12345", "12.3E+3"},
		{`#,##0.00\ [$€-407]`, "5", "5.00 €"},
		{`[$USD]\ 0;[Color10]\-0`, "-5", "-5"},
		{`General" kg"`, "1.25", "1.25 kg"},
		{`0.0" days"`, "3", "3.0 days"},
		{`0;[Red]\(0\)`, "-5", "(5)"},
		{`0;[Red]\(0\)`, "0", "0"},
		{`"yes";;"no"`, "0", "no"},
		{accounting, "1234.5", "$1,234.50"},
		{accounting, "-2", "$(2.00)"},
		{accounting, "0", "$-"},
		{";;;", "5", "!hides its value"},
		{"#", "0", "!hides its value"},
		{"# ?/?", "1.5", unsupported},
		{"[DBNum1]0", "1", unsupported},
	} {
		content := parseNumberFormat(c[0], calendar{}).numberCell(c[1])
		expectText(t, c[1]+" as "+c[0], show(content), c[2])
		if content.value.Kind() != item.KindNumber {
			t.Errorf("%s as %s is a %s", c[1], c[0], content.value.Kind())
		}
	}
}

func TestADateHasItsISOTextAndIsShownAsItsFormatSays(t *testing.T) {
	const noDate = "!holds neither"
	for _, c := range [][4]string{
		{"dd.mm.yyyy", "47921", "2031-03-14", "14.03.2031"},
		{`yyyy\-mm`, "47921", "2031-03-14", "2031-03"},
		{"YYYYMMDD", "47921", "2031-03-14", "20310314"},
		{`[$-409]dddd, mmmm\ d,\ yyyy;@`, "47921", "2031-03-14", "Friday, March 14, 2031"},
		{"yyyy年m月d日", "47921", "2031-03-14", "2031年3月14日"},
		{"m/d/yy h:mmAM/PM", "47921.5", "2031-03-14T12:00:00", "3/14/31 12:00PM"},
		{"hh:mm", "0.395833333333333", "09:30:00", "09:30"},
		{"mm:ss.0", "0.000711805555555556", "00:01:01.5", "01:01.5"},
		{"[h]:mm", "1.0625", "PT25H30M0S", "25:30"},
		{"[h]:mm", "-0.0625", "-PT1H30M0S", "-1:30"},
		{"d/m/yyyy", "-3650", "1890-01-01", "1/1/1890"},

		{builtInCode(14), "47921", "2031-03-14", "2031-03-14"},
		{builtInCode(22), "47921", "2031-03-14T00:00:00", "2031-03-14T00:00:00"},
		{`[$-x-sysdate]dddd\,\ mmmm\ dd\,\ yyyy`, "47921", "2031-03-14", "2031-03-14"},
		{"[$-407]d. mmmm yyyy", "47921", "2031-03-14", "2031-03-14"},
		{`[$-411]ggge"年"m"月"d"日"`, "47921", "2031-03-14", "2031-03-14"},
		{"yyyy-mm-dd h:mm:ss", "47921.25", "2031-03-14T06:00:00", "2031-03-14T06:00:00"},
		{"yyyy-mm-dd", "-1", "1899-12-29", "1899-12-29"},
		{"yyyy-mm-dd", "1", "1900-01-01", "1900-01-01"},
		{"yyyy-mm-dd", "61", "1900-03-01", "1900-03-01"},
		{"yyyy-mm-dd", "0", "0", noDate},
		{"yyyy-mm-dd", "60", "60", noDate},
		{"yyyy-mm-dd", "-700000", "-700000", noDate},
		{"yyyy-mm-dd", "20310314", "20310314", noDate},
	} {
		content := parseNumberFormat(c[0], calendar{}).numberCell(c[1])
		expectText(t, "the text of "+c[1]+" as "+c[0], content.text, c[2])
		expectText(t, c[1]+" as "+c[0], show(content), c[3])
	}
}

func TestADateStoredAsTextIsLikeAnyOther(t *testing.T) {
	content := parseNumberFormat("dd.mm.yyyy", calendar{}).isoCell("2031-03-14T00:00:00")
	expectText(t, "the text", content.text, "2031-03-14")
	expectText(t, "what is shown", show(content), "14.03.2031")
}

func TestTextIsShownWithItsFormatsLiterals(t *testing.T) {
	expectText(t, "a prefix", show(parseNumberFormat(`"ID-"@`, calendar{}).textCell("a")), "ID-a")
	expectText(t, "padding", show(parseNumberFormat(accounting, calendar{}).textCell("a")), "a")
}

func FuzzNumberFormat(f *testing.F) {
	for _, code := range []string{accounting, `[<=99]0.0,"k";##0.0E+0%`, "[$-409]d mmm yy h:mm:ss.00 A/P", "[h]:mm", `"x"@`} {
		f.Add(code, "-1234.5")
	}
	f.Fuzz(func(t *testing.T, code, stored string) {
		styled := parseNumberFormat(code, calendar{})
		show(styled.textCell(stored))
		show(styled.isoCell(stored))
		content := styled.numberCell(stored)
		show(content)
		if plain := generalFormat.numberCell(stored); !styled.isMoment() && content.value != plain.value {
			t.Errorf("the format changes the number from %v to %v", plain.value, content.value)
		}
	})
}
