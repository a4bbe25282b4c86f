package source

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-dynamodb/internal/expression"
)

// template is text with placeholders, such as USER#{id}.
type template struct {
	literals     []string // One stands before each placeholder, and one after the last.
	placeholders []*placeholder
}

// placeholder is the name of a column or an expression. Text such as a.b or max(temp) can
// be both, and then it is a name from the moment that the input has shown such a column.
type placeholder struct {
	text       string
	expression *expression.Expression // It is nil if the text can only be a name.
	doubt      error                  // It is set if that name may well be an expression with a mistake.
	gaveValue  bool                   // The expression has had a value.
}

func parseTemplate(text string, settings expression.Settings) (template, error) {
	var t template
	var literal []byte
	for rest := text; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			literal, rest = append(literal, rest[0]), rest[2:]
		case rest[0] == '{' || rest[0] == '}':
			inside, isClosed := expression.BeforeBrace(rest[1:])
			if !isClosed {
				inside, _, isClosed = strings.Cut(rest[1:], "}")
				isClosed = isClosed && inside != "" && !strings.Contains(inside, "{")
			}
			if rest[0] == '}' || !isClosed {
				return template{}, errors.New("write a placeholder as {name} or {expression}, and a brace that is text as {{ or }}")
			}
			parsed, err := parsePlaceholder(inside, settings)
			if err != nil {
				return template{}, err
			}
			t.literals, t.placeholders = append(t.literals, string(literal)), append(t.placeholders, parsed)
			literal, rest = nil, rest[len(inside)+len("{}"):]
		default:
			literal, rest = append(literal, rest[0]), rest[1:]
		}
	}
	t.literals = append(t.literals, string(literal))
	return t, nil
}

var (
	callStart = regexp.MustCompile(`\b([a-z][a-z0-9]*)\(`)
	// HCL would read Order # as the column Order and a comment.
	numberSign = regexp.MustCompile(`^[^"\n]*#[^\n]*$`)
	// These are not found in the names of columns.
	surelyCode = regexp.MustCompile(`^row[\[.]|\{|&&|\|\||[=!<>]=|\b[a-z]\w*\((\)|.*")`)
	// These are found in both, as in weight(kg) and in price / unit.
	maybeCode = regexp.MustCompile(`\b[a-z]\w*\(|\s[*+<>?]( |$)|\s[-/%]\s*$`)
)

func parsePlaceholder(text string, settings expression.Settings) (*placeholder, error) {
	isWord := hclsyntax.ValidIdentifier(text) && !slices.Contains([]string{"true", "false", "null"}, text)
	if isWord || numberSign.MatchString(text) {
		return &placeholder{text: text}, nil
	}
	parsed, err := expression.Parse(text, settings)
	if err == nil {
		return &placeholder{text: text, expression: parsed}, nil
	}
	err = fmt.Errorf("{%s} is not a valid expression: %w; if it is the name of a column, write {row[%q]}", text, err, text)
	callsFunction := slices.ContainsFunc(callStart.FindAllStringSubmatch(text, -1), func(call []string) bool { return expression.IsFunction(call[1]) })
	switch {
	case callsFunction || surelyCode.MatchString(text):
		return nil, err
	case maybeCode.MatchString(text):
		return &placeholder{text: text, doubt: err}, nil
	}
	return &placeholder{text: text}, nil
}

// references returns what the placeholder reads if no column has its text as a name.
func (h *placeholder) references() []expression.Reference {
	if h.expression == nil {
		return []expression.Reference{{Path: expression.Column(h.text)}}
	}
	return h.expression.References
}

func (t *template) isAlone() bool {
	return len(t.placeholders) == 1 && t.literals[0] == "" && t.literals[1] == ""
}
