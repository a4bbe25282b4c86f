package provider_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

// sidesOf decodes the one resource change of a plan.
func sidesOf(t *testing.T, changes []*tfjson.ResourceChange) (sides struct{ Before, After loadState }) {
	t.Helper()
	if len(changes) != 1 {
		t.Fatalf("the plan has %d resources", len(changes))
	}
	encoded, err := json.Marshal(changes[0].Change)
	if err == nil {
		err = json.Unmarshal(encoded, &sides)
	}
	if err != nil {
		t.Fatal(err)
	}
	return sides
}

func TestEachPlanShowsItsOwnChangesOnly(t *testing.T) {
	underBothCLIs(t, func(t *testing.T, f *loadFixture) {
		f.configure(`show_values = true`)
		f.Write("rows.csv", "id,v\na,1\nb,1\n")
		f.Apply().ExpectNo("Warning")

		f.Write("rows.csv", "id,v\na,2\nb,1\n")
		f.Apply().Expect(`+ "~ id=a"`, "change      = 0 -> 1", `~ id=a   v: "1" -> "2"`).ExpectNo("id=b")

		f.Write("rows.csv", "id,v\na,3\nb,1\n")
		sides := sidesOf(t, f.Plan().ResourceChanges)
		if !reflect.DeepEqual(sides.Before.Changes, loadChanges{Keys: []string{}}) || !reflect.DeepEqual(sides.After.Changes, loadChanges{Change: 1, Keys: []string{"~ id=a"}}) {
			t.Errorf("the second edit goes from %+v to %+v", sides.Before.Changes, sides.After.Changes)
		}
		f.MustRun("show", testenv.PlanFile).Expect(`+ "~ id=a"`)

		f.Write("rows.csv", "id,v\r\na,3\r\nb,1\r\n")
		f.Apply(testenv.PlanFile)
		f.table.Expect(`{"id":"a","v":"3"}`, `{"id":"b","v":"1"}`)
		f.ExpectEmptyPlan()
	})
}

func TestDriftShowsInARefreshAndInACheck(t *testing.T) {
	underBothCLIs(t, func(t *testing.T, f *loadFixture) {
		f.configure(`on_drift = "error"`)
		f.Write("check.tf", `
			check "drift" {
				assert {
					condition     = dynamodb_data_load.rows.drift.changed == 0
					error_message = "The table has drifted."
				}
			}`)
		f.Write("rows.csv", "id,v\na,1\nb,1\n")
		f.Apply()
		f.ExpectEmptyPlan("-refresh-only")

		const hotFix = `{"id":"b","v":"fixed"}`
		f.table.Put(testenv.Item(t, hotFix))
		f.MustRun("plan", "-refresh-only").Expect(`+ "~ id=b"`, "The table has drifted.")
		if drift := sidesOf(t, f.Plan("-refresh-only").ResourceDrift).After.Drift; drift.Changed != 1 {
			t.Errorf("resource_drift has %+v", drift)
		}
		f.ApplyFails().Expect("`on_drift` is \"error\"", "~ id=b", "-refresh=false")

		f.Write("rows.csv", "id,v\na,1\nb,fixed\n")
		f.Apply()
		f.table.Expect(`{"id":"a","v":"1"}`, hotFix)
		f.ExpectEmptyPlan("-refresh-only").ExpectNo("The table has drifted.")
	})
}

func TestASensitiveKeyIsNeverPrinted(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	configure := func(items string) {
		f.Write("main.tf", `locals { secret = sensitive("hush-${"hush"}") }`+"\n"+f.block("rows", "items = "+items))
	}
	configure(`[{ id = local.secret }]`)
	f.Apply().Expect(`"+ items[0]"`).ExpectNo("hush-hush")
	f.table.Put(testenv.Item(t, `{"id":"hush-hush","v":1}`))
	f.MustRun("plan", "-refresh-only").Expect("changed = 0 -> 1").ExpectNo("hush-hush")
	f.Destroy().Expect("This plan deletes 1 item").ExpectNo("hush-hush")
}

func TestTwoLoadsOfOneTableEachShowTheirReport(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.table.Put(testenv.Item(t, `{"id":"theirs"}`))
	f.Write("main.tf", f.block("one", `items = [{ id = "a" }]`, `show_keys = true`)+f.block("two", `items = [{ id = "b" }]`, `show_keys = true`))
	f.MustRun("plan").Expect("\n  + id=a\n", "\n  + id=b\n").ExpectNo("similar warning")
}

func TestTheActionsPlanHasTheReportAndItsLimit(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.table.Put(testenv.Item(t, `{"id":"a"}`), testenv.Item(t, `{"id":"b"}`))
	f.Write("rows.csv", "id\na\nb\n")
	configure := func(limit int) {
		f.Write("main.tf", fmt.Sprintf(`
			action "dynamodb_data_load" "rows" {
				config {
					table_name     = %q
					files          = ["rows.csv"]
					action_on_data = "delete"
					max_deletions  = %d
				}
			}`, f.table.Name, limit))
	}
	const invoke = "-invoke=action.dynamodb_data_load.rows"
	configure(1)
	f.MustFail("plan", invoke).Expect("would delete 2 items")
	configure(2)
	f.Apply(invoke).Expect("  - id=a\n  - id=b", "Deleted 2 items")
	f.table.Expect()
}
