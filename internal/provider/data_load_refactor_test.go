package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
)

func TestRenamingOrReplacingALoadLosesNothing(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("rows.csv", numberedRows(60, "x"))
	f.Write("main.tf", f.block("old", `files = ["rows.csv"]`))
	f.Apply()

	f.configure()
	f.Apply().Expect("1 added, 0 changed, 1 destroyed")
	f.expectNumberedRows(60, "x")

	f.Write("rows.csv", numberedRows(50, "y"))
	f.Apply("-replace=dynamodb_data_load.rows")
	f.expectNumberedRows(50, "y")

	f.configure(`lifecycle { create_before_destroy = true }`)
	f.proxyCalls()
	f.Apply("-replace=dynamodb_data_load.rows")
	f.expectWrites(0)

	f.configure()
	f.MustRun("taint", "dynamodb_data_load.rows")
	f.Apply()
	f.expectNumberedRows(50, "y")
	f.ExpectEmptyPlan()
}

func TestRowsPassBetweenTwoLoads(t *testing.T) {
	t.Parallel()
	for name, order := range map[string]struct{ left, right, parallelism string }{
		"at once":        {parallelism: "10"},
		"one at a time":  {parallelism: "1"},
		"left runs last": {left: "depends_on = [dynamodb_data_load.right]", parallelism: "10"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newLoadFixture(t)
			configure := func(line string) {
				f.Write("main.tf", f.block("left", `files = ["left.csv"]`, order.left, line)+f.block("right", `files = ["right.csv"]`, line))
			}
			swap := func(left, right string) {
				f.Write("left.csv", "id,v\n"+left)
				f.Write("right.csv", "id,v\n"+right)
			}
			configure("")
			swap("a,1", "b,1")
			f.Apply()
			swap("b,1", "a,1")
			f.Apply("-parallelism=" + order.parallelism)
			f.table.Expect(`{"id":"a","v":"1"}`, `{"id":"b","v":"1"}`)

			swap("a,edited", "b,edited")
			f.ApplyFails().Expect("Move the rows unedited, apply, and then edit them")
			configure(`on_conflict = "overwrite"`)
			f.Apply("-parallelism=" + order.parallelism)
			f.table.Expect(`{"id":"a","v":"edited"}`, `{"id":"b","v":"edited"}`)
			f.ExpectEmptyPlan()
		})
	}
}

func TestAReplacedTableIsLoadedAgainInTheSameApply(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"create", "create_if_not_exists"} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			f := newLoadFixture(t)
			f.table.Drop()
			configure := func(keyType string) {
				f.Write("main.tf", fmt.Sprintf(`
					resource "dynamodb_table" "t" {
						name            = %q
						action_on_table = %q
						partition_key   = { name = "id", type = %q }
					}
					resource "dynamodb_data_load" "rows" {
						table_name = dynamodb_table.t.name
						files      = ["rows.csv"]
						on_drift   = "ignore"
					}
					resource "dynamodb_data_load" "retired" {
						table_name     = dynamodb_table.t.name
						action_on_data = "delete"
						items          = [{ id = "2" }]
						depends_on     = [dynamodb_data_load.rows]
					}`, f.table.Name, action, keyType))
			}
			f.Write("rows.csv", "id\n1\n2\n")
			configure("S")
			f.Apply().Expect(`"+ id=1"`)

			f.Apply("-replace=dynamodb_table.t")
			f.table.Expect(`{"id":"1"}`)
			f.expectChanges(2, 0, 0, "+ id=1", "+ id=2")

			configure("N")
			f.Apply()
			f.table.Expect(`{"id":1}`)
			f.ExpectEmptyPlan()
		})
	}
}

func TestATableCreatedAgainElsewhereIsLoadedButNeverDeletedFrom(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("rows.csv", "id\na\nb\n")
	f.Write("main.tf", f.block("rows", `files = ["rows.csv"]`, `on_drift = "ignore"`)+f.block("retired", `action_on_data = "delete"`, `items = [{ id = "z" }]`))
	f.Apply()
	recreate := func(items ...string) {
		f.table.Drop()
		f.table.Create(keyedByID)
		for _, it := range items {
			f.table.Put(testenv.Item(t, it))
		}
	}

	recreate(`{"id":"b"}`, `{"id":"z"}`)
	f.Write("rows.csv", "id\na\n")
	f.Apply().Expect("was created again")
	f.table.Expect(`{"id":"a"}`, `{"id":"b"}`, `{"id":"z"}`)

	recreate(`{"id":"a"}`)
	f.Destroy("-refresh=false")
	f.table.Expect(`{"id":"a"}`)
}

func TestAStalePlanAndMissingOrEmptiedFilesDeleteNothing(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.configure()
	f.MustFail("plan").Expect("rows.csv")
	f.Write("rows.csv", "id\na\nb\n")
	f.Apply()
	f.proxyCalls()

	f.Write("rows.csv", "id\na\nb\nc\n")
	f.MustRun("plan", "-out="+testenv.PlanFile)
	f.Write("rows.csv", "id\na\nb\nd\n")
	f.ApplyFails(testenv.PlanFile).Expect("source_digest")

	f.Write("rows.csv", "id\n")
	f.ApplyFails().Expect("There are no rows in rows.csv, and loading that would delete 2 items")
	f.Write("rows.csv", "")
	f.ApplyFails().Expect("rows.csv")
	f.Remove("rows.csv")
	f.ApplyFails().Expect("Warning: The input for table", "Error: Cannot load table")
	f.expectWrites(0)

	f.Destroy()
	f.table.Expect()
}

func TestLoadsAndTablesOfTheAWSProvider(t *testing.T) {
	t.Parallel()
	endpoint := testenv.Moto(t)
	proxy := faultproxy.Start(t, endpoint)
	f := &loadFixture{Workspace: testenv.Terraform(t, endpoint).WithAWS(), t: t, table: testenv.TableAt(t, endpoint, testenv.TableName(t)), proxy: proxy}
	f.Write("provider.tf", testenv.ProviderBlock(proxy.URL))
	f.Write("table.tf", fmt.Sprintf(`
		locals { rows = { for id in ["a", "b"] : id => jsonencode({ id = { S = id }, price = { N = "2.5" } }) } }
		resource "aws_dynamodb_table" "t" {
			name         = %q
			billing_mode = "PAY_PER_REQUEST"
			hash_key     = "id"
			attribute {
				name = "id"
				type = "S"
			}
		}`, f.table.Name))
	f.Write("main.tf", `
		resource "aws_dynamodb_table_item" "row" {
			for_each   = local.rows
			table_name = aws_dynamodb_table.t.name
			hash_key   = "id"
			item       = each.value
		}`)
	f.Apply()

	f.Write("main.tf", `
		removed {
			from = aws_dynamodb_table_item.row
			lifecycle { destroy = false }
		}
		resource "dynamodb_data_load" "rows" {
			table_name = aws_dynamodb_table.t.id
			items      = local.rows
		}
		resource "dynamodb_data_load" "by_arn" {
			table_name = aws_dynamodb_table.t.name
			items      = [{ id = "c" }]
			triggers   = { table = aws_dynamodb_table.t.arn }
		}`)
	want := []string{`{"id":"a","price":2.5}`, `{"id":"b","price":2.5}`, `{"id":"c"}`}
	f.Apply().Expect("0 destroyed")
	f.expectWrites(1)
	f.table.Expect(want...)

	f.Apply("-replace=aws_dynamodb_table.t")
	f.table.Expect(want...)
}
