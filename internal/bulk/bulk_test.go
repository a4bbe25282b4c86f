package bulk_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
)

const tableName = "things"

var keys = item.KeySchema{Partition: item.KeyAttr{Name: "p", Kind: item.KindNumber}, Sort: item.KeyAttr{Name: "s", Kind: item.KindNumber}}

// world is a table 20 ms away on a virtual clock, so durations here are the pacing's, not the machine's.
type world struct {
	*testing.T
	db     *memdb.DB
	proxy  *faultproxy.Proxy
	api    *dynamodb.Client
	client *bulk.Client
}

func simulate(t *testing.T, test func(w world)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db := memdb.New()
		proxy := faultproxy.New(db)
		api := testenv.InProcessClient(proxy)
		if err := emulator.CreateTable(t.Context(), api, tableName, keys); err != nil {
			t.Fatal(err)
		}
		w := world{t, db, proxy, api, bulk.New(api, tableName, bulk.Options{})}
		w.limit(capacity.Limits{})
		test(w)
	})
}

func (w world) limit(limits capacity.Limits) {
	w.db.Set(memdb.Settings{Delay: 20 * time.Millisecond, Limits: limits})
}

// rows returns items that are grouped under the given number of partition keys.
func rows(count, partitions int) (items []item.Item) {
	for i := range count {
		items = append(items, item.Item{{Name: "p", Value: item.Int(int64(i * partitions / count))}, {Name: "s", Value: item.Int(int64(i))}})
	}
	return items
}

func keysOf(items []item.Item) (sorted []item.Key) {
	for _, it := range items {
		key, _ := keys.KeyOf(it)
		sorted = append(sorted, key)
	}
	slices.Sort(sorted)
	return sorted
}

func (w world) write(options bulk.WriteOptions, op bulk.Op, items []item.Item) (map[bulk.Outcome][]int, error) {
	options.Keys = keys
	outcomes := map[bulk.Outcome][]int{}
	return outcomes, w.client.Write(w.Context(), options, func(submit func(bulk.Write) error) error {
		for i, it := range items {
			key, _ := keys.KeyOf(it)
			if err := submit(bulk.Write{ID: i, Op: op, Key: key, Item: it}); err != nil {
				return err
			}
		}
		return nil
	}, func(result bulk.Result) error {
		outcomes[result.Outcome] = append(outcomes[result.Outcome], result.ID)
		return nil
	})
}

// load writes items in batches, checks that they are all there, and returns how long it took.
func (w world) load(items []item.Item) time.Duration {
	w.Helper()
	began := time.Now()
	outcomes, err := w.write(bulk.WriteOptions{Batch: true}, bulk.Put, items)
	if err != nil || len(outcomes[bulk.Written]) != len(items) {
		w.Fatalf("%d of %d written: %v", len(outcomes[bulk.Written]), len(items), err)
	}
	w.expectStored(items)
	return time.Since(began)
}

func (w world) expectStored(items []item.Item) {
	w.Helper()
	if stored := slices.Collect(w.db.Items(tableName)); !slices.Equal(keysOf(stored), keysOf(items)) {
		w.Fatalf("the table has %d items, want these %d", len(stored), len(items))
	}
}

func TestAnyNumberOfRowsLoads(t *testing.T) {
	simulate(t, func(w world) {
		for _, count := range []int{0, 25, 26, 50} {
			w.load(rows(count, 1))
		}
	})
}

// The order of concurrent calls varies, so the bounds are wide. Without pacing, each row is refused several times.
func TestPaceSettlesAtWhatTheTableTakes(t *testing.T) {
	for name, c := range map[string]struct {
		limits           capacity.Limits
		rows, partitions int
		perSecond        float64
		refusedShare     float64
	}{
		"a capped table":     {capacity.Limits{WriteUnits: 4000}, 40000, 40000, 4000, 0.25},
		"a smaller table":    {capacity.Limits{WriteUnits: 500}, 15000, 15000, 500, 0.3},
		"hot partition keys": {capacity.Limits{PartitionWriteUnits: 500}, 24000, 12, 6000, 0.5},
		"five write units":   {capacity.Limits{WriteUnits: 5}, 1000, 1000, 5, 2},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w world) {
				w.limit(c.limits)
				took := w.load(rows(c.rows, c.partitions))
				refused := float64(w.db.TakeStats().Refused) / float64(c.rows)
				w.Logf("took %s, refused %.2f", took, refused)
				if atLimit := float64(c.rows) / c.perSecond; took.Seconds() > 1.1*atLimit || refused > c.refusedShare {
					w.Errorf("took %s where the limit allows %.1fs, with %.2f refusals a row", took, atLimit, refused)
				}
			})
		})
	}
}

