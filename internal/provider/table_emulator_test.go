package provider_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
)

func TestTablesApplyAndPlanEmptyOnBareEmulators(t *testing.T) {
	t.Parallel()
	for name, endpoint := range map[string]func(testing.TB) string{"dynalite": testenv.Dynalite, "moto": testenv.Moto} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			table := testenv.TableAt(t, endpoint(t), testenv.TableName(t))
			w := testenv.Terraform(t, table.Endpoint)
			w.Write("provider.tf", withDefaultTags(table.Endpoint, `{ team = "a" }`))
			w.Write("main.tf", fmt.Sprintf(`resource "dynamodb_table" "t" {
				name                     = %q
				partition_key            = { name = "id" }
				global_secondary_indexes = { by_size = { partition_key = { name = "size", type = "N" } } }
				point_in_time_recovery   = false
			}`, table.Name))
			w.Apply()
			if indexes := table.Describe().GlobalSecondaryIndexes; len(indexes) != 1 {
				t.Errorf("the table has %d global indexes, want 1", len(indexes))
			}
			w.ExpectEmptyPlan()
			table.Put(testenv.Item(t, keptItem))
			w.Apply("-replace=dynamodb_table.t")
			table.Expect()
		})
	}
}

func TestPlainTableCostsTwoCallsToCreateAndOneToRefresh(t *testing.T) {
	t.Parallel()
	proxy := faultproxy.Start(t, testenv.Moto(t))
	w := testenv.Terraform(t, proxy.URL)
	w.Write("main.tf", fmt.Sprintf("resource \"dynamodb_table\" \"t\" {\nname = %q\n%s\n}", testenv.TableName(t), idKey))
	w.Apply()
	w.ExpectEmptyPlan()
	var operations []string
	for _, call := range proxy.Calls() {
		operations = append(operations, call.Operation)
	}
	if diff := cmp.Diff([]string{"DescribeTable", "CreateTable", "DescribeTable"}, operations); diff != "" {
		t.Errorf("calls of an apply and a plan (-want +got):\n%s", diff)
	}
}
