package load_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/load"
)

// inParts starts a command in which an action of more than about 60 rows goes in parts, and reads its input twice.
func (w *world) inParts() *command {
	c := w.inMemory()
	c.loads.UsePartsOf(10)
	c.loads.KeepNoRows()
	return c
}

func (w *world) inMemory() *command { return &command{world: w, ctx: w.Context()} }

// invoke runs a load's configuration as an action.
func (c *command) invoke(r *resource) (load.Result, error) {
	l, err := c.open(r, nil)
	if err != nil {
		return load.Result{}, err
	}
	return l.ApplyOnce(c.ctx, c.targetOf(r))
}

func (c *command) mustInvoke(r *resource) load.Statistics {
	c.Helper()
	result, err := c.invoke(r)
	c.must(err)
	return result.Statistics
}

func (c *command) planAction(r *resource) (string, error) {
	l, err := c.open(r, nil)
	if err == nil {
		r.warnings, err = l.PlanOnce(c.ctx, c.targetOf(r))
	}
	return r.shown(), err
}

// randomAction configures the first load, and returns items for the table.
func (w *world) randomAction(random *rand.Rand) (items []string) {
	w.Action = load.Action(pick(random, "insert", "insert", "upsert", "update", "delete"))
	w.OnConflict, w.SkipBadRows, w.ShowKeys = load.OnConflict(pick(random, "error", "skip", "overwrite")), random.IntN(3) > 0, random.IntN(2) > 0
	w.InitialOnly = nil
	if w.Action == load.Upsert && random.IntN(2) > 0 {
		w.InitialOnly = []string{"w"}
	}
	badShare, itemShare, editedShare := random.IntN(2)*5, random.IntN(3)*50, random.IntN(2)*20
	lines := []string{"id,v,w"}
	for _, i := range random.Perm(100 + random.IntN(100)) {
		line := fmt.Sprintf("row%d,x,%s", i, pick(random, "", "y"))
		lines = append(lines, line)
		if random.IntN(100) < badShare {
			lines = append(lines, pick(random, line, line+"\n"+line, ",no,key", line+",ragged"))
		}
		members := map[bool]string{true: `"v":"x"`, false: `"v":"x","w":"y"`}[strings.HasSuffix(line, ",")]
		if random.IntN(100) < editedShare {
			members = pick(random, `"v":"theirs"`, `"v":1`, `"v":"x","w":"theirs"`)
		}
		if random.IntN(100) < itemShare {
			items = append(items, fmt.Sprintf(`{"id":"row%d",%s}`, i, members))
		}
	}
	for i := range []int{0, 3, 400}[random.IntN(3)] {
		items = append(items, fmt.Sprintf(`{"id":"other%d"}`, i))
	}
	w.csv(lines...)
	return items
}

// Parts may list other rows first.
var listedRows = regexp.MustCompile(`\n  - content.*`)

func TestAnActionInPartsDoesWhatItDoesInMemory(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		for seed := range uint64(60) {
			items := w.randomAction(rand.New(rand.NewPCG(seed, 0)))
			run := func(start func() *command) string {
				w.recreateTable()
				w.put(items...)
				report, planErr := start().planAction(w.resource)
				w.db.TakeStats()
				result, err := start().invoke(w.resource)
				stats := result.Statistics
				stats.Elapsed = 0
				return listedRows.ReplaceAllString(fmt.Sprintf("%s\n%v\n%v\n%+v\n%v\n%d calls of PutItem",
					report, planErr, err, stats, result.Warnings, w.db.TakeStats().Calls["PutItem"]), "")
			}
			want, wantItems := run(w.inMemory), w.items()
			if got := run(w.inParts); got != want {
				w.Fatalf("seed %d gives:\n%s\n\nwant:\n%s", seed, got, want)
			}
			w.expectItems(wantItems)
		}
	})
}

func TestAnActionInPartsResumesWithOneScanAndInBatches(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 1000, "x")
		w.proxy.Set(faultproxy.Faults{Hook: faultproxy.AfterWrites(300, faultproxy.KeyDisabled)})
		_, err := w.inParts().invoke(w.resource)
		landed := len(w.items())
		w.expectError(err, fmt.Sprintf("%d of 1,000 rows landed", landed), "Still to do:\n\n  - id=row")

		w.heal()
		w.db.TakeStats()
		stats, cost := w.inParts().mustInvoke(w.resource), w.db.TakeStats()
		w.expectCount(1000)
		if stats.Unchanged != landed || cost.Written != 1000-landed || cost.ReadUnits > 20 || cost.Calls["PutItem"] > 0 {
			w.Errorf("after %d rows, the second run has %+v, and costs %+v", landed, stats, cost)
		}
	})
}

func TestAnActionInPartsKeepsToItsCeiling(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 100, strings.Repeat("x", 20_000))
		w.UnitsPerSecond = 10
		stats := w.inParts().mustInvoke(w.resource)
		w.expectCount(100)
		if rate := stats.WriteUnits / stats.Elapsed.Seconds(); rate > 1.02*w.UnitsPerSecond {
			w.Errorf("the action has used %.2f units a second", rate)
		}
	})
}

