package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
)

func TestAHundredThousandRowsLandThroughFaults(t *testing.T) {
	t.Parallel()
	const count = 100_000
	db := memdb.Start(t)
	f := newLoadFixtureWith(t, testenv.Terraform, db.URL)
	f.proxy.Set(faultproxy.Faults{Unprocessed: 0.3, Throttle: 0.06, ServerError: 0.06, ExpiredToken: 0.01, CutBody: 0.02, LostReply: 0.1})
	f.Write("rows.csv", numberedRows(count, "x"))
	f.configure()
	f.Apply()
	f.ExpectEmptyPlan()

	stored := map[string]item.Value{}
	for it := range db.Items(f.table.Name) {
		stored[it.Get("id").Text()] = it.Get("v")
	}
	for i := range count {
		if stored[fmt.Sprintf("%06d", i)] != item.String("x") {
			t.Fatalf("row %d is missing", i)
		}
	}
	if refused := f.proxy.Calls().Refused(); len(stored) != count || refused < count/4 {
		t.Errorf("the table has %d items, after %d refusals", len(stored), refused)
	}
}

func TestAFirstLoadResumesWhereItStopped(t *testing.T) {
	t.Parallel()
	signal := func(send func(*testenv.Process)) func(*loadFixture) {
		return func(f *loadFixture) {
			f.proxy.Set(faultproxy.Faults{Hook: faultproxy.AfterWrites(100, faultproxy.Stall)})
			process := f.Start("apply", "-auto-approve")
			f.proxy.AwaitHeld(f.t)
			send(process)
			process.Wait()
		}
	}
	for name, stop := range map[string]func(*loadFixture){
		"an error": func(f *loadFixture) {
			f.proxy.Set(faultproxy.Faults{Hook: faultproxy.AfterWrites(100, faultproxy.AccessDenied)})
			f.ApplyFails().Expect("AccessDeniedException", "100 of 300 rows landed", "- id=000", "The next apply resumes")
		},
		"a timeout": func(f *loadFixture) {
			f.proxy.Set(faultproxy.Faults{Hook: faultproxy.AfterWrites(100, faultproxy.Throttling)})
			f.configure(`timeouts { create = "5s" }`)
			f.ApplyFails().Expect("`timeouts.create` ran out")
			f.configure()
		},
		"Ctrl-C":  signal((*testenv.Process).Interrupt),
		"kill -9": signal((*testenv.Process).Kill),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newLoadFixture(t)
			f.Write("rows.csv", numberedRows(300, "x"))
			f.configure()
			stop(f)
			landed := len(f.table.Items())
			if landed == 0 || landed == 300 {
				t.Fatalf("%d rows landed before the load stopped", landed)
			}

			f.proxy.Set(faultproxy.Faults{})
			f.proxyCalls()
			f.Apply().ExpectNo("tainted")
			f.expectWrites(300 - landed)
			f.expectNumberedRows(300, "x")
		})
	}
}

func TestAnInterruptedUpdateLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("rows.csv", numberedRows(10, "x"))
	f.configure(`on_drift = "ignore"`)
	f.Apply()

	f.Write("rows.csv", numberedRows(300, "y"))
	lost, stalled := faultproxy.On(faultproxy.LostReply, "BatchWriteItem").Times(3), faultproxy.On(faultproxy.Stall, "BatchWriteItem")
	f.proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
		if fault := lost(call); fault != faultproxy.None {
			return fault
		}
		return stalled(call)
	}})
	process := f.Start("apply", "-auto-approve")
	f.proxy.AwaitHeld(t)
	process.Interrupt()
	process.Wait().Expect("The load was interrupted", "0 of 300 rows landed")
	if landed := len(f.table.Items()); landed <= 10 {
		t.Fatalf("the table has only %d items", landed)
	}

	f.proxy.Set(faultproxy.Faults{})
	f.Write("rows.csv", numberedRows(10, "x"))
	f.configure(`on_drift = "ignore"`, `max_deletions = 290`)
	f.Apply()
	f.expectNumberedRows(10, "x")
}

func TestAStalledCallIsSentAgainWhileProgressIsLogged(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.Stall, "BatchWriteItem").Times(1)})
	f.Env = append(f.Env, "TF_LOG=trace", "TF_LOG_PATH=trace.log")
	f.Write("rows.csv", numberedRows(50, "hush-hush"))
	f.configure()
	f.Apply()
	f.expectNumberedRows(50, "hush-hush")

	log := f.Read("trace.log")
	if !strings.Contains(log, "Writing: 25 of 50 rows done") {
		t.Error("the log has no progress")
	}
	if strings.Contains(log+f.Read("terraform.tfstate"), "hush-hush") {
		t.Error("a value from the file is in the log or the state")
	}
}
