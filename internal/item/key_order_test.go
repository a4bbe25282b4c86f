package item_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/item"
)

func TestKeysCompareAsAPersonWould(t *testing.T) {
	schema := item.KeySchema{Partition: item.KeyAttr{Name: "p", Kind: item.KindString}, Sort: item.KeyAttr{Name: "s", Kind: item.KindNumber}}
	var previous item.Key
	for _, c := range []struct {
		partition string
		sort      int64
	}{{"a", -3}, {"a", 9}, {"a", 10}, {"B", 0}, {"row02", 0}, {"row2", 0}, {"Row10", 0}, {"row10x", 0}} {
		key, err := schema.KeyOf(item.Item{{Name: "p", Value: item.String(c.partition)}, {Name: "s", Value: item.Int(c.sort)}})
		if err != nil {
			t.Fatal(err)
		}
		if previous != "" && (schema.Compare(previous, key) >= 0 || schema.Compare(key, previous) <= 0) {
			t.Errorf("%s does not come before %s", schema.Format(previous), schema.Format(key))
		}
		previous = key
	}
}
