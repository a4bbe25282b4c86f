package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/dev/testenv/sandbox"
	"terraform-provider-dynamodb/internal/dev/tools"
	"terraform-provider-dynamodb/internal/item"
)

// targets are the scenarios for which the project has set itself a figure.
var targets = []scenario{
	{"load", []int{100_000, 1_000_000}, func(t *trial) {
		t.loadAndPlan("rows.csv", plain, numbers)
		t.noteReadCost()
		t.noteFootprint()
	}},
	{"wide-rows", []int{1_000_000}, func(t *trial) {
		t.loadAndPlan("rows.csv", widened(1400), numbers)
		t.noteMemory()
	}},
	{"ignore-drift", []int{1_000_000}, func(t *trial) { t.loadAndPlan("rows.csv", plain, numbers, `on_drift = "ignore"`) }},
	{"action", []int{100, 1_000_000, 4_000_000}, action},
	{"copy-table", []int{100, 1_000_000}, copyTable},
	{"s3-objects", []int{100, 1_000_000}, loadFromS3},
	{"expressions", []int{100, 1_000_000}, expressions},
	{"boto3", []int{100_000}, boto3},
	{"table-item", []int{1_000, 5_000}, tableItem},
	{"table-cap", []int{100_000}, func(t *trial) {
		t.loadCapped(plain, capacity.Limits{WriteUnits: 4000}, 4000)
	}},
	{"hot-keys", []int{40_000}, func(t *trial) {
		const partitions, each = 12, 1000
		t.keys = item.KeySchema{Partition: item.KeyAttr{Name: "category", Kind: item.KindString}, Sort: t.keys.Partition}
		grouped := shape(plain).with(func(i int, p *product) { p.Category = fmt.Sprintf("category-%02d", i*partitions/t.n) })
		t.loadCapped(grouped, capacity.Limits{PartitionWriteUnits: each}, partitions*each)
	}},
	{"shared-table", []int{5_000}, func(t *trial) {
		others := shape(plain).rows(t.n, 100*t.n)
		t.floor(others)
		t.configureLoad("rows.csv", t.rows(plain), numbers)
		t.apply(t.rows(plain), others)
		t.noteTime("plan, with 1% of the table ours", t.plan(), peer{})
		t.noteReadCost()
	}},
	{"scan-denied", []int{100_000}, func(t *trial) {
		t.useProxy().Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, "Scan")})
		t.loadAndPlan("rows.csv", plain, numbers)
		t.noteReadCost()
	}},
}

func (t *trial) loadAndPlan(file string, s shape, arguments ...string) {
	t.configureLoad(file, t.rows(s), arguments...)
	t.applyAndPlan(t.rows(s))
}

// applyAndPlan times a first apply into an empty table and the plan after it, beside the floor.
func (t *trial) applyAndPlan(data rows) {
	floor := t.floor(data)
	t.emptyTable()
	t.noteTime("first apply", t.apply(data), floor)
	t.noteTime("plan", t.plan(), floor)
}

func (t *trial) noteFootprint() {
	t.note("state", float64(get(os.Stat(t.path("terraform.tfstate"))).Size())/float64(t.n), "bytes a row", peer{})
	t.noteMemory()
}

func action(t *trial) {
	floor := t.floor(t.rows(plain))
	t.emptyTable()
	t.configureAction("rows.csv", t.rows(plain))
	t.noteTime("invoke", t.invoke("dynamodb_data_load.rows"), floor)
	t.expect(t.rows(plain))
	t.noteTime("invoke on the loaded table", t.invoke("dynamodb_data_load.rows"), floor)
	t.expect(t.rows(plain))
	t.noteMemory()
}

func (t *trial) configureAction(file string, data rows) {
	writeRows(t.path(file), data)
	t.configure(`action "dynamodb_data_load" "rows" {
	  config {
	    table_name = %q
	    files      = [%q]
	    %s
	  }
	}`, tableName, file, numbers)
}