func TestFaultsThatSlowingDownCannotCureDoNotStallALoad(t *testing.T) {
	for name, faults := range map[string]faultproxy.Faults{
		"five of each batch handed back": {HandBack: 5},
		"a third handed back":            {Unprocessed: 0.3},
		"half handed back":               {Unprocessed: 0.5},
		"calls throttled":                {Throttle: 0.15},
		"everything":                     {Unprocessed: 0.3, Throttle: 0.08, ServerError: 0.07, LostReply: 0.1, CutBody: 0.02, ExpiredToken: 0.02},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w world) {
				w.proxy.Set(faults)
				took := w.load(rows(10000, 10000))
				w.Logf("took %s", took)
				if took > time.Minute || w.client.Totals().Retries == 0 {
					w.Errorf("took %s and %d retries", took, w.client.Totals().Retries)
				}
			})
		})
	}
}

func TestCeilingIsKept(t *testing.T) {
	simulate(t, func(w world) {
		w.limit(capacity.Limits{WriteUnits: 50})
		items, began := rows(500, 500), time.Now()
		if _, err := w.write(bulk.WriteOptions{Batch: true, UnitsPerSecond: 50}, bulk.Put, items); err != nil {
			w.Fatal(err)
		}
		w.expectStored(items)
		if took, refused := time.Since(began), w.db.TakeStats().Refused; took < 9800*time.Millisecond || took > 11*time.Second || refused > 0 {
			w.Errorf("500 units at 50 a second took %s, and %d were over the ceiling", took, refused)
		}
	})
}

func TestARowThatIsNeverTakenFailsTheJobAndIsNamed(t *testing.T) {
	simulate(t, func(w world) {
		items := rows(100, 100)
		w.proxy.Set(faultproxy.Faults{NeverTake: items[:1]})
		outcomes, err := w.write(bulk.WriteOptions{Batch: true}, bulk.Put, items)
		if err == nil || !strings.Contains(err.Error(), "no progress") || !slices.Equal(outcomes[bulk.NotWritten], []int{0}) {
			w.Errorf("not written: %v; error: %v", outcomes[bulk.NotWritten], err)
		}
		w.expectStored(items[1:])
	})
}

func TestAWriteWithoutAReplyIsReportedInDoubt(t *testing.T) {
	simulate(t, func(w world) {
		w.proxy.Set(faultproxy.Faults{LostReply: 1})
		outcomes, err := w.write(bulk.WriteOptions{Batch: true}, bulk.Put, rows(3, 3))
		if err == nil || len(outcomes[bulk.InDoubt]) != 3 {
			w.Errorf("outcomes %v, error %v", outcomes, err)
		}
	})
}

func TestOneInvalidItemDoesNotSinkItsBatch(t *testing.T) {
	simulate(t, func(w world) {
		items := rows(10, 10)
		items[0] = item.Item{{Name: "p", Value: item.String("not a number")}, {Name: "s", Value: item.Int(0)}}
		err := w.client.Write(w.Context(), bulk.WriteOptions{Keys: keys, Batch: true}, func(submit func(bulk.Write) error) error {
			for i, key := range keysOf(rows(10, 10)) {
				if err := submit(bulk.Write{ID: i, Key: key, Item: items[i]}); err != nil {
					return err
				}
			}
			return nil
		}, func(result bulk.Result) error {
			if (result.Outcome == bulk.Invalid) != (result.ID == 0) {
				w.Errorf("row %d: outcome %d, %v", result.ID, result.Outcome, result.Cause)
			}
			return nil
		})
		if err != nil {
			w.Fatal(err)
		}
		w.expectStored(items[1:])
	})
}

