package provider_test

import (
	"fmt"
	"reflect"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/item"
)

func TestLoadFollowsItsFileThroughEditsDriftAndDestroy(t *testing.T) {
	underBothCLIs(t, func(t *testing.T, f *loadFixture) {
		f.table.Put(testenv.Item(t, `{"id":"theirs"}`), testenv.Item(t, `{"id":"d","price":4}`))
		f.configure(`schema = { price = "number" }`)

		f.Write("rows.csv", "id,price,note\na,1.50,hush-hush\nb,2,\nc,3,\nd,4,\n")
		f.Apply().Expect(`"+ id=a"`, `"number"`).ExpectNo("hush-hush")
		f.table.Expect(`{"id":"a","price":1.5,"note":"hush-hush"}`, `{"id":"b","price":2}`, `{"id":"c","price":3}`, `{"id":"d","price":4}`, `{"id":"theirs"}`)
		f.expectWrites(3)
		f.expectStatistics(loadStatistics{Written: 3, Unchanged: 1})
		if state := f.state(); state.RowCount != 4 || !reflect.DeepEqual(state.Columns, map[string]string{"id": "string", "price": "number", "note": "string"}) {
			t.Errorf("row_count and columns: %+v", state)
		}

		f.Write("rows.csv", "note,id,price\r\n,d,4.0\r\n,c,3\r\n,b,2\r\nhush-hush,a,15e-1\r\n")
		f.ExpectEmptyPlan()

		f.Write("rows.csv", "id,price\nc,3\na,1.5\nd,4\ne,5\n")
		f.Apply().Expect(`Changes to table "`+f.table.Name+`" from rows.csv`, "  - id=b\n  ~ id=a   note: removed\n  + id=e").ExpectNo("hush-hush")
		f.expectChanges(1, 1, 1, "- id=b", "~ id=a", "+ id=e")
		f.expectWrites(3)
		want := []string{`{"id":"a","price":1.5}`, `{"id":"c","price":3}`, `{"id":"d","price":4}`, `{"id":"e","price":5}`, `{"id":"theirs"}`}
		f.table.Expect(want...)

		f.table.Put(testenv.Item(t, `{"id":"a","price":99}`))
		f.table.Delete(testenv.Item(t, `{"id":"c"}`))
		f.Apply()
		f.expectChanges(1, 1, 0, "~ id=a", "+ id=c")
		f.table.Expect(want...)

		f.table.Put(testenv.Item(t, `{"id":"e","price":5,"aws:rep:updatetime":17}`))
		f.ExpectEmptyPlan()

		f.Destroy().Expect("This plan deletes 3 items", "Left 1 item in table")
		f.table.Expect(`{"id":"d","price":4}`, `{"id":"theirs"}`)
	})
}

func TestLoadTakesContentAndItems(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("main.tf", f.block("text", `
		format  = "json"
		content = <<-EOT
			{"id":"a","n":2.50,"big":1e3,"m":{"l":[1,{"k":null}],"e":{}},"v":["y","x","x"],"none":null,"empty":""}

			{"id":{"S":"b"},"m":{"M":{"b":{"B":"AQI="}}},"s":{"BS":["AQI="]}}
		EOT`)+
		f.block("list", `items = [{ id = "c", gone = null, n = 0.12345678901234567890123, s = toset(["pear", "fig"]) }, jsonencode({ id = "d" })]`)+
		f.block("map", `items = { first = { id = "e", on = terraform_data.later.output } }`)+
		f.block("none", `items = true ? null : ["typed"]`, `format = "csv"`, `content = "id"`)+
		`resource "terraform_data" "later" { input = true }`)
	f.Apply()
	f.ExpectEmptyPlan()

	var got string
	for _, it := range f.table.Items() {
		got += string(it.AppendDynamoDBJSON(nil)) + "\n"
	}
	const want = `{"big":{"N":"1000"},"empty":{"S":""},"id":{"S":"a"},"m":{"M":{"e":{"M":{}},"l":{"L":[{"N":"1"},{"M":{"k":{"NULL":true}}}]}}},"n":{"N":"2.5"},"none":{"NULL":true},"v":{"L":[{"S":"y"},{"S":"x"},{"S":"x"}]}}
{"id":{"S":"b"},"m":{"M":{"b":{"B":"AQI="}}},"s":{"BS":["AQI="]}}
{"id":{"S":"c"},"n":{"N":"0.12345678901234567890123"},"s":{"SS":["fig","pear"]}}
{"id":{"S":"d"}}
{"id":{"S":"e"},"on":{"BOOL":true}}
`
	if got != want {
		t.Errorf("the table holds\n%swant\n%s", got, want)
	}
}

func TestPipelineOfInsertUpdateUpsertAndDelete(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	pipeline := func(firstOnDrift string) {
		f.Write("main.tf", f.block("base", `items = [for id in ["a", "b", "c"] : { id = id, n = 1, keep = true }]`, firstOnDrift)+
			f.block("update", `action_on_data = "update"`, `items = [{ id = "a", n = 2 }]`, `depends_on = [dynamodb_data_load.base]`)+
			f.block("upsert", `action_on_data = "upsert"`, `items = [{ id = "a", x = 1 }, { id = "z", x = 2 }]`, `depends_on = [dynamodb_data_load.update]`)+
			f.block("delete", `action_on_data = "delete"`, `items = [{ id = "b", other = "ignored" }]`, `depends_on = [dynamodb_data_load.upsert]`))
	}
	pipeline("")
	f.ApplyFails().Expect("disagree about an item: the insert at items[0] and the update at items[0]", `Set `+"`"+`on_drift = "ignore"`+"`"+` on the one that runs first`)
	f.table.Expect()

	pipeline(`on_drift = "ignore"`)
	f.Apply().Expect(`"- items[0]"`)
	f.table.Expect(`{"id":"a","n":2,"keep":true,"x":1}`, `{"id":"c","n":1,"keep":true}`, `{"id":"z","x":2}`)

	f.table.Put(testenv.Item(t, `{"id":"b","n":"in use again"}`))
	f.ExpectEmptyPlan()
	f.Destroy().Expect("Left 2 changed items")
	f.table.Expect(`{"id":"a","n":2,"keep":true,"x":1}`, `{"id":"b","n":"in use again"}`)
}

func TestABackFill(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.table.Put(testenv.Item(t, `{"id":"a","status":1}`), testenv.Item(t, `{"id":"b","tier":"gold"}`))
	f.Write("rows.csv", "id,tier\na,basic\nb,basic\n")
	f.configure(`action_on_data = "update"`, `initial_only = ["tier"]`, `remove_attributes = ["status"]`)
	f.Apply()
	f.table.Expect(`{"id":"a","tier":"basic"}`, `{"id":"b","tier":"gold"}`)
	f.ExpectEmptyPlan()
}

func TestBadRowsAndConflictsStopALoadBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.table.Put(testenv.Item(t, `{"id":"c","n":0}`))
	const typed = `schema = { n = "number" }`
	f.configure(typed)

	f.Write("rows.csv", "id,n\na,1\nb,hush-hush\nc,3\nd,1\nd,2\n")
	f.MustFail("plan").Expect("rows.csv:3", "rows.csv:5: duplicate key id=d, also at rows.csv:6", "on_error").ExpectNo("hush-hush")

	f.configure(typed, `on_error = "skip"`)
	f.ApplyFails().Expect("rows.csv:4: id=c", "on_conflict")
	f.expectWrites(0)

	f.configure(typed, `on_error = "skip"`, `on_conflict = "skip"`)
	f.Apply().Expect("Skipping 3 bad rows")
	f.table.Expect(`{"id":"a","n":1}`, `{"id":"c","n":0}`)
	f.expectStatistics(loadStatistics{Written: 1, Skipped: 1, Rejected: 3})
	if errors := f.state().Errors; len(errors) != 2 {
		t.Errorf("errors = %q", errors)
	}
	f.ExpectEmptyPlan()

	f.configure(typed, `on_error = "skip"`, `on_conflict = "overwrite"`, `on_destroy = "delete_all"`, `use_batch = false`)
	f.Apply()
	f.table.Expect(`{"id":"a","n":1}`, `{"id":"c","n":3}`)
	f.Destroy()
	f.table.Expect()
}

