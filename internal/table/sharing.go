package table

import (
	"cmp"
	"errors"
)

// Use is what the plan of one resource means for one table name.
type Use struct {
	// Stays means that the resource has this name after the apply. If it is false, only Keeps and Drops can be set.
	Stays   bool
	Action  Action // It is empty while it is not known.
	Arrives bool   // The resource is created or replaced, so its action runs.
	Deletes bool   // `delete_on_destroy` will be true.
	Keeps   bool   // The configuration spells out `delete_on_destroy = false`, or did until the resource left.
	Drops   bool   // The plan drops the table that has the name now.
}

// Conflict reports why two resources cannot both have their way with one table. Their order does not matter.
//
//	One resource                  The other                        Verdict
//	arrives, with any action      stays, with any action           refuse: both would create it
//	  but none                      but none
//	will delete it on destroy     will delete it on destroy        refuse
//	drops it                      arrives, with a drop action      fine: it is dropped either way
//	drops it                      stays, and says to keep it       refuse
//	drops it, and leaves          leaves, and said to keep it      refuse: this may be a destroy of everything
//	drops it, and leaves          stays                            refuse: the table is still in use
//	anything else                                                  fine
func Conflict(a, b Use) error {
	switch {
	case a.manages() && b.manages() && (a.Arrives || b.Arrives):
		return errBothCreate
	case a.Deletes && b.Deletes:
		return errBothDelete
	}
	return cmp.Or(a.takesFrom(b), b.takesFrom(a))
}

// Endangers reports why a table cannot be dropped while another resource, whose name is not known yet, says to keep its own.
func (u Use) Endangers(unnamed Use) error {
	if u.Drops && !u.Stays && unnamed.Keeps {
		return errMayBeKept
	}
	return nil
}

func (u Use) manages() bool { return u.Action != None && u.Action != "" }

func (u Use) takesFrom(other Use) error {
	switch {
	case !u.Drops, other.Arrives && other.Action.Drops():
		return nil
	case other.Keeps && other.Stays:
		return errKeptByOther
	case other.Keeps && !u.Stays:
		return errKeptByLeaver
	case other.Stays && !u.Stays:
		return errStillInUse
	}
	return nil
}

var (
	errBothCreate = errors.New("two dynamodb_table resources would both create this table. Let one of them manage it, " +
		"and give the other `action_on_table = \"none\"` or another `name`. If you have renamed a resource, add a `moved` block")
	errBothDelete  = errors.New("two dynamodb_table resources would both drop this table when they are destroyed. Set `delete_on_destroy = false` on one of them")
	errKeptByOther = errors.New("one dynamodb_table would drop this table, and another says `delete_on_destroy = false` for it. " +
		"To keep the table, first apply `delete_on_destroy = false` to the one that drops it, or add a `moved` block if you have renamed a resource. " +
		"To drop it, take that argument off the other")
	errKeptByLeaver = destroyBlockedError("one dynamodb_table would drop this table, and another, which is destroyed with it, has `delete_on_destroy = false`. " +
		"To keep the table, first apply that argument to both. To drop it, first apply without that argument, or remove the other with `terraform state rm`")
	errMayBeKept = errors.New("one dynamodb_table would drop this table, and another, whose `name` is not known yet, says `delete_on_destroy = false` for what may be the same table. " +
		"If you have renamed a resource, add a `moved` block. Otherwise make the two changes in two applies")
	errStillInUse = errors.New("a dynamodb_table that is destroyed or renamed would drop this table, which another one still names. " +
		"If you have renamed a resource, add a `moved` block. To keep the table, first apply `delete_on_destroy = false` to the one that leaves")
)
