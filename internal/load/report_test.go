package load_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/source"
)

func (w *world) expectReport(lines ...string) {
	w.Helper()
	if got, want := strings.TrimSpace(w.report()), strings.Join(lines, "\n"); got != want {
		w.Fatalf("the report is\n%s\n\nwant\n%s", got, want)
	}
}

func (w *world) expectKeys(want ...string) {
	w.Helper()
	if got := w.plan().Changes.Keys; !slices.Equal(got, want) {
		w.Fatalf("keys %q, want %q", got, want)
	}
}

func TestTheReportNamesEachRowAndItsAttributes(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(`{"id":"legacy"}`, `{"id":"gift","enabled":true}`, `{"id":"search","rollout":{"percent":25},"owner":"x"}`, `{"id":"same"}`)
		if report := w.report(); report != "" {
			w.Errorf("a first load of an empty table has the report %q", report)
		}
		w.apply()
		w.put(`{"id":"gift","enabled":false}`)
		w.json(`{"id":"gift","enabled":true}`, `{"id":"search","rollout":{"percent":100}}`, `{"id":"same"}`, `{"id":"new"}`)
		report := func(gift, search string) {
			w.expectReport("Changes to table \"things\" from `content`", "",
				"  - id=legacy",
				"  ~ id=gift     "+gift+"   (changed outside Terraform)",
				"  ~ id=search   "+search,
				"  + id=new", "",
				"1 to add, 2 to change, 1 to delete: about 4 write units.")
		}
		report("enabled", "owner: removed, rollout.percent")
		w.ShowValues = true
		report("enabled: false -> true", `owner: removed (was "x"), rollout.percent: 25 -> 100`)
		w.expectKeys("- id=legacy", "~ id=gift", "+ id=new", "~ id=search")
	})
}

func TestKeysAreSortedAsAPersonWould(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.csv("id", "row10", "Row2", "row1")
		w.expectKeys("+ id=row1", "+ id=Row2", "+ id=row10")
	})
}

func TestDriftIsNeverCrowdedOut(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 600, "x")
		w.apply()
		w.put(`{"id":"row599","v":"hot-fix"}`)
		w.numbered(200, 600, "y")
		report := w.report()
		w.expectText(report, "  - id=row98\n  ~ id=row599   v   (changed outside Terraform)\n",
			"and 101 more rows to delete", "\n  399 rows to change", "v changes in 399 more rows")
		if keys := w.planned.Changes.Keys; len(keys) != 20 || keys[19] != "~ id=row599" {
			w.Errorf("keys %q", keys)
		}
	})
}

func TestTheReportForeseesAdoptionsAndConflicts(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		for i := range 300 {
			if i < 120 {
				w.put(fmt.Sprintf(`{"id":"row%d","v":1}`, i))
			} else {
				w.put(fmt.Sprintf(`{"id":"row%d","v":"1"}`, i))
			}
		}
		w.numbered(0, 310, "1")
		w.expectText(w.report(), "  ! id=row0 ", "180 rows identical to items that are there", "120 rows in conflict",
			"v (a number in the table, a string in the row) differs in 120 rows", "The apply is bound to stop")
		w.OnConflict = load.ConflictSkip
		w.expectNoText(w.report(), "bound to stop")
		w.OnConflict = load.ConflictOverwrite
		w.expectText(w.report(), "120 rows written over items that this load did not write")
	})
}

func TestTheReportForeseesTheItemsThatAnUpdateLacks(t *testing.T) {
	simulate(t, load.Update, func(w *world) {
		w.json(`{"id":"a","v":1}`, `{"id":"b","v":1}`)
		w.expectText(w.report(), "2 rows with no item to update", "bound to stop")
		w.put(`{"id":"a"}`)
		w.expectText(w.report(), "! id=b   (no such item)", "1 row with no item to update", "bound to stop")
	})
}

func TestTheReportNamesWhatAWriteOrADeletionTakesAway(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.target.Layout.Indexes = map[string]item.Index{"by-team": {Partition: []item.KeyAttr{{Name: "team", Kind: item.KindString}}}}
		w.json(`{"id":"a","team":"x"}`, `{"id":"b","v":1}`, `{"id":"c","v":1}`)
		w.apply()
		w.put(`{"id":"b","v":1,"balance":5}`, `{"id":"c","v":1,"balance":5}`)
		w.json(`{"id":"a"}`, `{"id":"b","v":1}`)
		w.expectText(w.report(), `id=a   team: removed, leaves index "by-team"`, "~ id=b   balance: removed", "- id=c   loses balance")
	})
}

func TestTheReportGivesTheTimeOnAProvisionedTable(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.put(othersItem)
		w.target.WriteCapacity = 5
		w.numbered(0, 1500, strings.Repeat("x", 1500))
		w.expectText(w.report(), "about 3,000 write units. At 5 write units a second, the writes take about 10 minutes.")
		if units := w.planned.Changes.WriteUnits; units != 3000 {
			w.Errorf("%d write units", units)
		}
	})
}

