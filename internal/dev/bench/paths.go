package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// paths are all the other ways through the provider, each beside the floor's load of the same rows.
func paths() []scenario {
	sizes := []int{100, 100_000}
	all := []scenario{
		{"uuid-keys", sizes, func(t *trial) {
			t.loadAndPlan("rows.csv", uuidKeys, numbers)
			t.noteFootprint()
		}},
		{"nested", sizes, func(t *trial) {
			t.loadAndPlan("rows.csv", nested, `schema = { price = "number", stock = "number", details = "json" }`)
		}},
		{"100-kb-items", []int{100, 5_000}, func(t *trial) {
			t.loadAndPlan("rows.csv", widened(100_000), numbers)
			t.noteMemory()
		}},
		{"1000-files", sizes, func(t *trial) {
			t.split(1000)
			t.configure("%s", loadBlock(`files = ["part-*.csv"]`, numbers))
			t.applyAndPlan(t.rows(plain))
		}},
		{"50-loads", sizes, func(t *trial) {
			t.configure("%s", loadBlock(fmt.Sprint("count = ", t.split(50)), `files = ["part-${count.index}.csv"]`, numbers))
			t.applyAndPlan(t.rows(plain))
			t.noteReadCost()
		}},
		{"items-as-json", sizes, func(t *trial) {
			t.loadItems("rows.jsonl", `{ for i, line in compact(split("\n", file("rows.jsonl"))) : i => line }`)
		}},
		// Terraform itself would take minutes over 100,000 objects in a map, and hours in a list.
		{"items-in-a-map", []int{100, 5_000}, func(t *trial) {
			t.loadItems("rows.json", `{ for row in jsondecode(file("rows.json")) : row.id => row }`)
		}},
		{"items-in-a-list", []int{100, 5_000}, func(t *trial) { t.loadItems("rows.json", `jsondecode(file("rows.json"))`) }},
		{"no-batch", sizes, func(t *trial) { t.loadAndPlan("rows.csv", plain, numbers, "use_batch = false") }},
		{"not-empty", sizes, func(t *trial) {
			others := shape(plain).rows(t.n, 2*t.n)
			t.loadOver(others, t.rows(plain), "insert", t.rows(plain), others)
		}},
		{"update", sizes, func(t *trial) { t.loadOver(t.rows(plain), t.rows(restocked), "update", t.rows(restocked)) }},
		{"update-against-its-loop", []int{100_000}, func(t *trial) {
			t.floor(t.rows(plain))
			loop := peer{"a bare loop of UpdateItem", t.runFloor(updateFloorCommand, tableName, t.rows(restocked))}
			t.configureLoad("rows.csv", t.rows(plain), numbers, `action_on_data = "update"`)
			t.noteTime("first apply", t.apply(t.rows(plain)), loop)
		}},
		{"upsert", sizes, func(t *trial) {
			half := t.n / 2
			t.loadOver(shape(plain).rows(half, t.n+half), t.rows(restocked), "upsert", t.rows(restocked), shape(plain).rows(t.n, t.n+half))
		}},
		{"delete", sizes, func(t *trial) { t.loadOver(t.rows(plain), t.rows(plain), "delete") }},
		{"edit-and-destroy", []int{100, 100_000, 1_000_000}, editAndDestroy},
		{"report", []int{100, 100_000, 1_000_000}, editEveryRow},
		{"entities", sizes, func(t *trial) {
			floor := t.floor(t.rows(plain))
			const byCategory = `entity_attribute = "category"`
			t.noteTime("whole table", t.read("dynamodb_table_schema", byCategory+"\nsample_size = 0", fmt.Sprint("self.sampled_count == ", t.n)), floor)
			t.noteTime("default sample", t.read("dynamodb_table_schema", byCategory, fmt.Sprintf(`contains(keys(self.entities), %q)`, plain(0).Category)), floor)
		}},
		{"table-schema", sizes, func(t *trial) {
			floor := t.floor(t.rows(plain))
			t.noteTime("default sample", t.read("dynamodb_table_schema", "", fmt.Sprint("self.sampled_count == ", min(t.n, 1000))), floor)
			t.noteTime("whole table", t.read("dynamodb_table_schema", "sample_size = 0", fmt.Sprint("self.sampled_count == ", t.n)), floor)
		}},
		{"read-items", []int{100, 10_000, 100_000}, func(t *trial) {
			floor := t.floor(t.rows(plain))
			t.noteTime("whole table", t.read("dynamodb_items", fmt.Sprint("limit = ", t.n), fmt.Sprint("self.item_count == ", t.n)), floor)
		}},
		{"export", []int{100, 100_000, 1_000_000}, export},
	}
	for _, extension := range slices.Sorted(maps.Keys(formats)) {
		all = append(all, scenario{"format-" + extension, sizes, func(t *trial) { t.loadAndPlan("rows."+extension, plain, numbers) }})
	}
	return all
}

