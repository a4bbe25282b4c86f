package table_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/strict"
	"terraform-provider-dynamodb/internal/table"
)

const (
	ireland    = "eu-west-1"
	irishKey   = "arn:aws:kms:eu-west-1:123456789012:key/one"
	streamFact = "stream NEW_AND_OLD_IMAGES"
)

var inIreland = map[string]table.Replica{ireland: {}}

func (f *fixture) expectReplica(want ...string) {
	f.t.Helper()
	f.must(f.layer.Compare(strict.ReplicaName(f.Name, ireland), want...))
}

func TestReplicasComeWithTheirOwnSettingsChangeAndGo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	keyed := func(key string, recovery *bool) table.Spec {
		return table.Spec{KMSKeyARN: kmsKey, Replicas: map[string]table.Replica{ireland: {KMSKeyARN: key, Recovery: recovery}}}
	}
	first, second := keyed(irishKey, new(true)), keyed(irishKey+"2", nil)
	f.existing(first)
	f.expectFacts(keyFact, streamFact, "kms "+kmsKey, "replica eu-west-1")
	f.expectReplica(keyFact, "kms "+irishKey, "recovery")
	observed, err := table.Observe(t.Context(), f.api, f.describe(), f.named(first))
	if err != nil || !observed.Equal(f.named(first)) {
		t.Errorf("observed %+v and error %v", observed, err)
	}

	f.must(f.converge(first, second))
	f.expectReplica(keyFact, "kms "+irishKey+"2")

	third := table.Spec{ManagedKey: new(true), Replicas: map[string]table.Replica{ireland: {}, "ap-south-1": {}}}
	f.must(f.converge(second, third))
	f.expectReplica(keyFact, "kms "+strict.ManagedKey(ireland))

	f.must(f.converge(table.Spec{Replicas: inIreland}, table.Spec{}))
	f.expectReplica()
	f.expectFacts(keyFact, streamFact, "kms "+strict.ManagedKey("us-east-1"), "replica ap-south-1")
}

func TestTheStreamStaysWhileAReplicaDoes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	streaming := table.Spec{StreamViewType: "KEYS_ONLY", Replicas: inIreland}
	f.existing(streaming)
	expectError(t, f.converge(streaming, table.Spec{StreamViewType: "NEW_IMAGE", Replicas: inIreland}), "cannot change")
	f.must(f.converge(streaming, table.Spec{Replicas: inIreland}))
	f.expectFacts(keyFact, "stream KEYS_ONLY", "replica eu-west-1")
	f.must(f.converge(streaming, table.Spec{StreamViewType: "NEW_IMAGE"}))
	f.expectFacts(keyFact, "stream NEW_IMAGE")
}

func TestADropTakesDeclaredReplicasAlongAndRefusesOthers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	declared := table.Spec{Replicas: inIreland}
	f.existing(table.Spec{Replicas: inIreland, Protection: new(true)})
	_, err := f.establish(table.DropAndCreate, declared)
	expectError(t, err, "deletion protection")
	f.must(f.converge(table.Spec{}, table.Spec{Protection: new(false)}))
	_, err = f.establish(table.DropAndCreate, table.Spec{})
	expectError(t, err, "does not declare, in eu-west-1")
	f.expectReplica(keyFact)
	f.Expect(keptItem)

	outcome, err := f.establish(table.DropAndCreate, declared)
	f.must(err)
	f.Expect()
	f.expectFacts(keyFact, streamFact, "replica eu-west-1")

	// A replica that someone else is removing is no obstacle, but has to be waited for.
	f.update(dynamodb.UpdateTableInput{ReplicaUpdates: []types.ReplicationGroupUpdate{{Delete: &types.DeleteReplicationGroupMemberAction{RegionName: new(ireland)}}}})
	f.layer.Hold(f.Name)
	f.before(3, "DescribeTable", func() { f.layer.Release(f.Name) })
	f.must(f.drop(outcome.Table.Identity))
	f.expectFacts()
}

func TestAnUpdateWaitsForAReplicaThatIsBeingCreated(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(table.Spec{})
	f.layer.Hold(f.Name)
	f.update(dynamodb.UpdateTableInput{ReplicaUpdates: []types.ReplicationGroupUpdate{{Create: &types.CreateReplicationGroupMemberAction{RegionName: new(ireland)}}}})
	f.before(5, "DescribeTable", func() { f.layer.Release(f.Name) })
	f.must(f.converge(table.Spec{}, table.Spec{Protection: new(true)}))
	f.expectFacts(keyFact, streamFact, "replica eu-west-1", "protected")
	if sent := len(f.proxy.Calls().Of("UpdateTable")); sent != 1 {
		t.Errorf("the update was sent %d times, so the table passed for idle", sent)
	}
}
