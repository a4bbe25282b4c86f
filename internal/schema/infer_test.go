package schema_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/schema"
)

// storedItems reads plain JSON objects, or DynamoDB JSON where a row starts with "!".
func storedItems(t *testing.T, rows ...string) []item.Item {
	t.Helper()
	var items []item.Item
	for _, row := range rows {
		text, typed := strings.CutPrefix(row, "!")
		document, err := item.ParseJSON(text)
		if err != nil {
			t.Fatal(err)
		}
		if items = append(items, document.Members()); typed {
			items[len(items)-1] = item.FromDynamoDBJSON(document.Members())
		}
	}
	return items
}

func infer(t rapid.TB, items []item.Item, keys ...item.KeyAttr) schema.Attribute {
	t.Helper()
	return inferenceOf(t, items, keys...).Result()
}

func inferenceOf(t rapid.TB, items []item.Item, keys ...item.KeyAttr) *schema.Inference {
	t.Helper()
	inference := schema.NewInference(keys)
	for _, it := range items {
		if err := inference.Add(it); err != nil {
			t.Fatal(err)
		}
	}
	return inference
}

func describeAll(row schema.Attribute) []string {
	var lines []string
	for _, a := range row.Descendants() {
		lines = append(lines, fmt.Sprintf("%s %s nullable=%t %d %v", a.Path, a.Type, a.Nullable, a.Count, a.TypeCounts))
	}
	return lines
}

func TestTheMostCommonTypeWinsAtEveryDepth(t *testing.T) {
	for want, rows := range map[string][]string{
		"v=number":           {`{"v":1}`, `{"v":2}`, `{"v":"3"}`, `{"v":{"k":1}}`},
		"v=bool":             {`{"v":null}`, `{"v":null}`, `{"v":true}`},
		"v=list(number)":     {`{"v":[1,"a"]}`, `{"v":[null,null,null,2]}`},
		"v=object({k=bool})": {`{"v":{"k":1}}`, `{"v":{"k":true}}`, `{"v":{"k":false}}`},
		"v=set(binary)":      {`!{"v":{"BS":["AQ=="]}}`},
		"e=object({}),l=list(string),m=object({k=string})": {`{"m":{"k":null},"e":{},"l":[]}`},
		"m=object({p=string,q=list(object({r=number}))})":  {`{"m":{"p":"x"}}`, `{"m":{"q":[{"r":1}]}}`},
	} {
		if got := infer(t, storedItems(t, rows...)).Type.String(); got != "object({"+want+"})" {
			t.Errorf("%s: got %s, want %s", rows, got, want)
		}
	}
}

