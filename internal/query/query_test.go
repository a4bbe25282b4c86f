package query_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/query"
)

var (
	year   = item.KeyAttr{Name: "year", Kind: item.KindNumber}
	title  = item.KeyAttr{Name: "title", Kind: item.KindString}
	studio = item.KeyAttr{Name: "studio", Kind: item.KindBinary}
	films  = item.Layout{
		Keys: item.KeySchema{Partition: year, Sort: title},
		Indexes: map[string]item.Index{
			"by_studio": {Partition: []item.KeyAttr{studio}},
			"by_both":   {Partition: []item.KeyAttr{studio, year}},
		},
	}
)

func run(t *testing.T, table *testenv.Table, q query.Query) ([]item.Item, error) {
	t.Helper()
	result, err := q.Run(t.Context(), bulk.New(testenv.Client(table.Endpoint), table.Name, bulk.Options{}), films)
	return result.Items, err
}

func filmTable(t *testing.T) *testenv.Table {
	t.Helper()
	table := testenv.TableAt(t, testenv.Dynalite(t), testenv.TableName(t))
	input := &dynamodb.CreateTableInput{
		TableName: &table.Name, BillingMode: types.BillingModePayPerRequest,
		KeySchema: []types.KeySchemaElement{{AttributeName: &year.Name, KeyType: "HASH"}, {AttributeName: &title.Name, KeyType: "RANGE"}},
		GlobalSecondaryIndexes: []types.GlobalSecondaryIndex{{
			IndexName: new("by_studio"), Projection: &types.Projection{ProjectionType: "ALL"},
			KeySchema: []types.KeySchemaElement{{AttributeName: &studio.Name, KeyType: "HASH"}},
		}},
	}
	for _, key := range []item.KeyAttr{year, title, studio} {
		input.AttributeDefinitions = append(input.AttributeDefinitions,
			types.AttributeDefinition{AttributeName: &key.Name, AttributeType: types.ScalarAttributeType(key.Kind.Tag())})
	}
	if _, err := testenv.Client(table.Endpoint).CreateTable(t.Context(), input); err != nil {
		t.Fatal(err)
	}
	return table
}

func film(t *testing.T, released int, name string) item.Item {
	t.Helper()
	return testenv.Item(t, fmt.Sprintf(`{"year":%d,"title":%q}`, released, name))
}

func TestItemsComeInTheKeyOrderOfTheTableOrIndex(t *testing.T) {
	t.Parallel()
	table := filmTable(t)
	table.Put(film(t, -5, "a"), film(t, 9, "b").With("studio", item.Binary([]byte{2})), film(t, 10, "c"),
		film(t, 10, "d").With("studio", item.Binary([]byte{1})), film(t, 100, "e").With("studio", item.Binary([]byte{1})))
	for want, q := range map[string]query.Query{
		"abcde": {},
		"cd":    {PartitionValue: new("1e1")},
		"c":     {PartitionValue: new("10"), Limit: 1},
		"deb":   {Index: "by_studio"},
		"de":    {Index: "by_studio", PartitionValue: new("AQ==")},
		"":      {PartitionValue: new("11")},
	} {
		items, err := run(t, table, q)
		var got strings.Builder
		for _, it := range items {
			got.WriteString(it.Get("title").Text())
		}
		if err != nil || got.String() != want {
			t.Errorf("got %q, %v; want %q", got.String(), err, want)
		}
	}
}

func TestAQueryThatCannotWorkNamesItsArgument(t *testing.T) {
	t.Parallel()
	table := filmTable(t)
	for want, q := range map[string]query.Query{
		"`index_name` is \"x\", and the table's indexes are: by_both, by_studio":     {Index: "x"},
		"`partition_key_value` does not fit the number key \"year\": not a number":   {PartitionValue: new("x")},
		"`partition_key_value` does not fit the binary key \"studio\": the key is e": {Index: "by_studio", PartitionValue: new("")},
		"`partition_key_value` is one value":                                         {Index: "by_both", PartitionValue: new("1")},
	} {
		if _, err := run(t, table, q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOverTenThousandItemsNeedALimit(t *testing.T) {
	t.Parallel()
	table := testenv.CreateTable(t, testenv.Dynalite(t), films.Keys)
	var items []item.Item
	for i := range 10_000 {
		items = append(items, film(t, i, "a"))
	}
	table.Put(items...)
	if got, err := run(t, table, query.Query{}); len(got) != 10_000 {
		t.Errorf("10,000 items: got %d, %v", len(got), err)
	}
	table.Put(film(t, 0, "b"), film(t, 0, "c"))
	if _, err := run(t, table, query.Query{}); err == nil || !strings.Contains(err.Error(), "set `limit`") {
		t.Errorf("10,002 items: got %v", err)
	}
	if got, err := run(t, table, query.Query{Limit: 10_001}); len(got) != 10_001 {
		t.Errorf("with a limit: got %d, %v", len(got), err)
	}
}

func TestMoreThanTerraformCanHoldIsRefusedWithoutReadingOn(t *testing.T) {
	t.Parallel()
	page := fmt.Sprintf(`{"Items":[{"v":{"S":%q}}],"LastEvaluatedKey":{"year":{"N":"1"}}}`, strings.Repeat("x", 1<<20))
	endless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
	defer endless.Close()
	if _, err := run(t, testenv.TableAt(t, endless.URL, "big"), query.Query{Limit: 100}); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}
