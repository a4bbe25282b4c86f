package examples_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
)

func TestTheShapeCheckFailsWhenARareEntityDrifts(t *testing.T) {
	t.Parallel()
	table := testenv.TableAt(t, memdb.Start(t).URL, "shop")
	table.Create(item.KeySchema{Partition: item.KeyAttr{Name: "PK", Kind: item.KindString}, Sort: item.KeyAttr{Name: "SK", Kind: item.KindString}})
	items := []item.Item{testenv.Item(t, `{"PK":"c-1","SK":"PROFILE","name":"Test Bakery"}`)}
	for i := range 3000 {
		items = append(items, testenv.Item(t, fmt.Sprintf(`{"PK":"c-1","SK":"ORDER#%d","total":9.5}`, i)))
	}
	table.Put(items...)
	w := testenv.Terraform(t, table.Endpoint).WithExample("shape-check")
	w.Apply().ExpectNo("Warning:")

	table.Put(testenv.Item(t, `{"PK":"c-1","SK":"PROFILE","name":7}`))
	w.MustRun("plan").Expect("Check block assertion failed", "not as agreed", `"name":"number"`).ExpectNo("several types")

	table.Put(items[0], testenv.Item(t, `{"PK":"c-1","SK":"ORDER#0","total":"9.50"}`))
	w.MustRun("plan").Expect("These paths have several types: total.").ExpectNo("not as agreed")
}

func TestAGlueTableIsMadeFromTheInferredColumns(t *testing.T) {
	t.Parallel()
	table := testenv.TableAt(t, testenv.Moto(t), "Orders")
	table.Create(item.KeySchema{Partition: item.KeyAttr{Name: "OrderId", Kind: item.KindNumber}})
	table.Put(testenv.Item(t, `{"OrderId":1,"GSI1-PK":"a","ref":12345678901234567890123456789012345678,"lines":[{"sku":"a","price":9.99}]}`))
	w := testenv.Terraform(t, table.Endpoint).WithAWS().WithExample("glue-catalog")
	w.Write("aws.tf", fmt.Sprintf(`
		provider "aws" {
		  skip_metadata_api_check = true
		  endpoints {
		    glue = %[1]q
		    iam  = %[1]q
		    sts  = %[1]q
		  }
		}
		data "aws_glue_catalog_table" "stored" {
		  database_name = "shop"
		  name          = "orders"
		  depends_on    = [aws_glue_catalog_table.orders]
		}
		output "stored" {
		  value = concat([for c in data.aws_glue_catalog_table.stored.storage_descriptor[0].columns : "${c.name} ${c.type}"],
		    [data.aws_glue_catalog_table.stored.parameters.columnMapping])
		}`, table.Endpoint))
	w.Apply()
	var stored []string
	w.Output("stored", &stored)
	want := []string{
		"gsi1_pk string", "orderid bigint", "lines array<struct<price:decimal(38,2),sku:string>>", "ref decimal(38,0)",
		"gsi1_pk=GSI1-PK,orderid=OrderId",
	}
	if diff := cmp.Diff(want, stored); diff != "" {
		t.Error(diff)
	}
	w.ExpectEmptyPlan()
}
