package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/table"
)

func TestEntitiesAreInferredApart(t *testing.T) {
	t.Parallel()
	source := tableHolding(t,
		`{"id":{"S":"a"},"kind":{"S":"e\u0301#1"},"e\u0301":{"N":"1"},"é":{"BOOL":true}}`,
		`{"id":{"S":"b"},"kind":{"S":"é#2"}}`,
		`{"id":{"S":"c"},"kind":{"N":"7"},"o\u0308":{"S":"x"}}`,
		`{"id":{"S":"d"}}`)
	w := testenv.Terraform(t, source.Endpoint)
	w.Write("main.tf", fmt.Sprintf(`
		data "dynamodb_table_schema" "t" {
		  table_name       = %[1]q
		  entity_attribute = "kind"
		  entity_separator = "#"
		}
		data "dynamodb_table_schema" "misspelt" {
		  table_name       = %[1]q
		  entity_attribute = "Kind"
		}
		data "dynamodb_table_schema" "empty" {
		  table_name       = %[2]q
		  entity_attribute = "kind"
		}
		locals {
		  t     = data.dynamodb_table_schema.t
		  empty = data.dynamodb_table_schema.empty
		}
		output "entities" { value = { for name, e in local.t.entities : name => [e.count, e.schema] } }
		output "mixed" { value = local.t.mixed }
		output "empty" { value = [local.empty.entities, local.empty.mixed, local.empty.glue_columns, local.empty.global_secondary_indexes] }
		output "decoded" { value = jsondecode(local.t.json_schema).properties["é"] }
		output "document" { value = local.t.entities["7"].json_schema }
	`, source.Name, tableHolding(t).Name))
	w.Apply().Expect(`No sampled item has text in "Kind"`).ExpectNo(`text in "kind"`)
	expectOutputs(t, w, map[string]string{
		"entities": `{"":[1,{"id":"string"}],"7":[1,{"id":"string","kind":"number","ö":"string"}],"é":[2,{"id":"string","kind":"string","é":"bool"}]}`,
		"decoded":  `{"type":"boolean"}`,
		"mixed":    `["kind"]`,
		"empty":    `[{},[],[{"name":"id","type":"string"}],{}]`,
	})
	var document string
	w.Output("document", &document)
	if !strings.Contains(document, `"required":["id","kind","o\u0308"]`) {
		t.Errorf("a name has lost its spelling in %s", document)
	}

	for i := range 101 {
		source.Put(testenv.Item(t, fmt.Sprintf(`{"id":"%d","kind":"private-%[1]d"}`, i)))
	}
	w.MustFail("plan").Expect(`more than 100 different entities in "kind"`, "set `entity_separator`").ExpectNo("private-")
}

func TestATableIsCopiedFromItsInferredKeysAndIndexes(t *testing.T) {
	t.Parallel()
	endpoint, name := testenv.Moto(t), testenv.TableName(t)
	for cli, open := range testenv.CLIs {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			w := open(t, endpoint)
			w.Write("main.tf", fmt.Sprintf(`
				resource "dynamodb_table" "original" {
				  name           = "%[1]s"
				  partition_key  = { name = "pk" }
				  sort_key       = { name = "sk", type = "N" }
				  read_capacity  = 5
				  write_capacity = 5
				  global_secondary_indexes = {
				    plain   = { partition_key = { name = "a", type = "B" } }
				    partial = { partition_key = { name = "b" }, sort_key = { name = "pk" }, projection_type = "INCLUDE", non_key_attributes = ["y", "x"] }
				    several = { partition_keys = [{ name = "c" }, { name = "b" }], sort_keys = [{ name = "e" }, { name = "d", type = "N" }] }
				  }
				  local_secondary_indexes = { nearby = { sort_key = { name = "d", type = "N" }, projection_type = "KEYS_ONLY" } }
				}
				data "dynamodb_table_schema" "t" { table_name = dynamodb_table.original.name }
				resource "dynamodb_table" "copy" {
				  name                     = "%[1]s-copy"
				  partition_key            = data.dynamodb_table_schema.t.partition_key
				  sort_key                 = data.dynamodb_table_schema.t.sort_key
				  global_secondary_indexes = data.dynamodb_table_schema.t.global_secondary_indexes
				  local_secondary_indexes  = data.dynamodb_table_schema.t.local_secondary_indexes
				}`, name+cli))
			w.Apply()
			w.ExpectEmptyPlan()
			original, copied := indexShapes(t, endpoint, name+cli), indexShapes(t, endpoint, name+cli+"-copy")
			if diff := cmp.Diff(original, copied); diff != "" || len(copied) != 4 {
				t.Errorf("the copy has %d indexes\n%s", len(copied), diff)
			}
		})
	}
}

