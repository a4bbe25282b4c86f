package load_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
	"terraform-provider-dynamodb/internal/load"
)

const othersItem = `{"id":"other"}`

func TestNewKeysGoInBatchesOnlyWhereNobodyElseWrites(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(w *world)
		want    string
	}{
		"a table with only the load's items": {func(*world) {}, "BatchWriteItem"},
		"a table in use":                     {func(w *world) { w.put(othersItem) }, "PutItem"},
		"a table that this apply created":    {func(w *world) { w.put(othersItem); w.target.JustCreated = true }, "BatchWriteItem"},
		"a table that may not be scanned":    {func(w *world) { w.fail(faultproxy.AccessDenied, "Scan") }, "PutItem"},
		"use_batch = true":                   {func(w *world) { w.put(othersItem); w.Batching = load.BatchAlways }, "BatchWriteItem"},
		"use_batch = false":                  {func(w *world) { w.Batching = load.BatchNever }, "PutItem"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				w.numbered(0, 40, "x")
				w.apply()
				c.prepare(w)
				w.numbered(0, 43, "x")
				w.proxy.TakeCalls()
				w.apply()
				if written := w.proxy.Calls().Of(c.want).Written(); written != 3 {
					w.Errorf("%s wrote %d items, want 3", c.want, written)
				}
			})
		})
	}
}

func TestADeniedPutItemNamesUseBatch(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.put(othersItem)
		w.csv("id", "a")
		w.fail(faultproxy.AccessDenied, "PutItem")
		w.applyFails("`use_batch = true`")
	})
}

func TestAKeyThatTheApplicationTakesJustBeforeAnInsertIsAConflict(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const theirs = `{"id":"a","v":"theirs"}`
		w.put(othersItem)
		w.onCall("PutItem", func() { w.put(theirs) })
		w.json(`{"id":"a","v":"ours"}`)
		w.applyFails("id=a", "on_conflict")

		w.remove("a")
		w.OnConflict = load.ConflictSkip
		w.apply()
		w.destroy(load.DestroyAll)
		w.expect(othersItem, theirs)
	})
}

func TestAKeyThatTheApplicationTakesJustBeforeAnUpsertIsNotOurs(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.onCall("UpdateItem", func() { w.put(`{"id":"a","v":"theirs"}`) })
		w.json(`{"id":"a","v":"ours"}`)
		w.apply()
		w.noItems()
		w.apply()
		w.expect(`{"id":"a","v":"ours"}`)
	})
}

func TestAnItemThatWasSeenMissingIsNoLongerOurs(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const theirs = `{"id":"a","v":"theirs"}`
		w.json(`{"id":"a","v":"ours"}`)
		w.apply()
		w.remove("a")
		w.must(w.planAndKeep(w.Context()))
		w.put(theirs)
		w.applyFails("id=a", "on_conflict")
		w.destroy(load.DestroyAll)
		w.expect(theirs)
	})
}

func TestAnItemThatHasExpiredIsNoLongerOurs(t *testing.T) {
	for _, onDrift := range []load.OnDrift{load.DriftRepair, load.DriftIgnore} {
		t.Run(string(onDrift), func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				const theirs = `{"id":"a","v":"theirs"}`
				w.target.TTLAttribute, w.OnDrift = "expires", onDrift
				expiry := time.Now().Add(time.Hour).Unix()
				w.json(fmt.Sprintf(`{"id":"a","expires":%d}`, expiry))
				w.apply()
				time.Sleep(2 * time.Hour)
				w.put(theirs)
				restore := w.forgetting()

				w.json(fmt.Sprintf(`{"id":"a","expires":%d,"edited":true}`, expiry))
				w.applyFails("id=a", "on_conflict")
				restore()
				w.removed = true
				w.must(w.applyPlan(w.Context()))
				w.expect(theirs)
			})
		})
	}
}

func TestAnUpsertLeavesWhatTheApplicationHasAddedTo(t *testing.T) {
	const withBalance = `{"id":"a","v":1,"balance":5}`
	for name, c := range map[string]struct {
		act  func(w *world)
		want []string
	}{
		"a destroy":     {func(w *world) { w.removed = true }, []string{withBalance}},
		"a replacement": {func(w *world) { w.replace = true }, []string{withBalance, `{"id":"b","v":1}`}},
		"a rename":      {func(w *world) { w.rename(w.resource) }, []string{withBalance, `{"id":"b","v":1}`}},
		"delete_all":    {func(w *world) { w.state.options.OnDestroy, w.removed = load.DestroyAll, true }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, load.Upsert, func(w *world) {
				w.json(`{"id":"a","v":1}`, `{"id":"b","v":1}`)
				w.apply()
				w.put(withBalance)
				c.act(w)
				applied := w.apply()
				w.expect(c.want...)
				if c.want != nil {
					w.expectText(applied.shown(), "Left 1 changed item", "- id=a")
				}
			})
		})
	}
}

