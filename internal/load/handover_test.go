package load_test

import (
	"fmt"
	"slices"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/load"
)

const (
	movedRow  = `{"id":"m","v":1}`
	editedRow = `{"id":"m","v":2}`
	rowA      = `{"id":"a"}`
	rowB      = `{"id":"b"}`
)

// inEachOrder runs a test of the first load, which has loaded rowA and movedRow, and of a taker, which has loaded rowB.
func inEachOrder(t *testing.T, action load.Action, test func(w *world, taker *resource)) {
	t.Parallel()
	for _, order := range []string{"giver first", "taker first", "at once"} {
		t.Run(order, func(t *testing.T) {
			simulate(t, action, func(w *world) {
				taker := w.addLoad(action)
				w.json(rowA, movedRow)
				taker.json(rowB)
				w.apply()
				w.parallel = order == "at once"
				if order == "taker first" {
					slices.Reverse(w.resources)
				}
				test(w, taker)
			})
		})
	}
}

// failCalls gives the load a way to the table of its own, on which these operations fail.
func (w *world) failCalls(r *resource, operations ...string) (heal func()) {
	proxy := faultproxy.New(w.db)
	proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, operations...)})
	r.api = testenv.InProcessClient(proxy)
	return func() { proxy.Set(faultproxy.Faults{}) }
}

func TestAnUneditedRowMovesInOneApply(t *testing.T) {
	inEachOrder(t, load.Insert, func(w *world, taker *resource) {
		w.json(rowA)
		taker.json(rowB, movedRow)
		w.apply()
		w.expect(rowA, rowB, movedRow)
		taker.json(rowB)
		w.apply()
		w.expect(rowA, rowB)
	})
}

func TestAMovedRowSurvivesTheRetryOfTheLoadThatItLeft(t *testing.T) {
	inEachOrder(t, load.Insert, func(w *world, taker *resource) {
		w.json(`{"id":"a","edited":true}`)
		taker.json(rowB, movedRow)
		heal := w.failCalls(w.resource, "BatchWriteItem")
		w.applyFails("AccessDenied")
		heal()
		if err := w.tryApply(w.Context()); err != nil {
			// The giver failed before the taker was known, and is refreshed before it too.
			w.expectError(err, "holds too", `on_remove = "keep"`)
			w.OnRemove = load.RemoveKeep
		}
		w.apply()
		w.expect(`{"id":"a","edited":true}`, rowB, movedRow)
	})
}

func TestALoadThatFailsForgetsWhatAnotherHasTaken(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		taker := w.addLoad(load.Insert)
		w.json(rowA, movedRow)
		taker.json(rowB)
		w.apply()
		slices.Reverse(w.resources)
		w.json(`{"id":"a","edited":true}`)
		taker.json(rowB, movedRow)
		heal := w.failCalls(w.resource, "BatchWriteItem")
		w.applyFails("AccessDenied")

		heal()
		taker.untargeted = true
		w.apply()
		w.expect(`{"id":"a","edited":true}`, rowB, movedRow)
	})
}

func TestARefreshRemembersThatAnotherLoadHasAdoptedAnItem(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		taker := w.addLoad(load.Insert)
		w.json(rowA, movedRow)
		taker.json(rowB, movedRow)
		w.apply()
		slices.Reverse(w.resources)
		w.json(rowA)
		w.apply()
		w.expect(rowA, rowB, movedRow)
	})
}

func TestThePlanStopsALoadFromDeletingWhatAnotherHolds(t *testing.T) {
	inEachOrder(t, load.Insert, func(w *world, taker *resource) {
		taker.json(rowB, movedRow)
		w.apply()

		taker.json(rowB)
		w.planFails("would delete 1 item that the load of `content` (2 rows) holds too", "- id=m", `on_remove = "keep"`)
		taker.unknown = true
		w.planFails("may delete 1 item", "-target")
		taker.unknown, taker.OnRemove = false, load.RemoveKeep
		w.apply()
		w.expect(rowA, rowB, movedRow)
	})
}

func TestThePlanStopsADestroyFromDeletingWhatAnotherLoadHolds(t *testing.T) {
	inEachOrder(t, load.Insert, func(w *world, taker *resource) {
		taker.json(rowB, movedRow)
		w.apply()
		w.replace = true
		w.planFails("being destroyed would delete 1 item", `on_destroy = "keep"`)
		w.removed = true
		w.planFails("being destroyed would delete 1 item")
		taker.removed = true
		w.apply()
		w.expect()
	})
}

func TestThePlanGivesTheStepsForAnEditedRowThatMoves(t *testing.T) {
	inEachOrder(t, load.Insert, func(w *world, taker *resource) {
		w.json(rowA)
		taker.json(rowB, editedRow)
		w.planFails("takes over 1 item", "- id=m", "Move the rows unedited", `on_conflict = "overwrite"`)
		w.OnDrift, taker.OnDrift = load.DriftIgnore, load.DriftIgnore
		w.state.options.OnDrift, taker.state.options.OnDrift = load.DriftIgnore, load.DriftIgnore
		w.fail(faultproxy.AccessDenied, "Scan", "BatchGetItem")
		w.planFails("takes over 1 item")

		w.heal()
		taker.OnConflict = load.ConflictOverwrite
		w.apply()
		w.expect(rowA, rowB, editedRow)
	})
}

