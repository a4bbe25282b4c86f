// Package expression evaluates HCL expressions on rows. HCL parses them and runs their
// loops, conditions and templates. This package adds what rows need: missing attributes,
// decimal numbers, a limit on work, and errors that quote no value.
package expression

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

const maxLength = 64 << 10

// Settings is what an expression needs besides its row.
type Settings struct {
	Key              Key
	DecimalSeparator string // It applies where a column's text is used as a number.
}

// Expression is a checked expression. It evaluates one row at a time.
type Expression struct {
	References    []Reference
	UsesPseudonym bool

	text     string
	root     hclsyntax.Expression
	alone    Path // It is set if the expression is nothing but a reference.
	settings Settings

	results memo
	row     item.Item
	work    int
}

// Reference is an attribute that an expression reads.
type Reference struct {
	Path       Path
	IsOptional bool // The expression provides for its absence, as coalesce() does.
	IsMasked   bool // It is given to pseudonym().
}

// Parse checks the syntax, the calls, and every part that does not depend on a row.
func Parse(text string, settings Settings) (*Expression, error) {
	syntax, err := parseSyntax(text)
	if err != nil {
		return nil, err
	}
	e := &Expression{text: text, settings: settings}
	c := compiler{Expression: e}
	e.root = c.compile(syntax, usage{})
	if traversal, isTraversal := syntax.(*hclsyntax.ScopeTraversalExpr); isTraversal && c.err == nil {
		e.alone, _ = pathOf(traversal.Traversal)
	}
	return e, c.err
}

func parseSyntax(text string) (hclsyntax.Expression, error) {
	if len(text) > maxLength {
		return nil, errors.New("the expression is longer than the limit of 64 KB")
	}
	syntax, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, fmt.Errorf("at character %d: %s", diags[0].Subject.Start.Column, diags[0].Detail)
	}
	return syntax, nil
}

// BeforeBrace returns the expression that text has before a closing brace. Braces in the
// expression's own strings and objects do not end it.
func BeforeBrace(text string) (expression string, found bool) {
	tokens, _ := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos) // What follows the brace need not be HCL.
	depth := 0
	for _, token := range tokens {
		switch {
		case token.Type == hclsyntax.TokenOBrace:
			depth++
		case token.Type == hclsyntax.TokenCBrace && depth > 0:
			depth--
		case token.Type == hclsyntax.TokenCBrace:
			expression = text[:token.Range.Start.Byte]
			_, err := parseSyntax(expression)
			return expression, err == nil
		}
	}
	return "", false
}

// Value returns the expression's value on a row. It is null or absent if the expression
// needs an attribute that the row lacks. An error never quotes the row.
func (e *Expression) Value(row item.Item) (item.Value, error) {
	if e.alone != nil {
		return e.alone.Get(row), nil
	}
	if result, isKnown := e.results.find(e.References, row); isKnown {
		return result, nil
	}
	e.row = row
	value, diags := e.evaluate(e.root)
	switch {
	case e.work > maxWork:
		return item.Value{}, ErrTooCostly
	case diags.HasErrors():
		// HCL's summaries are fixed texts, while its details quote values.
		return item.Value{}, e.describe(diags[0], diags[0].Summary)
	}
	result := toItem(value)
	e.results.add(result)
	return result, nil
}

// Holds reports whether the expression is true of a row. One that has no value is not.
func (e *Expression) Holds(row item.Item) (bool, error) {
	value, err := e.Value(row)
	if value.Kind() == item.KindString {
		value = schema.Bool.FromText(value.Text(), schema.Notation{})
	}
	switch value.Kind() {
	case item.KindAbsent, item.KindNull, item.KindBool:
		return value.IsTrue(), err
	case item.KindInvalid:
		return false, value.Err()
	}
	return false, fmt.Errorf("it gives a %s, not true or false", value.Kind())
}

// evaluate also ends an evaluation that is over the limit, or that cty gives up with a panic.
func (e *Expression) evaluate(root hclsyntax.Expression) (value cty.Value, diags hcl.Diagnostics) {
	defer func() {
		if recover() != nil {
			value, diags = fail(root, errors.New("it has no result for these values"), nil)
		}
	}()
	e.work = 0
	return root.Value(nil)
}

func (e *Expression) describe(diag *hcl.Diagnostic, cause string) error {
	if diag.Subject == nil {
		return errors.New(cause)
	}
	return fmt.Errorf("in `%.80s`: %s", diag.Subject.SliceBytes([]byte(e.text)), cause)
}

// fail reports a cause that quotes no value. The detail may quote some, and is shown only where no row is involved.
func fail(at hclsyntax.Expression, cause, detail error) (cty.Value, hcl.Diagnostics) {
	diag := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: cause.Error(), Subject: at.Range().Ptr()}
	if detail != nil {
		diag.Detail = detail.Error()
	}
	return cty.DynamicVal, hcl.Diagnostics{diag}
}
