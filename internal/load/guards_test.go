package load_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/load"
)

func TestRowsThatLeaveMayDeleteHalfOfTheItemsOrTwenty(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 1000, "x")
		w.apply()
		w.numbered(0, 51, "edited")
		w.applyFails("would delete 949 items", "`max_deletions` unset", "may delete 500 items", "- id=row51\n", "and 929 more", "`max_deletions = 949`")
		w.numbered(0, 499, "x")
		w.applyFails("would delete 501 items")
		w.expectCount(1000)
		w.numbered(0, 500, "x")
		w.apply()

		w.MaxDeletions = new(478)
		w.numbered(0, 22, "x")
		w.apply()
		w.MaxDeletions = nil
		w.numbered(0, 1, "x")
		w.applyFails("would delete 21 items")
		w.numbered(0, 2, "x")
		w.apply()
		w.expectCount(2)
	})
}

func TestEmptyItemsIsExemptOnlyFromTheDefaultLimit(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 100, "x")
		w.apply()
		w.noItems()
		w.MaxDeletions = new(99)
		w.applyFails("`max_deletions` is 99")
		w.MaxDeletions = nil
		w.apply()
		w.expect()
	})
}

func TestTheLimitHoldsForADeleteLoad(t *testing.T) {
	simulate(t, load.Delete, func(w *world) {
		w.put(`{"id":"row0"}`, `{"id":"row1"}`)
		w.numbered(0, 2, "x")
		w.MaxDeletions = new(1)
		w.applyFails("would delete 2 items")
		w.expectCount(2)
	})
}

func TestADestroyAndAReplacementGoByTheLimitInState(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 3, "x")
		w.MaxDeletions = new(2)
		w.apply()

		w.MaxDeletions, w.replace = new(3), true
		w.planFails("would delete 3 items", "is 2 in state")
		w.removed = true
		w.planFails("is 2 in state", "first apply")
		w.expectError(w.applyPlan(w.Context()), "is 2 in state")
		w.expectCount(3)
	})
}

func TestAPlanWithoutTheInputWarnsAndTheApplyHoldsToTheLimit(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 100, "x")
		w.apply()
		w.numbered(0, 1, "edited")
		w.unknown = true
		w.expectText(w.report(), "may delete up to 100 items", "more than 50")
		w.proxy.TakeCalls()
		w.applyFails("would delete 99 items")
		if calls := w.proxy.Calls(); calls.Written()+calls.Deleted() > 0 {
			w.Error("the apply has written before it stopped")
		}

		w.MaxDeletions = new(7)
		w.expectText(w.report(), "may delete up to 7 items")
		w.OnRemove = load.RemoveKeep
		w.expectNoText(w.report(), "may delete")
	})
}

func TestADeleteLoadWithoutItsInputWarns(t *testing.T) {
	simulate(t, load.Delete, func(w *world) {
		w.csv("id", "a")
		w.unknown = true
		w.expectText(w.report(), "may delete any number of items")
		w.apply()
		w.unknown, w.MaxDeletions = true, new(3)
		w.expectText(w.report(), "may delete up to 3 items")
	})
}

func TestKeysOfADeleteLoadThatAreInUseAgainAreAnnounced(t *testing.T) {
	simulate(t, load.Delete, func(w *world) {
		w.csv("id", "a", "b")
		w.apply()
		w.put(`{"id":"a","v":"in use again"}`)
		w.expectNoWork()
		w.recheck = true
		w.expectText(w.report(), "  - id=a   (the key is in use again)\n")
		if changes := w.planned.Changes; changes.Remove != 2 {
			w.Errorf("changes %+v", changes)
		}
		w.apply()
		w.expect()
	})
}

func TestARowThatLeavesUnderKeepIsForgotten(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnRemove = load.RemoveKeep
		w.csv("id", "a", "b")
		w.apply()
		w.csv("id", "a")
		applied := w.apply()
		w.expectText(applied.shown(), "forgets 1 row")
		w.destroy(load.DestroyAll)
		w.expect(`{"id":"b"}`)
	})
}

// files makes the input a folder of CSV files, and returns a function that writes one.
func (w *world) files() (write func(name, text string)) {
	folder := w.TempDir()
	w.input.Files = []string{filepath.Join(folder, "**", "*.csv")}
	return func(name, text string) {
		path := filepath.Join(folder, name)
		w.must(os.MkdirAll(filepath.Dir(path), 0o700))
		w.must(os.WriteFile(path, []byte(text), 0o600))
	}
}

func TestOnlyANewlyEmptiedFileBlocksDeletions(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		write := w.files()
		write("empty/part.csv", "id\n")
		write("one/part.csv", "id\na\nb\n")
		write("two/part.csv", "id\nc\n")
		w.apply()
		write("one/part.csv", "id\na\n")
		write("later/part.csv", "id\n")
		w.apply()
		write("two/part.csv", "id\n")
		w.applyFails(filepath.Join("two", "part.csv"), "would delete 1 item")
		write("empty/part.csv", "id\nd\n")
		w.applyFails(filepath.Join("two", "part.csv"))
		w.expect(`{"id":"a"}`, `{"id":"c"}`)
	})
}

