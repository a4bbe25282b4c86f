package provider_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/item"
)

var readerKeys = item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}

// tableHolding takes items in DynamoDB JSON.
func tableHolding(t *testing.T, rows ...string) *testenv.Table {
	t.Helper()
	table := testenv.CreateTable(t, testenv.Dynalite(t), readerKeys)
	for _, row := range rows {
		table.Put(item.FromDynamoDBJSON(testenv.Item(t, row)))
	}
	return table
}

func expectOutputs(t *testing.T, w *testenv.Workspace, want map[string]string) {
	t.Helper()
	for name, text := range want {
		var got json.RawMessage
		w.Output(name, &got)
		gotValue, _ := item.ParseJSON(string(got))
		if wantValue, err := item.ParseJSON(text); err != nil || !gotValue.Equal(wantValue) {
			compact, _ := json.Marshal(got)
			t.Errorf("output %s is\n%s, want\n%s", name, compact, text)
		}
	}
}

func TestDataSourcesInferASchemaAndReadStrictRows(t *testing.T) {
	t.Parallel()
	table := tableHolding(t,
		`{"id":{"S":"b"},"v":{"N":"0.12345678901234567890123456789012345678"},"m":{"M":{"q":{"L":[{"M":{"r":{"N":"1"}}}]}}},"e\u0301":{"B":"AQI="}}`,
		`{"id":{"S":"a"},"v":{"N":"9007199254740993"},"m":{"M":{"p":{"S":"x"},"e\u0301":{"NULL":true}}},"tags":{"SS":["y","x"]}}`,
		`{"id":{"S":"c"},"v":{"S":"3"}}`,
		`{"id":{"S":"d"},"v":{"M":{"k":{"N":"1"}}}}`)
	for name, open := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := open(t, table.Endpoint)
			w.Write("main.tf", fmt.Sprintf(`
				data "dynamodb_table_schema" "t" { table_name = %[1]q }
				data "dynamodb_table_schema" "empty" { table_name = %[2]q }
				data "dynamodb_items" "empty" { table_name = %[2]q }
				data "dynamodb_items" "inferred" { table_name = %[1]q }
				data "dynamodb_items" "passed" {
				  table_name = %[1]q
				  schema     = data.dynamodb_table_schema.t.schema
				}
				data "dynamodb_items" "edited" {
				  table_name          = %[1]q
				  partition_key_value = "a"
				  schema              = { id = "string", v = "number", m = "object({p = string})" }
				  add_fields          = { tags = "json", extra = "bool", v = "string" }
				  remove_fields       = ["id"]
				}
				data "dynamodb_items" "some" {
				  table_name = %[1]q
				  limit      = 3
				}
				locals {
				  t = data.dynamodb_table_schema.t
				  i = data.dynamodb_items.passed
				}
				output "schema" { value = local.t.schema }
				output "paths" { value = local.t.attributes[*].path }
				output "v" { value = one([for a in local.t.attributes : a if a.path == "v"]) }
				output "facts" { value = [local.t.partition_key, local.t.sort_key, local.t.sampled_count, local.t.complete, jsondecode(local.t.json_schema).required] }
				output "items" { value = local.i.items }
				output "counts" { value = [local.i.item_count, local.i.dropped, local.i.failed_casts, data.dynamodb_items.some.item_count] }
				output "alike" { value = [local.i.items == data.dynamodb_items.inferred.items, local.i.items[0].tags == toset(["x", "y"])] }
				output "edited" { value = [data.dynamodb_items.edited.items, data.dynamodb_items.edited.dropped] }
				output "empty" { value = [data.dynamodb_table_schema.empty.schema, data.dynamodb_items.empty.items, data.dynamodb_items.empty.dynamodb_json] }
			`, table.Name, tableHolding(t).Name))
			w.Apply()
			expectOutputs(t, w, map[string]string{
				"schema": `{"id":"string","v":"number","tags":"set(string)","é":"binary","m":"object({\"e\\u0301\"=string,p=string,q=list(object({r=number}))})"}`,
				"paths":  `["é","id","m","m.é","m.p","m.q","m.q[]","m.q[].r","tags","tags[]","v"]`,
				"v":      `{"path":"v","type":"number","nullable":false,"count":4,"type_counts":{"number":2,"string":1,"map":1}}`,
				"facts":  `[{"name":"id","type":"S"},null,4,true,["id","v"]]`,
				"items": `[{"id":"a","v":9007199254740993,"m":{"p":"x","q":null,"é":null},"tags":["x","y"],"é":null},
					{"id":"b","v":0.12345678901234567890123456789012345678,"m":{"p":null,"q":[{"r":1}],"é":null},"tags":null,"é":"AQI="},
					{"id":"c","v":3,"m":null,"tags":null,"é":null},{"id":"d","v":null,"m":null,"tags":null,"é":null}]`,
				"counts": `[4,{},{"v":1},3]`,
				"alike":  `[true,true]`,
				"edited": `[[{"v":"9007199254740993","m":{"p":"x"},"tags":"[\"x\",\"y\"]","extra":null}],{"m.é":1}]`,
				"empty":  `[{"id":"string"},[],"[]"]`,
			})
			w.ExpectEmptyPlan()
		})
	}
}

