// Package operation holds what any Terraform operation may need: the wording of diagnostics,
// timeouts, progress reports and private state.
package operation

import (
	"fmt"
	"regexp"
	"strings"
)

// A message that starts with a file name or an argument keeps its spelling.
var startsWithWord = regexp.MustCompile(`^[a-z]+ `)

// Sentence spells an error as a diagnostic's detail.
func Sentence(err error) string {
	text := err.Error()
	if startsWithWord.MatchString(text) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// CannotTable is the summary of an error about a table.
func CannotTable(verb, name string) string { return fmt.Sprintf("Cannot %s table %q", verb, name) }
