package bulk_test

import (
	"slices"
	"strconv"
	"testing"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
)

func TestAFinderTellsApartKeysWhoseHashesAreAlike(t *testing.T) {
	// With so many keys, a slot has room for so little of a hash that dozens of them agree.
	const wanted = 300_000
	items := make([]item.Item, 2*wanted)
	for i := range items {
		items[i] = item.Item{{Name: "id", Value: item.String(strconv.Itoa(i))}}
	}
	keys, err := item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}.KeysOf(items)
	if err != nil {
		t.Fatal(err)
	}
	visited := make([]item.Item, wanted)
	others := bulk.NewFinder(keys[:wanted], func(position int, it item.Item) { visited[position] = it }).Offer(keys, items)
	if !slices.EqualFunc(visited, items[:wanted], item.Item.Equal) {
		t.Error("a wanted key has got another key's item, or none")
	}
	if !slices.EqualFunc(others, items[wanted:], item.Item.Equal) {
		t.Errorf("%d items are not wanted, want %d", len(others), wanted)
	}
}
