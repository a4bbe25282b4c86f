package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
)

func TestASourceTableIsReadInTheApplyAndAgainOnlyOnRequest(t *testing.T) {
	underBothCLIs(t, func(t *testing.T, f *loadFixture) {
		from := testenv.CreateTable(t, f.table.Endpoint, keyedByID)
		from.Put(testenv.Item(t, `{"id":"hush-a","v":1}`), testenv.Item(t, `{"id":"hush-b","v":1}`))
		configure := func(lines ...string) {
			f.Write("main.tf", f.block("rows", append(lines, fmt.Sprintf("from_table = { name = %q }", from.Name))...))
		}
		expectNoRead := func(calls faultproxy.Calls) {
			t.Helper()
			for _, call := range calls {
				if call.Table == from.Name {
					t.Errorf("the plan called %s on the source", call.Operation)
				}
			}
		}
		configure()
		f.MustRun("plan", "-out="+testenv.PlanFile)
		expectNoRead(f.proxy.TakeCalls())
		from.Put(testenv.Item(t, `{"id":"hush-c","v":1}`))
		f.Apply(testenv.PlanFile).ExpectNo("hush")
		f.table.Expect(`{"id":"hush-a","v":1}`, `{"id":"hush-b","v":1}`, `{"id":"hush-c","v":1}`)
		f.MustRun("show").ExpectNo("hush")

		from.Delete(testenv.Item(t, `{"id":"hush-b"}`))
		from.Put(testenv.Item(t, `{"id":"hush-a","v":2}`))
		f.table.Put(testenv.Item(t, `{"id":"hush-c","v":"edited in the copy"}`))
		f.proxy.TakeCalls()
		f.ExpectEmptyPlan()
		expectNoRead(f.proxy.TakeCalls())

		configure(`where = ""`)
		f.MustFail("validate").Expect("`where` is empty")
		configure(`triggers = { run = 2 }`, `schema = { gone = "string" }`)
		f.Apply().Expect("may delete up to 3 items", "read only in the apply", `"gone", which no row has`)
		f.table.Expect(`{"id":"hush-a","v":2}`, `{"id":"hush-c","v":1}`)

		from.Drop()
		from.Create(keyedByID)
		configure(`triggers = { run = 3 }`)
		f.ApplyFails().Expect("no rows in table")
		f.table.Expect(`{"id":"hush-a","v":2}`, `{"id":"hush-c","v":1}`)
	})
}
