package expression

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-dynamodb/internal/item"
)

type evaluator func(*hcl.EvalContext) (cty.Value, hcl.Diagnostics)

// node takes the place of a part of HCL's syntax tree.
type node struct {
	hclsyntax.Expression
	evaluate evaluator
	constant cty.Value // It is set if the value depends on no row.
	isColumn bool
}

func (n *node) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return n.evaluate(ctx) }

// compiler puts a node around every part of an expression, and keeps the first error.
type compiler struct {
	*Expression
	err error
}

// usage is what the surroundings of a part say about it.
type usage struct {
	isOptional, isMasked bool
	inSplat              bool

	// locals has, for each variable of an enclosing loop, the positions in References of what it runs over.
	locals map[string][]int
}

func (c *compiler) refuse(at hclsyntax.Expression, cause error) evaluator {
	c.err = cmp.Or(c.err, c.describe(&hcl.Diagnostic{Subject: at.Range().Ptr()}, cause.Error()))
	return nil
}

func (c *compiler) compile(syntax hclsyntax.Expression, use usage) *node {
	n := &node{Expression: syntax}
	isConstant := !use.inSplat && len(hclsyntax.Variables(syntax)) == 0
	if traversal, isTraversal := syntax.(*hclsyntax.ScopeTraversalExpr); isTraversal {
		_, isLocal := use.locals[traversal.Traversal.RootName()]
		n.isColumn = !isLocal
	}
	inner := c.evaluatorOf(syntax, use)
	n.evaluate = func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		value, diags := inner(ctx)
		c.charge(weight(value) + len(diags)*elementWeight)
		if len(diags) == 0 {
			return value, nil
		}
		diags = slices.DeleteFunc(diags, func(diag *hcl.Diagnostic) bool { return diag == errNoValue })
		if len(diags) == 0 {
			return null, nil
		}
		return cty.DynamicVal, diags
	}
	if isConstant && c.err == nil && (!c.UsesPseudonym || c.settings.Key != "") {
		c.fold(n)
	}
	return n
}

// fold evaluates a constant once, which also finds its faults before any row is read.
func (c *compiler) fold(n *node) {
	value, diags := c.evaluate(n)
	switch {
	case c.work > maxWork:
		c.refuse(n, ErrTooCostly)
	case diags.HasErrors():
		c.err = c.describe(diags[0], cmp.Or(diags[0].Detail, diags[0].Summary))
	}
	size := weight(value)
	n.constant = value
	n.evaluate = func(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		c.charge(size)
		return value, nil
	}
}

// errNoValue makes HCL give up a part that needs a null. The node around that part then gives null.
var errNoValue = &hcl.Diagnostic{Severity: hcl.DiagError}

// needed compiles a part without which the part around it has no value.
func (c *compiler) needed(syntax hclsyntax.Expression, wanted cty.Type, use usage) *node {
	n := c.compile(syntax, use)
	return &node{Expression: syntax, evaluate: func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		value, diags := n.Value(ctx)
		switch {
		case diags.HasErrors():
			return cty.DynamicVal, diags
		case value.IsNull():
			return cty.DynamicVal, hcl.Diagnostics{errNoValue}
		}
		value, err := convertTo(wanted, value, "")
		if err != nil {
			return fail(syntax, err, nil)
		}
		return value, nil
	}}
}

// evaluatorOf compiles the parts of a part, and leaves it to HCL to put them together where it can.
func (c *compiler) evaluatorOf(syntax hclsyntax.Expression, use usage) evaluator {
	switch e := syntax.(type) {
	case *hclsyntax.LiteralValueExpr:
		if value := toItem(e.Val); value.Kind() == item.KindInvalid {
			return c.refuse(e, value.Err())
		}
	case *hclsyntax.AnonSymbolExpr:
	case *hclsyntax.ScopeTraversalExpr:
		return c.variable(e, use)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(c.compile(e.Source, use).Value, e.Traversal)
	case *hclsyntax.IndexExpr:
		return c.apply(e, indexing, use, e.Collection, e.Key)
	case *hclsyntax.FunctionCallExpr:
		return c.call(e, use)
	case *hclsyntax.UnaryOpExpr:
		return c.apply(e, operators[e.Op], use, e.Val)
	case *hclsyntax.BinaryOpExpr:
		if e.Op.ShortCircuit == nil {
			use.isOptional = use.isOptional || isNull(e.LHS) || isNull(e.RHS)
			return c.apply(e, operators[e.Op], use, e.LHS, e.RHS)
		}
		e.LHS, e.RHS = c.needed(e.LHS, cty.Bool, use), c.needed(e.RHS, cty.Bool, use)
		return lazily(e)
	case *hclsyntax.ConditionalExpr:
		e.Condition = c.needed(e.Condition, cty.Bool, use)
		e.TrueResult, e.FalseResult = c.compile(e.TrueResult, use), c.compile(e.FalseResult, use)
	case *hclsyntax.ParenthesesExpr:
		e.Expression = c.compile(e.Expression, use)
	case *hclsyntax.TemplateExpr:
		for i, part := range e.Parts {
			e.Parts[i] = c.needed(part, cty.String, use)
		}
	case *hclsyntax.TemplateWrapExpr:
		e.Wrapped = c.compile(e.Wrapped, use)
	case *hclsyntax.TemplateJoinExpr:
		e.Tuple = c.needed(e.Tuple, anyType, use)
	case *hclsyntax.TupleConsExpr:
		for i, element := range e.Exprs {
			e.Exprs[i] = c.compile(element, use)
		}
	case *hclsyntax.ObjectConsExpr:
		for i, member := range e.Items {
			e.Items[i].KeyExpr, e.Items[i].ValueExpr = c.needed(member.KeyExpr, cty.String, use), c.compile(member.ValueExpr, use)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		if e.ForceNonLiteral || hcl.ExprAsKeyword(e.Wrapped) == "" {
			e.Wrapped = c.compile(e.Wrapped, use)
		}
	case *hclsyntax.SplatExpr:
		e.Source = c.needed(e.Source, anyType, use)
		use.inSplat = true
		e.Each = c.compile(e.Each, use)
	case *hclsyntax.ForExpr:
		c.loop(e, use)
	default:
		return c.refuse(syntax, errors.New("this kind of expression is not supported"))
	}
	return syntax.Value
}

// lazily gives && and || the results that HCL would, but leaves out the right side if the left one decides.
func lazily(e *hclsyntax.BinaryOpExpr) evaluator {
	decisive := cty.BoolVal(e.Op == hclsyntax.OpLogicalOr)
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		left, leftDiags := e.LHS.Value(ctx)
		if left == decisive {
			return left, nil
		}
		right, rightDiags := e.RHS.Value(ctx)
		if right == decisive {
			return right, nil
		}
		return right, append(leftDiags, rightDiags...)
	}
}

