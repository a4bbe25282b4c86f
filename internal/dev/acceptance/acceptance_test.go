package main

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/strict"
	"terraform-provider-dynamodb/internal/table"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const motoAccount = "123456789012\n"

// rehearsal is moto behind the strict layer, with one table that is not the run's.
type rehearsal struct {
	t         *testing.T
	layer     *strict.Layer
	proxy     *faultproxy.Proxy
	bystander string
}

func newRehearsal(t *testing.T) rehearsal {
	t.Helper()
	layer := strict.Start(t, testenv.Moto(t))
	layer.FillBucket("seeds", "rows")
	t.Cleanup(func() { layer.TakeBreaches() }) // The checks make invalid calls on purpose.
	bystander := testenv.TableAt(t, layer.URL, prefixStart+testenv.TableName(t))
	bystander.Create(keyedByID)
	return rehearsal{t, layer, faultproxy.Serve(t, layer), bystander.Name}
}

func (r rehearsal) run(ctx context.Context, only, typed string) (printed string, err error) {
	var out strings.Builder
	err = run(ctx, options{endpoint: r.proxy.URL, replicaRegion: "eu-west-1", bucket: "seeds", only: regexp.MustCompile(only)}, strings.NewReader(typed), &out)
	return out.String(), err
}

func (r rehearsal) expectNothingLeft() {
	r.t.Helper()
	r.layer.PassHours()
	api := testenv.Client(r.layer.URL)
	var left []string
	for name, err := range table.Names(r.t.Context(), api) {
		if err != nil {
			r.t.Fatal(err)
		}
		left = append(left, name)
	}
	backups, err := api.ListBackups(r.t.Context(), nil)
	if err != nil || len(backups.BackupSummaries) > 0 || !slices.Equal(left, []string{r.bystander}) {
		r.t.Errorf("tables %q and backups %+v are left, with error %v", left, backups, err)
	}
}

func TestTheStrictLayerPassesEveryCheck(t *testing.T) {
	r := newRehearsal(t)
	r.proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
		if strings.HasSuffix(call.Table, "backfill") {
			r.layer.Hold(call.Table)
		}
		return faultproxy.None
	}})
	printed, err := r.run(t.Context(), "", motoAccount)
	if err != nil || strings.Count(printed, "\nok ") != len(checks) || !strings.Contains(printed, "USD") {
		t.Errorf("got error %v after:\n%s", err, printed)
	}
	r.expectNothingLeft()
}

func TestAFactThatDoesNotHoldFailsTheRun(t *testing.T) {
	r := newRehearsal(t)
	r.proxy = faultproxy.Start(t, testenv.Moto(t))
	printed, err := r.run(t.Context(), "^(tags|ttl)$", motoAccount)
	if err == nil || !strings.Contains(printed, "FAILED   tags") || !strings.Contains(printed, "Nothing is left") {
		t.Errorf("bare moto takes any tag, but got error %v after:\n%s", err, printed)
	}
}

func TestAnotherAccountIsRefusedBeforeAnyCall(t *testing.T) {
	r := newRehearsal(t)
	for _, typed := range []string{"", "yes\n", "111122223333\n"} {
		if _, err := r.run(t.Context(), "", typed); err == nil || !strings.Contains(err.Error(), "nothing was done") {
			t.Errorf("%q: got error %v", typed, err)
		}
	}
	err := run(t.Context(), options{endpoint: r.proxy.URL, clean: prefixStart}, strings.NewReader(motoAccount), &strings.Builder{})
	if calls := r.proxy.Calls(); err == nil || len(calls) > 0 {
		t.Errorf("got error %v and calls %v", err, calls)
	}
}

func TestCtrlCCleansUp(t *testing.T) {
	for only, operation := range map[string]string{"import": "ImportTable", "restore": "RestoreTableFromBackup", "replica": "UpdateTable", "protection": "DeleteTable"} {
		r := newRehearsal(t)
		ctx, interrupt := context.WithCancel(t.Context())
		r.proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
			if call.Operation == operation {
				interrupt()
			}
			return faultproxy.None
		}})
		if printed, err := r.run(ctx, only, motoAccount); err == nil || len(r.proxy.Calls().Of("DeleteTable")) == 0 {
			t.Errorf("%s: got error %v, or no table was deleted, after:\n%s", only, err, printed)
		}
		r.expectNothingLeft()
	}
}
