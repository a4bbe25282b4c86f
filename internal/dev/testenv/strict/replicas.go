package strict

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// ReplicaName is how Facts and Compare name a table's replica. The layer keeps a replica's settings, and not its items.
func ReplicaName(name, region string) string { return name + "@" + region }

// region is that of the call's signature.
func (c *call) region() string {
	if scope := strings.Split(c.Header.Get("Authorization"), "/"); len(scope) > 2 {
		return scope[2]
	}
	return emulator.Region
}

func (t *table) replica(region *string) *types.ReplicaDescription {
	for i, replica := range t.Replicas {
		if *replica.RegionName == aws.ToString(region) {
			return &t.Replicas[i]
		}
	}
	return nil
}

func (c *call) updateReplicas(input *updateInput) error {
	switch update := input.ReplicaUpdates[0]; {
	case len(input.ReplicaUpdates) > 1:
		return wire.Invalid("Update table operation with more than one create or delete replica actions not allowed")
	case update.Create != nil:
		return c.createReplica(update.Create)
	case update.Delete != nil:
		return c.deleteReplica(update.Delete.RegionName)
	}
	return wire.Invalid("A replica's key is changed in its own region")
}

func (c *call) createReplica(request *types.CreateReplicationGroupMemberAction) error {
	t, region := c.table, aws.ToString(request.RegionName)
	name := ReplicaName(*t.TableName, region)
	switch {
	case region == emulator.Region:
		return wire.Invalid("Cannot add or delete the local region through ReplicaUpdates")
	case !t.onDemand():
		return wire.Invalid("Table write capacity should either be Pay-Per-Request or AutoScaled")
	case c.layer.tables[name] != nil:
		return wire.Invalid("one or more replicas already existed as tables")
	case t.hasCustomerKey() != (request.KMSMasterKeyId != nil):
		return wire.Invalid("All replicas must have the same kind of key")
	}
	replica := newTable()
	replica.description, replica.region, replica.source = t.description, region, t
	replica.TableArn, replica.Replicas, replica.TableStatus = new(strings.Replace(*t.TableArn, emulator.Region, region, 1)), nil, types.TableStatusCreating
	t.Replicas = append(t.Replicas, types.ReplicaDescription{RegionName: &region, ReplicaStatus: types.ReplicaStatusCreating})
	t.copies = append(t.copies, replica)
	replica.setEncryption(&types.SSESpecification{Enabled: new(t.SSEDescription != nil), KMSMasterKeyId: request.KMSMasterKeyId})
	if t.StreamSpecification == nil {
		t.setStream(&types.StreamSpecification{StreamEnabled: new(true), StreamViewType: types.StreamViewTypeNewAndOldImages})
	}
	c.layer.tables[name], c.layer.replicated[name] = replica, true
	t.finishSlowly(func() {
		t.replica(&region).ReplicaStatus, replica.TableStatus = types.ReplicaStatusActive, types.TableStatusActive
	})
	return nil
}

// deleteReplica leaves the replica in its region for a while after its entry has gone.
func (c *call) deleteReplica(region *string) error {
	t := c.table
	if t.replica(region) == nil {
		return wire.Invalid("Replica specified in the Replica Update or Replica Delete action of the request was not part of the global table")
	}
	name := ReplicaName(*t.TableName, *region)
	replica := c.layer.tables[name]
	t.replica(region).ReplicaStatus, replica.TableStatus = types.ReplicaStatusDeleting, types.TableStatusDeleting
	t.finishSlowly(func() {
		t.Replicas = slices.DeleteFunc(t.Replicas, func(entry types.ReplicaDescription) bool { return *entry.RegionName == *region })
		t.copies = slices.DeleteFunc(t.copies, func(other *table) bool { return other == replica })
		replica.finishLater(func() { delete(c.layer.tables, name) })
	})
	return nil
}
