package expression

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var (
	errPatternFromRow = errors.New("the pattern must be one quoted text, as a row's text is never used as a pattern")
	errNoMatch        = errors.New("the pattern does not match")
)

// withPattern fits a builtin to the format or the regular expression that its call has.
func withPattern(e *hclsyntax.FunctionCallExpr, b builtin) (builtin, error) {
	switch e.Name {
	case "format", "formatlist", "regex", "regexall":
		pattern, isQuoted := quoted(e.Args, 0)
		switch {
		case !isQuoted:
			return b, errPatternFromRow
		case strings.HasPrefix(e.Name, "format"):
			return withFormat(b, pattern, e)
		}
		return findMatches(b, pattern, e.Name == "regexall")
	case "replace":
		pattern, _ := quoted(e.Args, 1)
		if len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
			_, expands := quoted(e.Args, 2)
			return replaceMatches(b, pattern[1:len(pattern)-1], expands)
		}
	}
	return b, nil
}

// quoted returns the text of an argument that is a string without interpolation.
func quoted(args []hclsyntax.Expression, i int) (string, bool) {
	if i >= len(args) {
		return "", false
	}
	template, isTemplate := args[i].(*hclsyntax.TemplateExpr)
	if !isTemplate {
		return "", false
	}
	var text strings.Builder
	for _, part := range template.Parts {
		literal, isLiteral := part.(*hclsyntax.LiteralValueExpr)
		if !isLiteral || literal.Val.Type() != cty.String {
			return "", false
		}
		text.WriteString(literal.Val.AsString())
	}
	return text.String(), true
}

var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?([a-zA-Z%])`)

func withFormat(b builtin, pattern string, e *hclsyntax.FunctionCallExpr) (builtin, error) {
	var positions, numeric []int // These are the arguments that the verbs print.
	padding, next := len(pattern), 1
	for _, verb := range formatVerb.FindAllStringSubmatch(pattern, -1) {
		if verb[4] == "%" {
			continue
		}
		// An absent number gives zero, and a huge one is clamped.
		width, _ := strconv.ParseInt(verb[1], 10, 32)
		digits, _ := strconv.ParseInt(verb[2], 10, 32)
		if position, _ := strconv.ParseInt(verb[3], 10, 16); position > 0 {
			next = int(position)
		}
		padding += int(min(width+digits, maxWork+1))
		if padding > maxWork {
			return b, ErrTooCostly
		}
		positions = append(positions, next)
		if !strings.ContainsAny(verb[4], "vtsq") {
			numeric = append(numeric, next)
		}
		next++
	}
	if !e.ExpandFinal && len(positions) > 0 && next > len(e.Args) {
		return b, errors.New("the format has more verbs than there are values")
	}
	b.cost = func(args []cty.Value) int {
		lines, once, each := 1, 0, padding
		for _, position := range positions {
			if arg := args[min(position, len(args)-1)]; isSequence(arg) && e.Name == "formatlist" {
				lines, once = max(lines, count(arg)), once+weight(arg)
			} else {
				each += weight(arg)
			}
		}
		return once + product(lines, each)
	}
	format := b.run
	b.run = func(args []cty.Value) (_ cty.Value, err error) {
		for _, position := range numeric {
			if position < len(args) && err == nil {
				args[position], err = toNumbers(args[position])
			}
		}
		if err != nil {
			return null, err
		}
		return format(args)
	}
	return b, nil
}

// toNumbers converts a value, or each of its elements, to a number within DynamoDB's range.
func toNumbers(value cty.Value) (cty.Value, error) {
	if !isSequence(value) {
		return convertTo(cty.Number, value, "")
	}
	elements := value.AsValueSlice()
	for i, element := range elements {
		number, err := convertTo(cty.Number, element, "")
		if err != nil {
			return null, err
		}
		elements[i] = number
	}
	return cty.TupleVal(elements), nil
}

type regex struct {
	*regexp.Regexp
	instructions int
}

func compileRegex(pattern string) (regex, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return regex{}, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return regex{}, err
	}
	compiled, err := regexp.Compile(pattern)
	return regex{compiled, len(program.Inst)}, err
}

// cost allows for a search of the whole text for each match, which some patterns need.
func (re regex) cost(text string, findsAll bool, eachMatch int) int {
	search := product(len(text)/8+1, re.instructions)
	if !findsAll || search > maxWork {
		return search
	}
	each := search + product(eachMatch, re.NumSubexp()+1)
	if worst := product(len(text)+1, each); worst < maxWork/256 {
		return worst
	}
	return product(len(re.FindAllStringIndex(text, maxWork/each+1))+1, each)
}

// findMatches is regex() and regexall(). cty's own would compile the pattern twice for each row.
func findMatches(b builtin, pattern string, findsAll bool) (builtin, error) {
	re, err := compileRegex(pattern)
	b.cost = func(args []cty.Value) int { return re.cost(args[1].AsString(), findsAll, elementWeight) }
	b.run = func(args []cty.Value) (cty.Value, error) {
		text := args[1].AsString()
		if findsAll {
			var matches []cty.Value
			for _, bounds := range re.FindAllStringSubmatchIndex(text, -1) {
				matches = append(matches, re.captured(text, bounds))
			}
			return cty.TupleVal(matches), nil
		}
		if bounds := re.FindStringSubmatchIndex(text); bounds != nil {
			return re.captured(text, bounds), nil
		}
		return null, errNoMatch
	}
	return b, err
}

// captured gives the whole match, or a list of its groups, or a map of its named groups.
func (re regex) captured(text string, bounds []int) cty.Value {
	groups, named := make([]cty.Value, len(bounds)/2), map[string]cty.Value{}
	for i, name := range re.SubexpNames() {
		groups[i] = null
		if bounds[2*i] >= 0 {
			groups[i] = cty.StringVal(text[bounds[2*i]:bounds[2*i+1]])
		}
		if name != "" {
			named[name] = groups[i]
		}
	}
	switch {
	case len(groups) == 1:
		return groups[0]
	case len(named) > 0:
		return cty.ObjectVal(named)
	}
	return cty.TupleVal(groups[1:])
}

// replaceMatches is replace() with a /pattern/. Only a quoted replacement may refer to groups, as $1 does.
func replaceMatches(b builtin, pattern string, expands bool) (builtin, error) {
	re, err := compileRegex(pattern)
	replace := re.ReplaceAllLiteralString
	if expands {
		replace = re.ReplaceAllString
	}
	b.run = func(args []cty.Value) (cty.Value, error) {
		return cty.StringVal(replace(args[0].AsString(), args[2].AsString())), nil
	}
	b.cost = func(args []cty.Value) int {
		text, replacement := args[0].AsString(), args[2].AsString()
		return re.cost(text, true, len(replacement)) + product(len(text), strings.Count(replacement, "$"))
	}
	return b, err
}
