package load_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/load"
)

// slowCalls gives the load a way to the table of its own, on which each call of an operation waits.
func (w *world) slowCalls(r *resource, operation string, delay time.Duration) {
	proxy := faultproxy.New(w.db)
	proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
		if call.Operation == operation {
			time.Sleep(delay)
		}
		return faultproxy.None
	}})
	r.api = testenv.InProcessClient(proxy)
}

// renameDuringADeletion plans a rename, and starts the destroy, whose deletion takes an hour to reach the table.
func (w *world) renameDuringADeletion() (applying *command, renamed *resource, destroyed chan error) {
	w.json(movedRow)
	w.apply()
	renamed = w.rename(w.resource)
	w.must(w.planAndKeep(w.Context()))
	w.slowCalls(w.resource, "BatchWriteItem", time.Hour)
	applying, destroyed = &command{world: w, ctx: w.Context()}, make(chan error, 1)
	go func() { destroyed <- applying.apply(w.resource) }()
	time.Sleep(time.Second)
	return applying, renamed, destroyed
}

func TestALoadWaitsForADeletionOfItsKeyThatIsInFlight(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		applying, renamed, destroyed := w.renameDuringADeletion()
		w.must(applying.apply(renamed))
		w.must(<-destroyed)
		w.expect(movedRow)
	})
}

func TestATimeoutEndsTheWaitForAnotherLoadOnTime(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		applying, renamed, destroyed := w.renameDuringADeletion()
		l, err := applying.open(renamed, nil)
		w.must(err)
		ctx, cancel := context.WithTimeout(w.Context(), 200*time.Millisecond)
		defer cancel()
		began := time.Now()
		_, err = l.Apply(ctx, applying.targetOf(renamed), nil, nil)
		w.expectError(err, "deadline")
		if took := time.Since(began); took != 200*time.Millisecond {
			w.Errorf("on the virtual clock, the timeout fired after %s", took)
		}
		w.must(<-destroyed)
	})
}

// renameSlowly renames the first load, whose destroy is slow to look at its items, and gives the new load one row.
func (w *world) renameSlowly(row string) (renamed *resource) {
	w.OnDrift = load.DriftIgnore
	w.json(movedRow)
	w.apply()
	renamed = w.rename(w.resource)
	renamed.json(row)
	w.must(w.planAndKeep(w.Context()))
	w.slowCalls(w.resource, "BatchGetItem", time.Hour)
	w.slowCalls(renamed, "Scan", time.Second)
	w.parallel = true
	w.must(w.applyPlan(w.Context()))
	return renamed
}

func TestALoadThatTakesOverAnItemCountsAsItsCreator(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		renamed := w.renameSlowly(editedRow)
		w.expect(editedRow)
		renamed.removed = true
		w.apply()
		w.expect()
	})
}

func TestAReplacementLosesNoItemThatItsPlanKeeps(t *testing.T) {
	for name, edit := range map[string]func(w *world){
		"a row leaves under keep": func(w *world) { w.json(rowA); w.OnRemove = load.RemoveKeep },
		"a row is bad":            func(w *world) { w.json(rowA, `{"id":"m","v":1e999}`); w.SkipBadRows = true },
		"a row has no key":        func(w *world) { w.json(rowA, `{"v":1}`); w.SkipBadRows = true },
		"the action is update":    func(w *world) { w.Action = load.Update },
		"the action is delete":    func(w *world) { w.Action = load.Delete },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				w.json(rowA, movedRow)
				w.apply()
				edit(w)
				w.replace = true
				w.applyFails("does not write again", "- id=m")
				w.expect(rowA, movedRow)
			})
		})
	}
}

func TestNothingIsDeletedForALoadThatIsBoundToStop(t *testing.T) {
	const theirs, conflicting = `{"id":"c","v":"theirs"}`, `{"id":"c"}`
	for name, edit := range map[string]func(w *world){
		"a replacement": func(w *world) { w.replace = true; w.json(rowA, movedRow, conflicting) },
		"a rename":      func(w *world) { w.rename(w.resource).json(rowA, movedRow, conflicting) },
		"a move":        func(w *world) { w.json(rowA); w.addLoad(load.Insert).json(movedRow, conflicting) },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				w.put(theirs)
				w.json(rowA, movedRow)
				w.apply()
				edit(w)
				w.applyFails("is bound to stop at 1 row", "- id=c")
				w.expect(rowA, movedRow, theirs)
			})
		})
	}
}

