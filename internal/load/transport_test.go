package load_test

import (
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/load"
)

func TestADisabledKeyFailsAnApplyThatSkipsBadRowsWhichThenResumes(t *testing.T) {
	for _, action := range []load.Action{load.Insert, load.Upsert} {
		t.Run(string(action), func(t *testing.T) {
			simulate(t, action, func(w *world) {
				w.SkipBadRows = true
				w.numbered(0, 1000, "x")
				w.proxy.Set(faultproxy.Faults{Hook: faultproxy.AfterWrites(100, faultproxy.KeyDisabled)})
				w.applyFails("KMS key disabled", "100 of 1,000 rows landed", "The next apply resumes")
				w.expectCount(100)

				w.heal()
				stats := w.apply().result.Statistics
				w.expectCount(1000)
				if stats.Written != 900 || stats.Rejected != 0 {
					w.Errorf("the second apply has %+v", stats)
				}
			})
		})
	}
}

func TestEveryReadOfALoadIsUnderItsCeiling(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const ceiling = 10
		w.ReadUnitsPerSecond = ceiling
		w.numbered(0, 300, "x")
		w.apply()

		// This refreshes, reports, compares, and looks before it deletes.
		w.numbered(100, 300, "y")
		w.MaxDeletions = new(100)
		w.db.TakeStats()
		began := time.Now()
		w.apply()
		w.expectCount(200)
		units, took := w.db.TakeStats().ReadUnits, time.Since(began)
		if units < 250 || units > 1.05*ceiling*took.Seconds() {
			w.Errorf("read %v units in %s", units, took)
		}
	})
}
