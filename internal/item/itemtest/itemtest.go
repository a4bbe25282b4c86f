// Package itemtest generates items for property tests.
package itemtest

import (
	"flag"
	"fmt"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
)

const defaultSeed = "20240229"

var setSeed = sync.OnceValue(func() error {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		return seed.Value.Set(defaultSeed)
	}
	return nil
})

// Check is rapid.Check with the same cases on every run, unless -rapid.seed asks for others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := setSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

// Item generates valid items of all ten types, without regard to any key.
func Item() *rapid.Generator[item.Item] { return members(3) }

// Value generates valid values of all ten types.
func Value() *rapid.Generator[item.Value] { return value(3) }

// Name generates attribute names. A few recur, so that items have some in common.
func Name() *rapid.Generator[string] {
	recurring := rapid.SampledFrom([]string{"a", "b", "c", "S", "Item", "a.b", "a b", "#0"})
	return rapid.OneOf(recurring, rapid.StringN(1, 8, -1))
}

// Number generates numbers over DynamoDB's whole precision and range.
func Number() *rapid.Generator[item.Value] {
	wide := rapid.Custom(func(t *rapid.T) item.Value {
		digits := rapid.StringMatching(`-?[1-9]\.[0-9]{0,37}`).Draw(t, "digits")
		return item.Number(fmt.Sprintf("%se%d", digits, rapid.IntRange(-130, 125).Draw(t, "exponent")))
	})
	return rapid.OneOf(rapid.Map(rapid.Int64(), item.Int), wide)
}

func members(depth int) *rapid.Generator[item.Item] {
	values := value(depth)
	attr := rapid.Custom(func(t *rapid.T) item.Attr {
		return item.Attr{Name: Name().Draw(t, "name"), Value: values.Draw(t, "value")}
	})
	return rapid.Map(rapid.SliceOfNDistinct(attr, 0, 5, func(attr item.Attr) string { return attr.Name }), item.New)
}

func value(depth int) *rapid.Generator[item.Value] {
	choices := []*rapid.Generator[item.Value]{rapid.Map(rapid.Bool(), item.Bool), rapid.Just(item.Null())}
	for _, scalar := range []*rapid.Generator[item.Value]{
		rapid.Map(rapid.String(), item.String),
		Number(),
		rapid.Map(rapid.SliceOf(rapid.Byte()), item.Binary),
	} {
		choices = append(choices, scalar, rapid.Map(rapid.SliceOfN(scalar, 1, 4), item.Set))
	}
	if depth > 0 {
		choices = append(choices,
			rapid.Map(rapid.SliceOfN(value(depth-1), 0, 4), item.List),
			rapid.Map(members(depth-1), item.Map))
	}
	return rapid.OneOf(choices...)
}
