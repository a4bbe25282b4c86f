package session_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

func TestOnlyAResourceThatWasNotPlannedMayBeTainted(t *testing.T) {
	owner := session.Refreshed{Name: "orders", Deletes: true, Action: table.Create}
	adopter := session.Refreshed{Name: "orders", Action: table.CreateIfNotExists}
	user := session.Refreshed{Name: "orders", Action: table.None}
	for _, order := range [][]session.Refreshed{{owner, adopter, user}, {user, adopter, owner}} {
		var ledger session.Ledger
		for _, resource := range order {
			ledger.NoteRefresh(resource)
		}
		if prior := ledger.MaybeTainted("others"); prior != nil {
			t.Errorf("another name gives %+v", prior)
		}
		for _, next := range []session.Refreshed{owner, adopter} {
			if prior := ledger.MaybeTainted("orders"); prior == nil || prior.Deletes != next.Deletes {
				t.Errorf("got %+v, want %+v", prior, next)
			}
			if first, second := ledger.TakeRefreshed(next), ledger.TakeRefreshed(next); !first || second {
				t.Errorf("%+v was taken: %t, and then %t", next, first, second)
			}
		}
		if prior := ledger.MaybeTainted("orders"); prior != nil {
			t.Errorf("a mere user of the table gives %+v", prior)
		}
	}
}

func TestAPlanConflictsWithOthersAndNeverWithItself(t *testing.T) {
	var ledger session.Ledger
	creates := map[string]table.Use{"orders": {Stays: true, Action: table.Create, Arrives: true}}
	first, second := ledger.NewPlan(nil), ledger.NewPlan(nil)
	for range 2 {
		if _, err := ledger.SetUses(first, creates); err != nil {
			t.Fatal(err)
		}
	}
	if name, err := ledger.SetUses(second, creates); name != "orders" || err == nil {
		t.Errorf("got %q, %v", name, err)
	}
}