// expressions times one load without and with three expressions a row.
func expressions(t *trial) {
	floor := t.floor(t.rows(plain))
	t.emptyTable()
	t.configureLoad("rows.csv", t.rows(plain), numbers)
	without := t.apply(t.rows(plain))

	t.emptyTable()
	must(os.Remove(t.path("terraform.tfstate")))
	t.configureLoad("rows.csv", t.rows(plain), numbers, `where = "brand != \"none\" && stock > 0"`,
		`derived_fields = { category = "CAT#{upper(trimspace(category))}", brand = "{format(\"%06d\", stock)}" }`)
	with := t.apply(t.rows(shape(plain).with(func(_ int, p *product) {
		p.Category, p.Brand = "CAT#"+strings.ToUpper(p.Category), fmt.Sprintf("%06d", p.Stock)
	})))
	t.noteTime("first apply without them", without, floor)
	t.noteTime("first apply with three a row", with, floor)
	t.noteTime("what they add", max(with-without, 0), floor)
}

//go:embed batch_writer.py
var batchWriter string

func boto3(t *trial) {
	t.createTable()
	t.configureLoad("rows.csv", t.rows(plain), numbers)
	python := exec.CommandContext(t.ctx, get(tools.Boto3.Path(t.ctx)), "-c", batchWriter, t.endpoint, tableName, t.path("rows.csv"))
	python.Env = t.Env
	theirs := peer{"boto3 `batch_writer`, 8 threads", t.timed(python)}
	t.expect(t.rows(plain))
	t.emptyTable()
	t.noteTime("first apply", t.apply(t.rows(plain)), theirs)
}

// tableItem runs both providers on dynalite, without a delay.
func tableItem(t *trial) {
	server := get(emulator.Dynalite(t.ctx))
	defer server.Stop()
	applyAndPlan := func() (apply, plan float64) {
		apply, plan = t.terraform("apply", "-auto-approve"), t.plan()
		var got contents
		must(emulator.Scan(t.ctx, emulator.Client(server.URL), tableName, got.add))
		got.expect(t.rows(plain))
		return apply, plan
	}

	t.open("theirs", server.URL, sandbox.AWSProviderBlock(server.URL), get(tools.AWSProvider.Path(t.ctx)))
	t.createTable()
	writeRows(t.path("rows.csv"), t.rows(plain))
	t.configure(`resource "aws_dynamodb_table_item" "rows" {
	  for_each   = { for row in csvdecode(file("rows.csv")) : row.id => row }
	  table_name = %q
	  hash_key   = "id"
	  item       = jsonencode({ for name, cell in each.value : name => { (contains(["price", "stock"], name) ? "N" : "S") = cell } })
	}`, tableName)
	theirApply, theirPlan := applyAndPlan()

	t.open("ours", server.URL, sandbox.RequiredProviders+sandbox.ProviderBlock(server.URL))
	t.emptyTable()
	t.configureLoad("rows.csv", t.rows(plain), numbers)
	apply, plan := applyAndPlan()
	t.noteTime("first apply", apply, peer{"`aws_dynamodb_table_item`", theirApply})
	t.noteTime("plan", plan, peer{"`aws_dynamodb_table_item`", theirPlan})
}

// loadCapped compares an apply with the least time that limits of rate writes a second allow.
func (t *trial) loadCapped(s shape, limits capacity.Limits, rate float64) {
	t.createTable()
	t.configureLoad("rows.csv", t.rows(s), numbers)
	t.db.Set(memdb.Settings{Delay: *delay, Limits: limits})
	t.noteTime("first apply", t.apply(t.rows(s)), leastTime(t.n, rate))
	t.note("refused writes", 100*float64(t.db.TakeStats().Refused)/float64(t.n), "% of rows", peer{})
}

// leastTime is how long a limit of rate writes a second makes the rows take.
func leastTime(rows int, rate float64) peer {
	const burstSeconds = 1
	return peer{"the limit", max(float64(rows)/rate-burstSeconds, delay.Seconds())}
}