func TestIgnoredDriftSparesOnlyWhatSomeoneChanged(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.OnDrift = load.DriftIgnore
		w.json(`{"id":"a","x":1,"y":1}`, `{"id":"b","x":1}`)
		w.apply()
		w.put(`{"id":"b","x":1,"added":"by the application"}`)
		w.json(`{"id":"a","x":2}`, `{"id":"b","x":2}`)
		w.apply()
		w.noItems()
		w.apply()
		w.expect(`{"id":"b","x":2,"added":"by the application"}`)
	})
}

func TestAnItemThatIsReportedAsLeftIsNotOverwrittenByTheSuccessor(t *testing.T) {
	for _, onConflict := range []load.OnConflict{load.ConflictError, load.ConflictOverwrite} {
		t.Run(string(onConflict), func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				const changed = `{"id":"a","v":"changed"}`
				w.OnDrift, w.OnConflict = load.DriftIgnore, onConflict
				w.json(`{"id":"a","v":1}`, `{"id":"b","v":1}`)
				w.apply()
				w.put(changed)
				w.replace = true
				applied := w.apply()
				w.expectText(applied.shown(), "Left 1 changed item")
				w.expect(changed, `{"id":"b","v":1}`)
			})
		})
	}
}

func TestAnItemIsLookedAtAgainBeforeEachAttemptToDeleteIt(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const changed = `{"id":"a","v":"changed"}`
		w.OnDrift = load.DriftIgnore
		w.json(`{"id":"a"}`, `{"id":"b"}`)
		w.apply()
		w.failOnce(faultproxy.Throttling, "BatchWriteItem", func() { w.put(changed) })
		w.destroy(load.DestroyCreated)
		w.expect(changed)
	})
}

func TestAnOverwriteThatNeverLandedGivesNoRightToDelete(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnConflict = load.ConflictOverwrite
		w.json(`{"id":"a"}`)
		w.apply()
		w.put(`{"id":"b","v":"theirs"}`)
		w.json(`{"id":"a"}`, `{"id":"b"}`)
		w.fail(faultproxy.InternalError, "BatchWriteItem")
		w.applyFails("no progress", "0 of 1 row landed", "id=b")

		w.heal()
		w.json(`{"id":"a"}`)
		w.apply()
		w.expect(`{"id":"a"}`, `{"id":"b","v":"theirs"}`)
	})
}

func TestACreationWithoutAReplyGivesNoRightToAnotherItem(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const theirs = `{"id":"b","v":"theirs"}`
		w.OnDrift = load.DriftIgnore
		w.json(`{"id":"a"}`)
		w.apply()
		w.json(`{"id":"a"}`, `{"id":"b"}`)
		w.fail(faultproxy.InternalError, "BatchWriteItem")
		w.applyFails("no progress")

		w.heal()
		w.put(theirs)
		w.applyFails("id=b", "on_conflict")
		w.expect(`{"id":"a"}`, theirs)
	})
}

func TestADeletionWithoutAReplyIsInDoubt(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const theirs = `{"id":"b","v":"theirs"}`
		w.json(`{"id":"a"}`, `{"id":"b"}`)
		w.apply()
		w.json(`{"id":"a"}`)
		w.fail(faultproxy.LostReply, "BatchWriteItem")
		w.applyFails("no progress")
		w.expect(`{"id":"a"}`)

		w.heal()
		w.put(theirs)
		w.apply()
		w.expect(`{"id":"a"}`, theirs)
	})
}

