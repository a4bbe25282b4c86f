package expression

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"terraform-provider-dynamodb/internal/item"
)

// IsFunction reports whether expressions have a function of that name.
func IsFunction(name string) bool {
	_, isKnown := functions[name]
	return isKnown
}

// functions has cty's where Terraform uses them. Terraform keeps the others to itself, so they are written here.
var functions = map[string]builtin{
	"abs":      library(stdlib.AbsoluteFunc),
	"ceil":     library(stdlib.CeilFunc),
	"floor":    library(stdlib.FloorFunc),
	"log":      library(stdlib.LogFunc),
	"max":      library(stdlib.MaxFunc),
	"min":      library(stdlib.MinFunc),
	"parseint": library(stdlib.ParseIntFunc).costing(squareCost(0, 0)),
	"pow":      library(stdlib.PowFunc),
	"signum":   library(stdlib.SignumFunc),

	"chomp":       library(stdlib.ChompFunc),
	"endswith":    textTest(strings.HasSuffix),
	"format":      library(stdlib.FormatFunc),
	"formatlist":  library(stdlib.FormatListFunc),
	"indent":      library(stdlib.IndentFunc).costing(indentCost),
	"join":        library(stdlib.JoinFunc).costing(joinCost),
	"lower":       textChange(strings.ToLower),
	"regex":       own(nil, cty.String, cty.String),
	"regexall":    own(nil, cty.String, cty.String), // withPattern completes these two.
	"replace":     library(stdlib.ReplaceFunc).costing(replaceCost),
	"split":       library(stdlib.SplitFunc).costing(splitCost),
	"startswith":  textTest(strings.HasPrefix),
	"strcontains": textTest(strings.Contains),
	"strrev":      library(stdlib.ReverseFunc),
	"substr":      library(stdlib.SubstrFunc),
	"title":       library(stdlib.TitleFunc),
	"trim":        library(stdlib.TrimFunc).costing(squareCost(0, 1)),
	"trimprefix":  library(stdlib.TrimPrefixFunc),
	"trimspace":   textChange(strings.TrimSpace),
	"trimsuffix":  library(stdlib.TrimSuffixFunc),
	"upper":       textChange(strings.ToUpper),

	"alltrue":         own(allTrue, cty.List(cty.Bool)),
	"anytrue":         own(anyTrue, cty.List(cty.Bool)),
	"chunklist":       library(stdlib.ChunklistFunc),
	"coalesce":        {params: []cty.Type{anyType, anyType}, isVariadic: true, takesNull: true, run: coalesce},
	"coalescelist":    library(stdlib.CoalesceListFunc).takingNull(),
	"compact":         library(stdlib.CompactFunc),
	"concat":          library(stdlib.ConcatFunc),
	"contains":        own(contains, anyType, anyType).takingNull().costing(searchCost),
	"distinct":        library(stdlib.DistinctFunc).costing(pairwiseCost),
	"element":         library(stdlib.ElementFunc),
	"flatten":         library(stdlib.FlattenFunc),
	"index":           own(index, anyType, anyType).costing(searchCost),
	"keys":            library(stdlib.KeysFunc),
	"length":          own(length, anyType),
	"lookup":          {params: []cty.Type{anyType, cty.String, anyType}, isVariadic: true, takesNull: true, run: lookup},
	"matchkeys":       own(matchKeys, anyType, anyType, anyType).costing(pairwiseCost),
	"merge":           library(stdlib.MergeFunc).takingNull(),
	"one":             own(one, anyType),
	"range":           library(stdlib.RangeFunc),
	"reverse":         library(stdlib.ReverseListFunc),
	"setintersection": library(stdlib.SetIntersectionFunc).costing(pairwiseCost),
	"setproduct":      library(stdlib.SetProductFunc).costing(setProductCost),
	"setsubtract":     library(stdlib.SetSubtractFunc).costing(pairwiseCost),
	"setunion":        library(stdlib.SetUnionFunc).costing(pairwiseCost),
	"slice":           library(stdlib.SliceFunc),
	"sort":            library(stdlib.SortFunc),
	"sum":             own(sum, anyType),
	"transpose":       own(transpose, cty.Map(cty.List(cty.String))).costing(pairwiseCost),
	"values":          library(stdlib.ValuesFunc),
	"zipmap":          library(stdlib.ZipmapFunc),

	"formatdate": library(stdlib.FormatDateFunc),
	"timeadd":    library(stdlib.TimeAddFunc),
	"timecmp":    own(compareTimes, cty.String, cty.String),

	"tobool":   own(first, cty.Bool),
	"tolist":   own(first, cty.List(anyType)),
	"tomap":    own(first, cty.Map(anyType)),
	"tonumber": own(first, cty.Number),
	"toset":    library(stdlib.MakeToFunc(cty.Set(anyType))).costing(pairwiseCost),
	"tostring": own(first, cty.String),

	"base64encode": textChange(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"jsondecode":   own(decodeJSON, cty.String).costing(documentCost),
	"jsonencode":   library(stdlib.JSONEncodeFunc),
	"sha256":       textChange(func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }),

	// The compiler builds these for each call.
	"can": {}, "pseudonym": {}, "try": {},
}

