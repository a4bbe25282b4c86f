package load_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
)

func TestRowsAreTrackedByKeyAndReplacedWhole(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(`{"id":"a","x":1,"y":2}`, `{"id":"b"}`, `{"id":"c"}`)
		w.apply()
		w.json(`{"id":"c"}`, `{"id":"a","x":1,"y":2}`)
		if stats := w.apply().result.Statistics; stats.Written != 0 || stats.Deleted != 1 {
			w.Errorf("statistics %+v", stats)
		}
		w.json(`{"id":"c"}`, `{"id":"a","x":1}`)
		w.apply()
		w.expect(`{"id":"a","x":1}`, `{"id":"c"}`)
	})
}

func TestARepeatedKeyIsOneErrorThatNamesBothLines(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		lines := []string{"id,v", "a,1"}
		for i := range 30 {
			lines = append(lines, fmt.Sprint(i, ",x"))
		}
		w.csv(append(lines, "a,2")...)
		w.applyFails("content:2: duplicate key id=a, also at content:33")
		w.expect()
	})
}

func TestAnErrorListsTwentyBadRowsAndErrorsKeepsAHundred(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.csv("id,v" + strings.Repeat("\n,x", 150))
		err := w.tryApply(w.Context())
		w.expectError(err, "and 130 more")
		if strings.Count(err.Error(), "content:") != 20 {
			w.Error(err)
		}
		w.SkipBadRows = true
		if result := w.apply().result; len(result.Errors) != 100 || result.Statistics.Rejected != 150 {
			w.Errorf("%d errors, statistics %+v", len(result.Errors), result.Statistics)
		}
	})
}

func TestABadRowNeverCausesADeletion(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.SkipBadRows = true
		w.declare("n", "number")
		w.csv("id,n", "a,1", "b,2", "c,3")
		w.apply()

		w.csv("id,n", "a,oops", ",2", "d,4")
		w.apply()
		w.expect(`{"id":"a","n":1}`, `{"id":"b","n":2}`, `{"id":"c","n":3}`, `{"id":"d","n":4}`)
		if warnings := w.plan().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0].Summary, "Not deleting 2 items") {
			w.Errorf("warnings %q", warnings)
		}

		w.csv("id,n", "a,oops", "b,2", "d,4")
		w.apply()
		w.expect(`{"id":"a","n":1}`, `{"id":"b","n":2}`, `{"id":"d","n":4}`)
	})
}

func TestUpdateNeverCreatesAndTriesAgainWhenTheItemAppears(t *testing.T) {
	simulate(t, load.Update, func(w *world) {
		w.put(`{"id":"a","keep":1}`)
		w.json(`{"id":"a","v":1}`, `{"id":"b","v":2}`)
		w.applyFails("content:2: id=b", "never creates")
		w.expect(`{"id":"a","keep":1}`)

		w.SkipBadRows = true
		w.apply()
		w.expect(`{"id":"a","keep":1,"v":1}`)
		w.put(`{"id":"b"}`)
		w.apply()
		w.json(`{"id":"b"}`)
		w.apply()
		restore := w.forgetting()
		w.destroy(load.DestroyCreated)
		w.expect(`{"id":"a","keep":1,"v":1}`, `{"id":"b","v":2}`)
		restore()
		w.destroy(load.DestroyAll)
		w.expect(`{"id":"a","keep":1,"v":1}`)
	})
}

func TestUndeclaredTextDoesNotReplaceAnotherType(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.put(`{"id":"a","price":1}`)
		w.csv("id,price", "a,2")
		w.applyFails(`"price" is text here but a number in the table`, "`schema`")
		w.declare("price", "string")
		w.apply()
		w.expect(`{"id":"a","price":"2"}`)
	})
}

func TestWideRowsAndOddNamesUpdate(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		rows := []string{`{"id":"odd","a.b":1,"a-b":2,"ab":3,"status":4,"#0":5,":0 = x":6}`}
		for _, width := range []int{150, 500} {
			row := fmt.Sprintf(`{"id":"%d"`, width)
			for i := range width {
				row += fmt.Sprintf(`,"column %d":%d`, i, i)
				w.InitialOnly = append(w.InitialOnly, fmt.Sprint("column ", i))
			}
			rows = append(rows, row+"}")
		}
		for i := range bulk.MaxRemovals {
			w.RemoveAttributes = append(w.RemoveAttributes, fmt.Sprint("gone ", i))
		}
		w.proxy.Set(faultproxy.Faults{ServerError: 0.3})
		w.json(rows...)
		w.apply()
		w.expect(rows...)
	})
}