func TestShownValuesAreCutAndEscaped(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		long := strings.Repeat("x", 500)
		w.ShowValues = true
		w.json(`{"id":"a\u001b","n\u001b":"\u001b[2J","long":"` + long + `old"}`)
		w.apply()
		w.json(`{"id":"a\u001b","n\u001b":"\n","long":"` + long + `new"}`)
		report := w.report()
		w.expectText(report, `xold" -> ...x`, `xnew"`, `"\x1b[2J" -> "\n"`)
		w.expectNoText(report, "\x1b", long[:100])
	})
}

func TestHiddenKeysAppearNowhere(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.ShowKeys = false
		items := func(ids ...string) {
			w.input.Items = nil
			for i, id := range ids {
				w.input.Items = append(w.input.Items, source.Literal{Label: fmt.Sprintf("items[%d]", i), Value: item.Map(itemWithID("secret-" + id))})
			}
		}
		var printed []string
		note := func(err error, texts ...string) {
			w.Helper()
			text := fmt.Sprint(err, w.shown(), w.planned.Changes.Keys, w.result.Errors)
			w.expectText(text, texts...)
			printed = append(printed, text)
		}
		items("a", "b", "c")
		w.apply()
		w.put(`{"id":"secret-a","v":1}`, `{"id":"secret-theirs","v":1}`)
		items("a", "theirs", "b")
		note(w.tryApply(w.Context()), "~ items[0]", "! items[1]", "\n  1 row to delete\n", "on_conflict")
		printed = append(printed, fmt.Sprint(load.DriftIn(w.state.decode(), w.Options)))
		w.OnDrift = load.DriftError
		note(w.tryPlan(), "outside Terraform")
		w.OnDrift, w.MaxDeletions = load.DriftRepair, new(0)
		note(w.tryPlan(), "max_deletions")
		items("a", "a")
		note(w.tryPlan(), "duplicate key")
		items("a", "b", "c", "d")
		w.fail(faultproxy.AccessDenied, "PutItem")
		note(w.tryApply(w.Context()), "Still to do")
		w.expectNoText(strings.Join(printed, "\n"), "secret")
	})
}

func TestTheKeysOfAMapOfItemsAreHiddenWithTheRowsKeys(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.ShowKeys = false
		w.input.Items = []source.Literal{{Label: `items["secret"]`, InMap: true, MapKey: "secret", Value: item.Map(itemWithID("a hash of it"))}}
		w.expectKeys("+ values(items)[0]")
	})
}

func TestTheReportsReadsAreBounded(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnDrift = load.DriftIgnore
		w.numbered(0, 12_000, "x")
		w.apply()
		*w.input.Content = strings.Replace(*w.input.Content, "row7,x", "row7,y", 1)
		w.proxy.TakeCalls()
		w.expectText(w.report(), "~ id=row7   v")
		if calls := w.proxy.TakeCalls(); len(calls) != 1 || calls[0].Items != 1 {
			w.Errorf("the plan of a one-row edit made the calls %+v", calls)
		}

		w.numbered(0, 12_000, "y")
		w.expectText(w.report(), "compared a sample with the table: 10,000 of 12,000 rows")
		keys := 0
		for _, call := range w.proxy.TakeCalls() {
			keys += call.Items
		}
		if keys != 10_000 {
			w.Errorf("the report read %d keys", keys)
		}
	})
}

func TestARoleThatCannotReadStillGetsAPlan(t *testing.T) {
	for fault, cause := range map[faultproxy.Fault]string{faultproxy.AccessDenied: "AccessDenied", faultproxy.Throttling: "takes more than 20s"} {
		t.Run(string(fault), func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				w.OnDrift = load.DriftIgnore
				w.csv("id,v", "a,1")
				w.apply()
				w.csv("id,v", "a,2")
				w.fail(fault, "Scan", "BatchGetItem")
				w.expectText(w.report(), "~ id=a", "Only 0 of 1 row could be compared", cause)
			})
		})
	}
}

func TestRechecksAreCountedAndOnlyDifferencesListed(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnDrift = load.DriftIgnore
		w.csv("id,v", "a,1", "b,1")
		w.apply()
		w.put(`{"id":"b","v":"2"}`)
		w.recheck = true
		report := w.report()
		w.expectText(report, "~ id=b   v   (changed outside Terraform)", "0 to add, 1 to change, 0 to delete:")
		w.expectNoText(report, "id=a")
		if changes := w.planned.Changes; changes.Recheck != 2 || changes.Change != 0 {
			w.Errorf("changes %+v", changes)
		}
		w.apply()
		w.expect(`{"id":"a","v":"1"}`, `{"id":"b","v":"1"}`)
	})
}
