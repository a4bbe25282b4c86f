package bulk_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/application"
	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
)

// padded returns rows of about the given size, each under its own partition key.
func padded(count, size int) []item.Item {
	items := rows(count, count)
	for i := range items {
		items[i] = items[i].With("text", item.String(strings.Repeat("x", size-12)))
	}
	return items
}

// with returns the same world with a new client.
func (w world) with(options bulk.Options) world {
	w.client = bulk.New(w.api, tableName, options)
	return w
}

func provisioned(readCapacity int64) *bulk.Limits {
	return new(bulk.LimitsByTable).Of(tableName, readCapacity)
}

// collector gathers the items that concurrent calls visit.
type collector struct {
	mu    sync.Mutex
	items []item.Item
}

func (c *collector) visit(_ int, it item.Item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items = append(c.items, it)
}

func (c *collector) visitPage(items []item.Item) error {
	for _, it := range items {
		c.visit(0, it)
	}
	return nil
}

func (c *collector) Enter(id int, current item.Item) bool {
	c.visit(id, current)
	return true
}

func (*collector) Leave(int) {}

// readers has each way to read the items with the given keys, which are all that the table has.
var readers = map[string]func(w world, wanted []item.Key, found *collector) error{
	"scan": func(w world, _ []item.Key, found *collector) error {
		return w.client.Scan(w.Context(), found.visitPage)
	},
	"lookup": func(w world, wanted []item.Key, found *collector) error {
		_, err := w.client.Lookup(w.Context(), keys, wanted, found.visit)
		return err
	},
	"by key": func(w world, wanted []item.Key, found *collector) error {
		return w.client.Get(w.Context(), keys, wanted, found.visit)
	},
	"page by page": func(w world, wanted []item.Key, found *collector) error {
		for request := (bulk.PageRequest{Limit: len(wanted)}); ; {
			page, err := w.client.Page(w.Context(), request)
			if err := errors.Join(err, found.visitPage(page.Items)); err != nil || page.Last {
				return err
			}
			request.After = page.Next
		}
	},
	"before a delete": func(w world, wanted []item.Key, found *collector) error {
		return w.client.Write(w.Context(), bulk.WriteOptions{Keys: keys, Batch: true, Gate: found}, func(submit func(bulk.Write) error) error {
			for _, key := range wanted {
				if err := submit(bulk.Write{Op: bulk.Delete, Key: key, WantBefore: true}); err != nil {
					return err
				}
			}
			return nil
		}, func(bulk.Result) error { return nil })
	},
}

// read checks that a reader finds each item once, and returns how long it took.
func (w world) read(reader string, items []item.Item) time.Duration {
	w.Helper()
	began, found := time.Now(), &collector{}
	if err := readers[reader](w, keysOf(items), found); err != nil || !slices.Equal(keysOf(found.items), keysOf(items)) {
		w.Fatalf("found %d of %d items: %v", len(found.items), len(items), err)
	}
	return time.Since(began)
}

// forEachReader runs a test on a table of items that are small, and on one of items that cost many units.
func forEachReader(t *testing.T, scale int, test func(w world, reader string, items []item.Item)) {
	for reader := range readers {
		for name, items := range map[string][]item.Item{"small": padded(500*scale, 2000), "large": padded(100*scale, 20_000)} {
			t.Run(reader+", "+name, func(t *testing.T) {
				simulate(t, func(w world) {
					w.load(items)
					w.db.TakeStats()
					test(w, reader, items)
				})
			})
		}
	}
}

func TestReadsKeepToTheirCeiling(t *testing.T) {
	forEachReader(t, 1, func(w world, reader string, items []item.Item) {
		const ceiling = 20
		w.limit(capacity.Limits{ReadUnits: ceiling})
		took := w.with(bulk.Options{MaxReadUnits: ceiling}).read(reader, items)
		stats := w.db.TakeStats()
		if rate := stats.ReadUnits / took.Seconds(); rate > 1.03*ceiling || rate < 0.9*ceiling || stats.Refused > 0 {
			w.Errorf("read %.1f units a second, and %d reads were over the ceiling", rate, stats.Refused)
		}
	})
}

func TestAThrottledReaderHoldsToHalfOfAProvisionedTable(t *testing.T) {
	forEachReader(t, 1, func(w world, reader string, items []item.Item) {
		w.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.ThroughputExceeded, "Scan", "BatchGetItem").Times(30)})
		took := w.with(bulk.Options{Limits: provisioned(10)}).read(reader, items)
		if rate := w.db.TakeStats().ReadUnits / took.Seconds(); rate > 5.1 || rate < 2 {
			w.Errorf("read %.1f units a second", rate)
		}
	})
}

func TestReadsUseAllOfATableThatIsNotProvisionedOrHasAHigherCeiling(t *testing.T) {
	for name, c := range map[string]struct{ readCapacity, ceiling int64 }{"on demand": {}, "a ceiling": {50, 1000}} {
		t.Run(name, func(t *testing.T) {
			// The first seconds depend on which segment wins, so the read must last much longer.
			forEachReader(t, 4, func(w world, reader string, items []item.Item) {
				w.limit(capacity.Limits{ReadUnits: 50})
				took := w.with(bulk.Options{Limits: provisioned(c.readCapacity), MaxReadUnits: float64(c.ceiling)}).read(reader, items)
				stats := w.db.TakeStats()
				if rate := stats.ReadUnits / took.Seconds(); rate < 30 || stats.Refused > 5*len(items) {
					w.Errorf("read %.1f units a second, with %d refusals", rate, stats.Refused)
				}
			})
		})
	}
}

func TestAnApplicationKeepsHalfOfTheReadCapacityFromAllReadersTogether(t *testing.T) {
	for name, c := range map[string]struct {
		reader        string
		rows, readers int
		burst         float64
	}{
		"a refresh":                {"lookup", 30_000, 1, 1},
		"after saved capacity":     {"lookup", 30_000, 1, 100},
		"four refreshes":           {"lookup", 3000, 4, 1},
		"a refresh that uses keys": {"by key", 500, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w world) {
				items, limits := padded(c.rows, 140), provisioned(5)
				w.load(items)
				w.limit(capacity.Limits{ReadUnits: 5, Burst: c.burst})
				stop := application.Start(w.Context(), testenv.InProcessClient(w.db), tableName, rows(1, 1)[0], 3)
				var running sync.WaitGroup
				for range c.readers {
					running.Go(func() { w.with(bulk.Options{Limits: limits}).read(c.reader, items) })
				}
				running.Wait()
				rate := stop().RateSince(w.proxy.Calls().FirstThrottle())
				if rate < 2.5 {
					w.Errorf("the application had %.2f of 5 units a second", rate)
				}
			})
		})
	}
}

func TestKeysThatDoNotFitAReplyAreNoThrottle(t *testing.T) {
	simulate(t, func(w world) {
		items := padded(25, 100_000)
		w.load(items)
		w.proxy.Set(faultproxy.Faults{HandBack: 1})
		took := w.with(bulk.Options{Limits: provisioned(10)}).read("by key", items)
		if handedBack := w.proxy.Calls().Refused(); handedBack == 0 || took > time.Second {
			w.Errorf("took %s, with %d keys handed back", took, handedBack)
		}
	})
}

func TestBatchesShrinkToASmallTable(t *testing.T) {
	for name, c := range map[string]struct {
		items      []item.Item
		units      float64
		writeUnits float64
	}{
		"a few rows":  {rows(50, 50), 50, 5},
		"large items": {padded(14, 100<<10), 1400, 25},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w world) {
				w.limit(capacity.Limits{WriteUnits: c.writeUnits})
				took := w.load(c.items)
				refusals := float64(w.db.TakeStats().Refused) / float64(len(c.items))
				if atLimit := c.units / c.writeUnits; refusals >= 4 || took.Seconds() > 1.5*atLimit {
					w.Errorf("took %s where the limit allows %.0fs, with %.1f refusals a row", took, atLimit, refusals)
				}
			})
		})
	}
}

func TestTheLargestItemsGetIntoTheSmallestTable(t *testing.T) {
	simulate(t, func(w world) {
		w.limit(capacity.Limits{WriteUnits: 1})
		w.load(padded(5, 399<<10))
	})
}

func TestTenLoadsShareFiveWriteUnits(t *testing.T) {
	simulate(t, func(w world) {
		w.limit(capacity.Limits{WriteUnits: 5})
		items, limits, began := rows(2000, 2000), provisioned(5), time.Now()
		var running sync.WaitGroup
		for part := range slices.Chunk(items, 200) {
			running.Go(func() {
				if _, err := w.with(bulk.Options{Limits: limits}).write(bulk.WriteOptions{Batch: true}, bulk.Put, part); err != nil {
					w.Error(err)
				}
			})
		}
		running.Wait()
		w.expectStored(items)
		if took, refused := time.Since(began), w.db.TakeStats().Refused; took > 440*time.Second || refused > 2*len(items) {
			w.Errorf("took %s, with %d refusals", took, refused)
		}
	})
}

func TestALoadWaitsForAsLongAsTheTableMakesProgressForAnother(t *testing.T) {
	simulate(t, func(w world) {
		items, limits := rows(1000, 1000), provisioned(0)
		w.proxy.Set(faultproxy.Faults{NeverTake: items[:1]})
		var running sync.WaitGroup
		running.Go(func() {
			if _, err := w.with(bulk.Options{Limits: limits}).write(bulk.WriteOptions{UnitsPerSecond: 5}, bulk.Put, items[1:]); err != nil {
				w.Error(err)
			}
			w.proxy.Set(faultproxy.Faults{})
		})
		if _, err := w.with(bulk.Options{Limits: limits}).write(bulk.WriteOptions{}, bulk.Put, items[:1]); err != nil {
			w.Error(err)
		}
		running.Wait()
		w.expectStored(items)
	})
}

func TestThePaceRecoversFromASpellInWhichNothingGetsThrough(t *testing.T) {
	simulate(t, func(w world) {
		w.proxy.Set(faultproxy.Faults{Throttle: 1})
		time.AfterFunc(30*time.Second, func() { w.proxy.Set(faultproxy.Faults{}) })
		took := w.load(rows(10_000, 10_000))
		if took > 70*time.Second {
			w.Errorf("took %s", took)
		}
	})
}

func TestAJobThatRunsOutOfTimeNamesTheIndexThatThrottledIt(t *testing.T) {
	for name, timeout := range map[string]time.Duration{"no progress": time.Hour, "deadline exceeded": 10 * time.Second} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w world) {
				w.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.IndexThrottled, "PutItem")})
				ctx, cancel := context.WithTimeout(w.Context(), timeout)
				defer cancel()
				write := bulk.Write{Key: keysOf(rows(1, 1))[0], Item: rows(1, 1)[0]}
				err := w.client.Write(ctx, bulk.WriteOptions{Keys: keys},
					func(submit func(bulk.Write) error) error { return submit(write) }, func(bulk.Result) error { return nil })
				if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), `index "by-owner": IndexWriteProvisionedThroughputExceeded`) {
					w.Errorf("the error is %v", err)
				}
			})
		})
	}
}

func TestOnlyAScanThatIsDeniedHasAFallback(t *testing.T) {
	for _, fault := range []faultproxy.Fault{faultproxy.ThroughputExceeded, faultproxy.ExpiredToken, faultproxy.KeyDisabled, faultproxy.KeyDenied, faultproxy.AccessDenied} {
		t.Run(string(fault), func(t *testing.T) {
			simulate(t, func(w world) {
				w.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(fault, "Scan")})
				wanted, denied := keysOf(rows(10, 10)), fault == faultproxy.AccessDenied
				_, err := w.client.Lookup(w.Context(), keys, wanted, func(int, item.Item) {})
				if byKey := len(w.proxy.Calls().Of("BatchGetItem")) > 0; byKey != denied || (err == nil) != denied {
					w.Errorf("Lookup read by key: %t; error: %v", byKey, err)
				}
				if onlyOurs, err := w.client.HoldsOnly(w.Context(), keys, wanted); onlyOurs || (err == nil) != denied {
					w.Errorf("HoldsOnly is %t; error: %v", onlyOurs, err)
				}
			})
		})
	}
}
