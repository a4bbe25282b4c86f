package load

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"terraform-provider-dynamodb/internal/source"
)

const (
	maxListed = 20  // An error or an attribute names this many rows.
	maxKept   = 100 // The `errors` attribute has this many messages.
)

var (
	errInputChangedSincePlan = errors.New("the input has changed since the plan was made, so nothing was written. Plan again")
	errTableChangedSincePlan = errors.New("the table is not the one that the plan was made for, so nothing was written. Plan again")
	errTakerFailed           = errors.New("another load has rows for this load's items, and has failed on them, so they stay. If a load is being renamed, add a `moved` block")
	errNoItem                = errors.New("the table has no such item, and `update` never creates one; `action_on_data = \"upsert\"` does")
)

// Warning is something that the user should know.
type Warning struct {
	Summary, Detail string
}

// problems counts rows that cannot be loaded, and keeps the first messages.
type problems struct {
	rows     int
	total    int // This counts the messages, kept or not. One may be about several rows.
	messages []string
}

func (p *problems) add(rows int, message string) {
	p.rows += rows
	p.total++
	if len(p.messages) < maxKept {
		p.messages = append(p.messages, message)
	}
}

func (p *problems) list() string { return bulleted(p.messages, p.total) }

func (p *problems) asBadRows() error {
	return fmt.Errorf("the input has bad rows, so nothing was written:\n%s\n\nFix them, or set `on_error = \"skip\"` to load the others", p.list())
}

func (p *problems) asConflicts(consequence string) error {
	return fmt.Errorf("for %s the table already has a different item, which this load did not write, %s:\n%s\n\n"+
		"Set `on_conflict` to \"overwrite\" to replace such items, or to \"skip\" to leave them alone",
		Count(p.rows, "row"), consequence, p.list())
}

func (p *problems) asSkipped(table, noun string) Warning {
	return Warning{
		fmt.Sprintf("Skipping %s for table %q", Count(p.rows, noun), table),
		"These rows are not loaded, as `on_error` is \"skip\":\n" + p.list(),
	}
}

// bulleted lists the first of total lines.
func bulleted(lines []string, total int) string {
	var text strings.Builder
	lines = lines[:min(len(lines), maxListed)]
	for _, line := range lines {
		text.WriteString("\n  - " + line)
	}
	if total > len(lines) {
		text.WriteString("\n  - and " + grouped(total-len(lines)) + " more")
	}
	return text.String()
}

// label is the short name of a change: its key or, where keys are not shown, its place.
// It is empty for a row that has left, which then has neither. Every key that a message
// about a change shows comes from here.
func (s *ChangeSet) label(c change) string {
	switch {
	case s.ShowKeys:
		return s.base.KeySchema.Format(s.keyOf(c))
	case c.row == absent:
		return ""
	}
	return s.index.place(s.rowOf(c)).String()
}

// placeAndKey names a row that its author has to find.
func (s *ChangeSet) placeAndKey(c change) string {
	if !s.ShowKeys {
		return s.label(c)
	}
	return s.index.place(s.rowOf(c)).String() + ": " + s.label(c)
}

// list names the first of changes under a heading. It is empty if none has a name.
func (s *ChangeSet) list(heading string, changes []change) string {
	return s.listInOrder(heading, s.firstNamed(changes), len(changes))
}

func (s *ChangeSet) firstNamed(changes []change) (first []change) {
	for _, c := range changes {
		if s.ShowKeys || c.row != absent {
			first = keepSmallest(first, c, maxListed, s.compareForPeople)
		}
	}
	return first
}

// listFrom lists changes of another set, if both sets show keys.
func (s *ChangeSet) listFrom(other *ChangeSet, changes []change) string {
	if !s.ShowKeys {
		return ""
	}
	return other.list("\n", changes)
}

func (s *ChangeSet) listInOrder(heading string, first []change, total int) string {
	return listOf(heading, s.labels(first), total)
}

// labels names as many of the changes as a list shows.
func (s *ChangeSet) labels(changes []change) (labels []string) {
	for _, c := range changes[:min(len(changes), maxListed)] {
		if label := s.label(c); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}

func listOf(heading string, labels []string, total int) string {
	if len(labels) == 0 {
		return ""
	}
	return heading + bulleted(labels, total)
}

// withoutMapKeys names the elements of a map by position. The map's keys may be the rows' keys,
// as in `{ for id in ids : id => { id = id } }`, or the secrets that those are made from.
func withoutMapKeys(literals []source.Literal) []source.Literal {
	literals = slices.Clone(literals)
	for i, literal := range literals {
		if literal.InMap {
			literals[i].Label = fmt.Sprintf("values(items)[%d]", i)
		}
	}
	return literals
}

// inputName is what a person would call an input.
func inputName(input source.Input) string {
	switch {
	case input.Content != nil:
		return "`content`"
	case input.FromTable != nil:
		return input.FromTable.String()
	case len(input.Files) == 0:
		return "`items`"
	}
	first := printable(strings.TrimPrefix(input.Files[0], "./"))
	if len(input.Files) > 1 {
		return fmt.Sprintf("%s and %d more", first, len(input.Files)-1)
	}
	return first
}

// printable quotes text that has a control character, which a terminal would obey.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Count spells a number of things, as in "1 row" and "5,000 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }
