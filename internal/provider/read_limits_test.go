package provider_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
)

// The size of a reader's pages on an empty table shows which limits have reached it: one item under a
// ceiling, and 32 on a small provisioned table.
func TestEveryReaderGetsItsCeilingAndItsTablesCapacity(t *testing.T) {
	t.Parallel()
	db := memdb.Start(t)
	proxy := faultproxy.Serve(t, db)
	w := testenv.Terraform(t, proxy.URL)
	w.Write("rows.csv", numberedRows(400, "x"))

	var configuration strings.Builder
	var actions []string
	want := map[string]int{}
	for i, block := range []string{
		`resource "dynamodb_data_load" %q {` + "\n" + `files = ["rows.csv"]` + "\n%s}",
		`action "dynamodb_data_load" %q {` + "\nconfig {\n" + `files = ["rows.csv"]` + "\n%s}\n}",
		`action "dynamodb_export" %q {` + "\nconfig {\n" + `path = "%[1]s.jsonl"` + "\n%s}\n}",
		`data "dynamodb_items" %q {` + "\n%s}",
		`data "dynamodb_table_schema" %q {` + "\n%s}",
	} {
		for ceiling, limit := range map[string]int{"1000": 1, "null": 32} {
			name := fmt.Sprintf("table-%d-%s", i, ceiling)
			if err := emulator.CreateTable(t.Context(), testenv.Client(db.URL), name, keyedByID, emulator.Provisioned(5)); err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(&configuration, block+"\n", name, fmt.Sprintf("table_name = %q\nmax_read_units_per_second = %s\n", name, ceiling))
			if words := strings.Split(block, `"`); words[0] == "action " {
				actions = append(actions, "action."+words[1]+"."+name)
			}
			want[name] = limit
		}
	}
	w.Write("main.tf", configuration.String()+fmt.Sprintf(`resource "terraform_data" "run" {
		lifecycle {
			action_trigger {
				events  = [after_create]
				actions = [%s]
			}
		}
	}`, strings.Join(actions, ", ")))
	w.Apply()

	largest := map[string]int{}
	for _, scan := range proxy.Calls().Of("Scan") {
		var options struct{ Limit int }
		if err := json.Unmarshal([]byte(scan.Options), &options); err != nil {
			t.Fatal(err)
		}
		largest[scan.Table] = max(largest[scan.Table], options.Limit)
	}
	if !maps.Equal(largest, want) {
		t.Errorf("the scans of the empty tables have limits of up to %v, want %v", largest, want)
	}
}
