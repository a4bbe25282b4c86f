package load_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/table"
)

const tableName = "things"

var byID = item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}

// world is a table and its loads, on a virtual clock.
type world struct {
	*testing.T
	*resource // Most tests need only this first load.
	// resources are in the order in which Terraform takes them.
	resources []*resource
	parallel  bool
	// rereads makes each apply read its input twice, as one of a large input does.
	rereads bool

	target load.Target
	db     *memdb.DB
	proxy  *faultproxy.Proxy
	direct *dynamodb.Client // The application's calls pass by the proxy.
}

func simulate(t *testing.T, action load.Action, test func(w *world)) {
	t.Helper()
	t.Parallel()
	simulateAlone(t, action, test)
}

func simulateAlone(t *testing.T, action load.Action, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, db: memdb.New()}
		w.proxy, w.direct = faultproxy.New(w.db), testenv.InProcessClient(w.db)
		w.resource = w.addLoad(action)
		w.createTable()
		test(w)
	})
}

func (w *world) createTable() {
	w.Helper()
	w.must(emulator.CreateTable(w.Context(), w.direct, tableName, byID))
	live, err := table.Describe(w.Context(), w.direct, tableName)
	w.must(err)
	w.target = load.Target{Identity: live.Identity, Layout: live.Layout}
}

func (w *world) recreateTable() {
	w.Helper()
	_, err := w.direct.DeleteTable(w.Context(), &dynamodb.DeleteTableInput{TableName: new(tableName)})
	w.must(err)
	w.createTable()
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// onCall runs act before each call of an operation.
func (w *world) onCall(operation string, act func()) {
	w.proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
		if call.Operation == operation {
			act()
		}
		return faultproxy.None
	}})
}

func (w *world) fail(fault faultproxy.Fault, operations ...string) {
	w.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(fault, operations...)})
}

// failOnce fails the first call of an operation, and runs act before the next attempt.
func (w *world) failOnce(fault faultproxy.Fault, operation string, act func()) {
	once := faultproxy.On(fault, operation).Times(1)
	w.proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
		chosen := once(call)
		if chosen != faultproxy.None {
			act()
		}
		return chosen
	}})
}

func (w *world) heal() { w.proxy.Set(faultproxy.Faults{}) }

func (w *world) put(plainJSON ...string) {
	w.Helper()
	for _, text := range plainJSON {
		w.putItem(testenv.Item(w, text))
	}
}

func (w *world) putItem(it item.Item) {
	w.Helper()
	_, err := w.direct.PutItem(w.Context(), &dynamodb.PutItemInput{TableName: new(tableName), Item: it.SDK()})
	w.must(err)
}

func (w *world) remove(id string) {
	w.Helper()
	_, err := w.direct.DeleteItem(w.Context(), &dynamodb.DeleteItemInput{TableName: new(tableName), Key: itemWithID(id).SDK()})
	w.must(err)
}

func itemWithID(id string) item.Item { return item.Item{{Name: "id", Value: item.String(id)}} }

func (w *world) items() map[string]item.Item {
	items := map[string]item.Item{}
	for it := range w.db.Items(tableName) {
		items[it.Get("id").Text()] = it
	}
	return items
}

func (w *world) expect(plainJSON ...string) {
	w.Helper()
	want := map[string]item.Item{}
	for _, text := range plainJSON {
		it := testenv.Item(w, text)
		want[it.Get("id").Text()] = it
	}
	w.expectItems(want)
}

func (w *world) expectItems(want map[string]item.Item) {
	w.Helper()
	got := w.items()
	for _, id := range slices.Concat(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		if !got[id].Equal(want[id]) {
			w.Fatalf("item %s is %s, want %s", id, got[id].AppendDynamoDBJSON(nil), want[id].AppendDynamoDBJSON(nil))
		}
	}
}

func (w *world) expectCount(want int) {
	w.Helper()
	if got := len(w.items()); got != want {
		w.Fatalf("the table has %d items, want %d", got, want)
	}
}

func (w *world) expectError(err error, texts ...string) {
	w.Helper()
	if err == nil {
		w.Fatalf("no error, want one with %q", texts)
	}
	w.expectText(err.Error(), texts...)
}

func (w *world) expectText(got string, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			w.Fatalf("want %q in:\n%s", text, got)
		}
	}
}

func (w *world) expectNoText(got string, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if strings.Contains(got, text) {
			w.Fatalf("want no %q in:\n%s", text, got)
		}
	}
}