func TestAnActionInPartsFindsItsItemsWithoutAScan(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.fail(faultproxy.AccessDenied, "Scan")
		w.put(`{"id":"row77","v":"theirs"}`)
		w.numbered(0, 100, "x")
		_, err := w.inParts().invoke(w.resource)
		w.expectError(err, "content:79: id=row77", "nothing was written")
		w.expect(`{"id":"row77","v":"theirs"}`)
	})
}

func TestAnActionInPartsCountsEveryRowAgainstItsLimit(t *testing.T) {
	simulate(t, load.Delete, func(w *world) {
		w.put(`{"id":"row1"}`)
		w.numbered(0, 25_000, "x")
		inParts := func() *command {
			c := w.inMemory()
			c.loads.UsePartsOf(2000)
			return c
		}
		report, err := inParts().planAction(w.resource)
		w.must(err)
		w.expectText(report, "- id=row1", "more rows to delete", "of 25,000 rows")
		// The report lists one row, and leaves out those of its sample that have no item.
		counts := regexp.MustCompile(`(?s)and (\S+) more rows to delete.* (\S+) to delete:`).FindStringSubmatch(strings.ReplaceAll(report, ",", ""))
		if more, _ := strconv.Atoi(counts[1]); fmt.Sprint(more+1) != counts[2] {
			w.Errorf("the counts do not add up:\n%s", report)
		}

		w.MaxDeletions = new(24_999)
		_, err = inParts().invoke(w.resource)
		w.expectError(err, "would delete 25,000 items", "- id=row0\n  - id=row1\n", "and 24,980 more")
		w.expectCount(1)
	})
}

func TestAnActionInPartsEstimatesTheDeletionOfLongKeysAsInMemory(t *testing.T) {
	simulate(t, load.Delete, func(w *world) {
		lines := []string{"id"}
		for i := range 100 {
			lines = append(lines, fmt.Sprintf("%01500d", i))
			w.put(fmt.Sprintf(`{"id":"%01500d"}`, i))
		}
		w.csv(lines...)
		want, err := w.inMemory().planAction(w.resource)
		w.must(err)
		got, err := w.inParts().planAction(w.resource)
		w.must(err)
		if got != want {
			w.Errorf("got:\n%s\n\nwant:\n%s", got, want)
		}
	})
}

func TestAnActionInPartsCountsTheRowsOfOneKey(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.csv("id,v", "b,1", strings.Repeat("a,1\n", 500))
		_, err := w.inParts().invoke(w.resource)
		w.expectError(err, "content:3: duplicate key id=a, also at content:4 and content:5 and content:6 and content:7 and 495 more rows")
		w.expect()

		w.SkipBadRows = true
		if stats := w.inParts().mustInvoke(w.resource); stats.Rejected != 500 {
			w.Errorf("the action has %+v", stats)
		}
		w.expect(`{"id":"b","v":"1"}`)
	})
}

func TestADestroySparesTheItemsThatAnActionInPartsHasRowsFor(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.numbered(0, 100, "x")
		w.apply()
		action := w.addLoad(load.Insert)
		action.OnConflict = load.ConflictSkip
		action.numbered(10, 100, "x")
		*action.input.Content += "\nrow0,different"

		c := w.inParts()
		c.mustInvoke(action)
		w.must(c.destroy(w.resource, &w.state))
		w.expectCount(90)
		if _, stays := w.items()["row0"]; stays {
			w.Error("the destroy has spared an item that the action skipped")
		}
	})
}

func TestAnActionInPartsWritesOverAnItemThatItTakesOver(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.put(`{"id":"theirs"}`)
		w.csv("id,v", "kept,old", "row5,old")
		w.apply()
		w.csv("id,v", "kept,old")
		action := w.addLoad(load.Insert)
		action.numbered(0, 100, "new")

		c := w.inParts()
		_, err := c.planLoad(w.resource, w.state)
		w.must(err)
		c.mustInvoke(action)
		w.expectCount(102)
		if got := w.items()["row5"].Get("v").Text(); got != "new" {
			w.Errorf("the item has %q", got)
		}
	})
}

func TestThePlanOfAnActionInPartsListsAGoodRowAmongManyBadOnes(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.put(`{"id":"theirs"}`)
		w.SkipBadRows = true
		w.numbered(0, 15_000, "x")
		*w.input.Content += strings.TrimPrefix(*w.input.Content, "id,v") + "\nz,x"
		c := w.inMemory()
		c.loads.UsePartsOf(2000)
		report, err := c.planAction(w.resource)
		w.must(err)
		w.expectText(report, "+ id=z", "1 to add")
	})
}

func TestALoadMayUndoAnActionThatRanBeforeIt(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.put(`{"id":"a","v":"old"}`)
		action := w.addLoad(load.Delete)
		action.OnDrift, action.untargeted = "", true
		action.csv("id", "a")
		w.csv("id,v", "a,new")
		w.plan()

		c := w.inMemory()
		c.mustInvoke(action)
		w.must(c.apply(w.resource))
		w.expect(`{"id":"a","v":"new"}`)
	})
}

func TestOnlyAnActionInPartsNeedsATemporaryFolder(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	simulateAlone(t, load.Insert, func(w *world) {
		w.numbered(0, 100, "x")
		_, err := w.inParts().invoke(w.resource)
		w.expectError(err, "set TMPDIR")
		w.expect()

		w.inMemory().mustInvoke(w.resource)
		w.expectCount(100)
	})
}