func TestInitialOnlyAttributesAreSetWhenAbsentAndNeverCompared(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.InitialOnly = []string{"enabled", "owner"}
		w.put(`{"id":"b","enabled":false}`)
		w.json(`{"id":"a","v":1,"enabled":true}`, `{"id":"b","v":1,"enabled":true}`)
		w.apply()
		w.put(`{"id":"a","v":1,"enabled":"operator"}`)
		w.json(`{"id":"a","v":1,"enabled":false}`, `{"id":"b","v":1,"enabled":true}`)
		w.expectNoWork()

		w.json(`{"id":"a","v":2,"enabled":true}`, `{"id":"b","v":1,"enabled":true,"owner":"new"}`)
		w.apply()
		w.expect(`{"id":"a","v":2,"enabled":"operator"}`, `{"id":"b","v":1,"enabled":false,"owner":"new"}`)

		w.input.RenameFields = map[string]string{"enabled": "on"}
		for _, nearMiss := range []string{"Owner", "enabled", "v.part"} {
			w.InitialOnly = []string{nearMiss}
			w.planFails("but the rows set the whole attribute")
		}
		w.InitialOnly = []string{"id"}
		w.applyFails("`initial_only` names \"id\"")
	})
}

func TestABackFillSetsOnlyWhatIsAbsentAndRemovesWhatItIsToldTo(t *testing.T) {
	simulate(t, load.Update, func(w *world) {
		w.InitialOnly, w.RemoveAttributes = []string{"tier"}, []string{"old.name", "status"}
		w.put(`{"id":"a","status":1,"keep":1}`, `{"id":"b","tier":"gold","old.name":1}`, `{"id":"c","status":1}`, `{"id":"other","status":1}`)
		w.json(`{"id":"a","tier":"basic"}`, `{"id":"b","tier":"basic"}`, `{"id":"c"}`)
		w.expectText(w.report(), "~ id=a   status: removed, tier: added", "~ id=b   old.name: removed ")
		w.apply()
		want := []string{`{"id":"a","tier":"basic","keep":1}`, `{"id":"b","tier":"gold"}`, `{"id":"c"}`, `{"id":"other","status":1}`}
		w.expect(want...)

		w.put(`{"id":"c","status":2}`)
		w.expectText(w.report(), "~ id=c   status: removed   (changed outside Terraform)")
		w.apply()
		w.expect(want...)

		w.json(`{"id":"a","status":1}`)
		w.planFails(`content:1: the row sets "status"`)
		w.RemoveAttributes = []string{"id"}
		w.planFails("`remove_attributes` names \"id\"")
	})
}

func TestARowThatIsNeverTakenIsNamed(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		lines := []string{"id"}
		for i := range 100 {
			lines = append(lines, fmt.Sprint("row", i))
		}
		w.csv(lines...)
		w.proxy.Set(faultproxy.Faults{HandBack: 5, NeverTake: []item.Item{testenv.Item(w, `{"id":"row42"}`)}})
		w.applyFails("99 of 100 rows landed", "- id=row42")
	})
}

func TestChangingTheAction(t *testing.T) {
	const theirs, created = `{"id":"theirs","v":1,"more":1}`, `{"id":"created","v":1}`
	for action, afterDestroy := range map[load.Action][]string{load.Update: {theirs, created}, load.Insert: {theirs}, load.Delete: {created}} {
		t.Run(string(action), func(t *testing.T) {
			simulate(t, load.Upsert, func(w *world) {
				w.put(`{"id":"theirs","more":1}`)
				w.json(`{"id":"theirs","v":1}`, created)
				w.apply()
				w.Action, w.OnConflict = action, load.ConflictSkip
				if action == load.Delete {
					w.json(`{"id":"theirs"}`)
				}
				w.apply()
				w.destroy(load.DestroyCreated)
				w.expect(afterDestroy...)
			})
		})
	}
}

func TestColumnsGiveEachStoredType(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(`{"id":"a","mixed":1,"sparse":null,"none":null}`, `{"id":"b","mixed":"x","sparse":[]}`)
		want := map[string]string{"id": "string", "mixed": "string or number", "sparse": "list", "none": "null"}
		if got := w.plan().Columns; !maps.Equal(got, want) {
			w.Errorf("columns %v", got)
		}
	})
}

func TestColumnsAreBoundedAndHaveEachNameOnceAsTerraformSpellsIt(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		rows := []string{`{"id":"a","caf\u00e9":1}`, `{"id":"b","cafe\u0301":"x"}`}
		for i := range 500 {
			rows = append(rows, fmt.Sprintf(`{"id":"%d","own %[1]d":true}`, i))
		}
		w.json(rows...)
		columns := w.plan().Columns
		if len(columns) != 200 || columns["id"] != "string" || columns["caf\u00e9"] != "string or number" {
			w.Errorf("%d columns: %v", len(columns), columns)
		}
	})
}

func TestTheDigestIsOfTheRows(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.csv("id,v", "a,1", "b,2")
		digest := w.plan().SourceDigest
		w.csv("v,id\r", "2,b\r", "1,a\r")
		if w.plan().SourceDigest != digest {
			w.Error("order and line ends change the digest")
		}
		w.csv("id,v", "a,2", "b,1")
		if w.plan().SourceDigest == digest {
			w.Error("other rows have the same digest")
		}
	})
}

func TestAnotherBadRowIsWork(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.SkipBadRows = true
		w.declare("n", "number")
		w.csv("id,n", "a,1")
		w.apply()
		w.csv("id,n", "a,1", "b,oops")
		applied := w.apply()
		w.expectText(applied.shown(), "Skipping 1 bad row", "content:3")
		if applied.result.Statistics.Rejected != 1 {
			w.Errorf("statistics %+v", applied.result.Statistics)
		}
	})
}
