package load_test

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/load"
)

// expectDrift refreshes, and keeps what the refresh finds.
func (w *world) expectDrift(want load.Drift) {
	w.Helper()
	refreshing := &command{world: w, ctx: w.Context()}
	before := w.state.manifest
	w.must(refreshing.refresh(w.resource))
	if got := load.DriftIn(w.state.decode(), w.Options); !reflect.DeepEqual(got, want) {
		w.Fatalf("drift %+v, want %+v", got, want)
	}
	if want.Changed+want.Missing == 0 && !bytes.Equal(before, w.state.manifest) {
		w.Fatal("a refresh that found nothing has changed the manifest")
	}
}

func TestDriftIsWhatTheLastRefreshFound(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.csv("id", "a", "b", "c")
		w.apply()
		w.expectDrift(load.Drift{})
		w.put(`{"id":"c","v":1}`)
		w.remove("a")
		w.expectDrift(load.Drift{Changed: 1, Missing: 1, Keys: []string{"- id=a", "~ id=c"}})
		w.expectText(w.report(), "+ id=a   (deleted outside Terraform)")
		w.apply()
		w.expectDrift(load.Drift{})
	})
}

func TestAnItemGoneByItsTTLIsNoDrift(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.target.TTLAttribute = "expires"
		row := func(id string, life time.Duration) string {
			return fmt.Sprintf(`{"id":%q,"expires":%d}`, id, time.Now().Add(life).Unix())
		}
		rows := []string{row("short", time.Hour), row("long", 100*time.Hour), `{"id":"never","expires":0}`}
		w.json(rows...)
		w.apply()
		time.Sleep(2 * time.Hour)
		w.remove("short")
		w.expectDrift(load.Drift{})
		w.remove("long")
		w.remove("never")
		w.expectDrift(load.Drift{Missing: 2, Keys: []string{"- id=long", "- id=never"}})
		w.apply()
		w.expect(rows[1:]...)
	})
}

func TestOnDriftErrorKeepsAHotFixUntilItIsInTheInput(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const hotFix = `{"id":"a","v":"fixed"}`
		w.OnDrift = load.DriftError
		w.json(`{"id":"a","v":1}`, `{"id":"b","v":1}`)
		w.apply()
		w.put(hotFix)
		w.applyFails("`on_drift` is \"error\"", "~ id=a")
		w.planFails("~ id=a")
		w.expectText(w.shown(), "~ id=a   v")
		w.json(`{"id":"b","v":1}`)
		w.planFails("~ id=a")

		w.json(hotFix, `{"id":"b","v":2}`)
		w.apply()
		w.expect(hotFix, `{"id":"b","v":2}`)
		w.remove("b")
		w.planFails("~ id=b")
		w.OnDrift = load.DriftRepair
		w.apply()
		w.expectCount(2)
	})
}

func TestOnDriftErrorKeepsAHotFixThatComesAfterThePlan(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const fixedA, fixedB = `{"id":"a","v":"fixed"}`, `{"id":"b","v":"fixed"}`
		w.OnDrift = load.DriftError
		w.json(`{"id":"a","v":1}`, `{"id":"b","v":1}`)
		w.apply()
		w.json(`{"id":"a","v":1}`)
		w.must(w.applyAfter(func() { w.put(fixedB) }))
		w.json(`{"id":"a","v":2}`)
		w.expectError(w.applyAfter(func() { w.put(fixedA) }), "`on_drift` is \"error\"")
		w.expect(fixedA, fixedB)
	})
}

func TestAnItemGoneByATTLThatTheTableGotLaterIsNotWrittenAgain(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(fmt.Sprintf(`{"id":"a","expires":%d}`, time.Now().Add(time.Hour).Unix()))
		w.apply()
		w.target.TTLAttribute = "expires"
		time.Sleep(2 * time.Hour)
		w.remove("a")
		w.expectNoWork()
	})
}

func TestGoingFromIgnoreToErrorFailsThePlanAtDrift(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnDrift = load.DriftIgnore
		w.json(movedRow)
		w.apply()
		w.put(editedRow)
		w.OnDrift = load.DriftError
		w.planFails("~ id=m")
	})
}
