package item_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
)

func plain(t rapid.TB, json string) item.Item {
	t.Helper()
	value, err := item.ParseJSON(json)
	if err != nil {
		t.Fatal(err)
	}
	return value.Members()
}

func typed(t rapid.TB, json string) item.Item {
	t.Helper()
	return item.FromDynamoDBJSON(plain(t, json))
}

func TestAnyItemSurvivesDynamoDBJSONAndTheSDK(t *testing.T) {
	itemtest.Check(t, func(t *rapid.T) {
		it := itemtest.Item().Draw(t, "item")
		if err := it.Validate(); err != nil {
			t.Fatal(err)
		}
		for _, back := range []item.Item{typed(t, string(it.AppendDynamoDBJSON(nil))), item.FromSDK(it.SDK())} {
			if !back.Equal(it) || back.Digest() != it.Digest() {
				t.Fatalf("%s came back as %s", it.AppendDynamoDBJSON(nil), back.AppendDynamoDBJSON(nil))
			}
		}
	})
}

// respell shuffles members and sets, and writes each number another way.
func respell(t *rapid.T, value item.Value) item.Value {
	elements, members := slices.Clone(value.Elements()), slices.Clone(value.Members())
	for i := range elements {
		elements[i] = respell(t, elements[i])
	}
	for i := range members {
		members[i].Value = respell(t, members[i].Value)
	}
	switch kind := value.Kind(); {
	case kind == item.KindNumber:
		whole, fraction, _ := strings.Cut(value.Text(), ".")
		fraction += "00"
		return item.Number(rapid.SampledFrom([]string{
			whole + "." + fraction, whole + fraction[:1] + "." + fraction[1:] + "E-1",
		}).Draw(t, "spelling"))
	case kind == item.KindMap:
		return item.Map(item.New(rapid.Permutation(members).Draw(t, "members")))
	case kind == item.KindList:
		return item.List(elements)
	case kind.IsSet():
		return item.Set(rapid.Permutation(append(elements, elements[0])).Draw(t, "set"))
	}
	return value
}

func TestDigestsIgnoreOrderSpellingAndReplication(t *testing.T) {
	itemtest.Check(t, func(t *rapid.T) {
		it := itemtest.Item().Draw(t, "item")
		other := respell(t, item.Map(it)).Members().With("aws:rep:updatetime", item.Int(1))
		if other.Digest() != it.Digest() {
			t.Fatalf("%s differs from %s", other.AppendDynamoDBJSON(nil), it.AppendDynamoDBJSON(nil))
		}
	})
}

func TestItemsThatDifferHaveDifferentDigests(t *testing.T) {
	seen := map[item.Digest]item.Item{}
	for _, json := range []string{
		`{}`, `{"a":null}`, `{"a":""}`, `{"a":[]}`, `{"a":{}}`, `{"a":1}`, `{"a":"1"}`, `{"a":true}`, `{"a":"true"}`, `{"a":false}`,
		`{"a":"bc"}`, `{"ab":"c"}`, `{"a":[1,2]}`, `{"a":[2,1]}`, `{"a":[[1],2]}`, `{"a":[[1,2]]}`, `{"a":{"b":1},"c":1}`, `{"a":{"b":1,"c":1}}`,
	} {
		it := plain(t, json)
		if other, collides := seen[it.Digest()]; collides {
			t.Errorf("%s is taken for %s", json, other.AppendDynamoDBJSON(nil))
		}
		seen[it.Digest()] = it
	}
}

// State holds both. If either changes, every existing load plans to write all its rows.
func TestTheDigestAndTheKeyNeverChange(t *testing.T) {
	it := typed(t, `{"s":{"S":"é"},"n":{"N":"-1.50"},"b":{"B":"AQI="},"t":{"BOOL":true},"z":{"NULL":true},
		"l":{"L":[{"M":{"k":{"N":"1"}}}]},"ss":{"SS":["b","a"]},"ns":{"NS":["10","9"]},"bs":{"BS":["AQ=="]}}`)
	if got := it.Digest(); got != 0xffac852cadf9370f {
		t.Errorf("the digest is %#x", got)
	}
	keys := item.KeySchema{Partition: item.KeyAttr{Name: "s", Kind: item.KindString}, Sort: item.KeyAttr{Name: "n", Kind: item.KindNumber}}
	if got, err := keys.KeyOf(it); got != "\x00\x02é-1.5" {
		t.Errorf("the key is %q, %v", got, err)
	}
}

func TestWithAndFilterKeepAnItemCanonical(t *testing.T) {
	it := plain(t, `{"b":1,"d":2}`).With("c", item.Null()).With("a", item.Int(1)).With("b", item.Value{}).With("d", item.Int(3)).With("e", item.Value{})
	filtered := it.Filter(func(name string) bool { return name != "a" })
	if !it.Equal(plain(t, `{"a":1,"c":null,"d":3}`)) || !filtered.Equal(plain(t, `{"c":null,"d":3}`)) {
		t.Errorf("got %s, and %s from it", it.AppendDynamoDBJSON(nil), filtered.AppendDynamoDBJSON(nil))
	}
}

func TestJSONIsExactlyOneValue(t *testing.T) {
	for _, json := range []string{"", " ", "1 2", "{}}", `{"a":1,"a":2}`, `{"a"}`, "[1,", "\"\xff\"", `"\ud800"`} {
		if value, err := item.ParseJSON(json); err == nil {
			t.Errorf("%q was read as a %s", json, value.Kind())
		}
	}
	if got := plain(t, ` { "\u00e9" : "a\n\"" } `).Get("é"); got != item.String("a\n\"") {
		t.Errorf("escapes gave %q", got.Text())
	}
}
