package provider_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
)

var keyedByID = item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}

// loadFixture is a workspace whose provider reaches an existing table through a fault proxy.
type loadFixture struct {
	*testenv.Workspace
	t     *testing.T
	table *testenv.Table
	proxy *faultproxy.Proxy
}

func newLoadFixture(t *testing.T) *loadFixture {
	t.Helper()
	return newLoadFixtureWith(t, testenv.Terraform, testenv.Dynalite(t))
}

func newLoadFixtureWith(t *testing.T, cli func(testing.TB, string) *testenv.Workspace, endpoint string) *loadFixture {
	t.Helper()
	proxy := faultproxy.Start(t, endpoint)
	return &loadFixture{Workspace: cli(t, proxy.URL), t: t, table: testenv.CreateTable(t, endpoint, keyedByID), proxy: proxy}
}

// underBothCLIs runs a test of a load under Terraform and under OpenTofu.
func underBothCLIs(t *testing.T, test func(t *testing.T, f *loadFixture)) {
	t.Parallel()
	for name, cli := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newLoadFixtureWith(t, cli, testenv.Dynalite(t)))
		})
	}
}

func (f *loadFixture) block(name string, lines ...string) string {
	return fmt.Sprintf("resource \"dynamodb_data_load\" %q {\ntable_name = %q\n%s\n}\n", name, f.table.Name, strings.Join(lines, "\n"))
}

// configure makes the configuration one load, "rows", of rows.csv.
func (f *loadFixture) configure(lines ...string) {
	f.Write("main.tf", f.block("rows", append(lines, `files = ["rows.csv"]`)...))
}

type loadStatistics struct {
	Written, Deleted, Unchanged, Skipped, Rejected int
}

type loadChanges struct {
	Add, Change, Remove int
	Keys                []string
}

type loadState struct {
	RowCount     int    `json:"row_count"`
	SourceDigest string `json:"source_digest"`
	Columns      map[string]string
	Changes      loadChanges
	Drift        struct{ Changed, Missing int }
	Statistics   loadStatistics
	Errors       []string
}

func (f *loadFixture) state() (state loadState) {
	f.t.Helper()
	f.Attributes("dynamodb_data_load.rows", &state)
	return state
}

func (f *loadFixture) expectChanges(add, change, remove int, keys ...string) {
	f.t.Helper()
	if got, want := f.state().Changes, (loadChanges{add, change, remove, keys}); !reflect.DeepEqual(got, want) {
		f.t.Errorf("changes = %+v, want %+v", got, want)
	}
}

func (f *loadFixture) expectStatistics(want loadStatistics) {
	f.t.Helper()
	if got := f.state().Statistics; got != want {
		f.t.Errorf("statistics = %+v, want %+v", got, want)
	}
}

// expectWrites checks how many items were written or deleted since the last check.
func (f *loadFixture) expectWrites(want int) {
	f.t.Helper()
	if calls := f.proxy.TakeCalls(); calls.Written()+calls.Deleted() != want {
		f.t.Errorf("%d items were written and %d deleted, want %d in all", calls.Written(), calls.Deleted(), want)
	}
}

// proxyCalls counts the calls of each operation since the last check.
func (f *loadFixture) proxyCalls() map[string]int {
	counts := map[string]int{}
	for _, call := range f.proxy.TakeCalls() {
		counts[call.Operation]++
	}
	return counts
}

func numberedRows(count int, value string) string {
	var csv strings.Builder
	csv.WriteString("id,v\n")
	for i := range count {
		fmt.Fprintf(&csv, "%06d,%s\n", i, value)
	}
	return csv.String()
}

func (f *loadFixture) expectNumberedRows(count int, value string) {
	f.t.Helper()
	want := make([]string, count)
	for i := range want {
		want[i] = fmt.Sprintf(`{"id":"%06d","v":%q}`, i, value)
	}
	f.table.Expect(want...)
}
