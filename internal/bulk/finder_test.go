package bulk_test

import (
	"slices"
	"testing"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
)

func TestAFinderTellsApartKeysWhoseHashesAreAlike(t *testing.T) {
	// With so many keys, a slot has room for so little of a hash that dozens of them agree.
	const wanted = 300_000
	items := rows(2*wanted, 1)
	offered, err := keys.KeysOf(items)
	if err != nil {
		t.Fatal(err)
	}
	visited := make([]item.Item, wanted)
	others := bulk.NewFinder(offered[:wanted], func(position int, it item.Item) { visited[position] = it }).Offer(offered, items)
	if !slices.EqualFunc(visited, items[:wanted], item.Item.Equal) {
		t.Error("a wanted key has got another key's item, or none")
	}
	if !slices.EqualFunc(others, items[wanted:], item.Item.Equal) {
		t.Errorf("%d items are not wanted, want %d", len(others), wanted)
	}
}
