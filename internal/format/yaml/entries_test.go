package yaml

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"terraform-provider-dynamodb/internal/format"
)

// toJSON returns the JSON or else the error, and whether the library had to see a whole document.
func toJSON(text string, prepare func(*yamlText)) (result string, sawWhole bool) {
	y := newYAMLText(strings.NewReader(text), &format.Origin{Name: "f"}, func() {})
	prepare(y)
	converted, err := io.ReadAll(y)
	if err != nil {
		return "!" + err.Error(), true
	}
	return string(converted), y.loader != nil
}

// expectAsWhole reports whether the text was read by its entries.
func expectAsWhole(t *testing.T, text string, runBytes int) bool {
	t.Helper()
	want, _ := toJSON(text, func(y *yamlText) { y.loader, _ = yaml.NewLoader(y.text) })
	got, sawWhole := toJSON(text, func(y *yamlText) { y.writer.runBytes = runBytes })
	// Of two faults in different documents, the library's look ahead decides which it meets first.
	hasRivalFaults := strings.Contains(text, "\n---") && strings.HasPrefix(got, "!") && strings.HasPrefix(want, "!") && !hasOrdinaryLines(text)
	if strings.Contains(text, "?") {
		// The null of a "? key" without a value has no line of its own, and the library takes one from what follows.
		got, want = strings.ReplaceAll(got, "\n", ""), strings.ReplaceAll(want, "\n", "")
	}
	if got != want && !hasRivalFaults {
		t.Fatalf("%q:\n got %q\nwant %q", text, got, want)
	}
	return !sawWhole
}

type generator struct{ *rand.Rand }

func (g generator) pick(among ...string) string { return among[g.IntN(len(among))] }

func (g generator) value(indent string) string {
	if g.IntN(6) == 0 {
		return g.pick("&a x", "&a {k: 1}", "*a", "{<<: *a}", "!!set {x}", `"a\"b"`, "'it''s'", "|\n"+indent+"  - x\n", "|+\n"+indent+" k: x\n\n",
			">2-\n"+indent+"   # x", "a\n"+indent+" b", "\"a\n"+indent+"- b\"", "[a,\n"+indent+"k: b]", "\n"+indent+"  x")
	}
	return g.pick("", "a", "a b", "-1.50", "~", "on", "12:30", "a#b", "http://x/?a=[1],2", "é 日", `"a: b"`, `'# \'`, `""`, "[]", "[a, 'b', [1], ]", "{k: 1, \"l\": {}}")
}

func (g generator) block(indent string, depth int) (text string) {
	isSequence := g.IntN(2) == 0
	for range 1 + g.IntN(3) {
		start := "-"
		if !isSequence {
			start = g.pick("id", "k", "a b", `"q"`, "'<<'", "1", "id", "k") + ":"
		}
		switch shape := g.IntN(5); {
		case depth == 0 || shape < 2:
			text += indent + start + " " + g.value(indent) + g.pick("\n", "\n", "\n", " # c\n", " \n\n", "\n# c\n")
		case isSequence && shape < 4:
			text += indent + "- " + strings.TrimLeft(g.block(indent+"  ", depth-1), " ")
		default:
			text += indent + start + g.pick("\n", " # c\n") + g.block(indent+g.pick("", " ", "  ", "  "), depth-1)
		}
	}
	return text
}

func (g generator) stream() string {
	text := g.pick("", "", "---\n", "# c\n--- # c\n") + g.block(g.pick("", "", " "), g.IntN(4))
	if g.IntN(4) == 0 {
		text += g.pick("---\n", "...\n---\n", "---\n---\n") + g.block("", 1)
	}
	for range g.IntN(3) {
		at := g.IntN(len(text))
		text = text[:at] + g.pick(" ", "\n", "\t", "\t#", "\r", "-", "- ", ":", ": ", "? ", "#", " #", ",", "[", "]", "{", "}", `"`, "'", `\`, "&a ", "*a", "!", "|", ">", "%",
			"<<: ", "\n...", "\n... ", "\n---", "\n--- ", "\n%YAML 1.1\n", "\u0085", "\u00a0", "\u2028", "") + text[at+g.IntN(2):]
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "x"), "\n", g.pick("\n", "\n", "\r\n"))
}

func TestEntriesMeanWhatTheWholeDoes(t *testing.T) {
	const streams = 5_000
	g, byEntries := generator{rand.New(rand.NewPCG(1, 2))}, 0
	for range streams {
		if expectAsWhole(t, g.stream(), g.IntN(60)) {
			byEntries++
		}
	}
	if byEntries < streams/5 {
		t.Errorf("only %d streams were read by their entries", byEntries)
	}
}

func TestUsualShapesAreReadByTheirEntries(t *testing.T) {
	for _, text := range []string{
		"- id: a\n- id: b\n", "# c\n---\na:\n  id: a\nb:\n  id: b\n...\n", "id: a\r\n---\r\nid: b",
		"base: &b {x: 1}\ndata:\n  rows:\n  - <<: *b\n    t: |\n      x\n  - {id: b}\n",
	} {
		if !expectAsWhole(t, text, 0) {
			t.Errorf("%q was parsed whole", text)
		}
	}
}

func TestWhatEntriesCannotShowIsJudgedWhole(t *testing.T) {
	large := "a: &a " + strings.Repeat("x", 1<<20) + "\nb:\n" + strings.Repeat("- *a\n", 64)
	for _, text := range []string{large, "a: 1\n<<: {a: 2}\n", "<<:\n  a: 1\n", "- a\x00\n", "a\t# b: c\n", "# \x7f\n", strings.Repeat("k", 1100) + ": 1\n"} {
		if expectAsWhole(t, text, 0) {
			t.Errorf("%.40q was read by its entries", text)
		}
	}
}

func FuzzEntries(f *testing.F) {
	f.Add("a: &a [1, {b: 'c'}] # d\ne:\n- f: \"g\"\n  h: |\n    i\n- - *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		// A text with a byte-order mark is refused before it gets here.
		expectAsWhole(t, strings.ReplaceAll(strings.ToValidUTF8(text, "x"), "\ufeff", "x"), 0)
	})
}
