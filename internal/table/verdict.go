package table

import (
	"errors"
	"fmt"
)

// Prior is a resource in state.
type Prior struct {
	Name, Identity string
	Deletes        bool               // `delete_on_destroy`, by which Terraform destroys whatever the configuration says now.
	Fixed          Spec               // The table's keys and local indexes. It is zero if they were never read.
	Replicas       map[string]Replica // The declared ones, which go with the table.
	// Unfinished means that the table's creation failed halfway, and that Deletes was set for that reason.
	Unfinished bool
}

// Successor is a resource that the plan creates.
type Successor struct {
	Want   Spec   // Its name is empty, and it has no keys or indexes, while those are not known.
	Action Action // It is empty while it is not known.
	Keeps  bool   // The configuration says to keep the table, or may turn out to.
	Filled bool   // It has `import_from_s3` or `restore_from`.
}

// Sighting is what a look at a table name has shown.
type Sighting struct {
	Exists   bool
	Identity string
	Settings Spec
	HasItems bool
	Err      error // Why the look is incomplete. What it could not see is taken at its worst.
}

func (s Sighting) missing() bool { return !s.Exists && s.Err == nil }

func (s Sighting) mayHaveItems() bool { return s.HasItems || s.Err != nil }

// Transition is a plan that destroys a resource, creates one, or does both to replace it.
type Transition struct {
	Old *Prior     // It is nil for a creation.
	New *Successor // It is nil for a destroy.
	// Presumed means that Old is only some resource in state with the same table name. Terraform
	// presents the replacement of a tainted resource as a creation, so Old may be that resource, or another.
	Presumed bool
	// OldTable is needed if Old.Deletes, and NewTable if New.Action drops or the name changes.
	OldTable, NewTable Sighting
}

// Loss is a table that a plan drops.
type Loss struct {
	Name string
	Sighting
	Uncertain bool // It happens only if the presumed resource is really replaced.

	declared map[string]Replica // The replicas of the resource that drops it.
}

// Verdict is what a Transition does to tables.
type Verdict struct {
	Losses []Loss
	// Refusal is why the plan must fail, and Subject names the table that it is about.
	Refusal     error
	Subject     string
	Undroppable bool // The refusal is for the table's own settings.
	// SparesOld means that the destroy of the replaced resource must leave its table, whatever its state says.
	// It covers the replacements that the plan cannot recognise, and so cannot refuse.
	SparesOld bool
}

// Decide gives the verdict of the first row that matches. The old resource "deletes" if its
// state says so and its table is still there. Deletion protection or an undeclared replica turns any drop into a refusal.
//
//	Old resource  New resource                               Verdict
//	any           none: a destroy                            drop the old table if it deletes
//	any, or none  a drop action, on the same name            drop the table
//	presumed      action none                                nothing: it may be a second user of the table
//	deletes       says to keep the table                     refuse, unless only a failed creation is cleared away
//	any           another name, where its action must fail   refuse
//	any           another name                               drop the old table if it deletes, and the new one under a drop action
//	deletes       action none                                refuse: nothing would create the table again
//	deletes       any other                                  drop the table
//	keeps         create, or adopts with other keys          refuse: the old table is in the way
//	keeps, none   any other                                  nothing
func (t Transition) Decide() Verdict {
	verdict := t.byRow()
	verdict.SparesOld = t.New != nil && t.New.Keeps
	for _, loss := range verdict.Losses {
		if err := loss.Settings.checkDrop(loss.declared); err != nil && !loss.Uncertain {
			return Verdict{Refusal: err, Subject: loss.Name, Undroppable: true}
		}
		if t.Old != nil && loss.Name == t.Old.Name {
			verdict.SparesOld = false // A row has allowed this drop.
		}
	}
	return verdict
}

