package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
)

// later is a value that is unknown until its resource is created.
func later(value string) string {
	return fmt.Sprintf("resource \"terraform_data\" \"later\" {\ninput = %q\n}\n", value)
}

func TestAnInputThatThePlanCannotReadIsHeldToTheLimit(t *testing.T) {
	underBothCLIs(t, func(_ *testing.T, f *loadFixture) {
		f.configure()
		f.Write("rows.csv", numberedRows(100, "x"))
		f.Apply()

		f.Write("rows.csv", numberedRows(1, "y"))
		f.MustFail("plan").Expect("would delete 99 items", "max_deletions")
		f.Write("later.tf", later("x"))
		f.configure(`triggers = { at = terraform_data.later.output }`)
		f.ApplyFails().Expect("The apply may delete up to 100 items", "would delete 99 items")
		f.expectNumberedRows(100, "x")

		f.configure(`max_deletions = 99`)
		f.Apply()
		f.expectNumberedRows(1, "y")
	})
}

func TestAReplacementIsHeldToTheLimitInStateAndToItsPlan(t *testing.T) {
	underBothCLIs(t, func(_ *testing.T, f *loadFixture) {
		f.configure(`max_deletions = 1`)
		f.Write("rows.csv", numberedRows(2, "x"))
		f.Apply()
		f.MustFail("plan", "-replace=dynamodb_data_load.rows").Expect("`max_deletions` is 1 in state")
		f.MustFail("plan", "-destroy").Expect("`max_deletions` is 1 in state")

		f.configure(`on_remove = "keep"`)
		f.Apply()
		f.Write("rows.csv", numberedRows(1, "x"))
		f.ApplyFails("-replace=dynamodb_data_load.rows").Expect("would delete 1 item that the new load does not write again")
		f.expectNumberedRows(2, "x")
	})
}

func TestAnUpsertNeverLosesTheApplicationsAttributes(t *testing.T) {
	underBothCLIs(t, func(t *testing.T, f *loadFixture) {
		const withBalance = `{"id":"a","v":"1","balance":5}`
		upsert := []string{`action_on_data = "upsert"`, `files = ["rows.csv"]`}
		f.Write("rows.csv", "id,v\na,1\n")
		f.Write("main.tf", f.block("rows", upsert...))
		f.Apply()
		f.table.Put(testenv.Item(t, withBalance))

		unknownName := strings.Replace(f.block("rows", upsert...), fmt.Sprintf("%q", f.table.Name), "terraform_data.later.output", 1)
		f.Write("main.tf", later(f.table.Name)+unknownName)
		f.Apply().Expect("The load may leave table")
		f.Apply("-replace=dynamodb_data_load.rows").Expect("Left 1 changed item")
		f.Write("main.tf", f.block("renamed", upsert...))
		f.Apply()
		f.table.Expect(withBalance)
	})
}

func TestAnotherSpellingOfTheTableLosesNothingAndAnotherTableMovesTheLoad(t *testing.T) {
	t.Parallel()
	f := newLoadFixtureWith(t, testenv.Terraform, testenv.Moto(t))
	other := testenv.CreateTable(t, f.table.Endpoint, keyedByID)
	configure := func(name string) {
		f.Write("main.tf", fmt.Sprintf(`
			resource "dynamodb_data_load" "rows" {
				table_name = %s
				items      = [{ id = "a" }]
				lifecycle { create_before_destroy = true }
			}`, name))
	}
	configure(fmt.Sprintf("%q", f.table.Name))
	f.Apply()
	f.proxyCalls()
	configure(fmt.Sprintf("%q", *f.table.Describe().TableArn))
	f.Apply().Expect("0 added, 1 changed, 0 destroyed")
	f.expectWrites(0)

	configure(fmt.Sprintf("%q", other.Name))
	other.Put(testenv.Item(t, `{"id":"a","v":"theirs"}`))
	f.ApplyFails().Expect("is bound to stop at 1 row")
	other.Delete(testenv.Item(t, `{"id":"a"}`))
	f.MustRun("plan", "-refresh=false").Expect("remove      = 0 -> 1")
	f.Apply().Expect("forces replacement")
	f.table.Expect()
	other.Expect(`{"id":"a"}`)

	f.Write("later.tf", later(f.table.Name))
	configure("terraform_data.later.output")
	f.Apply().Expect("The load may leave table")
	f.table.Expect(`{"id":"a"}`)
	other.Expect()
}

