package provider

import (
	"regexp"
	"strings"
)

// A message that starts with a file name or an argument keeps its spelling.
var startsWithWord = regexp.MustCompile(`^[a-z]+ `)

// sentence spells an error as a diagnostic's detail.
func sentence(err error) string {
	text := err.Error()
	if startsWithWord.MatchString(text) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}
