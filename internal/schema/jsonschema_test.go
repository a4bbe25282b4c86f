package schema_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/schema"
)

// validatorOf returns an independent judge of items, by the inference's JSON Schema.
func validatorOf(t rapid.TB, inference *schema.Inference) func(item.Item) error {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := inference.JSONSchema("")
	must(err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	must(err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertContent()
	must(compiler.AddResource("inferred.json", document))
	compiled, err := compiler.Compile("inferred.json")
	must(err)
	return func(it item.Item) error {
		asText := schema.NewCaster().Row(item.Item{{Name: "item", Value: item.Map(it)}}, schema.Object(map[string]schema.Type{"item": schema.JSON}))
		plain, err := jsonschema.UnmarshalJSON(strings.NewReader(asText.Get("item").Text()))
		must(err)
		return compiled.Validate(plain)
	}
}

func TestEveryItemPassesTheJSONSchemaAndThatOfItsEntity(t *testing.T) {
	itemtest.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(itemtest.Item(), 1, 20).Draw(t, "items")
		entities := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b"}), len(items), len(items)).Draw(t, "entities")
		var byEntity schema.EntityInferences
		for i := range items {
			items[i] = items[i].With("always", itemtest.Value().Draw(t, "always"))
			if err := byEntity.Add(entities[i], items[i]); err != nil {
				t.Fatal(err)
			}
		}
		whole, own := validatorOf(t, inferenceOf(t, items)), map[string]func(item.Item) error{}
		for name, inference := range byEntity.ByName {
			own[name] = validatorOf(t, inference)
		}
		for i, it := range items {
			if wholeErr, ownErr := whole(it), own[entities[i]](it); wholeErr != nil || ownErr != nil {
				t.Fatalf("item %d: %v; as its entity: %v", i, wholeErr, ownErr)
			}
		}
		if whole(items[0].With("always", item.Value{})) == nil {
			t.Fatal("an item passes without an attribute that all had")
		}
	})
}

func TestJSONSchemaAllowsNoMoreThanWasSeen(t *testing.T) {
	got, err := inferenceOf(t, storedItems(t,
		`!{"id":{"N":"1"},"b":{"B":"AQ=="},"s":{"SS":["x"]},"m":{"M":{"l":{"L":[]}}},"v":{"NS":["1"]},"z":{"NULL":true}}`,
		`!{"id":{"S":"2"},"s":{"SS":["y"]},"m":{"NULL":true},"v":{"L":[{"BOOL":true}]}}`)).JSONSchema("things")
	want := `{"$schema":"https://json-schema.org/draft/2020-12/schema","title":"things","type":"object","properties":{` +
		`"b":{"type":"string","contentEncoding":"base64"},"id":{"type":["string","number"]},` +
		`"m":{"type":["object","null"],"properties":{"l":{"type":"array","items":{}}},"required":["l"]},` +
		`"s":{"type":"array","items":{"type":"string"},"uniqueItems":true},` +
		`"v":{"type":"array","items":{"type":["number","boolean"]}},"z":{"type":"null"}},"required":["id","m","s","v"]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestJSONSchemaJudgesTheValuesOfAMapWithTooManyNames(t *testing.T) {
	rows := []string{`{"m":{"odd":"text"}}`}
	for i := range 1001 {
		rows = append(rows, fmt.Sprintf(`{"m":{"u%d":1}}`, i))
	}
	validate := validatorOf(t, inferenceOf(t, storedItems(t, rows...)))
	for row, passes := range map[string]bool{rows[0]: true, rows[1]: true, `{"m":{"new":true}}`: false} {
		if err := validate(storedItems(t, row)[0]); (err == nil) != passes {
			t.Errorf("%s: %v", row, err)
		}
	}
}

func TestTheJSONSchemaOfNoItemsRequiresTheKeys(t *testing.T) {
	validate := validatorOf(t, inferenceOf(t, nil, item.KeyAttr{Name: "id", Kind: item.KindNumber}))
	for row, passes := range map[string]bool{`{"id":1,"more":2}`: true, `{"id":"1"}`: false, `{}`: false} {
		if err := validate(storedItems(t, row)[0]); (err == nil) != passes {
			t.Errorf("%s: %v", row, err)
		}
	}
}
