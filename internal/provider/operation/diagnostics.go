// Package operation holds what any Terraform operation may need: the wording of diagnostics,
// timeouts, progress reports and private state.
package operation

import (
	"errors"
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

// destroyBlocker is an error that a destroy would run into as well. Its own text says how to go on.
type destroyBlocker interface {
	error
	BlocksDestroy() bool
}

// WithDestroyAdvice is Sentence for an error in the refresh or the plan of a resource that is in state.
// Such an error also stops `terraform destroy`, which starts with an ordinary plan unless it is told not to refresh.
func WithDestroyAdvice(err error) string {
	if blocker, ok := errors.AsType[destroyBlocker](err); ok && blocker.BlocksDestroy() {
		return Sentence(err)
	}
	return Sentence(err) + "\n\nTo destroy this resource regardless, run `terraform destroy -refresh=false -target=ADDRESS`, or leave out `-target` to destroy everything."
}
