package load_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

func (w *world) declare(name, expression string) {
	w.Helper()
	parsed, err := schema.Parse(expression)
	w.must(err)
	w.input.Schema = map[string]schema.Type{name: parsed}
}

func TestRowsAreTrackedByKeyAndReplacedWhole(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(`{"id":"a","x":1,"y":2}`, `{"id":"b"}`, `{"id":"c"}`)
		w.apply()
		w.json(`{"id":"c"}`, `{"id":"a","x":1,"y":2}`)
		if stats := w.apply().Statistics; stats.Written != 0 || stats.Deleted != 1 {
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
		_, err := w.tryApply(w.Context())
		if w.expectError(err, "and more"); strings.Count(err.Error(), "content:") != 20 {
			w.Error(err)
		}
		w.SkipBadRows = true
		if result := w.apply(); len(result.Errors) != 100 || result.Statistics.Rejected != 150 {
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

func TestOnlyANewlyEmptiedFileBlocksDeletions(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		folder := w.TempDir()
		write := func(name, text string) { w.must(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600)) }
		w.input.Files = []string{filepath.Join(folder, "*.csv")}
		write("empty.csv", "id\n")
		write("one.csv", "id\na\nb\n")
		write("two.csv", "id\nc\n")
		w.apply()
		write("one.csv", "id\na\n")
		w.apply()
		write("two.csv", "id\n")
		w.applyFails("two.csv", "would delete 1 item")
		w.expect(`{"id":"a"}`, `{"id":"c"}`)

		w.input = source.Input{Items: []source.Literal{}}
		w.apply()
		w.expect()
	})
}

func TestAFileThatChangesDuringTheApplyIsNotWritten(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		path := filepath.Join(w.TempDir(), "rows.csv")
		w.input.Files = []string{path}
		w.must(os.WriteFile(path, []byte("id,v\na,approved\n"), 0o600))
		w.proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
			if call.Operation == "Scan" {
				_ = os.WriteFile(path, []byte("id,v\na,other\n"), 0o600)
			}
			return faultproxy.None
		}})
		w.applyFails("the input changed")
		w.expect()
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
		w.destroy(load.DeleteCreated)
		w.expect(`{"id":"a","keep":1,"v":1}`, `{"id":"b","v":2}`)
		w.destroy(load.DeleteAll)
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

		w.InitialOnly = []string{"id"}
		w.applyFails("`initial_only` names \"id\"")
	})
}

func TestIgnoredDriftSparesOnlyWhatSomeoneChanged(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.RepairDrift = false
		w.json(`{"id":"a","x":1,"y":1}`, `{"id":"b","x":1}`)
		w.apply()
		w.put(`{"id":"b","x":1,"added":"by the application"}`)
		w.json(`{"id":"a","x":2}`, `{"id":"b","x":2}`)
		w.apply()
		w.destroy(load.DeleteCreated)
		w.expect(`{"id":"b","x":2,"added":"by the application"}`)
	})
}

func TestAConditionalInsertHoldsAgainstAConcurrentWriter(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.Batch = false
		w.proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
			if call.Operation == "PutItem" {
				w.put(`{"id":"a","v":"theirs"}`)
			}
			return faultproxy.None
		}})
		w.json(`{"id":"a","v":"ours"}`)
		w.applyFails("id=a", "on_conflict")
		w.expect(`{"id":"a","v":"theirs"}`)
	})
}

func TestAnOverwriteThatNeverLandedGivesNoRightToDelete(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnConflict = load.ConflictOverwrite
		w.json(`{"id":"a"}`)
		w.apply()
		w.put(`{"id":"b","v":"theirs"}`)
		w.json(`{"id":"a"}`, `{"id":"b"}`)
		w.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.InternalError, "BatchWriteItem")})
		w.applyFails("no progress", "0 of 1 row landed", "id=b")

		w.proxy.Set(faultproxy.Faults{})
		w.json(`{"id":"a"}`)
		w.apply()
		w.expect(`{"id":"a"}`, `{"id":"b","v":"theirs"}`)
	})
}

func TestAnEditedRowPassesToALoadThatRunsFirst(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.json(`{"id":"a","v":1}`, `{"id":"b"}`)
		w.apply()

		var run load.Run
		w.json(`{"id":"a","v":2}`)
		successor, done := w.open(&run), make(chan *load.Result)
		go func() {
			result, err := successor.Apply(w.Context(), w.api, nil)
			if err != nil {
				w.Error(err)
			}
			done <- result
		}()
		time.Sleep(500 * time.Millisecond)
		_, err := w.manifest().Destroy(w.Context(), w.api, &run, w.Options, load.DeleteCreated, &load.Progress{})
		w.must(err)
		w.save((<-done).Manifest)
		w.expect(`{"id":"a","v":2}`)
		w.destroy(load.DeleteCreated)
		w.expect()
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
				w.destroy(load.DeleteCreated)
				w.expect(afterDestroy...)
			})
		})
	}
}

func TestAnItemGoneByItsTTLIsNoDrift(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.api = testenv.InProcessClient(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			if strings.HasSuffix(request.Header.Get("X-Amz-Target"), "DescribeTimeToLive") {
				_, _ = fmt.Fprint(reply, `{"TimeToLiveDescription":{"TimeToLiveStatus":"ENABLED","AttributeName":"expires"}}`)
			} else {
				w.db.ServeHTTP(reply, request)
			}
		}))
		row := func(id string, life time.Duration) string {
			return fmt.Sprintf(`{"id":%q,"expires":%d}`, id, time.Now().Add(life).Unix())
		}
		rows := []string{row("short", time.Hour), row("long", 100*time.Hour), `{"id":"never","expires":0}`}
		w.json(rows...)
		w.apply()
		time.Sleep(2 * time.Hour)
		for id := range w.items() {
			w.remove(id)
		}
		w.apply()
		w.expect(rows[1:]...)
	})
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
				var run load.Run
				w.json(base)
				_, err := w.tryPlan(&run)
				w.must(err)
				w.Action = c.second
				w.json(c.row)
				if _, err = w.tryPlan(&run); c.fight {
					w.expectError(err, "id=a", `on_drift = "ignore"`)
				} else {
					w.must(err)
				}
			})
		})
	}
}

func TestADeleteThatAnEarlierLoadWouldUndoWarns(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		var run load.Run
		w.json(`{"id":"a"}`)
		_, err := w.tryPlan(&run)
		w.must(err)
		w.Action, w.RepairDrift = load.Delete, false
		plan, err := w.tryPlan(&run)
		if w.must(err); !strings.Contains(fmt.Sprint(plan.Warnings), "One load will undo another") {
			w.Errorf("warnings %q", plan.Warnings)
		}
	})
}
