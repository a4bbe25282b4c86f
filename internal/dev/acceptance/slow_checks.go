package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/table"
)

// keyOn is a key of one text attribute, as requests spell it.
func keyOn(name string) ([]types.KeySchemaElement, []types.AttributeDefinition) {
	return []types.KeySchemaElement{{AttributeName: &name, KeyType: types.KeyTypeHash}},
		[]types.AttributeDefinition{{AttributeName: &name, AttributeType: types.ScalarAttributeTypeS}}
}

func backfill(t *trial) {
	t.create(table.Spec{Throughput: oneUnit})
	key, definitions := keyOn("other")
	index := new("by_other")
	t.must(t.update(dynamodb.UpdateTableInput{AttributeDefinitions: definitions, GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{
		Create: &types.CreateGlobalSecondaryIndexAction{
			IndexName: index, KeySchema: key, ProvisionedThroughput: units(1), Projection: &types.Projection{ProjectionType: types.ProjectionTypeAll},
		},
	}}}))
	awaitFilling := func(indexUnits int64) {
		found := t.await(t.name, func(d *types.TableDescription) bool {
			return len(d.GlobalSecondaryIndexes) == 1 && aws.ToInt64(d.GlobalSecondaryIndexes[0].ProvisionedThroughput.WriteCapacityUnits) == indexUnits
		})
		status := found.GlobalSecondaryIndexes[0].IndexStatus
		t.expect(status == types.IndexStatusCreating, "the table is ACTIVE only once its index is %s", status)
	}
	awaitFilling(1)
	t.refused("deleting the table", inUse, t.delete())
	t.must(t.update(dynamodb.UpdateTableInput{GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{
		Update: &types.UpdateGlobalSecondaryIndexAction{IndexName: index, ProvisionedThroughput: units(2)},
	}}}))
	awaitFilling(2)
	t.must(t.update(dynamodb.UpdateTableInput{GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{
		Delete: &types.DeleteGlobalSecondaryIndexAction{IndexName: index},
	}}}))
}

func restore(t *trial) {
	t.create(table.Spec{Throughput: oneUnit, StreamViewType: "KEYS_ONLY", Tags: map[string]string{"env": "live"}})
	_, err := t.api.PutItem(t.ctx, &dynamodb.PutItemInput{TableName: &t.name, Item: map[string]types.AttributeValue{"id": &types.AttributeValueMemberS{Value: "kept"}}})
	t.must(err)
	var backup *dynamodb.CreateBackupOutput
	t.must(until(t.ctx, func() (bool, error) {
		backup, err = t.api.CreateBackup(t.whole(), &dynamodb.CreateBackupInput{TableName: &t.name, BackupName: &t.name})
		return err == nil, except(err, "ContinuousBackupsUnavailableException")
	}))
	restored := table.Spec{Name: t.name + "d", Keys: keyedByID}
	outcome, err := table.Establish(t.ctx, t.api, table.Create, restored, &table.Restore{BackupARN: aws.ToString(backup.BackupDetails.BackupArn)})
	t.must(err)
	settings, err := table.ObserveAll(t.ctx, t.api, outcome.Table)
	t.must(err)
	t.expect(settings.LeftOut(restored) == nil, "the restored table has %q", settings.LeftOut(restored))
	t.expect(t.countItems(restored.Name) == 1, "the restored table lacks the item")
}

func replica(t *trial) {
	t.create(table.Spec{})
	t.must(t.update(dynamodb.UpdateTableInput{ReplicaUpdates: []types.ReplicationGroupUpdate{{
		Create: &types.CreateReplicationGroupMemberAction{RegionName: &t.replicaRegion},
	}}}))
	t.refused("a change while the replica is created", inUse, t.update(dynamodb.UpdateTableInput{DeletionProtectionEnabled: new(true)}))
	found := t.await(t.name, func(d *types.TableDescription) bool {
		return len(d.Replicas) > 0 && !slices.ContainsFunc(d.Replicas, func(r types.ReplicaDescription) bool { return r.ReplicaStatus != types.ReplicaStatusActive })
	})
	t.expect(found.StreamSpecification != nil, "the table has no stream")
	t.refused("ending the stream", invalid, t.update(streamOff))
	t.refused("deleting the table", invalid, t.delete())
}

func importRace(t *trial) {
	jobs := []*types.ImportTableDescription{t.startImport(), t.startImport()}
	_, err := table.Describe(t.ctx, t.api, t.name)
	t.expect(errors.Is(err, table.ErrNotFound), "describing the table at once: got error %v, want no table", err)
	for i, job := range jobs {
		t.must(until(t.ctx, func() (bool, error) {
			out, err := t.api.DescribeImport(t.ctx, &dynamodb.DescribeImportInput{ImportArn: job.ImportArn})
			if err != nil {
				return false, err
			}
			jobs[i] = out.ImportTableDescription
			return jobs[i].ImportStatus != types.ImportStatusInProgress, nil
		}))
	}
	winner, loser := jobs[0], jobs[1]
	if loser.ImportStatus == types.ImportStatusCompleted {
		winner, loser = loser, winner
	}
	t.expect(winner.ImportStatus == types.ImportStatusCompleted && winner.ImportedItemCount == 0, "no import completed empty: %s", aws.ToString(winner.FailureMessage))
	t.expect(strings.HasPrefix(aws.ToString(loser.FailureCode), "TableAlreadyExists"), "the other import ended as %s %s", loser.ImportStatus, aws.ToString(loser.FailureCode))
	found, err := table.Describe(t.ctx, t.api, t.name)
	t.must(err)
	t.expect(found.Identity == aws.ToString(winner.TableId) && found.Identity != aws.ToString(loser.TableId), "the TableId does not tell the winner from the loser")
}

func (t *trial) startImport() *types.ImportTableDescription {
	key, definitions := keyOn("id")
	out, err := t.raw.ImportTable(t.whole(), &dynamodb.ImportTableInput{
		S3BucketSource: &types.S3BucketSource{S3Bucket: &t.bucket, S3KeyPrefix: &t.prefix},
		InputFormat:    types.InputFormatDynamodbJson,
		TableCreationParameters: &types.TableCreationParameters{
			TableName: &t.name, KeySchema: key, AttributeDefinitions: definitions, BillingMode: types.BillingModePayPerRequest,
		},
	})
	t.must(err)
	t.imports = append(t.imports, aws.ToString(out.ImportTableDescription.ImportArn))
	return out.ImportTableDescription
}