func TestARenameWithAnEditLosesNothingInEitherOrder(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(movedRow)
		w.apply()
		renamed := w.rename(w.resource)
		renamed.json(editedRow)
		renamed.OnConflict = load.ConflictSkip
		w.planFails("it would skip them", "`moved`")

		renamed.OnConflict = load.ConflictError
		slices.Reverse(w.resources)
		w.applyFails("has failed on them, so they stay", "`moved`")
		w.expect(movedRow)
		slices.Reverse(w.resources)
		w.apply()
		w.expect(editedRow)
	})
}

func TestALoadThatHasFailedOffersNoItem(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(movedRow)
		w.apply()
		w.rename(w.resource).json(editedRow)
		w.failCalls(w.resource, "BatchWriteItem")
		w.applyFails("AccessDenied", "on_conflict")
		w.expect(movedRow)
	})
}

func TestAKeyThatIsTakenAfterItsDeletionIsNotOffered(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const theirs = `{"id":"m","v":"theirs"}`
		w.json(movedRow)
		w.apply()
		renamed := w.rename(w.resource)
		w.must(w.planAndKeep(w.Context()))
		applying := &command{world: w, ctx: w.Context()}
		w.must(applying.apply(w.resource))
		w.put(theirs)
		w.expectError(applying.apply(renamed), "on_conflict")
		w.expect(theirs)
	})
}

func TestAKeyThatIsTakenAfterItsItemExpiredIsNotOffered(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.target.TTLAttribute, w.OnDrift = "expires", load.DriftIgnore
		w.json(fmt.Sprintf(`{"id":"a","expires":%d}`, time.Now().Add(time.Hour).Unix()))
		w.apply()
		time.Sleep(2 * time.Hour)
		w.put(`{"id":"a","v":"theirs"}`)
		w.replace = true
		w.applyFails("on_conflict")
	})
}

func TestTheSuccessorOfAnUpsertKeepsTheApplicationsAttributes(t *testing.T) {
	const withBalance = `{"id":"m","v":1,"balance":5}`
	touched := func(t *testing.T, test func(w *world)) {
		simulate(t, load.Upsert, func(w *world) {
			w.json(movedRow)
			w.apply()
			w.put(withBalance)
			w.replace = true
			test(w)
		})
	}
	t.Run("an upsert writes its edit, and has only adopted the item", func(t *testing.T) {
		touched(t, func(w *world) {
			w.json(editedRow)
			w.apply()
			w.noItems()
			w.apply()
			w.expect(`{"id":"m","v":2,"balance":5}`)
		})
	})
	t.Run("an insert meets a conflict", func(t *testing.T) {
		touched(t, func(w *world) {
			w.Action = load.Insert
			w.must(w.tryApply(w.Context()))
			w.applyFails("on_conflict")
			w.expect(withBalance)
		})
	})
}

func TestAReplacementKeepsAHotFixUnderOnDriftError(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const hotFix = `{"id":"m","v":"fixed"}`
		w.OnDrift = load.DriftError
		w.json(movedRow)
		w.apply()
		w.replace = true
		w.must(w.applyAfter(func() { w.put(hotFix) }))
		w.applyFails("`on_drift` is \"error\"")
		w.expect(hotFix)
	})
}

func TestAFailedChangeOfActionKeepsAnUpsertsCareForAddedAttributes(t *testing.T) {
	for from, to := range map[load.Action]load.Action{load.Upsert: load.Insert, load.Insert: load.Upsert} {
		t.Run(string(from), func(t *testing.T) {
			simulate(t, from, func(w *world) {
				const withBalance = `{"id":"m","v":1,"balance":5}`
				w.json(movedRow)
				w.apply()
				w.put(withBalance)
				w.Action = to
				w.json(editedRow)
				w.fail(faultproxy.AccessDenied, "BatchWriteItem", "UpdateItem")
				w.applyFails("AccessDenied")
				w.heal()
				w.destroy(load.DestroyCreated)
				w.expect(withBalance)
			})
		})
	}
}