var (
	indexing = own(func(args []cty.Value) (cty.Value, error) { return member(args[0], args[1]), nil }, anyType, anyType)

	operators = map[*hclsyntax.Operation]builtin{
		hclsyntax.OpAdd:                numeric(cty.Value.Add),
		hclsyntax.OpSubtract:           numeric(cty.Value.Subtract),
		hclsyntax.OpMultiply:           numeric(cty.Value.Multiply),
		hclsyntax.OpDivide:             library(stdlib.DivideFunc),
		hclsyntax.OpModulo:             library(stdlib.ModuloFunc),
		hclsyntax.OpNegate:             library(stdlib.NegateFunc),
		hclsyntax.OpLogicalNot:         library(stdlib.NotFunc),
		hclsyntax.OpLessThan:           numeric(cty.Value.LessThan),
		hclsyntax.OpGreaterThan:        numeric(cty.Value.GreaterThan),
		hclsyntax.OpLessThanOrEqual:    numeric(func(a, b cty.Value) cty.Value { return a.GreaterThan(b).Not() }),
		hclsyntax.OpGreaterThanOrEqual: numeric(func(a, b cty.Value) cty.Value { return a.LessThan(b).Not() }),
		hclsyntax.OpEqual:              equality(true),
		hclsyntax.OpNotEqual:           equality(false),
	}
)

func library(f function.Function) builtin {
	b := builtin{run: f.Call}
	for _, param := range f.Params() {
		b.params = append(b.params, param.Type)
	}
	if rest := f.VarParam(); rest != nil {
		b.params, b.isVariadic = append(b.params, rest.Type), true
	}
	return b
}

func own(run func([]cty.Value) (cty.Value, error), params ...cty.Type) builtin {
	return builtin{params: params, run: run}
}

func (b builtin) costing(cost func([]cty.Value) int) builtin {
	b.cost = cost
	return b
}

func (b builtin) takingNull() builtin {
	b.takesNull = true
	return b
}

// textChange and numeric serve the commonest builtins, for which cty's checks of a call take longer than the work.
func textChange(change func(string) string) builtin {
	return own(func(args []cty.Value) (cty.Value, error) { return cty.StringVal(change(args[0].AsString())), nil }, cty.String)
}

func numeric(operate func(a, b cty.Value) cty.Value) builtin {
	return own(func(args []cty.Value) (cty.Value, error) { return operate(args[0], args[1]), nil }, cty.Number, cty.Number)
}

func textTest(test func(text, part string) bool) builtin {
	return own(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

func equality(wanted bool) builtin {
	return builtin{params: []cty.Type{anyType, anyType}, takesNull: true, compares: true, run: func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(equal(args[0], args[1]) == wanted), nil
	}}
}

func first(args []cty.Value) (cty.Value, error) { return args[0], nil }

func allTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(!slices.ContainsFunc(args[0].AsValueSlice(), cty.Value.False)), nil
}

func anyTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(slices.ContainsFunc(args[0].AsValueSlice(), cty.Value.True)), nil
}

func coalesce(args []cty.Value) (cty.Value, error) {
	for _, arg := range args {
		if !arg.IsNull() && (arg.Type() != cty.String || arg.AsString() != "") {
			return arg, nil
		}
	}
	return null, nil
}

var errNotList = errors.New("it needs a list or a set")

// position compares as == does, and gives -1 if the list lacks the value.
func position(list, value cty.Value) int {
	return slices.IndexFunc(list.AsValueSlice(), func(element cty.Value) bool {
		return equal(readLike(value, element, ""), readLike(element, value, ""))
	})
}

func contains(args []cty.Value) (cty.Value, error) {
	switch {
	case args[0].IsNull():
		return null, nil
	case !isSequence(args[0]):
		return null, errNotList
	}
	return cty.BoolVal(position(args[0], args[1]) >= 0), nil
}

func index(args []cty.Value) (cty.Value, error) {
	if !isSequence(args[0]) {
		return null, errNotList
	}
	if i := position(args[0], args[1]); i >= 0 {
		return cty.NumberIntVal(int64(i)), nil
	}
	return null, errors.New("the list lacks the value")
}

func length(args []cty.Value) (cty.Value, error) {
	switch {
	case args[0].Type() == cty.String:
		return stdlib.Strlen(args[0])
	case !args[0].CanIterateElements():
		return null, errors.New("it needs a string or a collection")
	}
	return cty.NumberIntVal(int64(args[0].LengthInt())), nil
}

func lookup(args []cty.Value) (cty.Value, error) {
	if found := member(args[0], args[1]); !found.IsNull() || len(args) < 3 {
		return found, nil
	}
	return args[2], nil
}

func matchKeys(args []cty.Value) (cty.Value, error) {
	if !isSequence(args[0]) || !isSequence(args[1]) || !isSequence(args[2]) || count(args[0]) != count(args[1]) {
		return null, errors.New("it needs three lists, the first two of one length")
	}
	var matching []cty.Value
	values := args[0].AsValueSlice()
	for i, key := range args[1].AsValueSlice() {
		if position(args[2], key) >= 0 {
			matching = append(matching, values[i])
		}
	}
	return cty.TupleVal(matching), nil
}

func one(args []cty.Value) (cty.Value, error) {
	if !isSequence(args[0]) || count(args[0]) > 1 {
		return null, errors.New("it needs a list of at most one element")
	}
	return append(args[0].AsValueSlice(), null)[0], nil
}

func sum(args []cty.Value) (cty.Value, error) {
	numbers, err := toNumbers(args[0])
	if err != nil || !isSequence(numbers) || hasNullElement(numbers) {
		return null, errors.New("it needs a list of numbers")
	}
	total := cty.Zero
	for _, number := range numbers.AsValueSlice() {
		total, err = roundToDecimal(total.Add(number))
		if err != nil {
			return null, err
		}
	}
	return total, nil
}

func transpose(args []cty.Value) (cty.Value, error) {
	keysByValue := map[string][]cty.Value{}
	for key, values := range args[0].Elements() {
		for _, value := range values.AsValueSlice() {
			keysByValue[value.AsString()] = append(keysByValue[value.AsString()], key)
		}
	}
	lists := map[string]cty.Value{}
	for value, keys := range keysByValue {
		lists[value] = cty.ListVal(keys)
	}
	return cty.ObjectVal(lists), nil
}

func compareTimes(args []cty.Value) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, args[0].AsString())
	b, errB := time.Parse(time.RFC3339, args[1].AsString())
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(errA, errB)
}

// decodeJSON holds the document to DynamoDB's limits on depth and on numbers.
func decodeJSON(args []cty.Value) (cty.Value, error) {
	document, err := item.ParseJSON(args[0].AsString())
	if err == nil {
		err = item.Item{{Name: "document", Value: document}}.Validate()
	}
	if err != nil {
		return null, err
	}
	return new(Expression).fromItem(document)
}
