package main

import (
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv/application"
	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
)

const (
	megabit = 1e6

	smallTableUnits  = 5
	applicationUnits = 3 // The application asks for more than half, so that the plan has to give way.
)

// bottlenecks are the scenarios in which the line or the table sets the time.
var bottlenecks = []scenario{
	{"narrow-export", []int{8_000}, func(t *trial) {
		const speed = 10 * megabit
		data := t.rows(widened(5_000))
		t.floor(data)
		t.useProxy().Set(faultproxy.Faults{Line: faultproxy.Line{Down: speed}})
		t.noteTime("invoke, 10 Mbit/s down", t.export(data), lineTime(data, speed))
	}},
	{"narrow-plan", []int{20_000}, func(t *trial) {
		const speed = 2 * megabit
		data, proxy := t.rows(widened(2_000)), t.useProxy()
		t.createTable()
		t.configureLoad("rows.csv", data, numbers)
		t.apply(data)
		proxy.Set(faultproxy.Faults{Line: faultproxy.Line{Down: speed}})
		t.noteTime("plan, 2 Mbit/s down", t.plan(), lineTime(data, speed))
	}},
	// A row of this scenario is a kilobyte, so that a small -size is quick here too.
	{"narrow-apply", []int{1_000}, func(t *trial) {
		const speed, kilobytesInItem = 0.5 * megabit, 50
		data := widened(kilobytesInItem*1000).rows(0, max(t.n/kilobytesInItem, 1))
		t.createTable()
		t.configureLoad("rows.csv", data, numbers)
		t.useProxy().Set(faultproxy.Faults{Line: faultproxy.Line{Up: speed}})
		t.noteTime("first apply of 50 KB items, 0.5 Mbit/s up", t.apply(data), lineTime(data, speed))
	}},
	{"small-table-apply", []int{500}, func(t *trial) {
		t.configureSmallTable()
		stop := t.limitSmallTable()
		defer stop()
		t.noteTime("first apply", t.apply(t.rows(plain)), leastTime(t.n, smallTableUnits))
		t.note("refused writes", float64(t.db.TakeStats().RefusedWrites)/float64(t.n), "a row", peer{})
	}},
	{"small-table-plan", []int{5_000}, func(t *trial) {
		t.configureSmallTable()
		t.apply(t.rows(plain))
		proxy, stop := t.useProxy(), t.limitSmallTable()
		began := time.Now()
		t.noteTime("plan", t.plan(), peer{})
		served := stop()
		if throttled := proxy.Calls().FirstThrottle(); !throttled.IsZero() { // A plan of a few rows is never throttled.
			began = throttled
		}
		t.note("the application's reads, from the plan's first throttle", served.RateSince(began), "units/s", peer{"the capacity", smallTableUnits})
	}},
}

// lineTime is how long the rows take on a line, as DynamoDB JSON and with nothing else.
func lineTime(data rows, bitsPerSecond float64) peer {
	bytes := 0
	for p := range data {
		bytes += len(p.item().AppendDynamoDBJSON(nil))
	}
	return peer{"the line", float64(8*bytes) / bitsPerSecond}
}

func (t *trial) configureSmallTable() {
	must(emulator.CreateTable(t.ctx, emulator.Client(t.endpoint), tableName, t.keys, emulator.Provisioned(smallTableUnits)))
	t.configureLoad("rows.csv", t.rows(plain), numbers)
}

// limitSmallTable holds the table to its capacity from now on, and starts the application.
func (t *trial) limitSmallTable() (stop func() application.Reads) {
	t.db.Set(memdb.Settings{Delay: *delay, Limits: capacity.Limits{ReadUnits: smallTableUnits, WriteUnits: smallTableUnits}})
	return application.Start(t.ctx, emulator.Client(t.endpoint), tableName, plain(0).item().Filter(t.keys.Has), applicationUnits)
}
