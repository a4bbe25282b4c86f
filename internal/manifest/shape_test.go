package manifest_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/manifest"
)

func shapeOf(names *manifest.Names, roles map[string]manifest.Role) *manifest.Shape {
	var code []byte
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		code = names.AppendCode(code, name, roles[name])
	}
	return names.Shape(string(code))
}

var (
	// There are enough names for numbers of two bytes.
	anyName  = rapid.Map(rapid.IntRange(0, 60), func(n int) string { return fmt.Sprint("a", n) })
	anyRoles = rapid.MapOfN(anyName, rapid.SampledFrom([]manifest.Role{manifest.Typed, manifest.Untyped, manifest.Initial}), 1, 50)
)

func TestAShapePicksTheAttributesOfItsRoles(t *testing.T) {
	names := new(manifest.Names)
	itemtest.Check(t, func(t *rapid.T) {
		roles, wanted := anyRoles.Draw(t, "roles"), manifest.Role(rapid.IntRange(1, 15).Draw(t, "wanted"))
		var it item.Item
		for _, name := range rapid.SliceOf(anyName).Draw(t, "attributes") {
			it = it.With(name, item.String(name))
		}
		before := slices.Clone(it)
		want := it.Filter(func(name string) bool {
			role, named := roles[name]
			return role&wanted != 0 || (!named && wanted&manifest.Unnamed != 0)
		})
		if got := shapeOf(names, roles).Part(it, wanted); !got.Equal(want) || !it.Equal(before) {
			t.Fatalf("the part is %v, want %v, and the item is now %v", got, want, it)
		}
	})
}

func TestShapesAreEqualIfStateWouldKeepThemAlike(t *testing.T) {
	type roles = map[string]manifest.Role
	other := new(manifest.Names)
	shapeOf(other, roles{"z": manifest.Typed})
	shape := shapeOf(new(manifest.Names), roles{"a": manifest.Typed, "b": manifest.Initial})
	for _, c := range []struct {
		roles roles
		equal bool
	}{
		{roles{"a": manifest.Typed, "b": manifest.Initial}, true},
		{roles{"a": manifest.Untyped, "b": manifest.Initial}, true},
		{roles{"a": manifest.Typed, "b": manifest.Typed}, false},
		{roles{"a": manifest.Typed, "c": manifest.Initial}, false},
		{roles{"a": manifest.Typed}, false},
		{roles{"a": manifest.Typed, "b": manifest.Initial, "c": manifest.Typed}, false},
	} {
		if got := shape.Equal(shapeOf(other, c.roles)); got != c.equal {
			t.Errorf("Equal is %t for %v", got, c.roles)
		}
	}
}
