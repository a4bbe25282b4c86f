package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Replica holds the settings that a table's copy in another region has for itself.
type Replica struct {
	KMSKeyARN string
	Recovery  *bool
}

func (r Replica) equal(other Replica) bool {
	return r.KMSKeyARN == other.KMSKeyARN && sameSwitch(r.Recovery, other.Recovery)
}

func replicaName(region string) string { return "the replica in " + region }

// inRegion returns a client like api. An endpoint of its own stays, as emulators go by the signature's region.
func inRegion(api *dynamodb.Client, region string) *dynamodb.Client {
	return dynamodb.New(api.Options(), func(options *dynamodb.Options) { options.Region = region })
}

// replicasOf leaves out the table's own region, which DynamoDB may list too.
func replicasOf(raw *types.TableDescription, own string) map[string]Replica {
	replicas := map[string]Replica{}
	for _, replica := range raw.Replicas {
		region, status := aws.ToString(replica.RegionName), replica.ReplicaStatus
		if region != own && status != types.ReplicaStatusDeleting && status != types.ReplicaStatusCreationFailed {
			replicas[region] = Replica{KMSKeyARN: aws.ToString(replica.KMSMasterKeyId)}
		}
	}
	return replicas
}

// ReplicasBeyond names the regions in which s has a replica, and other has none.
func (s Spec) ReplicasBeyond(other Spec) []string { return missingFrom(other.Replicas, s.Replicas) }

// Regions names the regions of the replicas.
func (s Spec) Regions() []string { return names(s.Replicas) }

// checkDrop reports why a table with these settings must not be dropped by a resource that declares those replicas.
func (s Spec) checkDrop(declared map[string]Replica) error {
	if aws.ToBool(s.Protection) {
		return ErrProtected
	}
	if regions := missingFrom(declared, s.Replicas); len(regions) > 0 {
		return destroyBlockedError(fmt.Sprintf("the table has replicas that `replicas` does not declare, in %s, and a drop would cut this region out of replication. "+
			"To delete them with the table, first declare them and apply. To keep them, take this region out of the global table outside Terraform", strings.Join(regions, ", ")))
	}
	return nil
}

// CheckStream reports why the stream of a table with the settings s cannot become as declared.
func (s Spec) CheckStream(before, want Spec) error {
	stays := func(region string) bool { return !slices.Contains(before.ReplicasBeyond(want), region) }
	if s.StreamViewType != "" && want.StreamViewType != "" && s.StreamViewType != want.StreamViewType && slices.ContainsFunc(s.Regions(), stays) {
		return fmt.Errorf("the stream of a table with replicas cannot change; leave `stream_view_type` at %q", s.StreamViewType)
	}
	return nil
}

func (d *difference) replicaRemovals() {
	for _, region := range d.before.ReplicasBeyond(d.want) {
		if _, exists := d.found.Replicas[region]; exists {
			d.add("the removal of "+replicaName(region), dynamodb.UpdateTableInput{
				ReplicaUpdates: []types.ReplicationGroupUpdate{{Delete: &types.DeleteReplicationGroupMemberAction{RegionName: &region}}},
			})
		}
	}
}

func (d *difference) replicaAdditions() {
	for _, region := range d.want.ReplicasBeyond(d.found) {
		d.add(replicaName(region), dynamodb.UpdateTableInput{
			ReplicaUpdates: []types.ReplicationGroupUpdate{{Create: &types.CreateReplicationGroupMemberAction{
				RegionName: &region, KMSMasterKeyId: ifSet(d.want.Replicas[region].KMSKeyARN),
			}}},
		})
	}
}

// replicas does the work that takes calls in the replicas' own regions.
func (c *converger) replicas(ctx context.Context) error {
	for _, region := range c.before.ReplicasBeyond(c.want) {
		// A replica outlives its entry by half a minute, and its region takes no new one until then.
		_, err := describeAfterDeletion(ctx, inRegion(c.api, region), c.want.Name)
		if err != nil && ctx.Err() != nil {
			return err
		}
	}
	for _, region := range names(within(c.Table.Settings.Replicas, c.want.Replicas)) {
		if err := c.replica(ctx, region); err != nil {
			return fmt.Errorf("%s: %w", replicaName(region), err)
		}
	}
	return nil
}

// replica converges a replica as a table of its own. Its key is never reset
// here, because it follows when the table's own key is.
func (c *converger) replica(ctx context.Context, region string) error {
	declared := c.want.Replicas[region]
	before := Spec{Recovery: c.before.Replicas[region].Recovery}
	keyDiffers := declared.KMSKeyARN != "" && declared.KMSKeyARN != c.Table.Settings.Replicas[region].KMSKeyARN
	if before.Recovery == nil && declared.Recovery == nil && !keyDiffers {
		return nil
	}
	api := inRegion(c.api, region)
	found, err := WaitUsable(ctx, api, c.want.Name)
	if errors.Is(err, ErrNotFound) {
		return errors.New("its region has no such table")
	}
	if err != nil {
		return err
	}
	outcome, err := Converge(ctx, api, found, before, Spec{Name: c.want.Name, KMSKeyARN: declared.KMSKeyARN, Recovery: declared.Recovery})
	for _, name := range outcome.Ignored {
		c.Ignored = append(c.Ignored, name+" of "+replicaName(region))
	}
	return err
}
