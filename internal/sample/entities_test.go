package sample_test

import (
	"fmt"
	"slices"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/sample"
)

// singleTable gives each partition 150 items of every second sort key pattern, and one of the others.
func singleTable(t *testing.T, endpoint string, partitions int, entities sample.Entities, patterns ...string) partitioned {
	t.Helper()
	keys := item.KeySchema{Partition: item.KeyAttr{Name: "pk", Kind: item.KindString}, Sort: item.KeyAttr{Name: "sk", Kind: item.KindString}}
	var items []item.Item
	for partition := range partitions {
		for kind, pattern := range patterns {
			for i := range []int{150, 1}[kind%2] {
				items = append(items, testenv.Item(t, fmt.Sprintf(`{"pk":"p%d","sk":%q,"kind":%d}`, partition, fmt.Sprintf(pattern, i), kind)))
			}
		}
	}
	table := testenv.CreateTable(t, endpoint, keys)
	table.Put(items...)
	return partitioned{table, keys, entities}
}

func TestAnEntityIsItsAttributesTextUpToTheSeparator(t *testing.T) {
	for text, want := range map[string]string{
		`{"é":{"S":"ORDER#1#2"}}`:      "ORDER",
		`{"é":{"S":"PROFILE"}}`:        "PROFILE",
		`{"é":{"S":"#META#1"}}`:        "#META",
		`{"e\u0301":{"S":"e\u0301#"}}`: "é",
		`{"é":{"N":"1.50"}}`:           "1.5",
		`{"é":{"BOOL":true}}`:          "true",
		`{"é":{"B":"/w=="}}`:           "/w==",
		`{"é":{"NULL":true}}`:          "",
		`{"é":{"SS":["a"]}}`:           "",
		`{"e":{"S":"a"}}`:              "",
	} {
		if got := (sample.Entities{Attribute: "é", Separator: "#"}).Of(item.FromDynamoDBJSON(testenv.Item(t, text))); got != want {
			t.Errorf("%s is of the entity %q, want %q", text, got, want)
		}
	}
}

func TestRareEntitiesAreFoundBetweenAndBehindCommonOnes(t *testing.T) {
	t.Parallel()
	byKind := sample.Entities{Attribute: "kind"}
	for name, design := range map[string]struct {
		entities sample.Entities
		patterns []string
	}{
		"separator": {sample.Entities{Attribute: "sk", Separator: "::"}, []string{"v1a::%d", "v1b::%d", "v2a::%d", "v2b::%d"}},
		"words":     {byKind, []string{"#order_item#%d", "#order_note#%d", "user_%d", "visit%d"}},
		"dates":     {byKind, []string{"2031-%d", "META%d", "ORDER|%d", "PROFILE%d"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for endpoint, partitions := range map[string]int{testenv.Dynalite(t): 1, memdb.Start(t).URL: 12} {
				table := singleTable(t, endpoint, partitions, design.entities, design.patterns...)
				got := table.take(t, 20)
				if len(got.byEntity) != 4 || len(got.keys) != 20 || got.complete || got.calls > 150 {
					t.Errorf("%d partitions: took %v in %d calls, complete %t", partitions, got.byEntity, got.calls, got.complete)
				}
				if again := table.take(t, 20); !slices.Equal(got.keys, again.keys) {
					t.Errorf("%d partitions: a second sample differs", partitions)
				}
			}
		})
	}
}

func TestTheSearchForEntitiesIsBounded(t *testing.T) {
	t.Parallel()
	table := partitions(t, memdb.Start(t).URL, item.KindNumber, 0, slices.Repeat([]int{1}, 5000)...)
	plain := table.take(t, 990)
	table.entities = sample.Entities{Attribute: "pk"}
	if got := table.take(t, 990); got.calls-plain.calls > 500 || len(got.keys) != 990 {
		t.Errorf("took %d items in %d calls, and a plain sample takes %d calls", len(got.keys), got.calls, plain.calls)
	}
}

func TestASampleWithEntitiesIsCompleteExactlyWhenItIsTheWholeTable(t *testing.T) {
	t.Parallel()
	table := partitions(t, memdb.Start(t).URL, item.KindBinary, 30_000, 40, 1, 7, 12)
	table.entities = sample.Entities{Attribute: "pk"}
	for size, want := range map[int]int{1: 1, 59: 59, 60: 60, 5000: 60} {
		if got := table.take(t, size); len(got.keys) != want || got.complete != (want == 60) {
			t.Errorf("size %d: took %d, complete %t", size, len(got.keys), got.complete)
		}
	}
}
