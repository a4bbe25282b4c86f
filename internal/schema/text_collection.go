package schema

import (
	"errors"
	"regexp"
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

const openingBrackets, closingBrackets = "[{(", "]})"

var (
	errUnclearSeparator = errors.New("it is not clear what separates the members; set `csv.list_separator`, or write a JSON array")
	errMemberBrackets   = errors.New("it is not clear whether the brackets are part of a member; put such a member in double quotes, or write a JSON array")
	errMemberQuotes     = errors.New("a member's quotes are not closed where the member ends, or are of an unusual kind; write a JSON array")
	errMemberEscape     = errors.New("a member has a backslash before another character than a quote or a backslash; write a JSON array")
)

// parseCollection reads a list or a set: JSON, or members between separators. Those may
// be in brackets, as PostgreSQL and Python write them.
func (t Type) parseCollection(text string, notation Notation) item.Value {
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		document, err := item.ParseJSONSpelled(text, t.WantsText)
		switch {
		case err == nil && (text[0] == '[' || document.IsTyped()):
			return t.fromDocument(document, notation)
		case t.Element().hasParts() && text[0] == '[':
			return t.notJSON()
		case err == nil && len(document.Members()) > 0 && !t.Element().hasParts():
			return t.mismatch(document)
		}
	}
	split := splitter{of: t, notation: notation}
	members, err := split.members(text)
	if err != nil {
		return item.Invalid(err)
	}
	return t.convertElements(item.List(members), notation)
}

func (t Type) hasParts() bool { return t.element != nil || t.kind == KindObject }

// splitter cuts text into the members of one list or set.
type splitter struct {
	of        Type
	notation  Notation
	separator string
	bracket   byte // It opens the whole text, or is 0.
}

func (s *splitter) members(text string) ([]item.Value, error) {
	text, err := s.unwrap(text)
	if err != nil {
		return nil, err
	}
	s.separator = s.notation.ListSeparator
	if s.separator == "" || (s.bracket != 0 && !strings.Contains(text, s.separator)) {
		s.separator = ","
	}
	holdsNumbers := s.of.Element().kind == KindNumber
	commasAreMarks := (s.notation.DecimalSeparator == "," && strings.Contains(text, ",")) || (holdsNumbers && commaInNumber.MatchString(text))
	if holdsNumbers && s.notation.ListSeparator == "" && commasAreMarks {
		return nil, errUnclearSeparator
	}
	// An empty piece holds a position in a list, unless blanks are what separates them.
	keepEmpty := s.of.kind == KindList && text != "" && strings.TrimSpace(s.separator) != ""
	var members []item.Value
	for more := true; more; {
		member, rest, isQuoted, err := s.cutQuoted(text)
		if err == nil && !isQuoted {
			member, rest, err = s.cutBare(text)
		}
		if err != nil {
			return nil, err
		}
		text, more = strings.CutPrefix(rest, s.separator)
		isTrailingComma := s.bracket != 0 && !more
		if isQuoted || member.Kind() == item.KindNull || member.Text() != "" || (keepEmpty && !isTrailingComma) {
			members = append(members, member)
		}
	}
	return members, nil
}

// unwrap takes off the brackets around the whole text.
func (s *splitter) unwrap(text string) (string, error) {
	switch {
	case s.of.Element().hasParts():
	case text == "set()": // Python has no other way to write an empty set.
		return "", nil
	case isInBrackets(text):
		s.bracket = text[0]
		return strings.TrimSpace(text[1 : len(text)-1]), nil
	case strings.HasPrefix(text, "["), strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">"):
		return "", errMemberBrackets
	}
	return text, nil
}

func isInBrackets(text string) bool {
	if len(text) < 2 {
		return false
	}
	kind := strings.IndexByte(openingBrackets, text[0])
	if kind < 0 || text[len(text)-1] != closingBrackets[kind] {
		return false
	}
	// The parentheses at the two ends of "(new) lamp, desk (oak)" are no pair.
	return text[0] != '(' || strings.ContainsAny(text[1:2], `"'`) || isBalanced(text[1:len(text)-1])
}

