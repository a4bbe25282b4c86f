package expression

import (
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-dynamodb/internal/item"
)

// Work is counted in bytes, not in time, so that a row passes or fails alike on every
// machine. Each part of an expression is charged for the size of its value. A builtin
// that can outgrow its arguments is also charged before it runs.
const (
	maxWork = 16 << 20

	elementWeight = 64
	numberWeight  = 128
	// cty is slow to compare or to print the fractions in a collection.
	fractionWeight = 1024
)

// ErrTooCostly is the error of a row on which an expression would take too much time or memory.
var ErrTooCostly = errors.New("the expression takes more than the limit of 16 MB of work on one row")

// charge panics at the limit, because HCL's loops go on after an error, and try() hides one.
func (e *Expression) charge(work int) {
	e.work += min(work, maxWork+1)
	if e.work > maxWork {
		panic(ErrTooCostly)
	}
}

func weight(value cty.Value) int {
	kind := value.Type()
	switch {
	case kind == cty.Bool || !value.IsKnown() || value.IsNull():
		return elementWeight
	case kind == cty.String:
		return elementWeight + len(value.AsString())
	case kind == cty.Number:
		return numberWeight
	case kind.IsCapsuleType():
		return elementWeight + item.Item{{Value: toItem(value)}}.Size()
	}
	total := elementWeight
	for key, element := range value.Elements() {
		total += weight(element)
		if element.Type() == cty.Number && element.IsKnown() && !element.IsNull() && !element.AsBigFloat().IsInt() {
			total += fractionWeight
		}
		if key.Type() == cty.String {
			total += len(key.AsString())
		}
	}
	if kind.IsTupleType() || kind.IsObjectType() {
		total += product(value.LengthInt(), value.LengthInt()/8) // cty compares all pairs of types to make a list of them.
	}
	return total
}

// product multiplies without overflow. Any result over the limit is as good as another.
func product(a, b int) int {
	if a > 0 && b > maxWork/a {
		return maxWork + 1
	}
	return a * b
}

func count(value cty.Value) int {
	if isSequence(value) {
		return value.LengthInt()
	}
	return 1
}

// pairwiseCost is for builtins that may compare each element with all the others.
func pairwiseCost(args []cty.Value) int {
	elements := 0
	for _, arg := range args {
		elements += count(arg)
	}
	return product(elements/16, weight(cty.TupleVal(args)))
}

func setProductCost(args []cty.Value) int {
	combinations, widest := 1, 0
	for _, arg := range args {
		combinations = product(combinations, count(arg))
		widest += weight(arg) / max(count(arg), 1)
	}
	return product(combinations, widest+combinations*elementWeight/16)
}

func joinCost(args []cty.Value) (cost int) {
	for _, list := range args[1:] {
		cost += product(count(list), len(args[0].AsString()))
	}
	return cost
}

func splitCost(args []cty.Value) int {
	return product(strings.Count(args[1].AsString(), args[0].AsString()), elementWeight)
}

func indentCost(args []cty.Value) int {
	spaces, _ := args[0].AsBigFloat().Int64()
	return product(int(min(max(spaces, 0), maxWork+1)), strings.Count(args[1].AsString(), "\n")+1)
}

func replaceCost(args []cty.Value) int {
	return product(strings.Count(args[0].AsString(), args[1].AsString()), len(args[2].AsString()))
}

// squareCost is for builtins that may go through one text for each character of another.
func squareCost(a, b int) func([]cty.Value) int {
	return func(args []cty.Value) int { return product(weight(args[a])/64, weight(args[b])) }
}

func searchCost(args []cty.Value) int { return product(count(args[0])/8, weight(args[1])) }

func documentCost(args []cty.Value) int {
	return product(strings.Count(args[0].AsString(), ","), elementWeight)
}
