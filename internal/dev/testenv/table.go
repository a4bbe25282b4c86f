package testenv

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/item"
)

var (
	tablesNamed    atomic.Int64
	notInTableName = regexp.MustCompile(`[^A-Za-z0-9_]+`)
)

// TableName returns a name that no other test has.
func TableName(t testing.TB) string {
	return fmt.Sprintf("%.40s-%d", notInTableName.ReplaceAllString(t.Name(), "_"), tablesNamed.Add(1))
}

// Item reads a plain JSON object.
func Item(t testing.TB, plainJSON string) item.Item {
	t.Helper()
	value, err := item.ParseJSON(plainJSON)
	if err != nil || value.Kind() != item.KindMap {
		t.Fatalf("%s is not a JSON object: %v", plainJSON, err)
	}
	return value.Members()
}

// Table reads and writes a table behind the provider's back. Any error fails the test.
type Table struct {
	Name, Endpoint string

	t   testing.TB
	api *dynamodb.Client
}

// TableAt stands for the named table, which need not exist yet.
func TableAt(t testing.TB, endpoint, name string, options ...func(*dynamodb.Options)) *Table {
	return &Table{Name: name, Endpoint: endpoint, t: t, api: Client(endpoint, options...)}
}

// CreateTable creates an empty table with a name of its own.
func CreateTable(t testing.TB, endpoint string, keys item.KeySchema) *Table {
	t.Helper()
	table := TableAt(t, endpoint, TableName(t))
	table.Create(keys)
	return table
}

// Create creates the table, as after Drop.
func (tb *Table) Create(keys item.KeySchema) {
	tb.t.Helper()
	must(tb.t, emulator.CreateTable(tb.t.Context(), tb.api, tb.Name, keys))
}

// Drop deletes the table.
func (tb *Table) Drop() {
	tb.t.Helper()
	must(tb.t, emulator.DropTable(tb.t.Context(), tb.api, tb.Name))
}

// Put writes items, whose keys must differ.
func (tb *Table) Put(items ...item.Item) {
	tb.t.Helper()
	for batch := range slices.Chunk(items, 25) {
		pending := map[string][]types.WriteRequest{}
		for _, it := range batch {
			pending[tb.Name] = append(pending[tb.Name], types.WriteRequest{PutRequest: &types.PutRequest{Item: it.SDK()}})
		}
		for len(pending) > 0 {
			reply, err := tb.api.BatchWriteItem(tb.t.Context(), &dynamodb.BatchWriteItemInput{RequestItems: pending})
			must(tb.t, err)
			pending = reply.UnprocessedItems
		}
	}
}

// Delete removes the item that has key.
func (tb *Table) Delete(key item.Item) {
	tb.t.Helper()
	_, err := tb.api.DeleteItem(tb.t.Context(), &dynamodb.DeleteItemInput{TableName: &tb.Name, Key: key.SDK()})
	must(tb.t, err)
}

// Get returns the item that has key, which is empty if there is none.
func (tb *Table) Get(key item.Item) item.Item {
	tb.t.Helper()
	reply, err := tb.api.GetItem(tb.t.Context(), &dynamodb.GetItemInput{TableName: &tb.Name, Key: key.SDK(), ConsistentRead: aws.Bool(true)})
	must(tb.t, err)
	return item.FromSDK(reply.Item)
}

// Describe returns the table's description.
func (tb *Table) Describe() *types.TableDescription {
	tb.t.Helper()
	reply, err := tb.api.DescribeTable(tb.t.Context(), &dynamodb.DescribeTableInput{TableName: &tb.Name})
	must(tb.t, err)
	return reply.Table
}

// Items returns all the items, in key order.
func (tb *Table) Items() []item.Item {
	tb.t.Helper()
	var items []item.Item
	must(tb.t, emulator.Scan(tb.t.Context(), tb.api, tb.Name, func(it item.Item) { items = append(items, it) }))
	description := tb.Describe()
	keys := emulator.KeysOf(description.AttributeDefinitions, description.KeySchema)
	slices.SortFunc(items, func(a, b item.Item) int {
		return cmp.Or(
			item.Compare(a.Get(keys.Partition.Name), b.Get(keys.Partition.Name)),
			item.Compare(a.Get(keys.Sort.Name), b.Get(keys.Sort.Name)))
	})
	return items
}

// Expect fails the test unless the table holds exactly these plain JSON objects, in key order.
func (tb *Table) Expect(plainJSON ...string) {
	tb.t.Helper()
	var want []item.Item
	for _, text := range plainJSON {
		want = append(want, Item(tb.t, text))
	}
	if got := tb.Items(); !slices.EqualFunc(got, want, item.Item.Equal) {
		tb.t.Fatalf("table %s holds\n%swant\n%s", tb.Name, lines(got), lines(want))
	}
}

func lines(items []item.Item) (text []byte) {
	for _, it := range items {
		text = append(it.AppendDynamoDBJSON(text), '\n')
	}
	return text
}
