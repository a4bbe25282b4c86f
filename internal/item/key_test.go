package item_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
)

var twoStrings = item.KeySchema{
	Partition: item.KeyAttr{Name: "p", Kind: item.KindString},
	Sort:      item.KeyAttr{Name: "s", Kind: item.KindString},
}

func TestCompositeKeysNeverCollideAndCanBeTakenApart(t *testing.T) {
	seen := map[item.Key]bool{}
	for _, pair := range [][2]string{
		{"m", "n"}, {"n", "m"}, {"a#b", "c"}, {"a", "b#c"}, {"ab", "c"}, {"a", "bc"}, {strings.Repeat("x", 2048), strings.Repeat("y", 1024)},
	} {
		it := plain(t, fmt.Sprintf(`{"p":%q,"s":%q}`, pair[0], pair[1]))
		key, err := twoStrings.KeyOf(it)
		if err != nil || seen[key] || !key.WellFormed() || !twoStrings.Item(key).Equal(it) {
			t.Errorf("%.10q gave the key %.10q, %v", pair, key, err)
		}
		seen[key] = true
	}
	for _, key := range []item.Key{"", "\x00\x00", "\x00\x02a"} {
		if key.WellFormed() {
			t.Errorf("%q passes for a key", key)
		}
	}
}

func TestKeysThatDynamoDBRefusesAreErrors(t *testing.T) {
	for want, json := range map[string]string{
		`"s": the key is missing`:           `{"p":"a"}`,
		`"p": the key is empty`:             `{"p":"","s":"a"}`,
		"must be a string, not a null":      `{"p":null,"s":"a"}`,
		"must be a string, not a number":    `{"p":1,"s":"a"}`,
		"takes 2049 bytes":                  `{"p":"x` + strings.Repeat("é", 1024) + `","s":"a"}`,
		"1025 bytes, and DynamoDB allows 1": `{"p":"a","s":"` + strings.Repeat("x", 1025) + `"}`,
	} {
		if _, err := twoStrings.KeyOf(plain(t, json)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestKeysAreSpelledSoThatBlanksAndBytesShow(t *testing.T) {
	keys := item.KeySchema{Partition: twoStrings.Partition, Sort: item.KeyAttr{Name: "b", Kind: item.KindBinary}}
	for partition, want := range map[string]string{"a b": "p=a b, b=AQI=", "a ": `p="a ", b=AQI=`, "a\x1bb": `p="a\x1bb", b=AQI=`} {
		key, err := keys.KeyOf(item.Item{}.With("p", item.String(partition)).With("b", item.Binary([]byte{1, 2})))
		if got := keys.Format(key); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