func (t Transition) byRow() Verdict {
	switch {
	case t.New == nil:
		return Verdict{Losses: t.oldLoss()}
	case t.Old == nil, t.New.Action.Drops() && !t.Renames():
		return Verdict{Losses: t.newLoss()}
	case t.Presumed && t.New.Action == None:
		return Verdict{}
	case t.oldLoss() != nil && t.New.Keeps && !t.clearsFailedCreation():
		return t.refuse(t.lateKeep())
	case t.Renames():
		return t.rename()
	case t.Old.Deletes && t.New.Action == None:
		return t.refuse(errNoSuccessor)
	case t.Old.Deletes:
		return Verdict{Losses: t.oldLoss()}
	case t.New.Action == Create:
		return t.refuse(fmt.Errorf("%w. %s", errInTheWay, inTheWayRemedy))
	case t.New.Action == CreateIfNotExists:
		if misfit := t.Old.Fixed.Fits(t.New.Want); misfit != nil {
			return t.refuse(fmt.Errorf("%w: %w. %s", errInTheWay, misfit, inTheWayRemedy))
		}
	}
	return Verdict{}
}

// Renames reports whether a replacement is for another name, or for one that is not known yet.
func (t Transition) Renames() bool {
	return t.Old != nil && t.New != nil && t.Old.Name != t.New.Want.Name
}

// rename refuses now what would otherwise fail after the old table is gone.
func (t Transition) rename() Verdict {
	var obstacle error
	switch action := t.New.Action; {
	case t.New.Want.Name == "":
	case t.NewTable.Exists && action == Create:
		obstacle = errExists
	case t.NewTable.Exists && (action == CreateIfNotExists || action == None) && t.oldLoss() != nil:
		obstacle = t.NewTable.Settings.Fits(t.New.Want)
	case t.NewTable.missing() && action == DropAndCreate && t.oldLoss() != nil:
		obstacle = errNothingToDrop
	case t.NewTable.missing() && action == None && t.oldLoss() != nil:
		obstacle = errNothingToUse
	}
	if obstacle != nil {
		return t.refuse(fmt.Errorf("the replacement is bound to fail under its new name, %q: %w", t.New.Want.Name, obstacle))
	}
	return Verdict{Losses: append(t.oldLoss(), t.newLoss()...)}
}

// oldLoss is the table that the destroy of the old resource drops, if any. It never drops a newer table of the same name.
func (t Transition) oldLoss() []Loss {
	if !t.Old.Deletes || t.OldTable.missing() || (t.OldTable.Exists && t.OldTable.Identity != t.Old.Identity) {
		return nil
	}
	return []Loss{{Name: t.Old.Name, Sighting: t.OldTable, Uncertain: t.Presumed && t.New.Action == CreateIfNotExists, declared: t.Old.Replicas}}
}

// newLoss is the table that the action of the new resource drops, if any.
func (t Transition) newLoss() []Loss {
	if !t.New.Action.Drops() || t.New.Want.Name == "" || t.NewTable.missing() {
		return nil
	}
	return []Loss{{Name: t.New.Want.Name, Sighting: t.NewTable, declared: t.New.Want.Replicas}}
}

// clearsFailedCreation reports whether a tainted resource's table holds nothing but what a failed creation left in it.
func (t Transition) clearsFailedCreation() bool {
	return t.Presumed && t.Old.Unfinished && (t.New.Filled || !t.OldTable.mayHaveItems())
}

func (t Transition) lateKeep() error {
	if t.Presumed {
		return fmt.Errorf("%w. If this resource is tainted, run `terraform untaint` and apply before you replace it. "+
			"If another resource has the table, apply `delete_on_destroy = false` to that one first", errLateKeep)
	}
	return fmt.Errorf("%w. Make the two changes in two applies: `delete_on_destroy = false` first to keep the old table, or last to drop it", errLateKeep)
}

func (t Transition) refuse(reason error) Verdict {
	return Verdict{Refusal: reason, Subject: t.Old.Name}
}

var (
	errLateKeep    = errors.New("a replacement or a destroy would delete the table, because `delete_on_destroy` is still true in state")
	errNoSuccessor = errors.New("the table would be deleted, as `delete_on_destroy` is true, and `action_on_table = \"none\"` creates no other")
	errInTheWay    = errors.New("the old table would stay, as `delete_on_destroy` is false, and be in the new one's way")
)

const inTheWayRemedy = "To drop it with its items, first apply `delete_on_destroy = true` on its own, " +
	"or set `action_on_table = \"drop_if_exists_and_create\"`. To keep it, choose another `name`"