func (t *trial) loadItems(file, expression string) {
	writeRows(t.path(file), t.rows(plain))
	t.configure("%s", loadBlock("items = "+expression))
	t.applyAndPlan(t.rows(plain))
}

// split spreads the rows over files, and returns how many it took.
func (t *trial) split(files int) int {
	files = min(files, t.n)
	for i := range files {
		writeRows(t.path(fmt.Sprintf("part-%d.csv", i)), shape(plain).rows(i*t.n/files, (i+1)*t.n/files))
	}
	return files
}

// loadOver times a load into a table that holds other rows.
func (t *trial) loadOver(before, input rows, action string, want ...rows) {
	floor := t.floor(before)
	t.configureLoad("rows.csv", input, numbers, fmt.Sprintf("action_on_data = %q", action))
	t.noteTime("first apply", t.apply(want...), floor)
	t.noteTime("plan", t.plan(), floor)
}

func editAndDestroy(t *trial) {
	floor := t.floor(t.rows(plain))
	t.emptyTable()
	t.configureLoad("rows.csv", t.rows(plain), numbers)
	t.apply(t.rows(plain))
	edited := t.rows(shape(plain).with(func(i int, p *product) {
		if i == t.n/2 {
			p.Stock++
		}
	}))
	writeRows(t.path("rows.csv"), edited)
	t.noteTime("apply of a one-row edit", t.apply(edited), floor)
	t.noteTime("destroy", t.terraform("destroy", "-auto-approve"), floor)
	t.expect()
}

// editEveryRow times the plan that has the most to report, and its apply.
func editEveryRow(t *trial) {
	floor := t.floor(t.rows(plain))
	t.emptyTable()
	t.configureLoad("rows.csv", t.rows(plain), numbers)
	t.apply(t.rows(plain))
	writeRows(t.path("rows.csv"), t.rows(restocked))
	t.noteTime("plan of an edit of every row", t.terraform("plan", "-out=edit.tfplan"), floor)
	t.noteTime("apply of that plan", t.terraform("apply", "edit.tfplan"), floor)
	t.expect(t.rows(restocked))
}

// read times the apply of a data source, whose result must meet a condition.
func (t *trial) read(dataSource, argument, condition string) float64 {
	t.configure(`data %q "rows" {
	  table_name = %q
	  %s
	  lifecycle {
	    postcondition {
	      condition     = %s
	      error_message = "The result is wrong."
	    }
	  }
	}`, dataSource, tableName, argument, condition)
	return t.apply(t.rows(plain))
}

func export(t *trial) {
	floor := t.floor(t.rows(plain))
	t.noteTime("invoke", t.export(t.rows(plain)), floor)
	t.noteMemory()
}

// export times an export, whose file must hold exactly the given rows.
func (t *trial) export(want rows) float64 {
	t.configure(`action "dynamodb_export" "rows" {
	  config {
	    table_name = %q
	    path       = "export.jsonl"
	  }
	}`, tableName)
	seconds := t.invoke("dynamodb_export.rows")
	var got contents
	for line := range bytes.Lines(get(os.ReadFile(t.path("export.jsonl")))) {
		got.add(wire.ParseItem(wire.Member(line, "Item")))
	}
	got.expect(want)
	return seconds
}