func isBalanced(text string) bool {
	depth := 0
	for _, r := range text {
		switch {
		case strings.ContainsRune(openingBrackets, r):
			depth++
		case strings.ContainsRune(closingBrackets, r):
			depth--
		}
		if depth < 0 {
			return false
		}
	}
	return depth == 0
}

// cutQuoted takes a member in quotes from the start of the text. The rest is empty, or
// starts with the separator.
func (s *splitter) cutQuoted(text string) (member item.Value, rest string, isQuoted bool, err error) {
	text = s.skipBlanks(text)
	if text == "" || (text[0] != '"' && text[0] != '\'') {
		return item.Value{}, "", false, nil
	}
	quote := text[0]
	var unquoted []byte
	for i := 1; i < len(text); i++ {
		next := text[i+1 : min(i+2, len(text))]
		switch {
		case text[i] == quote && next == string(quote), text[i] == '\\' && s.bracket != 0 && strings.ContainsAny(next, `"'\`):
			i++
		case text[i] == '\\' && s.bracket != 0:
			return item.Value{}, "", false, errMemberEscape
		case text[i] == quote:
			rest = s.skipBlanks(text[i+1:])
			return item.String(string(unquoted)), rest, rest == "" || strings.HasPrefix(rest, s.separator), nil
		}
		unquoted = append(unquoted, text[i])
	}
	return item.Value{}, "", false, nil
}

func (s *splitter) skipBlanks(text string) string {
	for text != "" && strings.ContainsAny(text[:1], " \t\n") && !strings.HasPrefix(text, s.separator) {
		text = text[1:]
	}
	return text
}

var (
	// In 1,000 and in "1,200, 2,500", a comma is more likely part of a number than a separator.
	commaInNumber = regexp.MustCompile(`\d,000\b|\d,\d.*, |, .*\d,\d`)
	blankInNumber = regexp.MustCompile(`\d\pZ+\d`)
	prefixedQuote = regexp.MustCompile(`^[ub]['"]`) // Python 2 writes text so, and Python 3 bytes.
	// In "a";"b" and in 'a' 'b', something else than the separator parts two members.
	twoQuoted = regexp.MustCompile(`^(?:".*"|'.*')$`)
)

// cutBare takes a member without quotes from the start of the text.
func (s *splitter) cutBare(text string) (member item.Value, rest string, err error) {
	piece, _, _ := strings.Cut(text, s.separator)
	rest = text[len(piece):]
	isGuess := s.notation.ListSeparator == ""
	if isGuess && strings.ContainsAny(piece, ";|\t\n") {
		return item.Value{}, "", errUnclearSeparator
	}
	piece = strings.TrimSpace(piece)
	switch {
	case piece == "", s.of.Element().hasParts():
	case isGuess && (s.of.Element().kind == KindNumber || (s.bracket != 0 && strings.Trim(piece, "0123456789.- ") == "")) && blankInNumber.MatchString(piece), twoQuoted.MatchString(piece):
		err = errUnclearSeparator
	case piece[0] == '"' && (s.bracket != 0 || strings.Count(piece, `"`)%2 == 1), piece[0] == '\'' && s.bracket != 0:
		err = errMemberQuotes
	case strings.HasPrefix(piece, "“") && !strings.Contains(piece, "”"), s.bracket != 0 && prefixedQuote.MatchString(piece):
		err = errMemberQuotes
	case strings.HasPrefix(piece, "frozenset("), s.hasUnclearBrackets(piece):
		err = errMemberBrackets
	case s.bracket != 0 && (piece == "NULL" || piece == "null" || piece == "None"):
		return item.Null(), rest, nil
	}
	return item.String(piece), rest, err
}

// hasUnclearBrackets lets "desk (oak)" pass. It refuses a member that was cut inside its
// brackets, a nested collection, and (none), which may be a remark or a tuple.
func (s *splitter) hasUnclearBrackets(piece string) bool {
	switch {
	case s.bracket == '(', isInBrackets(piece):
		return true
	case s.bracket != 0:
		return !isBalanced(piece) || strings.ContainsAny(piece, "[]{}")
	case s.notation.ListSeparator != "" && !strings.ContainsAny(piece, "[]{}") && piece[0] != '(':
		return false
	}
	return !isBalanced(piece)
}
