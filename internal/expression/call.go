package expression

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// builtin is a function or an operator.
type builtin struct {
	params     []cty.Type
	isVariadic bool // The last parameter may be left out or repeated.
	takesNull  bool // Other builtins give null for a null.
	compares   bool // Text that stands beside a number or a bool is read as one.

	run func(args []cty.Value) (cty.Value, error)
	// cost is set if the work can be far more than the size of the arguments.
	cost func(args []cty.Value) int
}

func (b *builtin) takes(count int) bool {
	return count == len(b.params) || (b.isVariadic && count >= len(b.params)-1)
}

func (b *builtin) param(i int) cty.Type { return b.params[min(i, len(b.params)-1)] }

func (c *compiler) call(e *hclsyntax.FunctionCallExpr, use usage) evaluator {
	b, isKnown := functions[e.Name]
	switch e.Name {
	case "try", "can":
		return c.attempt(e, use)
	case "coalesce", "coalescelist":
		use.isOptional = true
	case "pseudonym":
		c.UsesPseudonym, use.isMasked = true, true
		b = pseudonym(c.settings.Key)
	}
	if !isKnown {
		return c.refuse(e, fmt.Errorf("there is no function %q", e.Name))
	}
	if !e.ExpandFinal && !b.takes(len(e.Args)) {
		return c.refuse(e, errArgumentCount)
	}
	b, err := withPattern(e, b)
	if err != nil {
		return c.refuse(e, err)
	}
	return c.apply(e, b, use, e.Args...)
}

var (
	errArgumentCount = errors.New("the function takes another number of arguments")
	errCall          = errors.New("the function does not accept these values")
)

// attempt is try() and can(). A missing attribute counts as a failure, as it does in Terraform.
func (c *compiler) attempt(e *hclsyntax.FunctionCallExpr, use usage) evaluator {
	if len(e.Args) == 0 || e.ExpandFinal || (e.Name == "can" && len(e.Args) > 1) {
		return c.refuse(e, errArgumentCount)
	}
	use.isOptional = true
	args := c.compileAll(e.Args, use)
	return func(ctx *hcl.EvalContext) (value cty.Value, diags hcl.Diagnostics) {
		succeeded := false
		for i := 0; i < len(args) && !succeeded; i++ {
			value, diags = args[i].Value(ctx)
			succeeded = !diags.HasErrors() && !value.IsNull()
		}
		if e.Name == "can" {
			return cty.BoolVal(succeeded), nil
		}
		return value, diags
	}
}

func (c *compiler) compileAll(parts []hclsyntax.Expression, use usage) []*node {
	nodes := make([]*node, len(parts))
	for i, part := range parts {
		nodes[i] = c.compile(part, use)
	}
	return nodes
}

func (c *compiler) apply(at hclsyntax.Expression, b builtin, use usage, operands ...hclsyntax.Expression) evaluator {
	call, isCall := at.(*hclsyntax.FunctionCallExpr)
	expands := isCall && call.ExpandFinal
	nodes := c.compileAll(operands, use)
	for i, n := range nodes {
		if n.constant.Type() == cty.NilType || expands || c.err != nil {
			continue
		}
		if _, err := convertTo(b.param(i), n.constant, ""); err != nil {
			return c.refuse(n, err)
		}
	}
	args := make([]cty.Value, len(nodes)) // A part never contains itself, so one slice serves every evaluation.
	return func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		for i, n := range nodes {
			var diags hcl.Diagnostics
			args[i], diags = n.Value(ctx)
			if diags.HasErrors() {
				return cty.DynamicVal, diags
			}
		}
		args := args
		if last := len(args) - 1; expands && !args[last].IsNull() {
			args = append(args[:last:last], args[last].AsValueSlice()...)
			if !b.takes(len(args)) {
				return fail(at, errArgumentCount, nil)
			}
		}
		if !b.takesNull && slices.ContainsFunc(args, cty.Value.IsNull) {
			return null, nil
		}
		if err := c.convertArguments(&b, args, nodes); err != nil {
			return fail(at, err, nil)
		}
		return c.run(at, &b, args)
	}
}

func (e *Expression) convertArguments(b *builtin, args []cty.Value, nodes []*node) error {
	for i, arg := range args {
		separator := ""
		if nodes[min(i, len(nodes)-1)].isColumn {
			separator = e.settings.DecimalSeparator
		}
		if b.compares {
			args[i] = readLike(args[1-i], arg, separator)
			continue
		}
		converted, err := convertTo(b.param(i), arg, separator)
		if err != nil {
			return err
		}
		args[i] = converted
	}
	return nil
}

func (e *Expression) run(at hclsyntax.Expression, b *builtin, args []cty.Value) (cty.Value, hcl.Diagnostics) {
	if b.cost != nil {
		e.charge(b.cost(args))
	}
	value, err := b.run(args)
	switch {
	case err != nil && slices.ContainsFunc(args, hasNullElement):
		return null, nil
	case errors.As(err, new(function.PanicError)): // Its text is a stack trace.
		return fail(at, errCall, nil)
	case err != nil:
		return fail(at, errCall, err)
	}
	value, err = roundToDecimal(value)
	if err != nil {
		return fail(at, err, nil)
	}
	return value, nil
}

func hasNullElement(value cty.Value) bool {
	return isSequence(value) && slices.ContainsFunc(value.AsValueSlice(), cty.Value.IsNull)
}
