package table_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

var keyedBySKU = item.KeySchema{Partition: text("sku")}

// transition builds a replacement of a resource that deletes its full table "old", from words that each change one fact.
func transition(t *testing.T, action table.Action, facts string) table.Transition {
	t.Helper()
	byID := table.Spec{Keys: keyedByID}
	full := table.Sighting{Exists: true, Identity: "1", Settings: byID, HasItems: true}
	old := &table.Prior{Name: "old", Identity: "1", Deletes: true, Fixed: byID}
	successor := &table.Successor{Want: table.Spec{Name: "old", Keys: keyedByID}, Action: action}
	c := table.Transition{Old: old, New: successor, OldTable: full, NewTable: full}
	changes := map[string]func(){
		"destroy":        func() { c.New = nil },
		"fresh":          func() { c.Old = nil },
		"presumed":       func() { c.Presumed = true },
		"kept-in-state":  func() { old.Deletes = false },
		"unfinished":     func() { old.Unfinished = true },
		"keep":           func() { successor.Keeps = true },
		"imports":        func() { successor.Filled = true },
		"other-keys":     func() { successor.Want.Keys = keyedBySKU },
		"renamed":        func() { successor.Want.Name = "new" },
		"name-unknown":   func() { successor.Want.Name = "" },
		"old-empty":      func() { c.OldTable.HasItems = false },
		"old-missing":    func() { c.OldTable = table.Sighting{} },
		"old-unseen":     func() { c.OldTable = table.Sighting{Err: errors.New("denied")} },
		"old-re-created": func() { c.OldTable.Identity = "2" },
		"old-protected":  func() { c.OldTable.Settings.Protection = new(true) },
		"replicated":     func() { c.OldTable.Settings.Replicas, c.NewTable.Settings.Replicas = inIreland, inIreland },
		"old-declares":   func() { old.Replicas = inIreland },
		"new-declares":   func() { successor.Want.Replicas = inIreland },
		"new-missing":    func() { c.NewTable = table.Sighting{} },
		"new-unseen":     func() { c.NewTable = table.Sighting{Err: errors.New("denied")} },
		"new-protected":  func() { c.NewTable.Settings.Protection = new(true) },
	}
	for fact := range strings.FieldsSeq(facts) {
		changes[fact]()
	}
	return c
}

func TestDecide(t *testing.T) {
	const (
		create, adopt, none = table.Create, table.CreateIfNotExists, table.None
		reset, mustReset    = table.DropIfExistsAndCreate, table.DropAndCreate
		lateKeep, protected = "still true in state", "deletion protection"
	)
	for _, c := range []struct {
		action                 table.Action
		facts, result, refusal string
	}{
		{create, "destroy", "drop old", ""},
		{create, "destroy kept-in-state", "", ""},
		{create, "destroy old-missing", "", ""},
		{create, "destroy old-re-created", "", ""},
		{create, "destroy old-unseen", "drop old", ""},
		{create, "destroy old-protected", "", protected},

		{create, "destroy replicated", "", "in eu-west-1"},
		{create, "destroy replicated old-declares", "drop old", ""},
		{create, "replicated new-declares", "", "in eu-west-1"},
		{mustReset, "fresh replicated", "", "in eu-west-1"},
		{mustReset, "fresh replicated new-declares", "drop old", ""},

		{create, "fresh", "", ""},
		{create, "fresh keep", "spare", ""},
		{reset, "fresh", "drop old", ""},
		{reset, "fresh keep", "drop old spare", ""},
		{reset, "fresh new-missing", "", ""},
		{reset, "fresh name-unknown", "", ""},
		{reset, "fresh new-protected", "", protected},
		{mustReset, "keep", "drop old", ""},
		{mustReset, "kept-in-state", "drop old", ""},

		{none, "presumed keep", "spare", ""},
		{create, "keep", "", lateKeep},
		{adopt, "keep", "", lateKeep},
		{none, "keep", "", lateKeep},
		{adopt, "keep old-unseen", "", lateKeep},
		{adopt, "keep old-re-created", "spare", ""},
		{adopt, "keep presumed", "", "terraform untaint"},
		{reset, "keep renamed", "", lateKeep},
		{create, "keep presumed old-empty", "", lateKeep},
		{create, "keep presumed unfinished", "", lateKeep},
		{create, "keep presumed unfinished old-unseen", "", lateKeep},
		{create, "keep unfinished old-empty", "", lateKeep},
		{create, "keep presumed unfinished old-empty", "drop old", ""},
		{adopt, "keep presumed unfinished imports", "maybe old", ""},

		{create, "renamed", "", "already exists"},
		{create, "renamed kept-in-state", "", "already exists"},
		{create, "renamed new-missing", "drop old", ""},
		{create, "renamed new-unseen", "drop old", ""},
		{mustReset, "name-unknown new-missing", "drop old", ""},
		{adopt, "renamed", "drop old", ""},
		{adopt, "renamed other-keys", "", `key is "id"`},
		{none, "renamed other-keys", "", `key is "id"`},
		{none, "renamed new-missing", "", "creates nothing"},
		{none, "renamed new-missing kept-in-state keep", "spare", ""},
		{mustReset, "renamed new-missing", "", "drops one first"},
		{mustReset, "renamed", "drop old drop new", ""},
		{reset, "renamed kept-in-state keep", "drop new spare", ""},

		{none, "", "", "creates no other"},
		{create, "", "drop old", ""},
		{adopt, "", "drop old", ""},
		{create, "presumed", "drop old", ""},
		{adopt, "presumed", "maybe old", ""},
		{adopt, "presumed old-protected", "maybe old", ""},
		{create, "kept-in-state", "", "in the new one's way"},
		{adopt, "kept-in-state other-keys", "", "in the new one's way"},
		{adopt, "kept-in-state", "", ""},
		{none, "kept-in-state", "", ""},
	} {
		verdict := transition(t, c.action, c.facts).Decide()
		var result []string
		for _, loss := range verdict.Losses {
			result = append(result, map[bool]string{false: "drop", true: "maybe"}[loss.Uncertain], loss.Name)
		}
		if verdict.SparesOld && verdict.Refusal == nil {
			result = append(result, "spare")
		}
		if strings.Join(result, " ") != c.result || !says(verdict.Refusal, c.refusal) {
			t.Errorf("%s, %s: got %q, %v; want %q, %q", c.action, c.facts, result, verdict.Refusal, c.result, c.refusal)
		}
	}
}

// says reports whether err has the text, or is nil if the text is empty.
func says(err error, text string) bool {
	if err == nil {
		return text == ""
	}
	return text != "" && strings.Contains(err.Error(), text)
}

func TestConflictInEitherOrder(t *testing.T) {
	var (
		absent    = table.Use{}
		creator   = table.Use{Stays: true, Action: table.CreateIfNotExists, Arrives: true}
		owner     = table.Use{Stays: true, Action: table.Create, Deletes: true}
		adopter   = table.Use{Stays: true, Action: table.CreateIfNotExists}
		user      = table.Use{Stays: true, Action: table.None}
		newUser   = table.Use{Stays: true, Action: table.None, Arrives: true}
		undecided = table.Use{Stays: true, Arrives: true}
		keeper    = table.Use{Stays: true, Action: table.None, Keeps: true}
		leaver    = table.Use{Drops: true}
		exKeeper  = table.Use{Keeps: true}
		replaced  = table.Use{Stays: true, Action: table.Create, Arrives: true, Deletes: true, Drops: true}
		resetter  = table.Use{Stays: true, Action: table.DropAndCreate, Arrives: true, Keeps: true, Drops: true}
	)
	for _, c := range []struct {
		a, b    table.Use
		refusal string
	}{
		{creator, creator, "both create"}, {creator, owner, "both create"}, {replaced, adopter, "both create"}, {resetter, owner, "both create"},
		{owner, owner, "both drop"},
		{leaver, keeper, "another says"}, {replaced, keeper, "another says"}, {resetter, keeper, "another says"},
		{leaver, exKeeper, "destroyed with it"}, {resetter, exKeeper, ""},
		{leaver, adopter, "still names"}, {leaver, user, "still names"}, {leaver, creator, "still names"},
		{owner, adopter, ""}, {owner, keeper, ""}, {creator, newUser, ""}, {creator, undecided, ""}, {replaced, user, ""},
		{leaver, resetter, ""}, {leaver, leaver, ""}, {replaced, absent, ""},
	} {
		for _, err := range []error{table.Conflict(c.a, c.b), table.Conflict(c.b, c.a)} {
			if !says(err, c.refusal) {
				t.Errorf("%+v and %+v: got %v, want %q", c.a, c.b, err, c.refusal)
			}
		}
	}
}

func TestReplacedBy(t *testing.T) {
	byID, bySKU := table.Spec{Keys: keyedByID}, table.Spec{Keys: keyedBySKU}
	indexed := table.Spec{Keys: keyedByID, Local: map[string]table.Index{"by_a": indexOn("a")}}
	keys, local := []string{"partition_key", "sort_key"}, []string{"local_secondary_indexes"}
	for name, c := range map[string]struct {
		edit table.Edit
		want []string
	}{
		"nothing":                   {table.Edit{Action: table.Create, Fixed: indexed, Before: indexed, Want: indexed}, nil},
		"name":                      {table.Edit{Action: table.None, Renamed: true}, []string{"name"}},
		"keys":                      {table.Edit{Action: table.Create, Fixed: byID, Want: bySKU}, keys},
		"unknown keys":              {table.Edit{Action: table.Create, Fixed: byID, KeysUnknown: true}, keys},
		"keys under none":           {table.Edit{Action: table.None, Fixed: byID, Want: bySKU}, nil},
		"keys that were never read": {table.Edit{Action: table.Create, Want: bySKU}, nil},
		"new local index":           {table.Edit{Action: table.Create, Fixed: byID, Want: indexed}, local},
		"removed local index":       {table.Edit{Action: table.Create, Fixed: indexed, Before: indexed, Want: byID}, local},
		"undeclared local index":    {table.Edit{Action: table.Create, Fixed: indexed, Want: byID}, nil},
		"unknown local index":       {table.Edit{Action: table.Create, LocalUnknown: true}, local},
		"triggers":                  {table.Edit{Action: table.DropAndCreate, TriggersChanged: true}, []string{"triggers"}},
		"triggers, unknown action":  {table.Edit{TriggersChanged: true}, []string{"triggers"}},
		"triggers that are removed": {table.Edit{Action: table.Create, TriggersChanged: true}, nil},
	} {
		if got := c.edit.ReplacedBy(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
