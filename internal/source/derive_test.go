package source

import (
	"strings"
	"testing"
)

// A template that parses can be spelled again from its parts.
func FuzzParseTemplate(f *testing.F) {
	for _, template := range []string{"", "USER#{id}", "{a}{b c}", "{{{a}}}", "}", "{}", "{a{b}}"} {
		f.Add(template)
	}
	escape := strings.NewReplacer("{", "{{", "}", "}}")
	f.Fuzz(func(t *testing.T, template string) {
		field, err := parseTemplate(template)
		if err != nil {
			return
		}
		parts := []string{escape.Replace(field.literals[0])}
		for i, name := range field.placeholders {
			parts = append(parts, "{", name, "}", escape.Replace(field.literals[i+1]))
		}
		if spelled := strings.Join(parts, ""); spelled != template {
			t.Fatalf("%q was read as %q", template, spelled)
		}
	})
}
