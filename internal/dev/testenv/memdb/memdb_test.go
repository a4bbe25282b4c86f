package memdb_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var keys = item.KeySchema{
	Partition: item.KeyAttr{Name: "p", Kind: item.KindString},
	Sort:      item.KeyAttr{Name: "s", Kind: item.KindNumber},
}

type attributes = map[string]types.AttributeValue

func puts(items ...item.Item) (requests []types.WriteRequest) {
	for _, it := range items {
		requests = append(requests, types.WriteRequest{PutRequest: &types.PutRequest{Item: it.SDK()}})
	}
	return requests
}

func rows(t *testing.T, n, partitions int, more string) (items []item.Item) {
	t.Helper()
	for i := range n {
		items = append(items, testenv.Item(t, fmt.Sprintf(`{"p":"p%d","s":%d%s}`, i%partitions, i, more)))
	}
	return items
}

// transcript makes the same calls of any endpoint, and notes what came of each.
func transcript(t *testing.T, endpoint string) (notes []string) {
	t.Helper()
	ctx, api, table := t.Context(), testenv.Client(endpoint), testenv.CreateTable(t, endpoint, keys)
	sdk := func(text string) attributes { return testenv.Item(t, text).SDK() }
	note := func(items ...attributes) {
		for _, it := range items {
			notes = append(notes, string(item.FromSDK(it).AppendDynamoDBJSON(nil)))
		}
	}
	ok := func(err error) bool {
		if refusal, ok := errors.AsType[smithy.APIError](err); ok {
			notes = append(notes, refusal.ErrorCode())
		} else if err != nil {
			t.Fatal(err)
		}
		return err == nil
	}

	odd := testenv.Item(t, `{"q\"\\":"]}\"\n\\","m":{"p":[1,null,true,{}]},"p":"é\"","s":-1.5}`).
		With("set", item.Set([]item.Value{item.Binary([]byte{1}), item.Binary([]byte{2})}))
	for _, batch := range [][]types.WriteRequest{
		puts(rows(t, 25, 2, `,"v":1`)...), puts(odd), puts(rows(t, 26, 3, "")...), {}, puts(odd, odd),
		puts(testenv.Item(t, `{"p":"x"}`)), puts(testenv.Item(t, `{"p":"x","s":"1"}`)),
		{{DeleteRequest: &types.DeleteRequest{Key: sdk(`{"p":"p0","s":2}`)}}},
		{{DeleteRequest: &types.DeleteRequest{Key: sdk(`{"p":"p0","s":4,"v":1}`)}}},
	} {
		_, err := api.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{table.Name: batch}})
		ok(err)
	}
	for _, condition := range []string{"attribute_exists(#k)", "attribute_not_exists(#k)"} {
		for _, key := range []string{`{"p":"p1","s":1}`, `{"p":"new","s":1}`} {
			reply, err := api.UpdateItem(ctx, &dynamodb.UpdateItemInput{
				TableName: &table.Name, Key: sdk(key), ConditionExpression: &condition, ReturnValues: types.ReturnValueAllNew,
				UpdateExpression:          aws.String("SET #0=:0,#1=if_not_exists(#1,:1)"),
				ExpressionAttributeNames:  map[string]string{"#k": "p", "#0": `a."b`, "#1": "v"},
				ExpressionAttributeValues: sdk(`{":0":["x"],":1":2}`),
			})
			if ok(err) {
				note(reply.Attributes)
			}
		}
	}
	one := sdk(`{"p":"p1","s":1}`)
	for _, wanted := range [][]attributes{{one, sdk(`{"p":"none","s":1}`)}, {one, one}, {}} {
		reply, err := api.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{table.Name: {
			Keys: wanted, ProjectionExpression: aws.String("#0, s"), ExpressionAttributeNames: map[string]string{"#0": "v"},
		}}})
		if ok(err) {
			note(reply.Responses[table.Name]...)
		}
	}
	pages := dynamodb.NewQueryPaginator(api, &dynamodb.QueryInput{
		TableName: &table.Name, KeyConditionExpression: aws.String("#p = :p"), Limit: aws.Int32(5),
		ExpressionAttributeNames: map[string]string{"#p": "p"}, ExpressionAttributeValues: sdk(`{":p":"p0"}`),
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if !ok(err) {
			break
		}
		note(append(page.Items, page.LastEvaluatedKey)...)
	}
	table.Delete(item.FromSDK(one))
	note(table.Get(item.FromSDK(one)).SDK())
	for _, it := range table.Items() {
		note(it.SDK())
	}
	table.Drop()
	_, err := api.Scan(ctx, &dynamodb.ScanInput{TableName: &table.Name})
	ok(err)
	return notes
}

func TestAnswersAsDynaliteDoes(t *testing.T) {
	t.Parallel()
	if diff := cmp.Diff(transcript(t, testenv.Dynalite(t)), transcript(t, memdb.Start(t).URL)); diff != "" {
		t.Error(diff)
	}
}

func TestSegmentsHoldEachItemOnceInPagesOfOneMegabyte(t *testing.T) {
	t.Parallel()
	db := memdb.Start(t)
	table := testenv.CreateTable(t, db.URL, keys)
	table.Put(rows(t, 400, 50, `,"v":"`+strings.Repeat("x", 10_000)+`"`)...)
	for _, total := range []int32{1, 7} {
		db.TakeStats()
		var seen []string
		for segment := range total {
			pages := dynamodb.NewScanPaginator(testenv.Client(db.URL), &dynamodb.ScanInput{
				TableName: &table.Name, Segment: &segment, TotalSegments: &total, ConsistentRead: aws.Bool(true),
			})
			for pages.HasMorePages() {
				page, err := pages.NextPage(t.Context())
				if err != nil || len(page.Items) > 105 {
					t.Fatalf("want a page of at most 105 items: %v", err)
				}
				for _, it := range page.Items {
					seen = append(seen, item.FromSDK(it).Get("s").Text())
				}
			}
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(seen))); len(seen) != 400 || len(distinct) != 400 {
			t.Errorf("%d segments gave %d items, %d of them distinct, want 400", total, len(seen), len(distinct))
		}
		if units := db.TakeStats().ReadUnits; units < 977 || units > 990 {
			t.Errorf("4 MB cost %v read units, want about 980", units)
		}
	}
}

func TestWritesOverALimitAreHandedBack(t *testing.T) {
	t.Parallel()
	db := memdb.Start(t)
	table := testenv.CreateTable(t, db.URL, keys)
	db.Set(memdb.Settings{Limits: capacity.Limits{PartitionWriteUnits: 0.001}})
	reply, err := testenv.Client(db.URL).BatchWriteItem(t.Context(), &dynamodb.BatchWriteItemInput{
		RequestItems:           map[string][]types.WriteRequest{table.Name: puts(rows(t, 10, 2, "")...)},
		ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
	})
	if err != nil {
		t.Fatal(err)
	}
	table.Expect(`{"p":"p0","s":0}`, `{"p":"p1","s":1}`)
	got := []int{len(reply.UnprocessedItems[table.Name]), db.TakeStats().Refused, int(*reply.ConsumedCapacity[0].CapacityUnits)}
	if want := []int{8, 8, 2}; !slices.Equal(got, want) {
		t.Errorf("handed back, refused and units = %v, want %v", got, want)
	}
}