func TestThePlanGivesTheStepsForAMoveThatCouldLoseTheApplicationsAttributes(t *testing.T) {
	inEachOrder(t, load.Upsert, func(w *world, taker *resource) {
		const withBalance = `{"id":"m","v":1,"balance":5}`
		w.put(withBalance)
		w.json(rowA)
		taker.json(rowB, movedRow)
		w.planFails("attributes that someone else has set", `on_remove = "keep"`)
		w.OnRemove = load.RemoveKeep
		w.apply()
		w.expect(rowA, rowB, withBalance)
	})
}

func TestEditedRowsMoveAmongSixtyLoads(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const loads = 60
		for range loads - 1 {
			w.addLoad(load.Insert)
		}
		for i, r := range w.resources {
			r.numbered(2*i, 2*i+2, "x")
		}
		w.apply()
		w.parallel = true
		for i, r := range w.resources {
			next := (i + 1) % loads
			r.numbered(2*next, 2*next+2, "edited")
		}
		w.planFails("Move the rows unedited")
		for _, r := range w.resources {
			r.OnConflict = load.ConflictOverwrite
		}
		w.apply()
		var want []string
		for i := range 2 * loads {
			want = append(want, fmt.Sprintf(`{"id":"row%d","v":"edited"}`, i))
		}
		w.expect(want...)
	})
}

func TestLoadsThatWouldUndoEachOther(t *testing.T) {
	const base = `{"id":"a","x":1,"y":1}`
	for name, c := range map[string]struct {
		first, second load.Action
		row           string
		fight         bool
	}{
		"two inserts that differ":          {load.Insert, load.Insert, `{"id":"a","x":2}`, true},
		"two inserts that agree":           {load.Insert, load.Insert, base, false},
		"other keys":                       {load.Insert, load.Insert, `{"id":"b"}`, false},
		"an update to what is inserted":    {load.Insert, load.Update, `{"id":"a","x":1}`, false},
		"an update that adds an attribute": {load.Insert, load.Update, `{"id":"a","z":1}`, true},
		"upserts of other attributes":      {load.Upsert, load.Upsert, `{"id":"a","z":1}`, false},
		"upserts of one attribute":         {load.Upsert, load.Upsert, `{"id":"a","x":2}`, true},
		"a delete that repairs":            {load.Upsert, load.Delete, `{"id":"a"}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, c.first, func(w *world) {
				second := w.addLoad(c.second)
				w.json(base)
				second.json(c.row)
				second.OnDrift = load.DriftRepair
				if c.fight {
					w.planFails("id=a", `on_drift = "ignore"`)
				} else {
					w.plan()
				}
			})
		})
	}
}

func TestADeleteThatAnEarlierLoadWouldUndoWarns(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		deleter := w.addLoad(load.Delete)
		w.json(rowA)
		deleter.json(rowA)
		w.plan()
		w.expectText(deleter.shown(), "One load will undo another")
	})
}

func TestALoadThatFailsBeforeItStartsForgetsWhatAnotherHasTaken(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(rowA, movedRow)
		w.apply()
		taker := w.addLoad(load.Insert)
		slices.Reverse(w.resources)
		w.json(rowA)
		taker.json(movedRow)
		w.expectError(w.applyAfter(func() { w.json(rowA, rowB) }), "changed since the plan")
		taker.untargeted = true
		w.apply()
		w.expect(rowA, rowB, movedRow)
	})
}

func TestALoadWhosePlanFailsInTheApplyOffersNoItem(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(rowA, movedRow)
		w.apply()
		rival, taker := w.addLoad(load.Insert), w.addLoad(load.Insert)
		w.resources = []*resource{rival, w.resource, taker}
		rival.json(rowB)
		w.json(rowA, `{"id":"b","v":"other"}`)
		taker.json(movedRow)
		w.unknown = true
		w.applyFails("disagree")
		// The giver's state still has the item, so the taker has only adopted it.
		w.resources, w.unknown = []*resource{taker}, false
		taker.removed = true
		w.apply()
		w.expect(rowA, rowB, movedRow)
	})
}

func TestAnItemThatAnotherLoadSetsOtherAttributesOfIsNotLeftInSilence(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.json(rowA, movedRow)
		w.addLoad(load.Upsert).json(`{"id":"m","other":1}`)
		w.apply()
		slices.Reverse(w.resources)
		w.json(rowA)
		w.planFails("holds too")
	})
}

func TestALoadThatMayLeaveItsTableMayNotTakeAnotherLoadsItems(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnRemove = load.RemoveKeep
		w.json(rowA, movedRow)
		w.addLoad(load.Insert).json(movedRow)
		w.apply()
		w.unknown = true
		w.plan()
		w.unread.InState = &w.state.options
		w.planFails("may delete 1 item", "- id=m")
	})
}