func TestAConditionalPutThatMeetsItsOwnAttemptIsNoConflict(t *testing.T) {
	simulate(t, func(w world) {
		items := rows(2, 2)
		w.load([]item.Item{slices.Clone(items[1]).With("theirs", item.Bool(true))})
		w.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.LostReply, "PutItem").Times(2)})
		outcomes, err := w.write(bulk.WriteOptions{}, bulk.PutIfAbsent, items)
		if err != nil || !slices.Equal(outcomes[bulk.Written], []int{0}) || !slices.Equal(outcomes[bulk.Conflict], []int{1}) {
			w.Errorf("outcomes %v, error %v", outcomes, err)
		}
		w.expectStored(items)
	})
}

func TestLookupScansOnlyATableThatIsMostlyWanted(t *testing.T) {
	for name, c := range map[string]struct {
		wanted    int
		faults    faultproxy.Faults
		mostUnits float64
	}{
		"all of the table":     {wanted: 4000, mostUnits: 200},
		"most of the table":    {wanted: 3000, mostUnits: 200},
		"a little of it":       {wanted: 100, mostUnits: 110},
		"when Scan is denied":  {4000, faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, "Scan")}, 4000},
		"with faults, by scan": {4000, faultproxy.Faults{Throttle: 0.2, CutBody: 0.2}, 400},
		"with faults, by key":  {300, faultproxy.Faults{Unprocessed: 0.5, ServerError: 0.2}, 350},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w world) {
				items := rows(4000, 4000)
				w.load(items[1:])
				w.db.TakeStats()
				w.proxy.Set(c.faults)
				wanted := keysOf(items[:c.wanted])
				var mu sync.Mutex
				var found []item.Item
				_, err := w.client.Lookup(w.Context(), keys, wanted, func(i int, it item.Item) {
					mu.Lock()
					defer mu.Unlock()
					found = append(found, it)
					if keysOf([]item.Item{it})[0] != wanted[i] {
						w.Errorf("position %d is not that of %v", i, it)
					}
				})
				if err != nil || !slices.Equal(keysOf(found), keysOf(items[1:c.wanted])) {
					w.Fatalf("found %d of %d: %v", len(found), c.wanted-1, err)
				}
				if stats := w.db.TakeStats(); stats.ReadUnits > c.mostUnits {
					w.Errorf("took %v read units in %v", stats.ReadUnits, stats.Calls)
				}
			})
		})
	}
}

func TestAnyItemIsReadAsItWasWritten(t *testing.T) {
	db := memdb.New()
	api := testenv.InProcessClient(db)
	if err := emulator.CreateTable(t.Context(), api, tableName, keys); err != nil {
		t.Fatal(err)
	}
	w := world{T: t, db: db, client: bulk.New(api, tableName, bulk.Options{})}
	itemtest.Check(t, func(r *rapid.T) {
		want := itemtest.Item().Draw(r, "item").With("p", item.Int(1)).With("s", item.Int(2))
		w.load([]item.Item{want})
		scanned, scanErr := w.client.Page(t.Context(), bulk.PageRequest{Limit: 2})
		queried, queryErr := w.client.Page(t.Context(), bulk.PageRequest{Limit: 2, PartitionKey: &item.Attr{Name: "p", Value: item.Int(1)}})
		got := slices.Concat(scanned.Items, queried.Items)
		getErr := w.client.Get(t.Context(), keys, keysOf([]item.Item{want}), func(_ int, it item.Item) { got = append(got, it) })
		if err := errors.Join(scanErr, queryErr, getErr); err != nil || !slices.EqualFunc(got, []item.Item{want, want, want}, item.Item.Equal) {
			r.Fatalf("read %v: %v", got, err)
		}
	})
}

func TestCallsForOneItemFillADistantTable(t *testing.T) {
	simulate(t, func(w world) {
		const delay, count = 100 * time.Millisecond, 8000
		w.db.Set(memdb.Settings{Delay: delay})
		items, began := rows(count, count), time.Now()
		if _, err := w.write(bulk.WriteOptions{}, bulk.PutIfAbsent, items); err != nil {
			w.Fatal(err)
		}
		w.expectStored(items)
		if trips := time.Since(began) / delay; trips > count/400 {
			w.Errorf("the writes took %d round trips", trips)
		}
	})
}
