package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/dev/testenv/sandbox"
	"terraform-provider-dynamodb/internal/dev/tools"
	"terraform-provider-dynamodb/internal/item"
)

// scenario is a script that notes the same figures in each round.
type scenario struct {
	name   string
	sizes  []int
	script func(*trial)
}

// failure ends a round from any depth, so that scripts read as lists of steps.
type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

// trial is one round of a scenario, with an endpoint and a workspace of its own.
type trial struct {
	*sandbox.Sandbox
	ctx      context.Context
	n        int // This is the number of rows.
	scratch  string
	mirror   string
	db       *memdb.DB
	endpoint string
	keys     item.KeySchema

	figures []figure
	peaks   peaks
}

const tableName = "products"

func (s scenario) round(ctx context.Context, scratch, mirror string, n int) (figures []figure, err error) {
	defer os.RemoveAll(scratch)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	ctx, endRound := context.WithCancel(ctx)
	defer endRound()
	t := &trial{ctx: ctx, n: n, scratch: scratch, mirror: mirror, db: memdb.New()}
	t.keys.Partition = item.KeyAttr{Name: "id", Kind: item.KindString}
	t.db.Set(memdb.Settings{Delay: *delay})
	server := httptest.NewServer(t.db)
	defer server.Close()
	t.open("provider", server.URL, sandbox.RequiredProviders+sandbox.ProviderBlock(server.URL))
	s.script(t)
	return t.figures, nil
}

// open moves on to a new, initialised workspace.
func (t *trial) open(name, endpoint, providers string, mirrors ...string) {
	t.endpoint = endpoint
	t.Sandbox = get(sandbox.New(t.ctx, tools.Terraform, filepath.Join(t.scratch, name), endpoint, append(mirrors, t.mirror)...))
	must(t.Write("providers.tf", providers))
	t.terraform("init")
}

// useProxy puts a proxy between the provider and the endpoint, for the rest of the round.
func (t *trial) useProxy() *faultproxy.Proxy {
	proxy := faultproxy.New(t.db)
	server := httptest.NewServer(proxy)
	context.AfterFunc(t.ctx, server.Close)
	must(t.Write("providers.tf", sandbox.RequiredProviders+sandbox.ProviderBlock(server.URL)))
	return proxy
}

func (t *trial) rows(s shape) rows { return s.rows(0, t.n) }

func (t *trial) path(name string) string { return filepath.Join(t.Dir, name) }

func (t *trial) configure(format string, args ...any) {
	must(t.Write("main.tf", fmt.Sprintf(format, args...)))
}

const numbers = `schema = { price = "number", stock = "number" }`

// configureLoad writes data to a file, and configures a load of it with more arguments.
func (t *trial) configureLoad(file string, data rows, arguments ...string) {
	writeRows(t.path(file), data)
	t.configure("%s", loadBlock(append(arguments, fmt.Sprintf("files = [%q]", file))...))
}

func loadBlock(arguments ...string) string {
	return fmt.Sprintf("resource \"dynamodb_data_load\" \"rows\" {\ntable_name = %q\n%s\n}\n", tableName, strings.Join(arguments, "\n"))
}

func (t *trial) createTable() {
	must(emulator.CreateTable(t.ctx, emulator.Client(t.endpoint), tableName, t.keys))
}

func (t *trial) emptyTable() {
	must(emulator.DropTable(t.ctx, emulator.Client(t.endpoint), tableName))
	t.createTable()
}

// floor creates the table, and times the floor's load of data into it.
func (t *trial) floor(data rows) peer { return t.floorInto(tableName, data) }

func (t *trial) floorInto(table string, data rows) peer {
	must(emulator.CreateTable(t.ctx, emulator.Client(t.endpoint), table, t.keys))
	return peer{"floor", t.runFloor(floorCommand, table, data)}
}

func (t *trial) runFloor(command, table string, data rows) float64 {
	writeRows(t.path("floor.csv"), data)
	seconds := t.timed(exec.CommandContext(t.ctx, get(os.Executable()), command, t.endpoint, table, t.path("floor.csv")))
	t.expectIn(table, data)
	must(os.Remove(t.path("floor.csv")))
	return seconds
}

// apply times an apply, after which the table must hold exactly the given rows.
func (t *trial) apply(want ...rows) float64 {
	seconds := t.terraform("apply", "-auto-approve")
	t.expect(want...)
	return seconds
}

// invoke times an action.
func (t *trial) invoke(action string) float64 {
	return t.terraform("apply", "-auto-approve", "-invoke=action."+action)
}

// plan times a plan, which must be empty. It starts the endpoint's counts anew.
func (t *trial) plan() float64 {
	t.db.TakeStats()
	return t.terraform("plan", "-detailed-exitcode")
}

func (t *trial) terraform(args ...string) float64 {
	return t.timed(t.Command(t.ctx, append(args, "-no-color")...))
}

// timed returns the seconds of a command that must succeed.
func (t *trial) timed(cmd *exec.Cmd) float64 {
	seconds, printed, err := t.watched(cmd)
	if err != nil {
		must(fmt.Errorf("%.200s: %w\n%s", cmd, err, printed[max(0, len(printed)-4000):]))
	}
	return seconds
}

func (t *trial) watched(cmd *exec.Cmd) (seconds float64, printed []byte, err error) {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	runtime.GC()
	start, ended := time.Now(), make(chan struct{})
	must(cmd.Start())
	go func() {
		err = cmd.Wait()
		seconds = time.Since(start).Seconds()
		close(ended)
	}()
	t.peaks.watch(cmd.Process.Pid, ended)
	return seconds, output.Bytes(), err
}

func (t *trial) expect(want ...rows) { t.expectIn(tableName, want...) }

func (t *trial) expectIn(table string, want ...rows) {
	var got contents
	for it := range t.db.Items(table) {
		got.add(it)
	}
	got.expect(want...)
}

func (c *contents) expect(sets ...rows) {
	if want := contentsOf(sets...); *c != want {
		must(fmt.Errorf("found %d items with digest %x, want %d with digest %x", c.count, c.sum, want.count, want.sum))
	}
}

func (t *trial) noteTime(what string, seconds float64, against peer) {
	t.note(what, seconds, "s", against)
}

func (t *trial) note(what string, value float64, unit string, against peer) {
	t.figures = append(t.figures, figure{what, unit, value, against})
}

func (t *trial) noteMemory() { t.note("peak memory", t.peaks.provider, "MB", peer{}) }

// noteReadCost compares the last plan with a consistent read of each row by key.
func (t *trial) noteReadCost() {
	t.note("read cost of a plan", t.db.TakeStats().ReadUnits, "units", peer{"get by key", float64(t.n)})
}
