package table

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
)

// Action says what to do about a table that is, or is not, already there.
type Action string

// The values of action_on_table.
const (
	Create                Action = "create"
	CreateIfNotExists     Action = "create_if_not_exists"
	DropIfExistsAndCreate Action = "drop_if_exists_and_create"
	DropAndCreate         Action = "drop_and_create"
	None                  Action = "none"
)

// Drops reports whether the action drops a table that it finds.
func (a Action) Drops() bool { return a == DropIfExistsAndCreate || a == DropAndCreate }

// Owns reports whether the action leaves a table that exists only because of
// it, given whether it made the table.
func (a Action) Owns(made bool) bool { return made && a != DropAndCreate }

var (
	errExists = errors.New("the table already exists. To manage it, import it. Or set `action_on_table` to " +
		`"create_if_not_exists" to adopt it, "none" to use it as it is, or "drop_if_exists_and_create" or "drop_and_create" to replace it and lose its items`)
	errNothingToDrop = fmt.Errorf("%w, and %q drops one first. Set `action_on_table` to %q to create it all the same",
		ErrNotFound, DropAndCreate, DropIfExistsAndCreate)
	errNothingToUse = fmt.Errorf("%w, and %q creates nothing. Check `name` and the provider's `region`, or set `action_on_table` to %q",
		ErrNotFound, None, CreateIfNotExists)
)

// Establish carries out the action, and converges the table that it leaves. A
// new table is filled from source, unless that is nil. After an error, the
// Outcome has a table only if this call made it.
func Establish(ctx context.Context, api *dynamodb.Client, action Action, want Spec, source Source) (Outcome, error) {
	found, err := describeAfterDeletion(ctx, api, want.Name)
	switch missing := errors.Is(err, ErrNotFound); {
	case missing && action == None:
		return Outcome{}, errNothingToUse
	case missing && action == DropAndCreate:
		return Outcome{}, errNothingToDrop
	case missing:
	case err != nil:
		return Outcome{}, err
	case action == Create:
		return Outcome{}, errExists
	case !action.Drops():
		return adopt(ctx, api, want)
	default:
		if restore, ok := source.(*Restore); ok {
			if err := restore.CheckBeforeDrop(ctx, api, want.Name, want); err != nil {
				return Outcome{}, err
			}
		}
		if err := Drop(ctx, api, want, found.Identity); err != nil {
			return Outcome{}, err
		}
	}
	outcome, err := create(ctx, api, want, source)
	if errors.Is(err, errExists) && action == CreateIfNotExists {
		return adopt(ctx, api, want) // Someone else was quicker.
	}
	return outcome, err
}

// describeAfterDeletion is Describe, but waits for a table that is being deleted to go.
func describeAfterDeletion(ctx context.Context, api *dynamodb.Client, name string) (found *Description, err error) {
	err = poll(ctx, "the earlier table to be deleted", func() (bool, error) {
		found, err = Describe(ctx, api, name)
		return err == nil && !found.Deleting(), err
	})
	return found, err
}

func adopt(ctx context.Context, api *dynamodb.Client, want Spec) (Outcome, error) {
	found, err := WaitUsable(ctx, api, want.Name)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := Converge(ctx, api, found, Spec{}, want)
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}