func TestTiesGoToTheSimplerType(t *testing.T) {
	items := storedItems(t, `{"v":"a"}`, `{"v":1}`, `{"v":true}`, `!{"v":{"B":"AQ=="}}`, `{"v":{}}`, `{"v":[]}`, `!{"v":{"SS":["a"]}}`)
	for i, want := range []string{"string", "number", "bool", "binary", "object({})", "list(string)", "set(string)"} {
		if got := infer(t, items[i:]).Type.Member("v").String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryPathHasItsCounts(t *testing.T) {
	row := infer(t, storedItems(t,
		`{"id":"a","address":{"zip":"1","floor":2},"a.b":[1,null]}`,
		`{"id":"b","address":{"zip":7}}`,
		`!{"id":{"S":"c"},"address":{"NULL":true},"tags":{"SS":["x","y"]}}`,
	))
	want := []string{
		`"a.b" list(number) nullable=true 1 map[list:1]`,
		`"a.b"[] number nullable=true 2 map[null:1 number:1]`,
		`address object({floor=number,zip=string}) nullable=true 3 map[map:2 null:1]`,
		`address.floor number nullable=true 1 map[number:1]`,
		`address.zip string nullable=false 2 map[number:1 string:1]`,
		`id string nullable=false 3 map[string:3]`,
		`tags set(string) nullable=true 1 map[set(string):1]`,
		`tags[] string nullable=false 2 map[string:2]`,
	}
	if diff := cmp.Diff(want, describeAll(row)); diff != "" {
		t.Error(diff)
	}
}

func TestNoItemsGiveTheKeys(t *testing.T) {
	row := infer(t, nil, item.KeyAttr{Name: "pk", Kind: item.KindBinary}, item.KeyAttr{Name: "at", Kind: item.KindNumber})
	if diff := cmp.Diff([]string{"at number nullable=false 0 map[]", "pk binary nullable=false 0 map[]"}, describeAll(row)); diff != "" {
		t.Error(diff)
	}
}

func TestAMapWithOverAThousandNamesIsAMapOfOneType(t *testing.T) {
	var rows []string
	for i := range 1001 {
		rows = append(rows, fmt.Sprintf(`{"m":{"u%d":{"tags":[%[1]d],"inner":{"k%[1]d":true}}},"top%[1]d":1}`, i))
	}
	items := storedItems(t, rows...)
	if got := infer(t, items[:1000]).Type.Member("m"); len(got.Members()) != 1000 {
		t.Errorf("1,000 names: got %.40s", got)
	}
	row := infer(t, items)
	want := []string{
		"m map(object({inner=map(bool),tags=list(number)})) nullable=false 1001 map[map:1001]",
		"m.* object({inner=map(bool),tags=list(number)}) nullable=false 1001 map[map:1001]",
		"m.*.inner map(bool) nullable=false 1001 map[map:1001]",
		"m.*.inner.* bool nullable=false 1001 map[bool:1001]",
	}
	if diff := cmp.Diff(want, describeAll(row)[:4]); diff != "" {
		t.Error(diff)
	}
	if got := len(row.Type.Members()); got != 1002 {
		t.Errorf("the item itself stays an object: got %d attributes", got)
	}
}

func TestEndlessAttributeNamesAreRefused(t *testing.T) {
	inference := schema.NewInference(nil)
	for i := range 500_001 {
		if err := inference.Add(item.Item{{Name: strconv.Itoa(i), Value: item.Null()}}); errors.Is(err, schema.ErrTooManyPaths) != (i == 500_000) {
			t.Fatalf("path %d: %v", i+1, err)
		}
	}
}

func TestAnInferredSchemaIgnoresOrderParsesBackAndDropsNothing(t *testing.T) {
	itemtest.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(itemtest.Item(), 0, 8).Draw(t, "items")
		row := infer(t, items)
		slices.Reverse(items)
		if diff := cmp.Diff(describeAll(row), describeAll(infer(t, items))); diff != "" {
			t.Fatal(diff)
		}
		parsed, err := schema.Parse(row.Type.String())
		if err != nil || parsed.String() != row.Type.String() {
			t.Fatalf("%s parses as %s, %v", row.Type, parsed, err)
		}
		caster := schema.NewCaster()
		for _, it := range items {
			caster.Row(it, parsed)
		}
		if len(caster.Dropped) > 0 {
			t.Fatalf("dropped %v under %s", caster.Dropped, parsed)
		}
	})
}

func TestAPathIsMixedIfItHasSeveralTypesBesidesNull(t *testing.T) {
	var mixed []string
	for _, found := range infer(t, storedItems(t, `{"a":1,"b":null,"l":[1,"x"],"m":{"k":1}}`, `{"a":"1","b":2,"m":{"k":[]}}`)).Descendants() {
		if found.Mixed {
			mixed = append(mixed, found.Path)
		}
	}
	if diff := cmp.Diff([]string{"a", "l[]", "m.k"}, mixed); diff != "" {
		t.Error(diff)
	}
}

func TestEntitiesAreLimitedAndShareTheLimitOnPaths(t *testing.T) {
	var many, wide schema.EntityInferences
	for i := range 101 {
		if err := many.Add(strconv.Itoa(i), nil); errors.Is(err, schema.ErrTooManyEntities) != (i == 100) {
			t.Fatalf("entity %d: %v", i+1, err)
		}
	}
	var it item.Item
	for i := range 10_000 {
		it = append(it, item.Attr{Name: strconv.Itoa(i), Value: item.Null()})
	}
	for i := range 51 {
		if err := wide.Add(strconv.Itoa(i), it); errors.Is(err, schema.ErrTooManyPaths) != (i == 50) {
			t.Fatalf("wide entity %d: %v", i+1, err)
		}
	}
}
