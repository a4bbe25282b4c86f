package xlsx

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// tokensOf spells the tokens of a part that arrives in two reads.
func tokensOf(part string, cut int, read func(*tokenizer) (tokenKind, error)) (all []string) {
	tokens := newTokenizer(io.MultiReader(strings.NewReader(part[:cut]), strings.NewReader(part[cut:])))
	for {
		switch kind, err := read(&tokens); {
		case err != nil:
			return append(all, fmt.Sprintf("%T", err))
		case kind == startToken:
			all = append(all, fmt.Sprintf("start %q", tokens.start))
		case kind == textToken:
			all = append(all, "text "+tokens.text)
		default:
			all = append(all, fmt.Sprint(kind))
		}
	}
}

func TestPlainTokensAreThoseOfTheDecoder(t *testing.T) {
	usual := []string{`<c r="A1" s="2" t="s">`, `<x:row x14:r="1" r="2">`, `<c r="B2"/>`, `<v />`, `<t xml:space="preserve">`, "</c>", "</x:v>", "12.5", `é "日" 👍`, "\n\t"}
	odd := []string{
		"<", ">", "/", ":", "=", `"`, "'", " ", "1", "a", "-", "_", "[", "@", "&amp;", "&#10;", "&", "\r", "\r\n", "\x00", "\x7f", "\xff", "\ufffd", "\ufffe",
		"\uffff", "\xed\xa0\x80", "]]>", "<![CDATA[<a>]]>", "<!-- a -->", "<?a b?>", ` t=""`, ` t='b'`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5_000 {
		part := ""
		for range 8 {
			part += usual[random.IntN(len(usual))]
		}
		for range random.IntN(3) {
			at := random.IntN(len(part))
			part = part[:at] + odd[random.IntN(len(odd))] + part[at+random.IntN(2):]
		}
		part = "<?xml?>" + part
		got, want := tokensOf(part, random.IntN(len(part)), (*tokenizer).read), tokensOf(part, 0, (*tokenizer).decode)
		if !slices.Equal(got, want) {
			t.Fatalf("%q:\n got %q\nwant %q", part, got, want)
		}
	}
}
