package provider_test

import (
	"regexp"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
)

func newInputFixture(t *testing.T) *loadFixture {
	t.Helper()
	return newLoadFixtureWith(t, testenv.Terraform, memdb.Start(t).URL)
}

// Without any one of its arguments, this file is refused or loads otherwise.
func TestEachCSVArgumentReachesTheReader(t *testing.T) {
	t.Parallel()
	f := newInputFixture(t)
	f.Write("rows.csv", "above,x,x,x\nID,day,v,doc\n"+`a,01/02/2031,'it\'s, fine',{"w":{"N":"2"}}`+"\nb,01/02/2031,,\nTotal,,2,\n")
	f.configure(
		`csv = { header_row = 2, footer_rows = 1, quote = "'", escape = "\\", date_order = "dmy", json_cells = "dynamodb" }`,
		`schema = { day = "date", doc = "json" }`, `required_fields = ["v"]`, `on_error = "skip"`,
	)
	f.Apply().Expect("`required_fields` names it")
	f.table.Expect(`{"id":"a","day":"2031-02-01","v":"it's, fine","doc":{"w":2}}`)
}

func TestAnEmptyQuoteAndZeroFooterRowsDifferFromUnset(t *testing.T) {
	t.Parallel()
	f := newInputFixture(t)
	f.Write("rows.csv", "id,v\na,\"x\"\nTotal,1\n")
	f.configure(`csv = { quote = "", footer_rows = 0 }`)
	f.Apply()
	f.table.Expect(`{"id":"Total","v":"1"}`, `{"id":"a","v":"\"x\""}`)
}

func TestItemsTakeTheirLabelsAndMayLeaveAPlaceholderNull(t *testing.T) {
	t.Parallel()
	f := newInputFixture(t)
	f.Write("main.tf", f.block("rows", `items = { search = { on = true, team = null } }`, `label_field = "id"`, `derived_fields = { G = "TEAM#{team}" }`))
	f.Apply()
	f.table.Expect(`{"id":"search","on":true}`)
}

func TestStateWithoutTheNewerInputArgumentsPlansNothing(t *testing.T) {
	t.Parallel()
	f := newInputFixture(t)
	f.Write("rows.csv", "id;v\na;1\n")
	f.configure(`csv = { delimiter = ";" }`)
	f.Apply()
	newer := regexp.MustCompile(`,\s*"(header_row|footer_rows|quote|escape|date_order|json_cells|required_fields|label_field)":\s*null`)
	state := f.Read("terraform.tfstate")
	if found := newer.FindAllString(state, -1); len(found) != 8 {
		t.Fatalf("the state has only %q", found)
	}
	f.Write("terraform.tfstate", newer.ReplaceAllString(state, ""))
	f.ExpectEmptyPlan()
}

func TestAHeaderInCapitalsCannotRenameAnAttribute(t *testing.T) {
	t.Parallel()
	f := newInputFixture(t)
	f.Write("rows.csv", "id,v\na,x\n")
	f.configure()
	f.Apply()

	f.Write("rows.csv", "ID,V\na,y\n")
	f.MustFail("plan").Expect(`"V" differs only in case from "v"`)
	f.configure(`schema = { v = "string" }`)
	f.Apply()
	f.table.Expect(`{"id":"a","v":"y"}`)
}
