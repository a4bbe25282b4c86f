package export

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/source"
)

var indexedTable = source.Target{Table: "t", TTLAttribute: "ttl", Layout: item.Layout{
	Keys:    item.KeySchema{Partition: item.KeyAttr{Name: "pk", Kind: item.KindString}, Sort: item.KeyAttr{Name: "n", Kind: item.KindNumber}},
	Indexes: map[string]item.Index{"i": {Partition: []item.KeyAttr{{Name: "group", Kind: item.KindString}}}},
}}

var oddTexts = []string{
	"", " ", "~", "null", "No", "on", "y", "1e3", "007", "0x1F", "1_000", ".5", ".inf", "12:30", "2031-03-14", "<<", "=", "- a", "a: b", "a #b", "a:", "#", "*a", "&a", "!a",
	"? a", "---", "...", "a\n---\nb", "a\n\nb\n", "a\n\n", "\na", "a \nb", " a\nb", "a\r\nb", "\t", "\u0085", "\u2028", "\ufeffa", "e\u0301", "\x00", "\x00!!int 1", `"`, `'`, `\`,
	"{a}", "[a]", "a, b", "ttl", "TTL", "Group", "PK", " pk", "Item", "$oid", "S", strings.Repeat("long word ", 200) + "end",
}

func TestYAMLLoadsBackExactly(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(oddTexts), 1, 2), func(parts []string) string { return strings.Join(parts, "") })
	odd := rapid.Map(text, item.String)
	name := text.Filter(func(name string) bool { return name != "" })
	value := rapid.OneOf(odd, itemtest.Number(), itemtest.Value(), rapid.Map(rapid.SliceOfN(odd, 1, 3), item.Set), rapid.Map(rapid.SliceOfN(odd, 0, 3), item.List))
	itemtest.Check(t, func(t *rapid.T) {
		var items []item.Item
		var file []byte
		for range 10 {
			it := itemtest.Item().Draw(t, "item").With(name.Draw(t, "name"), value.Draw(t, "value"))
			it = it.With("m", item.Map(item.Item{{Name: name.Draw(t, "member"), Value: value.Draw(t, "value")}}))
			it = it.With("pk", item.String(name.Filter(func(key string) bool { return len(key) <= item.MaxPartitionKeyBytes }).Draw(t, "key"))).With("n", itemtest.Number().Draw(t, "n"))
			encoded, err := yamlList(indexedTable).encode(it)
			if err != nil {
				t.Fatal(err)
			}
			items, file = append(items, it), append(file, encoded...)
		}
		input, err := source.Open(t.Context(), source.Input{Content: new(string(file)), Format: "yaml"}, source.Access{})
		if err != nil {
			t.Fatal(err)
		}
		var loaded []item.Item
		_, err = input.Read(t.Context(), indexedTable, func(row source.Row) error {
			loaded = append(loaded, slices.Clone(row.Item))
			return row.Err
		})
		if err != nil || !slices.EqualFunc(loaded, items, item.Item.Equal) {
			t.Fatalf("%v: this loads as other items:\n%s", err, file)
		}
	})
}

func TestYAMLIsPlainToRead(t *testing.T) {
	document, _ := item.ParseJSON(`{"pk":{"S":"a"},"n":{"N":"1"},"b":{"B":"AQI="},"l":{"L":[{"NULL":true},{"BOOL":true},{"M":{}}]},
		"name":{"S":"Zoë's"},"note":{"S":"one\ntwo"},"sizes":{"NS":["2","10"]},"zip":{"S":"02139"}}`)
	const want = `- pk: a
  "n": 1
  b: !!binary AQI=
  l:
    - null
    - true
    - {}
  name: Zoë's
  note: |-
    one
    two
  sizes: !!set
    2:
    10:
  zip: "02139"
`
	if got, err := yamlList(indexedTable).encode(item.FromDynamoDBJSON(document.Members())); err != nil || string(got) != want {
		t.Errorf("got %v:\n%s", err, got)
	}
}
