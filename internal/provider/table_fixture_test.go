package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/strict"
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
	return &strictTable{Table: testenv.TableAt(t, layer.URL, testenv.TableName(t)), t: t, layer: layer, proxy: faultproxy.Serve(t, layer)}
}

// block is a dynamodb_table for this name.
func (s *strictTable) block(label string, lines ...string) string {
	return fmt.Sprintf("resource \"dynamodb_table\" %q {\nname = %q\n%s\n}\n", label, s.Name, strings.Join(lines, "\n"))
}

// expectFacts without facts expects no table.
func (s *strictTable) expectFacts(want ...string) {
	s.t.Helper()
	if err := s.layer.Compare(s.Name, want...); err != nil {
		s.t.Fatal(err)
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

func (f *tableFixture) expectDeleteOnDestroy(want bool) {
	f.t.Helper()
	var state struct {
		DeleteOnDestroy bool `json:"delete_on_destroy"`
	}
	f.Attributes(tableAddress, &state)
	if state.DeleteOnDestroy != want {
		f.t.Fatalf("delete_on_destroy is %t, want %t", state.DeleteOnDestroy, want)
	}
}

func onTable(action string) string { return fmt.Sprintf("action_on_table = %q", action) }

func withDefaultTags(endpoint, tags string) string {
	return strings.Replace(testenv.ProviderBlock(endpoint), "{", "{\ndefault_tags { tags = "+tags+" }", 1)
}
