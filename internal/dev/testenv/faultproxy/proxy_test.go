package faultproxy_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type fixture struct {
	*faultproxy.Proxy
	table *testenv.Table
	api   *dynamodb.Client
}

func start(t *testing.T, faults faultproxy.Faults) fixture {
	t.Helper()
	table := testenv.CreateTable(t, testenv.Dynalite(t), item.KeySchema{
		Partition: item.KeyAttr{Name: "p", Kind: item.KindNumber}, Sort: item.KeyAttr{Name: "s", Kind: item.KindNumber},
	})
	proxy := faultproxy.Start(t, table.Endpoint)
	proxy.Set(faults)
	return fixture{proxy, table, testenv.Client(proxy.URL, func(o *dynamodb.Options) { o.Retryer = aws.NopRetryer{} })}
}

func row(i int) item.Item {
	return item.Item{{Name: "p", Value: item.Int(int64(i % 2))}, {Name: "s", Value: item.Int(int64(i))}}
}

// write sends rows 0 to 19 once, and returns those handed back.
func (f fixture) write(ctx context.Context) (back []item.Item, err error) {
	var batch []types.WriteRequest
	for i := range 20 {
		batch = append(batch, types.WriteRequest{PutRequest: &types.PutRequest{Item: row(i).SDK()}})
	}
	reply, err := f.api.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{f.table.Name: batch}})
	if err != nil {
		return nil, err
	}
	for _, request := range reply.UnprocessedItems[f.table.Name] {
		back = append(back, item.FromSDK(request.PutRequest.Item))
	}
	return back, nil
}

func TestItemsAreEitherWrittenOrHandedBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		faults      faultproxy.Faults
		least, most int
	}{
		"none":            {faultproxy.Faults{}, 0, 0},
		"a number":        {faultproxy.Faults{HandBack: 5}, 5, 5},
		"all but one":     {faultproxy.Faults{HandBack: 25}, 19, 19},
		"a share":         {faultproxy.Faults{Unprocessed: 0.5}, 5, 15},
		"one key":         {faultproxy.Faults{NeverTake: []item.Item{row(7)}}, 1, 1},
		"table limit":     {faultproxy.Faults{Limits: capacity.Limits{WriteUnits: 0.001}}, 19, 19},
		"partition limit": {faultproxy.Faults{Limits: capacity.Limits{PartitionWriteUnits: 0.001}}, 18, 18},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, c.faults)
			back, err := f.write(t.Context())
			if err != nil || len(back) < c.least || len(back) > c.most {
				t.Fatalf("%d handed back, want %d to %d: %v", len(back), c.least, c.most, err)
			}
			stored := f.table.Items()
			for i := range 20 {
				if slices.ContainsFunc(stored, row(i).Equal) == slices.ContainsFunc(back, row(i).Equal) {
					t.Errorf("row %d is both stored and handed back, or neither", i)
				}
			}
			if calls := f.Calls(); calls.Written() != len(stored) || calls.Refused() != len(back) {
				t.Errorf("the record is %+v, with %d stored and %d handed back", calls, len(stored), len(back))
			}
		})
	}
}

func TestKeysAreHandedBackWithTheirOptions(t *testing.T) {
	t.Parallel()
	f := start(t, faultproxy.Faults{HandBack: 1})
	f.table.Put(row(0), row(1))
	reply, err := f.api.BatchGetItem(t.Context(), &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{
		f.table.Name: {Keys: []map[string]types.AttributeValue{row(0).SDK(), row(1).SDK()}, ConsistentRead: aws.Bool(true)},
	}})
	if err != nil {
		t.Fatal(err)
	}
	found, back := reply.Responses[f.table.Name], reply.UnprocessedKeys[f.table.Name]
	if len(found) != 1 || len(back.Keys) != 1 || !item.FromSDK(back.Keys[0]).Equal(row(1)) || !aws.ToBool(back.ConsistentRead) {
		t.Errorf("found %v, and %+v handed back", found, back)
	}
}

func TestEachFaultFailsTheCallBeforeOrAfterItsWrites(t *testing.T) {
	t.Parallel()
	for fault, want := range map[faultproxy.Fault]struct {
		message string
		stored  int
	}{
		faultproxy.Throttling:   {"ThrottlingException", 0},
		faultproxy.Unavailable:  {"StatusCode: 503", 0},
		faultproxy.AccessDenied: {"dynamodb:BatchWriteItem", 0},
		faultproxy.LostReply:    {"request send failed", 20},
		faultproxy.CutBody:      {"unexpected EOF", 20},
		faultproxy.BadChecksum:  {"checksum", 20},
	} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			f := start(t, faultproxy.Faults{Hook: faultproxy.On(fault, "BatchWriteItem").Times(1)})
			if _, err := f.write(t.Context()); err == nil || !strings.Contains(err.Error(), want.message) {
				t.Errorf("got %v, want an error with %q", err, want.message)
			}
			if stored, written := len(f.table.Items()), f.Calls().Written(); stored != want.stored || written != stored {
				t.Errorf("%d stored and %d on record, want %d", stored, written, want.stored)
			}
			if _, err := f.write(t.Context()); err != nil {
				t.Errorf("the second call: %v", err)
			}
		})
	}
}

func TestOneSeedGivesOneSequenceOfFaults(t *testing.T) {
	t.Parallel()
	f := start(t, faultproxy.Faults{Throttle: 0.6, ServerError: 0.4})
	sequence := func(seed uint64) (faults []faultproxy.Fault) {
		f.Seed(seed)
		for range 40 {
			_, _ = f.write(t.Context())
		}
		for _, call := range f.TakeCalls() {
			faults = append(faults, call.Fault)
		}
		return faults
	}
	first := sequence(3)
	if kinds := slices.Compact(slices.Sorted(slices.Values(first))); len(kinds) != 5 {
		t.Errorf("met %q, want three throttles and two server errors", kinds)
	}
	if !slices.Equal(first, sequence(3)) || slices.Equal(first, sequence(4)) {
		t.Error("the sequence does not follow the seed")
	}
}

func TestAHeldCallLandsOnlyOnceReleased(t *testing.T) {
	t.Parallel()
	f := start(t, faultproxy.Faults{Hook: faultproxy.AfterWrites(20, faultproxy.Hold)})
	done := make(chan error, 2)
	for range 2 {
		go func() {
			_, err := f.write(t.Context())
			done <- err
		}()
	}
	first := <-done
	f.AwaitHeld(t)
	before := f.Calls().Written()
	f.Set(faultproxy.Faults{})
	if second := <-done; first != nil || second != nil || before != 20 || f.Calls().Written() != 40 {
		t.Errorf("%d writes before the release and %d after, want 20 and 40: %v, %v", before, f.Calls().Written(), first, second)
	}
}