func TestAWideRowThatIsRefusedAfterItsFirstCallIsInDoubt(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.SkipBadRows = true
		w.json(`{"id":"a"}`)
		w.apply()

		var first sync.Once
		w.api = testenv.InProcessClient(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			passes := !strings.HasSuffix(request.Header.Get("X-Amz-Target"), "UpdateItem")
			if !passes {
				first.Do(func() { passes = true })
			}
			if passes {
				w.db.ServeHTTP(reply, request)
			} else {
				wire.Fail(reply, wire.Invalid("Item size to update has exceeded the maximum allowed size"))
			}
		}))
		wide := `{"id":"wide"`
		for i := range 150 {
			wide += fmt.Sprintf(`,"column %d":%d`, i, i)
		}
		w.json(`{"id":"a"}`, wide+"}")
		w.applyFails("id=wide", "the item has the attributes of the first ones")
		w.expectCount(2)

		w.json(`{"id":"a"}`)
		w.apply()
		w.expect(`{"id":"a"}`)
	})
}

func TestAnApplyThatStopsBeforeItsFirstWriteAdoptsNothing(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.put(rowB, movedRow)
		w.json(rowA)
		w.apply()
		w.json(rowA, rowB, editedRow)
		w.applyFails("on_conflict")
		w.json(rowA)
		w.apply()
		w.expect(rowA, rowB, movedRow)
	})
}

func TestAnAttributeThatIsAddedJustBeforeAnUpsertIsTheApplications(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.json(movedRow)
		w.apply()
		w.onCall("UpdateItem", func() { w.put(`{"id":"m","v":1,"balance":5}`) })
		w.json(editedRow)
		w.apply()
		w.destroy(load.DestroyCreated)
		w.expect(`{"id":"m","v":2,"balance":5}`)
	})
}

func TestAKeyThatTheApplicationTakesBetweenTwoAttemptsIsNotOurs(t *testing.T) {
	for action, operation := range map[load.Action]string{load.Upsert: "UpdateItem", load.Insert: "PutItem"} {
		t.Run(string(action), func(t *testing.T) {
			simulate(t, action, func(w *world) {
				w.put(othersItem)
				w.failOnce(faultproxy.InternalError, operation, func() { w.put(`{"id":"m","v":1,"balance":5}`) })
				w.OnConflict = load.ConflictSkip
				w.json(movedRow)
				w.apply()
				w.noItems()
				w.apply()
				w.expect(othersItem, `{"id":"m","v":1,"balance":5}`)
			})
		})
	}
}

func TestAnItemThatARowDidNotFitIsStillOneThatSomeoneChanged(t *testing.T) {
	for _, rowIsFixed := range []bool{false, true} {
		t.Run(fmt.Sprint(rowIsFixed), func(t *testing.T) {
			simulate(t, load.Upsert, func(w *world) {
				const changed = `{"id":"m","v":1,"balance":5}`
				w.SkipBadRows = true
				w.csv("id,v", "m,1")
				w.apply()
				w.put(changed)
				w.apply()
				if rowIsFixed {
					w.declare("v", "number")
					w.apply()
				}
				w.destroy(load.DestroyCreated)
				w.expect(changed)
			})
		})
	}
}

func TestAnItemThatGoesJustBeforeAnUpdateIsNoLongerOurs(t *testing.T) {
	simulate(t, load.Update, func(w *world) {
		w.SkipBadRows, w.OnDestroy = true, load.DestroyAll
		w.put(movedRow)
		w.json(movedRow)
		w.apply()
		w.onCall("UpdateItem", func() { w.remove("m") })
		w.json(editedRow)
		w.must(w.tryApply(w.Context()))
		w.put(`{"id":"m","v":"theirs"}`)
		w.destroy(load.DestroyAll)
		w.expect(`{"id":"m","v":"theirs"}`)
	})
}

func TestAKeyThatWasTakenAfterItsItemExpiredStaysSomeoneElsesWithoutTheTTL(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.target.TTLAttribute = "expires"
		w.json(fmt.Sprintf(`{"id":"m","expires":%d}`, time.Now().Add(time.Hour).Unix()))
		w.apply()
		time.Sleep(2 * time.Hour)
		w.put(movedRow)
		w.must(w.planAndKeep(w.Context()))
		w.target.TTLAttribute = ""
		w.applyFails("on_conflict")
	})
}

func TestALargeLoadWritesAFewNewKeysConditionallyWithoutAScan(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnDrift = load.DriftIgnore
		w.numbered(0, 10_100, "x")
		w.apply()
		w.numbered(0, 10_101, "x")
		w.proxy.TakeCalls()
		w.apply()
		if calls := w.proxy.Calls(); calls.Of("PutItem").Written() != 1 || len(calls) > 10 {
			w.Errorf("the calls were %+v", calls)
		}
	})
}
