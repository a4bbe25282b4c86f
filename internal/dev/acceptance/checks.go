package main

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/table"
)

type check struct {
	name, claim string
	run         func(*trial)
}

var checks = []check{
	{"terraform", "Terraform creates a table, loads it, plans no change, and destroys it", terraformLifecycle},
	{"update", "UpdateTable takes one real change at a time, and a changing table cannot be deleted", oneChangeAtATime},
	{"protection", "a protected table cannot be deleted, and its protection cannot change twice at once", protection},
	{"tags", "a tag cannot have a #, and tags are locked after a write", tags},
	{"ttl", "TTL refuses a change to what it is, and a second change within the hour", ttl},
	{"policy", "a policy reads back in another spelling, and cannot change twice at once", policy},
	{"key", "the AWS-managed key is described by the ARN of alias/aws/dynamodb", managedKey},
	{"backfill", "while an index is filled, capacities can change and the index can go, but not its table", backfill},
	{"restore", "a restore brings the items, and neither tags nor the stream", restore},
	{"replica", "a new replica starts a stream and blocks updates, and then ties the stream and the table", replica},
	{"import", "an import does not reserve its name, and completes on an empty prefix", importRace},
}

const invalid, inUse = "ValidationException", "ResourceInUseException"

var (
	oneUnit   = table.Throughput{Capacity: table.Units{Read: 1, Write: 1}}
	streamOff = dynamodb.UpdateTableInput{StreamSpecification: &types.StreamSpecification{StreamEnabled: new(false)}}
	streamOn  = &types.StreamSpecification{StreamEnabled: new(true), StreamViewType: types.StreamViewTypeKeysOnly}
)

func units(each int64) *types.ProvisionedThroughput {
	return &types.ProvisionedThroughput{ReadCapacityUnits: &each, WriteCapacityUnits: &each}
}

func oneChangeAtATime(t *trial) {
	t.create(table.Spec{Throughput: oneUnit})
	t.refused("two changes", invalid, t.update(dynamodb.UpdateTableInput{StreamSpecification: streamOn, DeletionProtectionEnabled: new(true)}))
	t.refused("the same capacity", "will not change", t.update(dynamodb.UpdateTableInput{ProvisionedThroughput: units(1)}))
	t.refused("ending a stream that is off", invalid, t.update(streamOff))
	t.must(t.update(dynamodb.UpdateTableInput{StreamSpecification: streamOn}))
	t.refused("a change during another", inUse, t.update(dynamodb.UpdateTableInput{ProvisionedThroughput: units(2)}))
	t.refused("a deletion during a change", inUse, t.delete())
}

func protection(t *trial) {
	t.create(table.Spec{})
	t.must(t.update(dynamodb.UpdateTableInput{DeletionProtectionEnabled: new(true)}))
	t.refused("a deletion", invalid, t.delete())
	t.refused("a second change", "ThrottlingException", t.update(dynamodb.UpdateTableInput{DeletionProtectionEnabled: new(false)}))
}

func tags(t *trial) {
	arn := t.create(table.Spec{})
	tag := func(key string) error {
		_, err := t.raw.TagResource(t.whole(), &dynamodb.TagResourceInput{ResourceArn: arn, Tags: []types.Tag{{Key: &key, Value: new("é +-=._:/@")}}})
		return err
	}
	t.refused("a tag with #", invalid, tag("#"))
	t.must(tag("first"))
	err := tag("second")
	t.expect(connect.Busy(err), "a second write: got error %v, want a brief refusal", err)
}

func ttl(t *trial) {
	t.create(table.Spec{})
	set := func(enabled bool) error {
		_, err := t.raw.UpdateTimeToLive(t.whole(), &dynamodb.UpdateTimeToLiveInput{
			TableName: &t.name, TimeToLiveSpecification: &types.TimeToLiveSpecification{AttributeName: new("ends"), Enabled: &enabled},
		})
		return err
	}
	t.refused("turning off what is off", invalid, set(false))
	t.must(set(true))
	t.refused("a second change", "modified multiple times", set(false))
}

func policy(t *trial) {
	arn := t.create(table.Spec{})
	written := fmt.Sprintf(`{"Statement": [{"Effect": "Allow", "Principal": {"AWS": [%q]}, "Action": ["dynamodb:GetItem"], "Resource": %q}]}`, t.id, *arn)
	_, err := t.raw.PutResourcePolicy(t.whole(), &dynamodb.PutResourcePolicyInput{ResourceArn: arn, Policy: &written})
	t.must(err)
	_, err = t.raw.DeleteResourcePolicy(t.whole(), &dynamodb.DeleteResourcePolicyInput{ResourceArn: arn})
	t.expect(connect.Busy(err), "a second change: got error %v, want a brief refusal", err)
	var read *dynamodb.GetResourcePolicyOutput
	t.must(until(t.ctx, func() (bool, error) {
		read, err = t.api.GetResourcePolicy(t.ctx, &dynamodb.GetResourcePolicyInput{ResourceArn: arn})
		return err == nil, except(err, "PolicyNotFoundException")
	}))
	got := aws.ToString(read.Policy)
	t.expect(got != written && table.SamePolicy(got, written), "%s reads back as %s", written, got)
}

func managedKey(t *trial) {
	t.create(table.Spec{ManagedKey: new(true)})
	found, err := table.Describe(t.ctx, t.api, t.name)
	t.must(err)
	managed, err := connect.ManagedKeyARN(t.ctx, t.api)
	t.must(err)
	t.expect(managed != "" && managed == found.Settings.KMSKeyARN, "the table has key %q, and KMS names %q", found.Settings.KMSKeyARN, managed)
}