func TestALoadRefusesATableOfItsNameInAnotherRegion(t *testing.T) {
	t.Parallel()
	f := newLoadFixtureWith(t, testenv.Terraform, testenv.Moto(t))
	f.Write("main.tf", f.block("rows", `items = [{ id = "a" }]`))
	f.Apply()
	f.proxyCalls()

	f.Write("provider.tf", strings.Replace(testenv.ProviderBlock(f.proxy.URL), testenv.Region, "ap-south-1", 1))
	f.ApplyFails().Expect(testenv.Region, "ap-south-1", "terraform state rm")
	f.ApplyFails("-refresh=false").Expect("ap-south-1")
	f.ApplyFails("-destroy", "-refresh=false").Expect("ap-south-1")
	f.expectWrites(0)
}

func TestAMovedRowSurvivesTheRetryOfALoadThatFailed(t *testing.T) {
	underBothCLIs(t, func(_ *testing.T, f *loadFixture) {
		f.Write("main.tf", f.block("a", `files = ["a.csv"]`, `action_on_data = "upsert"`, `depends_on = [dynamodb_data_load.b]`)+f.block("b", `files = ["b.csv"]`))
		f.Write("a.csv", "id,v\na,1\nm,1\n")
		f.Write("b.csv", "id,v\nb,1\n")
		f.Apply()

		f.Write("a.csv", "id,v\na,2\n")
		f.Write("b.csv", "id,v\nb,1\nm,1\n")
		f.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, "UpdateItem")})
		f.ApplyFails().Expect("AccessDenied")
		f.proxy.Set(faultproxy.Faults{})
		f.Apply()
		f.table.Expect(`{"id":"a","v":"2"}`, `{"id":"b","v":"1"}`, `{"id":"m","v":"1"}`)
	})
}

func TestRowsFitTheIndexesAndTheTTLThatThePlanGivesTheTable(t *testing.T) {
	t.Parallel()
	f := newLoadFixtureWith(t, testenv.Terraform, testenv.Moto(t))
	f.table.Drop()
	configure := func(setting string) {
		f.Write("main.tf", fmt.Sprintf(`
			resource "dynamodb_table" "t" {
				name          = %q
				partition_key = { name = "id" }
				%s
			}
			resource "dynamodb_data_load" "rows" {
				table_name = dynamodb_table.t.name
				files      = ["rows.csv"]
			}`, f.table.Name, setting))
	}
	f.Write("rows.csv", "id,rank,expires\na,1,4000000000\n")
	configure("")
	f.Apply()
	if calls := f.proxyCalls(); calls["PutItem"] > 0 {
		t.Errorf("the load of a new table called %v", calls)
	}
	configure(`ttl_attribute = "expires"
		global_secondary_indexes = { by_rank = { partition_key = { name = "rank", type = "N" } } }`)
	f.Apply().Expect("rank (string to number)", "expires (string to number)")
	f.table.Expect(`{"id":"a","rank":1,"expires":4000000000}`)
	f.ExpectEmptyPlan()
}

func TestGoingFromIgnoreToRepairChecksEveryRow(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("rows.csv", "id,v\na,1\n")
	f.configure(`on_drift = "ignore"`)
	f.Apply()
	f.table.Put(testenv.Item(t, `{"id":"a","v":"changed"}`))
	f.configure()
	f.Apply().Expect("recheck     = 0 -> 1")
	f.table.Expect(`{"id":"a","v":"1"}`)
}
