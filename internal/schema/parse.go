package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"terraform-provider-dynamodb/internal/item"
)

const typeList = "string, number, bool, binary, json, date, timestamp, epoch_seconds, set(T), list(T), map(T) and object({name = T})"

// Parse reads a type expression, such as list(object({sku = string})). It does not
// use HCL's parser, which would normalise the Unicode of member names.
func Parse(expr string) (Type, error) {
	var p parser
	p.scanner.Init(strings.NewReader(expr))
	p.scanner.Mode = scanner.ScanIdents | scanner.ScanStrings
	p.scanner.IsIdentRune = isNameRune
	p.scanner.Error = func(_ *scanner.Scanner, message string) { p.fail("%s", message) }
	p.next()
	parsed := p.parseType(0)
	if p.token != scanner.EOF {
		p.fail("expected the end of the type, found %s", p.found())
	}
	if p.err != nil {
		return Type{}, p.err
	}
	return parsed, nil
}

// parser keeps its first error, so that the grammar reads without checks.
type parser struct {
	scanner scanner.Scanner
	token   rune
	err     error
}

func (p *parser) next() { p.token = p.scanner.Scan() }

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("at character %d: %s", p.scanner.Offset+1, fmt.Sprintf(format, args...))
	}
}

func (p *parser) found() string {
	if p.token == scanner.EOF {
		return "nothing"
	}
	return strconv.Quote(p.scanner.TokenText())
}

func (p *parser) accept(token rune) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(tokens string) {
	for _, token := range tokens {
		if !p.accept(token) {
			p.fail("expected %q, found %s", string(token), p.found())
		}
	}
}

func (p *parser) parseType(depth int) Type {
	index := slices.Index(kindNames[:], p.scanner.TokenText())
	if index <= int(KindUndeclared) {
		p.fail("expected a type, found %s; the types are %s", p.found(), typeList)
	} else if depth > item.MaxDepth {
		p.fail("nested deeper than DynamoDB's %d levels", item.MaxDepth)
	}
	if p.err != nil {
		return Type{}
	}
	p.next()
	switch kind := Kind(index); kind {
	case KindObject:
		return p.parseObject(depth)
	case KindSet, KindList, KindMap:
		p.expect("(")
		element := p.parseType(depth + 1)
		collection := Type{kind: kind, element: &element}
		if kind == KindSet && !Of(element.Stored()).isSetMember() {
			p.fail("a set holds string, number or binary; use list(%s)", element)
		}
		p.expect(")")
		return collection
	default:
		return Type{kind: kind}
	}
}

func (t Type) isSetMember() bool {
	return t.kind == KindString || t.kind == KindNumber || t.kind == KindBinary
}

func (p *parser) parseObject(depth int) Type {
	members := map[string]Type{}
	p.expect("({")
	for p.err == nil && p.token != '}' {
		name := p.parseName()
		if _, twice := members[name]; twice {
			p.fail("the member %q is named twice", name)
		}
		if !p.accept(':') {
			p.expect("=")
		}
		members[name] = p.parseType(depth + 1)
		p.accept(',')
	}
	p.expect("})")
	return Object(members)
}

func (p *parser) parseName() string {
	defer p.next()
	if p.token == scanner.Ident {
		return p.scanner.TokenText()
	}
	name, err := strconv.Unquote(p.scanner.TokenText())
	if err != nil {
		p.fail(`expected a member's name or "}", found %s; put an unusual name in double quotes`, p.found())
	}
	return name
}