func indexShapes(t *testing.T, endpoint, name string) map[string]table.Index {
	t.Helper()
	found, err := table.Describe(t.Context(), testenv.Client(endpoint), name)
	if err != nil {
		t.Fatal(err)
	}
	shapes := found.Settings.Local
	for name, index := range found.Settings.Global {
		index.Throughput = table.Throughput{}
		shapes[name] = index
	}
	return shapes
}

func TestRemovedFieldsReachNeitherStateNorLogs(t *testing.T) {
	t.Parallel()
	source := tableHolding(t,
		`{"id":{"S":"hidden-id"},"n":{"N":"1"},"token":{"M":{"hidden-name":{"S":"hidden-value"}}},"cle\u0301":{"S":"hidden-1"},"clé":{"S":"hidden-2"}}`)
	w := testenv.Terraform(t, source.Endpoint)
	read := func(name, arguments string) string {
		return fmt.Sprintf("data \"dynamodb_items\" %q {\ntable_name = %q\n%s\n}\n", name, source.Name, arguments)
	}
	w.Write("main.tf", read("inferred", `remove_fields = ["id", "token", "clé", "tokn"]`)+
		read("declared", `remove_fields = ["id", "token", "clé"]`+"\n"+`schema = { n = "number", token = "object({})", id = "number" }`)+`
		output "read" {
		  value = [for d in [data.dynamodb_items.inferred, data.dynamodb_items.declared] : [d.items, jsondecode(d.dynamodb_json), d.dropped, d.failed_casts]]
		}
		output "schema" { value = data.dynamodb_items.inferred.schema }`)
	w.Env = append(w.Env, "TF_LOG=trace", "TF_LOG_PATH=trace.log")
	w.Apply().Expect(`No item has the attribute "tokn"`).ExpectNo("hidden-")
	const result = `[[{"n":1}],[{"n":{"N":"1"}}],{},{}]`
	expectOutputs(t, w, map[string]string{"read": "[" + result + "," + result + "]", "schema": `{"n":"number"}`})

	w.Write("main.tf", read("case", `remove_fields = ["ID"]`)+read("path", `remove_fields = ["token.key"]`))
	w.ApplyFails().Expect(`"id" would go into state`, `"token" would go into state`).ExpectNo("hidden-")
	for _, file := range []string{"terraform.tfstate", "trace.log"} {
		if strings.Contains(w.Read(file), "hidden-") {
			t.Errorf("%s has a removed value", file)
		}
	}
}

func TestPathsThatTerraformNormalisesToOneAreCountedTogether(t *testing.T) {
	t.Parallel()
	source := tableHolding(t, `{"id":{"S":"a"},"e\u0301":{"N":"1"},"é":{"N":"2"}}`)
	w := testenv.Terraform(t, source.Endpoint)
	w.Write("main.tf", fmt.Sprintf(`
		data "dynamodb_items" "t" {
		  table_name = %q
		  schema     = { id = "string" }
		}
		output "dropped" { value = data.dynamodb_items.t.dropped }`, source.Name))
	w.Apply()
	expectOutputs(t, w, map[string]string{"dropped": `{"é":2}`})
}