func TestAnExportWithFewerFullPartsUnderNewNamesBlocksDeletions(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		write := w.files()
		write("1.csv", "id\na\n")
		write("2.csv", "id\nb\n")
		w.apply()
		write = w.files()
		write("3.csv", "id\na\n")
		write("4.csv", "id\n")
		w.applyFails("4.csv", "would delete 1 item")
		w.expectCount(2)
	})
}

func TestAFileThatChangesDuringTheApplyIsNotWritten(t *testing.T) {
	for name, c := range map[string]struct {
		changed  string
		rowsKept bool
	}{
		"a value":            {changed: "id,v\na,other\n"},
		"a key":              {changed: "id,v\nb,approved\n"},
		"a row that is gone": {changed: "id,v\n"},
		"a row that is kept": {changed: "id,v\na,other\n", rowsKept: true},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				write := w.files()
				write("rows.csv", "id,v\na,approved\n")
				w.put(`{"id":"theirs"}`)
				w.must(w.planAndKeep(w.Context()))
				applying := &command{world: w, ctx: w.Context()}
				if !c.rowsKept {
					applying.loads.KeepNoRows()
				}
				l, err := applying.open(w.resource, nil)
				w.must(err)
				w.onCall("Scan", func() { write("rows.csv", c.changed) })
				_, err = l.Apply(w.Context(), applying.targetOf(w.resource), nil, &w.planned.Summary)
				if c.rowsKept {
					w.must(err)
					w.expect(`{"id":"theirs"}`, `{"id":"a","v":"approved"}`)
				} else {
					w.expectError(err, "the input changed")
					w.expect(`{"id":"theirs"}`)
				}
			})
		})
	}
}

func TestAnApplyRefusesRowsThatItsPlanDidNotHave(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.csv("id,v", "a,approved")
		w.expectError(w.applyAfter(func() { w.csv("id,v", "a,other") }), "the input has changed since the plan")
		w.expect()
	})
}

func TestAnApplyRefusesATableThatItsPlanDidNotSee(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.csv("id", "a")
		w.apply()
		w.csv("id", "a", "b")
		w.expectError(w.applyAfter(w.recreateTable), "not the one that the plan was made for")
		w.expect()
	})
}

func TestNothingIsDeletedFromATableThatWasReplacedAfterTheRefresh(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.csv("id", "a", "b")
		w.apply()
		restore := w.forgetting()
		replaceTable := func() {
			w.recreateTable()
			w.put(`{"id":"a"}`, `{"id":"b"}`)
		}
		w.csv("id", "a")
		w.unknown = true
		w.must(w.applyAfter(replaceTable))
		w.expectCount(2)

		restore()
		w.removed = true
		w.must(w.applyPlan(w.Context()))
		w.expectCount(2)
	})
}

func TestAPlanPromisesNoLimitThatItDoesNotKnow(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 100, "x")
		w.apply()
		w.unknown, w.unread.LimitUnknown = true, true
		w.expectText(w.report(), "may delete up to 100 items")
		w.expectNoText(w.shown(), "stops")
		w.unread.ActionUnknown = true
		w.expectText(w.report(), "may delete any number of items")
	})
}

func TestADeleteLoadRunsAgainOnlyOnATableThatItsPlanSawReplaced(t *testing.T) {
	simulate(t, load.Delete, func(w *world) {
		restoreTable := func() {
			w.recreateTable()
			w.put(rowA)
		}
		w.json(rowA)
		w.apply()
		w.json(rowA, rowB)
		w.expectError(w.applyAfter(restoreTable), "not the one that the plan was made for")
		w.apply()
		w.expect(rowA)
	})
}

func TestAnInputOfEmptyFilesOnlyBlocksDeletions(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		write := w.files()
		write("empty.csv", "id\n")
		write("full.csv", "id\na\n")
		w.apply()
		w.input.Files[0] = strings.Replace(w.input.Files[0], "*.csv", "empty.csv", 1)
		w.applyFails("empty.csv", "would delete 1 item")
	})
}

func TestAnotherSetOfRowsDoesNotTakeThePlaceOfTheLoadsOwn(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(`{"users":[{"id":"a"}]}`)
		w.apply()
		for _, failure := range []string{`{"users":null,"messages":[{"id":"e-429"}]}`, `{"id":"request-1","error":{"code":429}}`} {
			w.json(failure)
			w.applyFails("another sheet or member", "would delete 1 item")
		}
		w.json(`{"people":[{"id":"a"},{"id":"b"}]}`)
		w.apply()
		w.json(`[{"id":"b"}]`)
		w.input.Select = "*"
		w.apply()
		w.expect(rowB)
	})
}
