package load_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/table"
)

const tableName = "things"

var byID = item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}

// world is a table and one load of it, driven as Terraform drives it: each command is a
// new run, and the manifest is encoded in between. Its clock is virtual.
type world struct {
	*testing.T
	load.Options
	input   source.Input
	reapply bool
	state   []byte

	db          *memdb.DB
	proxy       *faultproxy.Proxy
	api, direct *dynamodb.Client
}

func simulate(t *testing.T, action load.Action, test func(w *world)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, db: memdb.New()}
		w.Options = load.Options{Table: tableName, Action: action, OnConflict: load.ConflictError, RepairDrift: action != load.Delete, Batch: true}
		w.proxy = faultproxy.New(w.db)
		w.api, w.direct = testenv.InProcessClient(w.proxy), testenv.InProcessClient(w.db)
		w.must(emulator.CreateTable(t.Context(), w.direct, tableName, byID))
		test(w)
	})
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) csv(lines ...string) { w.content("csv", lines) }

func (w *world) json(lines ...string) { w.content("json", lines) }

func (w *world) content(format string, lines []string) {
	w.input.Format, w.input.Content = format, new(strings.Join(lines, "\n"))
}

func (w *world) put(plainJSON ...string) {
	w.Helper()
	for _, text := range plainJSON {
		w.putItem(testenv.Item(w, text))
	}
}

func (w *world) putItem(it item.Item) {
	w.Helper()
	_, err := w.direct.PutItem(w.Context(), &dynamodb.PutItemInput{TableName: new(tableName), Item: it.SDK()})
	w.must(err)
}

func (w *world) remove(id string) {
	w.Helper()
	_, err := w.direct.DeleteItem(w.Context(), &dynamodb.DeleteItemInput{TableName: new(tableName), Key: item.Item{{Name: "id", Value: item.String(id)}}.SDK()})
	w.must(err)
}

func (w *world) items() map[string]item.Item {
	items := map[string]item.Item{}
	for it := range w.db.Items(tableName) {
		items[it.Get("id").Text()] = it
	}
	return items
}

func (w *world) expect(plainJSON ...string) {
	w.Helper()
	want := map[string]item.Item{}
	for _, text := range plainJSON {
		it := testenv.Item(w, text)
		want[it.Get("id").Text()] = it
	}
	w.expectItems(want)
}

func (w *world) expectItems(want map[string]item.Item) {
	w.Helper()
	got := w.items()
	for _, id := range slices.Concat(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		if !got[id].Equal(want[id]) {
			w.Fatalf("item %s is %s, want %s", id, got[id].AppendDynamoDBJSON(nil), want[id].AppendDynamoDBJSON(nil))
		}
	}
}

func (w *world) manifest() *load.Manifest {
	w.Helper()
	if w.state == nil {
		return nil
	}
	manifest, err := load.DecodeManifest(w.state)
	w.must(err)
	return manifest
}

func (w *world) save(manifest *load.Manifest) {
	w.Helper()
	var err error
	w.state, err = manifest.Encode()
	w.must(err)
}

func (w *world) refresh() {
	w.Helper()
	if manifest := w.manifest(); manifest != nil {
		changed, err := manifest.Refresh(w.Context(), w.api, w.Options)
		if w.must(err); changed {
			w.save(manifest)
		}
	}
}

func (w *world) open(run *load.Run) *load.Load {
	w.Helper()
	l, err := load.Open(run, w.Options, w.input)
	w.must(err)
	l.Reapply = w.reapply
	return l
}

func (w *world) tryPlan(run *load.Run) (*load.Plan, error) {
	w.Helper()
	w.refresh()
	live, err := table.Describe(w.Context(), w.direct, tableName)
	w.must(err)
	return w.open(run).Plan(w.Context(), load.Target{Identity: live.Identity, Layout: live.Layout}, w.manifest())
}

func (w *world) plan() *load.Plan {
	w.Helper()
	plan, err := w.tryPlan(&load.Run{})
	w.must(err)
	return plan
}

func (w *world) expectNoWork() {
	w.Helper()
	if plan := w.plan(); plan.HasWork {
		w.Fatalf("the plan has work: %+v", plan.Changes)
	}
}

func (w *world) tryApply(ctx context.Context) (*load.Result, error) {
	w.Helper()
	if plan, err := w.tryPlan(&load.Run{}); err != nil || !plan.HasWork {
		return &load.Result{}, err
	}
	result, err := w.open(&load.Run{}).Apply(ctx, w.api, w.manifest())
	if err == nil || (result != nil && w.state != nil) {
		w.save(result.Manifest)
	}
	return result, err
}

// apply has to succeed, and to leave nothing for the next plan.
func (w *world) apply() *load.Result {
	w.Helper()
	result, err := w.tryApply(w.Context())
	w.must(err)
	w.reapply = false
	w.expectNoWork()
	return result
}

func (w *world) applyFails(texts ...string) {
	w.Helper()
	_, err := w.tryApply(w.Context())
	w.expectError(err, texts...)
}

func (w *world) expectError(err error, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			w.Fatalf("want an error with %q, got %v", text, err)
		}
	}
}

func (w *world) destroy(policy load.OnDestroy) {
	w.Helper()
	w.refresh()
	_, err := w.manifest().Destroy(w.Context(), w.api, &load.Run{}, w.Options, policy, &load.Progress{})
	w.must(err)
}