func TestOnlyWorkMakesStatisticsUnknown(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("rows.csv", "id,v\na,1\n")
	f.configure(`on_drift = "ignore"`, `triggers = { run = 1 }`)
	f.Apply()
	before := f.state()

	f.table.Put(testenv.Item(t, `{"id":"a","v":"edited"}`))
	f.Write("moved.csv", "v,id\n1,a\n")
	moved := []string{`files = ["moved.csv"]`, `on_drift = "ignore"`, `on_destroy = "keep"`}
	f.Write("main.tf", f.block("rows", append(moved, `triggers = { run = 1 }`)...))
	f.proxyCalls()
	f.Apply().ExpectNo("known after apply")
	if calls := f.proxyCalls(); len(calls) != 2 || calls["DescribeTable"] == 0 || calls["DescribeTimeToLive"] == 0 {
		t.Errorf("a load that ignores drift and has no work called %v", calls)
	}
	before.Changes = loadChanges{Keys: []string{}}
	if after := f.state(); !reflect.DeepEqual(before, after) {
		t.Errorf("the outputs went from %+v to %+v", before, after)
	}

	f.Write("main.tf", f.block("rows", append(moved, `triggers = { run = 2 }`)...))
	f.Apply()
	f.Destroy()
	f.table.Expect(`{"id":"a","v":"1"}`)
}

func TestUnknownTriggersPutOffReadingAGeneratedFile(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	generate := func(value string) {
		f.Write("main.tf", fmt.Sprintf(`
			resource "terraform_data" "file" {
				triggers_replace = %q
				provisioner "local-exec" { command = "printf 'id,v\\na,%s\\n' > rows.csv" }
			}
		`, value, value)+f.block("rows", `files = ["rows.csv"]`, `triggers = { file = terraform_data.file.id }`))
		f.Apply()
		f.table.Expect(`{"id":"a","v":"` + value + `"}`)
	}
	generate("first")
	generate("second")
	f.expectChanges(0, 1, 0, "~ id=a")
}

func TestLoadActionRunsOnceWithoutState(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("rows.csv", numberedRows(40, "x"))
	f.Write("main.tf", fmt.Sprintf(`
		action "dynamodb_data_load" "rows" {
			config {
				table_name = %q
				files      = ["rows.csv"]
				max_write_units_per_second = 12
			}
		}`, f.table.Name))
	f.Apply("-invoke=action.dynamodb_data_load.rows").Expect("of 40 rows done", " a second, ", " left", "Loaded 40 rows", "40 written")
	f.expectNumberedRows(40, "x")
	f.Apply("-invoke=action.dynamodb_data_load.rows").Expect("0 written, 0 deleted, 40 unchanged")
}

func TestAMissingTableIsAnErrorAtApply(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.table.Drop()
	f.Write("main.tf", f.block("rows", `items = [{ id = "a" }]`))
	f.ApplyFails().Expect(`Warning: Table "`+f.table.Name+`" does not exist`, "The table does not exist in "+testenv.Region, "`table_name`")
}

func TestLoadArgumentsAreValidated(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("main.tf", f.block("none")+f.block("two", `items = []`, `files = ["a.csv"]`)+
		f.block("type", `items = []`, `schema = { n = "numbr" }`)+
		f.block("initial", `items = []`, `initial_only = ["n"]`)+
		f.block("scalar", `items = "text"`))
	f.MustFail("validate").Expect("exactly one of `files`, `content`, `items` and `from_table`", "`schema` of \"n\"", "`initial_only` needs", "`items` must be a list or a map")
}

func TestKeysSurviveTheState(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.table.Drop()
	f.table.Create(item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}, Sort: item.KeyAttr{Name: "n", Kind: item.KindNumber}})
	f.configure()
	// Terraform would normalise the first key into the second.
	f.Write("rows.csv", "id,n\ne\u0301,1.0\n\u00e9,1\nbig,9007199254740992\nbig,9007199254740993\nx1,1\nx,11\n")
	f.Apply()
	if items := f.table.Items(); len(items) != 6 {
		t.Fatalf("the table has %d items, want 6", len(items))
	}
	f.ExpectEmptyPlan()
	f.Destroy()
	f.table.Expect()
}