func TestARareAttributeNeverVanishesUnseen(t *testing.T) {
	t.Parallel()
	table := tableHolding(t, `{"id":{"S":"odd"},"rare":{"BOOL":true}}`)
	var items []item.Item
	for i := range 1999 {
		items = append(items, item.Item{{Name: "id", Value: item.String(fmt.Sprint(i))}})
	}
	table.Put(items...)
	w := testenv.Terraform(t, table.Endpoint)
	w.Write("main.tf", fmt.Sprintf(`
		data "dynamodb_table_schema" "some" { table_name = %[1]q }
		data "dynamodb_table_schema" "all" {
		  table_name  = %[1]q
		  sample_size = 0
		}
		output "some" { value = [data.dynamodb_table_schema.some.complete, data.dynamodb_table_schema.some.sampled_count] }
		output "all" { value = [data.dynamodb_table_schema.all.complete, data.dynamodb_table_schema.all.sampled_count, data.dynamodb_table_schema.all.schema] }
	`, table.Name))
	w.Apply()
	expectOutputs(t, w, map[string]string{"some": `[false,1000]`, "all": `[true,2000,{"id":"string","rare":"bool"}]`})
}

func TestDataSourceErrorsNameTheirRemedy(t *testing.T) {
	t.Parallel()
	table := tableHolding(t)
	var sparse []item.Item
	for i := range 1500 {
		sparse = append(sparse, testenv.Item(t, fmt.Sprintf(`{"id":"%d","only%[1]d":1}`, i)))
	}
	table.Put(sparse...)
	w := testenv.Terraform(t, table.Endpoint)
	w.Write("main.tf", `
		data "dynamodb_items" "a" {
		  table_name    = "any"
		  schema        = { price = "float" }
		  add_fields    = { note = "string" }
		  remove_fields = ["note"]
		  limit         = 0
		}`)
	w.MustFail("validate").Expect("`schema` for \"price\"", `found "float"`, "in both `add_fields` and `remove_fields`", "limit value must be between 1")
	w.Write("main.tf", fmt.Sprintf(`
		data "dynamodb_table_schema" "missing" { table_name = "missing" }
		data "dynamodb_items" "sparse" { table_name = %[1]q }
		data "dynamodb_items" "index" {
		  table_name = %[1]q
		  index_name = "by_name"
		}`, table.Name))
	w.MustFail("plan").Expect(`Cannot infer the schema of table "missing"`, "does not exist in us-east-1: check `table_name`",
		fmt.Sprintf("Cannot read the items of table %q", table.Name), "narrow them with `schema`", "indexes are: none")
}

func TestDataSourcesFeedALoad(t *testing.T) {
	t.Parallel()
	const plain = `{"id":{"S":"a"},"b":{"B":"AQI="},"m":{"M":{"first name":{"NS":["1","2"]}}},"n":{"N":"1.5"}}`
	original := tableHolding(t, plain,
		`{"id":{"S":"e\u0301"},"e\u0301":{"S":"\n\u0303 \ud83d\ude00"},"z":{"NULL":true},"n":{"N":"12345678901234567890123456789012345678"}}`,
		`{"id":{"S":"\u00e9"},"l":{"L":[{"BS":["AQI="]},{"M":{}}]}}`)
	exact, typed := tableHolding(t), tableHolding(t)
	w := testenv.Terraform(t, original.Endpoint)
	w.Write("main.tf", fmt.Sprintf(`
		data "dynamodb_items" "t" { table_name = %[1]q }
		data "dynamodb_table_schema" "t" { table_name = %[1]q }
		resource "dynamodb_data_load" "exact" {
		  table_name = %[2]q
		  format     = "json"
		  content    = data.dynamodb_items.t.dynamodb_json
		}
		resource "dynamodb_data_load" "typed" {
		  table_name = %[3]q
		  format     = "csv"
		  content    = "id,b,m,n\na,AQI=,\"{\"\"first name\"\":[2,1]}\",1.50\n"
		  schema     = data.dynamodb_table_schema.t.schema
		}`, original.Name, exact.Name, typed.Name))
	w.Apply()
	if !slices.EqualFunc(exact.Items(), original.Items(), item.Item.Equal) {
		t.Errorf("the copy holds %v", exact.Items())
	}
	if got := typed.Items(); len(got) != 1 || !got[0].Equal(original.Items()[0]) {
		t.Errorf("the CSV row became %v", got)
	}
}
