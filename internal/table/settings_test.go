package table_test

import (
	"reflect"
	"slices"
	"testing"

	"terraform-provider-dynamodb/internal/table"
)

// TestEveryFieldOfSpecIsHandledEverywhere fails for a new field until it has a sample
// here, and until each function that lists the settings knows it.
func TestEveryFieldOfSpecIsHandledEverywhere(t *testing.T) {
	t.Parallel()
	samples := loaded
	samples.Capacity, samples.ManagedKey, samples.Replicas = table.Units{Read: 1, Write: 2}, new(true), inIreland
	for _, field := range reflect.VisibleFields(reflect.TypeFor[table.Spec]()) {
		if field.Anonymous || slices.Contains([]string{"Name", "Keys", "Local"}, field.Name) { // These three never change in place.
			continue
		}
		t.Run(field.Name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			plain := f.named(table.Spec{})
			want := plain
			reflect.ValueOf(&want).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(samples).FieldByIndex(field.Index))
			if want.Equal(plain) {
				t.Fatal("the field has no sample, or Equal does not compare it")
			}
			expectShown := func(how string) table.Spec {
				t.Helper()
				observed, err := table.Observe(t.Context(), f.api, f.describe(), want)
				f.must(err)
				all, err := table.ObserveAll(t.Context(), f.api, f.describe())
				f.must(err)
				if !observed.Equal(want) || !all.Narrow(want).Equal(want) || !all.Narrow(plain).Equal(plain) {
					t.Fatalf("after %s, Observe gives %+v, and ObserveAll %+v", how, observed, all)
				}
				return all
			}
			f.existing(want)
			expectShown("a creation")
			f = newFixture(t)
			plain.Name, want.Name = f.Name, f.Name
			f.existing(plain)
			f.must(f.converge(plain, want))
			all := expectShown("an update")
			if field.Name == "Warm" { // It never falls, so it is neither reset nor missed.
				return
			}
			if all.LeftOut(plain) == nil || !table.Reached(t.Context(), f.api, plain, want).Equal(want) {
				t.Error("LeftOut or Reached does not know the field")
			}
			f.layer.PassHours()
			f.must(f.converge(want, plain))
			if observed, _ := table.Observe(t.Context(), f.api, f.describe(), want); observed.Equal(want) {
				t.Error("removing the declaration does not reset the setting")
			}
		})
	}
}
