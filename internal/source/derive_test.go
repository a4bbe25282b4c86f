package source

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/expression"
)

// A template that parses can be spelled again from its parts.
func FuzzParseTemplate(f *testing.F) {
	for _, template := range []string{"", "USER#{id}", "{a}{b c}", "{{{a}}}", "}", "{}", "{a{b}}", `{replace(a, "}", "${b}")}}}`} {
		f.Add(template)
	}
	escape := strings.NewReplacer("{", "{{", "}", "}}")
	f.Fuzz(func(t *testing.T, template string) {
		field, err := parseTemplate(template, expression.Settings{})
		if err != nil {
			return
		}
		parts := []string{escape.Replace(field.literals[0])}
		for i, h := range field.placeholders {
			parts = append(parts, "{", h.text, "}", escape.Replace(field.literals[i+1]))
		}
		if spelled := strings.Join(parts, ""); spelled != template {
			t.Fatalf("%q was read as %q", template, spelled)
		}
	})
}