func isNull(syntax hclsyntax.Expression) bool { return hcl.ExprAsKeyword(syntax) == "null" }

func (c *compiler) loop(e *hclsyntax.ForExpr, use usage) {
	var sources []int
	for _, variable := range hclsyntax.Variables(e.CollExpr) {
		sources = append(sources, use.locals[variable.RootName()]...)
	}
	first := len(c.References)
	e.CollExpr = c.needed(e.CollExpr, anyType, use)
	for i := first; i < len(c.References); i++ {
		sources = append(sources, i)
	}
	outer := use.locals
	use.locals = map[string][]int{}
	maps.Copy(use.locals, outer)
	use.locals[e.KeyVar], use.locals[e.ValVar] = sources, sources

	e.ValExpr = c.compile(e.ValExpr, use)
	if e.KeyExpr != nil {
		e.KeyExpr = c.needed(e.KeyExpr, cty.String, use)
	}
	if e.CondExpr == nil {
		return
	}
	condition := c.needed(e.CondExpr, cty.Bool, use)
	e.CondExpr = &node{Expression: e.CondExpr, evaluate: func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		// HCL first tries the condition on unknown values, which no node here expects.
		if !ctx.Variables[e.ValVar].IsKnown() {
			return cty.True, nil
		}
		value, diags := condition.Value(ctx)
		if slices.Contains(diags, errNoValue) {
			return cty.False, nil
		}
		return value, diags
	}}
}

// variable converts only the part of the row that is named, as cty normalises text.
func (c *compiler) variable(e *hclsyntax.ScopeTraversalExpr, use usage) evaluator {
	if sources, isLocal := use.locals[e.Traversal.RootName()]; isLocal {
		for _, i := range sources {
			c.References[i].IsMasked = c.References[i].IsMasked || use.isMasked
		}
		return traverse(e.Traversal[:1].TraverseAbs, e.Traversal[1:])
	}
	path, err := pathOf(e.Traversal)
	if err != nil {
		return c.refuse(e, err)
	}
	c.References = append(c.References, Reference{Path: path, IsOptional: use.isOptional, IsMasked: use.isMasked})
	return func(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		value, err := c.fromItem(path.Get(c.row))
		if err != nil {
			return fail(e, err, nil)
		}
		return value, nil
	}
}

func pathOf(traversal hcl.Traversal) (Path, error) {
	var path Path
	if traversal.RootName() != "row" {
		path = Path{{name: traversal.RootName()}}
	}
	for _, traverser := range traversal[1:] {
		key := toItem(keyOf(traverser))
		if key.Kind() != item.KindString && key.Kind() != item.KindNumber {
			return nil, fmt.Errorf("an index is a name or a position, not a %s", key.Kind())
		}
		path = append(path, step{name: key.Text(), isIndex: key.Kind() == item.KindNumber})
	}
	if path == nil {
		return nil, errors.New("`row` needs a column's name in quotes, as in row[\"Article No\"]")
	}
	return path, nil
}

func keyOf(step hcl.Traverser) cty.Value {
	if attribute, isAttribute := step.(hcl.TraverseAttr); isAttribute {
		return cty.StringVal(attribute.Name)
	}
	index, _ := step.(hcl.TraverseIndex) // The parser makes no third kind of step.
	return index.Key
}

func traverse(source evaluator, steps hcl.Traversal) evaluator {
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		value, diags := source(ctx)
		for _, step := range steps {
			value = member(value, keyOf(step))
		}
		return value, diags
	}
}
