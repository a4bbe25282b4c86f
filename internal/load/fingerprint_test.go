package load_test

import (
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/source"
)

func TestAPlanReadsTheInputOnlyIfItsRowsMayHaveChanged(t *testing.T) {
	for name, c := range map[string]struct {
		change func(w *world)
		reads  bool
	}{
		"nothing":          {func(*world) {}, false},
		"a policy":         {func(w *world) { w.OnRemove = load.RemoveKeep }, false},
		"the bytes":        {func(w *world) { w.csv("id,v", "a,1", "") }, true},
		"an argument":      {func(w *world) { w.declare("v", "string") }, true},
		"the table's TTL":  {func(w *world) { w.target.TTLAttribute = "expires" }, true},
		"the triggers":     {func(w *world) { w.recheck = true }, true},
		"an item":          {func(w *world) { w.remove("a") }, true},
		"the table itself": {func(w *world) { w.recreateTable() }, true},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, load.Insert, func(w *world) {
				w.csv("id,v", "a,1")
				w.apply()
				c.change(w)
				if read := w.plan().RowCount == 1; read != c.reads {
					w.Errorf("the plan has read the input: %t", read)
				}
			})
		})
	}
}

func TestAFilesExtensionIsPartOfTheInput(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		folder := w.TempDir()
		w.input.Files = []string{filepath.Join(folder, "*")}
		w.must(os.WriteFile(filepath.Join(folder, "a.csv"), []byte("id\na\n"), 0o600))
		w.apply()
		w.must(os.Rename(filepath.Join(folder, "a.csv"), filepath.Join(folder, "a.json")))
		w.planFails("not valid JSON")
	})
}

func TestALabelIsPartOfTheInput(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.input.LabelField = "id"
		for _, label := range []string{"a", "b"} {
			w.input.Items = []source.Literal{{InMap: true, MapKey: label, Value: item.Map(item.Item{{Name: "v", Value: item.Int(1)}})}}
			w.apply()
		}
		w.expect(`{"id":"b","v":1}`)
	})
}

func TestAnInputThatComesBackAfterAFailedApplyIsReadAgain(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		w.OnDrift = load.DriftIgnore
		w.numbered(0, 50, "x")
		w.apply()
		w.numbered(0, 50, "y")
		w.proxy.Set(faultproxy.Faults{Hook: faultproxy.AfterWrites(25, faultproxy.AccessDenied)})
		w.applyFails("25 of 50 rows landed")
		w.heal()
		w.numbered(0, 50, "x")
		w.apply()
		for id, it := range w.items() {
			if it.Get("v") != item.String("x") {
				w.Fatalf("item %s keeps the value of the failed apply", id)
			}
		}
	})
}

func TestBytesThatChangeBeforeTheyAreReadLeaveNoFingerprint(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		write := w.files()
		write("rows.csv", "id\na\n")
		applying := &command{world: w, ctx: w.Context()}
		l, err := applying.open(w.resource, nil)
		w.must(err)
		write("rows.csv", "id\nb\n")
		result, err := l.Apply(w.Context(), applying.targetOf(w.resource), nil, nil)
		w.must(err)
		w.state = (&state{options: w.Options}).with(result.Manifest)

		write("rows.csv", "id\na\n")
		w.apply()
		w.expect(rowA)
	})
}

func TestAnUnchangedLoadIsStillComparedWithANewOne(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.json(movedRow)
		w.apply()
		w.addLoad(load.Upsert).json(editedRow)
		w.planFails("two loads disagree about the item id=m")
	})
}
