package main

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"

	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
)

// footprints are the scenarios that are about the provider's memory.
var footprints = []scenario{
	{"huge-action", []int{4_000_000, 40_000_000}, hugeAction},
	{"at-the-limit", []int{2_000_000}, atTheLimit},
	{"yaml-plan", []int{90_000, 290_000}, func(t *trial) {
		t.createTable()
		t.configureLoad("rows.yaml", t.rows(plain), numbers)
		t.noteFirstPlan("a plan", "rows.yaml")
	}},
	{"sparse-plan", []int{500_000}, func(t *trial) {
		t.createTable()
		writeSparse(t.path("rows.jsonl"), t.n)
		for _, action := range []string{"insert", "upsert"} {
			t.configure("%s", loadBlock(`files = ["rows.jsonl"]`, fmt.Sprintf("action_on_data = %q", action)))
			t.noteFirstPlan("an "+action+"'s plan", "rows.jsonl")
		}
	}},
}

// hugeAction loads more than the endpoint could hold, so that sums the items up as they come.
func hugeAction(t *trial) {
	var mu sync.Mutex
	var got contents
	t.db.Set(memdb.Settings{Delay: *delay, Sink: func(it item.Item) {
		mu.Lock()
		defer mu.Unlock()
		got.add(it)
	}})
	t.createTable()
	t.configureAction("rows.csv.zst", t.rows(plain))
	t.noteTime("invoke", t.invoke("dynamodb_data_load.rows"), peer{})
	got.expect(t.rows(plain))
	t.noteMemory()
}

// atTheLimit gives a full load other keys, and fails it when its state has both the old and the new.
func atTheLimit(t *trial) {
	t.createTable()
	t.configureLoad("rows.csv", t.rows(uuidKeys), numbers)
	t.noteTime("first apply", t.apply(t.rows(uuidKeys)), peer{})
	t.noteTime("plan", t.plan(), peer{})
	t.note("Terraform's peak memory so far", t.peaks.terraform, "MB", peer{})

	proxy, rekeyed := t.useProxy(), uuidKeys.rows(t.n, 2*t.n)
	proxy.Set(faultproxy.Faults{Hook: faultproxy.AfterWrites(t.n, faultproxy.KeyDisabled)})
	t.configureLoad("rows.csv", rekeyed, numbers, fmt.Sprint("max_deletions = ", 2*t.n))
	if _, printed, _ := t.watched(t.Command(t.ctx, "apply", "-auto-approve", "-no-color")); !bytes.Contains(printed, []byte("The next apply resumes")) {
		must(fmt.Errorf("the apply did not fail as it should:\n%s", printed))
	}
	t.expect(t.rows(uuidKeys), rekeyed)
	t.note("state after the failure", float64(get(os.Stat(t.path("terraform.tfstate"))).Size())/1e6, "MB", peer{})

	proxy.Set(faultproxy.Faults{})
	t.noteTime("refresh", t.terraform("apply", "-refresh-only", "-auto-approve"), peer{})
	t.noteTime("destroy", t.terraform("destroy", "-auto-approve"), peer{})
	t.expect()
	t.noteMemory()
	t.note("Terraform's peak memory", t.peaks.terraform, "MB", peer{})
}

func (t *trial) noteFirstPlan(what, file string) {
	t.peaks = peaks{}
	t.noteTime(what, t.terraform("plan"), peer{})
	t.note("peak memory of "+what, t.peaks.provider, "MB", peer{"the file", float64(get(os.Stat(t.path(file))).Size()) / 1e6})
}

// writeSparse writes rows that each have 20 of 200 attributes, so that hardly two have the same.
func writeSparse(path string, count int) {
	file := get(os.Create(path))
	buffered, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	for i := range count {
		fmt.Fprintf(buffered, `{"id":"item-%08d"`, i)
		for _, attribute := range random.Perm(200)[:20] {
			fmt.Fprintf(buffered, `,"has_feature_%03d":%d`, attribute, random.IntN(100))
		}
		fmt.Fprintln(buffered, "}")
	}
	must(buffered.Flush())
	must(file.Close())
}
