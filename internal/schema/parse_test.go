package schema_test

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/schema"
)

var typeSpellings = map[string]string{
	"string":                            "string",
	" set( number ) ":                   "set(number)",
	"set( date )":                       "set(date)",
	"map(timestamp)":                    "map(timestamp)",
	"set(epoch_seconds)":                "set(epoch_seconds)",
	"map(list(json))":                   "map(list(json))",
	"object({})":                        "object({})",
	"object({ b = bool, a : binary, })": "object({a=binary,b=bool})",
	"object({\n  x-y = string\n  z = json\n})": "object({x-y=string,z=json})",
	`object({"a b" = string, "for" = bool})`:   `object({"a b"=string,for=bool})`,
}

func TestTypesAreReadInAnySpacingAndPrintedInOne(t *testing.T) {
	for expr, want := range typeSpellings {
		if got, err := schema.Parse(expr); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %s, %v; want %s", expr, got, err, want)
		}
	}
}

func TestABadTypeIsRefusedWithItsCause(t *testing.T) {
	for expr, want := range map[string]string{
		"":                            "found nothing",
		"integer":                     `found "integer"; the types are string, number`,
		"undeclared":                  "expected a type",
		"list":                        `expected "("`,
		"list(string":                 `at character 12: expected ")"`,
		"string string":               "expected the end",
		"set(bool)":                   "use list(bool)",
		"set(list(string))":           "a set holds",
		"object({a=string,a=bool})":   `"a" is named twice`,
		"object({1a=string})":         "double quotes",
		"object({a=string":            "found nothing",
		strings.Repeat("list(", 1000): "nested deeper",
	} {
		if _, err := schema.Parse(expr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.30q) = %v, want an error with %q", expr, err, want)
		}
	}
}

func TestAnyMemberNameSurvivesPrintingTerraformAndParsing(t *testing.T) {
	odd := rapid.SampledFrom([]string{"e\u0301", "\n\u0303", "\u212b", "${x}", "\x00", `a"b\`, "null", "\ufeff", ""})
	itemtest.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(odd, rapid.String()).Draw(t, "name")
		printed := schema.Object(map[string]schema.Type{name: schema.Number}).String()
		parsed, err := schema.Parse(norm.NFC.String(printed))
		if err != nil || parsed.Member(name).Kind() != schema.KindNumber {
			t.Fatalf("%s came back as %s, %v", printed, parsed, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	for expr := range typeSpellings {
		f.Add(expr)
	}
	f.Fuzz(func(t *testing.T, expr string) {
		parsed, err := schema.Parse(expr)
		if err != nil {
			return
		}
		if again, err := schema.Parse(parsed.String()); err != nil || again.String() != parsed.String() {
			t.Fatalf("%s came back as %s, %v", parsed, again, err)
		}
	})
}
