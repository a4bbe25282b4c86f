package load

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	maxListed = 20  // in an error, or in a plan
	maxKept   = 100 // in the errors attribute
)

// problems counts rows that cannot be loaded, and keeps the first messages.
type problems struct {
	rows     int
	messages []string
}

func (p *problems) add(rows int, format string, args ...any) {
	p.rows += rows
	if len(p.messages) < maxKept {
		p.messages = append(p.messages, fmt.Sprintf(format, args...))
	}
}

func (p *problems) list() string { return bulleted(p.messages) }

func bulleted(lines []string) string {
	var text strings.Builder
	for _, line := range lines[:min(len(lines), maxListed)] {
		text.WriteString("\n  - " + line)
	}
	if len(lines) > maxListed {
		text.WriteString("\n  - and more")
	}
	return text.String()
}

func (p *problems) asBadRows() error {
	return fmt.Errorf("the input has bad rows, so nothing was written:\n%s\n\nFix them, or set `on_error = \"skip\"` to load the others", p.list())
}

// Count spells a number of things, as in "1 row" and "5,000 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }
