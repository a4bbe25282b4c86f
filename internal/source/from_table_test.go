package source_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/source"
)

var byUserAndOrder = keyed(number("user"), number("order"))

// sourceTable is a table behind a fault proxy.
type sourceTable struct {
	*testenv.Table
	t     *testing.T
	db    *memdb.DB
	proxy *faultproxy.Proxy
}

func order(user, order int) item.Item {
	return item.Item{{Name: "order", Value: item.Int(int64(order))}, {Name: "user", Value: item.Int(int64(user))}}
}

func ordersOf(t *testing.T, users, each int) *sourceTable {
	db := memdb.Start(t)
	s := &sourceTable{Table: testenv.CreateTable(t, db.URL, byUserAndOrder.Layout.Keys), t: t, db: db, proxy: faultproxy.Serve(t, db)}
	var items []item.Item
	for i := range users * each {
		items = append(items, order(i/each, i%each).With("note", item.String(fmt.Sprintf("%0400d", i))))
	}
	s.Put(items...)
	return s
}

func (s *sourceTable) open(from source.FromTable, in source.Input) *source.Source {
	from.Name, in.FromTable = s.Name, &from
	opened := must(source.Open(s.t.Context(), in, source.Access{OpenTable: func(context.Context, source.FromTable) (*bulk.Client, item.KeySchema, error) {
		return bulk.New(testenv.Client(s.proxy.URL), s.Name, bulk.Options{}), byUserAndOrder.Layout.Keys, nil
	}}))
	s.t.Cleanup(func() { must(0, opened.Close()) })
	return opened
}

func (s *sourceTable) read(opened *source.Source) (rows []source.Row, report source.Report, err error) {
	report, err = opened.Read(s.t.Context(), byUserAndOrder, func(row source.Row) error {
		row.Item = slices.Clone(row.Item)
		rows = append(rows, row)
		return nil
	})
	return rows, report, err
}

// ordersByUser reads the table anew, and fails if a key comes twice.
func (s *sourceTable) ordersByUser(from source.FromTable) map[string]int {
	s.t.Helper()
	rows, _, err := s.read(s.open(from, source.Input{}))
	must(0, err)
	counts, seen := map[string]int{}, map[item.Key]bool{}
	for _, row := range rows {
		if seen[row.Key] {
			s.t.Fatalf("%s came twice", spellMembers(row.Item))
		}
		seen[row.Key] = true
		counts[row.Item.Get("user").Text()]++
	}
	return counts
}

func TestATableIsReadOnceExactlyAndThenReplayed(t *testing.T) {
	s := ordersOf(t, 0, 0)
	want := map[item.Key]item.Item{}
	for i := range 300 {
		it := itemtest.Item().Example(i).With("user", item.Int(int64(i))).With("order", item.Int(1)).With("kept", item.Bool(true))
		want[must(byUserAndOrder.Layout.Keys.KeyOf(it))] = slices.Clone(it)
		s.Put(it.With("secret", item.String("SECRET")))
	}
	s.Put(order(-1, 1))
	opened := s.open(source.FromTable{}, source.Input{RemoveFields: list{"secret"}, RequiredFields: list{"kept"}})
	must(opened.Digest())
	if !opened.IsSnapshot() || len(s.proxy.Calls()) > 0 {
		t.Fatalf("opening made the calls %v", s.proxy.Calls())
	}

	first, _, err := s.read(opened)
	must(0, err)
	for _, row := range first {
		if isBad := want[row.Key] == nil; isBad != (row.Err != nil) || !row.Item.Equal(want[row.Key]) {
			t.Errorf("got %s (%v), want %s", spellMembers(row.Item), row.Err, spellMembers(want[row.Key]))
		}
	}
	s.Drop()
	second, report, err := s.read(opened)
	isSame := func(a, b source.Row) bool {
		return a.Place == b.Place && a.Key == b.Key && a.Item.Equal(b.Item) && fmt.Sprint(a.Err) == fmt.Sprint(b.Err)
	}
	if err != nil || len(first) != len(want)+1 || !slices.EqualFunc(first, second, isSame) || len(report.FullFiles) != 1 {
		t.Errorf("read %d rows, and then %d others with %+v and %v", len(first), len(second), report, err)
	}
}

func TestAReadThatWasCutShortIsNeverReplayed(t *testing.T) {
	s := ordersOf(t, 100, 1)
	opened, stop := s.open(source.FromTable{}, source.Input{}), errors.New("stop")
	if _, err := opened.Read(t.Context(), byUserAndOrder, func(source.Row) error { return stop }); !errors.Is(err, stop) {
		t.Fatalf("got %v", err)
	}
	s.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, "Scan")})
	_, _, err := s.read(opened)
	expectParts(t, "error", list{fmt.Sprint(err)}, list{"cannot read `from_table`"})
	s.proxy.Set(faultproxy.Faults{})
	if rows, _, err := s.read(opened); len(rows) != 100 {
		t.Errorf("got %d rows, and %v", len(rows), err)
	}
}

func TestASampleIsTheSameWholePartitionsAtItsShareOfTheCost(t *testing.T) {
	const users, each = 2000, 5
	s := ordersOf(t, users, each)
	s.ordersByUser(source.FromTable{})
	wholeCost := s.db.TakeStats().ReadUnits
	for _, percent := range []float64{5, 12.5, 100} {
		sample := s.ordersByUser(source.FromTable{SamplePercent: &percent})
		share, cost := 100*float64(len(sample))/users, 100*s.db.TakeStats().ReadUnits/wholeCost
		if share < 0.75*percent || share > 1.25*percent || cost > 1.75*percent {
			t.Errorf("%v%% gave %.1f%% of the partitions for %.1f%% of the cost", percent, share, cost)
		}
		if counts := slices.Compact(slices.Collect(maps.Values(sample))); !slices.Equal(counts, []int{each}) {
			t.Errorf("%v%% gave partitions of %v items", percent, counts)
		}
		if !maps.Equal(sample, s.ordersByUser(source.FromTable{SamplePercent: &percent})) {
			t.Errorf("%v%% gave other partitions the second time", percent)
		}
		s.db.TakeStats()
	}
}

func TestNamedPartitionsAreQueriedOnceEach(t *testing.T) {
	s := ordersOf(t, 40, 3)
	values, want := list{"1.0", "999"}, map[string]int{}
	for user := range 30 {
		values, want[fmt.Sprint(user)] = append(values, fmt.Sprint(user)), 3
	}
	if got := s.ordersByUser(source.FromTable{PartitionKeyValues: values}); !maps.Equal(got, want) || len(s.proxy.Calls().Of("Scan")) > 0 {
		t.Errorf("got %v", got)
	}
	_, report, err := s.read(s.open(source.FromTable{PartitionKeyValues: list{"999"}}, source.Input{}))
	if err != nil || len(report.EmptyFiles) != 1 {
		t.Errorf("a source without items gave %+v and %v", report, err)
	}
	_, _, err = s.read(s.open(source.FromTable{PartitionKeyValues: list{"1", "SECRET"}}, source.Input{}))
	expectParts(t, "error", list{fmt.Sprint(err)}, list{"partition_key_values[1]` does not fit the number key"})
}

func TestASourceThatChangesLosesNoRowThatStaysAndRepeatsNone(t *testing.T) {
	const users, each = 3, 2000
	s := ordersOf(t, users, each)
	var changing sync.Mutex
	pages := 0
	s.proxy.Set(faultproxy.Faults{Hook: func(faultproxy.Call) faultproxy.Fault {
		changing.Lock()
		defer changing.Unlock()
		pages++
		for user := range users { // Each partition swaps an item ahead of its others, and rewrites one of them.
			s.Delete(order(user, -pages))
			s.Put(order(user, -pages-1), order(user, pages*37%each))
		}
		return []faultproxy.Fault{faultproxy.None, faultproxy.CutBody, faultproxy.None}[pages%3]
	}})
	rows, _, err := s.read(s.open(source.FromTable{}, source.Input{}))
	must(0, err)
	times := map[item.Key]int{}
	for _, row := range rows {
		times[row.Key]++
	}
	for i := range users * each {
		if n := times[must(byUserAndOrder.Layout.Keys.KeyOf(order(i/each, i%each)))]; n != 1 {
			t.Fatalf("item %d came %d times", i, n)
		}
	}
}

func TestBadArgumentsOfASourceTableAreRefused(t *testing.T) {
	for _, c := range []struct {
		from source.FromTable
		want string
	}{
		{source.FromTable{}, "`from_table.name` is empty"},
		{source.FromTable{Name: "t", ExternalID: "x"}, "needs `from_table.role_arn`"},
		{source.FromTable{Name: "t", PartitionKeyValues: list{}}, "is empty; leave it out"},
		{source.FromTable{Name: "t", PartitionKeyValues: list{"a"}, SamplePercent: new(5.0)}, "only one of"},
		{source.FromTable{Name: "t", SamplePercent: new(0.0)}, "from 0.01 to 100"},
		{source.FromTable{Name: "t", SamplePercent: new(0.015)}, "two decimals"},
		{source.FromTable{Name: "t", SamplePercent: new(101.0)}, "from 0.01 to 100"},
	} {
		expectParts(t, "error", list{fmt.Sprint(source.Input{FromTable: &c.from}.Check())}, list{c.want})
	}
}

func TestExpressionsReachATablesLastItem(t *testing.T) {
	s := ordersOf(t, 3, 500)
	rows, _, err := s.read(s.open(source.FromTable{}, source.Input{Where: "user != 1", DerivedFields: names{"note": "{user}-{order}"}}))
	notes := map[string]bool{}
	for _, row := range rows {
		notes[row.Item.Get("note").Text()] = true
	}
	for i := range 1000 {
		if note := fmt.Sprintf("%d-%d", i/500*2, i%500); !notes[note] || len(rows) != 1000 || err != nil {
			t.Fatalf("read %d rows with error %v, and want 1,000, with %s", len(rows), err, note)
		}
	}
}
