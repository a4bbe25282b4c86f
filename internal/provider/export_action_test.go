package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

func TestTheExportActionWritesAFileAndReplacesItOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	const first, second = `{"b":{"B":"AQI="},"id":{"S":"a"}}`, `{"id":{"S":"a"}}`
	table := tableHolding(t, first)
	w := testenv.Terraform(t, table.Endpoint)
	w.Write("main.tf", fmt.Sprintf(`
		variable "overwrite" {
		  type    = bool
		  default = null
		}
		action "dynamodb_export" "t" {
		  config {
		    table_name = %q
		    path       = "backup/t.jsonl"
		    overwrite  = var.overwrite
		  }
		}`, table.Name))
	expectFile := func(row string) {
		t.Helper()
		if got := w.Read("backup/t.jsonl"); got != `{"Item":`+row+"}\n" {
			t.Fatalf("the file holds %s, want %s", got, row)
		}
	}
	const invoke = "-invoke=action.dynamodb_export.t"
	w.Apply(invoke).Expect("Wrote backup/t.jsonl; items: 1")
	table.Put(testenv.Item(t, `{"id":"a"}`))
	w.ApplyFails(invoke).Expect(fmt.Sprintf("Cannot export table %q", table.Name), "`overwrite = true`")
	expectFile(first)
	w.Apply(invoke, "-var=overwrite=true")
	expectFile(second)
}
