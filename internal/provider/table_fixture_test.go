package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/testenv"
	"terraform-provider-dynamodb/internal/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/testenv/strict"
)

const (
	idKey       = `partition_key = { name = "id" }`
	keptItem    = `{"id":"kept"}`
	dropWarning = "This plan drops table"
)

// strictTable is a table name behind the strict layer. The provider's calls also
// pass a fault proxy, and the test's own do not.
type strictTable struct {
	*testenv.Table
	t     *testing.T
	layer *strict.Layer
	proxy *faultproxy.Proxy
}

func newStrictTable(t *testing.T) *strictTable {
	t.Helper()
	layer := strict.Start(t, testenv.Moto(t))
	t.Cleanup(func() {
		if breaches := layer.TakeBreaches(); breaches != nil {
			t.Errorf("AWS would refuse these calls: %q", breaches)
		}
	})
	return &strictTable{Table: testenv.TableAt(t, layer.URL, testenv.TableName(t)), t: t, layer: layer, proxy: faultproxy.Serve(t, layer)}
}

// block is a dynamodb_table for this name.
func (s *strictTable) block(label string, lines ...string) string {
	return fmt.Sprintf("resource \"dynamodb_table\" %q {\nname = %q\n%s\n}\n", label, s.Name, strings.Join(lines, "\n"))
}

// expectFacts compares with strict.Layer.Facts, in any order. No facts mean no table.
func (s *strictTable) expectFacts(want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), s.layer.Facts(s.Name)); diff != "" {
		s.t.Fatalf("table %s (-want +got):\n%s", s.Name, diff)
	}
}

// tableFixture is a workspace with one resource, dynamodb_table.t.
type tableFixture struct {
	*testenv.Workspace
	t     *testing.T
	table *strictTable
}

func newTableFixture(t *testing.T) *tableFixture {
	t.Helper()
	return newTableFixtureWith(t, testenv.Terraform)
}

func newTableFixtureWith(t *testing.T, cli func(testing.TB, string) *testenv.Workspace) *tableFixture {
	t.Helper()
	table := newStrictTable(t)
	return &tableFixture{Workspace: cli(t, table.proxy.URL), t: t, table: table}
}

func (f *tableFixture) configure(lines ...string) { f.Write("main.tf", f.table.block("t", lines...)) }

func (f *tableFixture) apply(lines ...string) testenv.Result {
	f.t.Helper()
	f.configure(lines...)
	return f.Apply()
}

// withExisting creates the table outside Terraform, with keptItem in it.
func (f *tableFixture) withExisting() *tableFixture {
	f.table.Create(keyedByID)
	f.putItem()
	return f
}

func (f *tableFixture) putItem() { f.table.Put(testenv.Item(f.t, keptItem)) }

type tableState struct {
	ID, ARN         string
	TableID         string `json:"table_id"`
	DeleteOnDestroy bool   `json:"delete_on_destroy"`
}

func (f *tableFixture) state() (state tableState) {
	f.t.Helper()
	f.Attributes("dynamodb_table.t", &state)
	return state
}

func (f *tableFixture) expectDeleteOnDestroy(want bool) {
	f.t.Helper()
	if got := f.state().DeleteOnDestroy; got != want {
		f.t.Fatalf("delete_on_destroy is %t, want %t", got, want)
	}
}

func onTable(action string) string { return fmt.Sprintf("action_on_table = %q", action) }

func withDefaultTags(endpoint, tags string) string {
	return strings.Replace(testenv.ProviderBlock(endpoint), "{", "{\ndefault_tags { tags = "+tags+" }", 1)
}
