package table

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// ErrProtected means that deletion protection is on.
var ErrProtected error = destroyBlockedError("the table has deletion protection, which is never turned off to get a drop through. " +
	"Apply `deletion_protection = false` on its own first, or turn it off outside Terraform")

// destroyBlockedError is a refusal that no flag gets a destroy past. Its text says how to go on.
type destroyBlockedError string

func (e destroyBlockedError) Error() string { return string(e) }

func (destroyBlockedError) BlocksDestroy() bool { return true }

// Drop deletes the table with this identity and its declared replicas, and waits until they are gone.
// It deletes nothing if the table has other replicas, or if a newer table has the name, which gives ErrReplaced.
func Drop(ctx context.Context, api *dynamodb.Client, declared Spec, identity string) error {
	name, seen, accepted := declared.Name, false, false
	return poll(ctx, "the table to be deleted", func() (bool, error) {
		// Each attempt follows a fresh look, as DeleteTable knows only the name.
		found, err := Describe(ctx, api, name)
		switch {
		case errors.Is(err, ErrNotFound):
			return true, nil
		case err != nil:
			return false, err
		case found.Identity != identity && !seen:
			return false, ErrReplaced
		case found.Identity != identity:
			return true, nil
		}
		seen = true
		if accepted || found.Deleting() {
			return false, nil
		}
		if err := found.Settings.checkDrop(declared.Replicas); err != nil {
			return false, err
		}
		if len(found.Settings.Replicas) > 0 {
			return false, removeReplicas(ctx, api, found)
		}
		// A replica that is being added is not listed at first, and one that is being removed still ties the table.
		if found.raw.TableStatus == types.TableStatusUpdating || found.losingReplica() {
			return false, nil
		}
		_, err = api.DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: &name})
		accepted = err == nil || errors.Is(orNotFound(err), ErrNotFound)
		if accepted {
			return false, nil
		}
		return false, err
	})
}

func removeReplicas(ctx context.Context, api *dynamodb.Client, found *Description) error {
	outcome, err := Converge(ctx, api, found, Spec{Replicas: found.Settings.Replicas}, Spec{Name: found.Settings.Name})
	if err == nil && len(outcome.Ignored) > 0 {
		return errors.New("the endpoint accepted " + strings.Join(outcome.Ignored, ", ") + ", but the table is unchanged")
	}
	return err
}

func (d *Description) losingReplica() bool {
	return slices.ContainsFunc(d.raw.Replicas, func(replica types.ReplicaDescription) bool {
		return replica.ReplicaStatus == types.ReplicaStatusDeleting
	})
}

// hasItems looks into the table, as its ItemCount may be hours old.
func hasItems(ctx context.Context, api *dynamodb.Client, name string) (bool, error) {
	page, err := api.Scan(ctx, &dynamodb.ScanInput{TableName: &name, Limit: aws.Int32(1), Select: types.SelectCount, ConsistentRead: new(true)})
	if err != nil {
		return false, err
	}
	return page.Count > 0 || page.LastEvaluatedKey != nil, nil
}

// Look describes the table that has the name. One that is being deleted counts as missing.
func Look(ctx context.Context, api *dynamodb.Client, name string) Sighting {
	found, err := Describe(ctx, api, name)
	switch {
	case errors.Is(err, ErrNotFound):
		return Sighting{}
	case err != nil || found.Deleting():
		return Sighting{Err: err}
	}
	return Sighting{Exists: true, Identity: found.Identity, Settings: found.Settings}
}

// Inspect is Look, and also finds out whether the table has items.
func Inspect(ctx context.Context, api *dynamodb.Client, name string) Sighting {
	sighting := Look(ctx, api, name)
	if sighting.Exists {
		sighting.HasItems, sighting.Err = hasItems(ctx, api, name)
	}
	return sighting
}
