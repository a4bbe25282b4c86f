package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
)

// Restore names a backup, or a table and a time, from which DynamoDB makes a new table.
type Restore struct {
	BackupARN string
	TableARN  string
	Time      *time.Time // Nil means the latest time that can be restored.
}

// start restores on demand whatever the source had, as that is a new table's default. A declared
// capacity is set afterwards, because a restore would need one for each index of the source.
func (r *Restore) start(ctx context.Context, c *converger) error {
	if err := r.checkKeys(ctx, c.api, c.want); err != nil {
		return err
	}
	var key *types.SSESpecification
	if c.want.hasKey() || r.home().Differs(Home{Region: c.api.Options().Region}) {
		key = c.want.encryption() // A restore from another region cannot inherit the source's key.
	}
	if r.BackupARN != "" {
		return c.requestTable(ctx, func(watch func(*dynamodb.Options)) (*types.TableDescription, error) {
			out, err := c.api.RestoreTableFromBackup(ctx, &dynamodb.RestoreTableFromBackupInput{
				BackupArn: &r.BackupARN, TargetTableName: &c.want.Name,
				BillingModeOverride: types.BillingModePayPerRequest, SSESpecificationOverride: key,
			}, watch)
			if err != nil {
				return nil, err
			}
			return out.TableDescription, nil
		})
	}
	request := &dynamodb.RestoreTableToPointInTimeInput{
		SourceTableArn: &r.TableARN, TargetTableName: &c.want.Name,
		RestoreDateTime: r.Time, UseLatestRestorableTime: ifSet(r.Time == nil),
		BillingModeOverride: types.BillingModePayPerRequest, SSESpecificationOverride: key,
	}
	// AWS takes either the ARN or the name, and moto only the name.
	if local, err := Describe(ctx, c.api, NameOf(r.TableARN)); err == nil && local.ARN == r.TableARN {
		request.SourceTableArn, request.SourceTableName = nil, &local.Settings.Name
	}
	return c.requestTable(ctx, func(watch func(*dynamodb.Options)) (*types.TableDescription, error) {
		out, err := c.api.RestoreTableToPointInTime(ctx, request, watch)
		if err != nil {
			return nil, err
		}
		return out.TableDescription, nil
	})
}

func (r *Restore) home() Home { return HomeOf(cmp.Or(r.BackupARN, r.TableARN)) }

// client reaches the source's region.
func (r *Restore) client(api *dynamodb.Client) *dynamodb.Client {
	return inRegion(api, cmp.Or(r.home().Region, api.Options().Region))
}

// CheckBeforeDrop reports why the restore is bound to fail once the table with this name is dropped.
func (r *Restore) CheckBeforeDrop(ctx context.Context, api *dynamodb.Client, dropped string, want Spec) error {
	if NameOf(r.TableARN) == dropped && !r.home().Differs(Home{Region: api.Options().Region}) {
		return errors.New("`restore_from` names the table that would be dropped first. Restore from a backup of it, or into a table with another `name` while this one stays")
	}
	if err := r.checkKeys(ctx, api, want); err != nil || r.TableARN == "" {
		return err
	}
	recovery, err := describeRecovery(ctx, r.client(api), NameOf(r.TableARN))
	switch {
	case err != nil:
		return unlessDenied(err)
	case recovery.PointInTimeRecoveryStatus != types.PointInTimeRecoveryStatusEnabled:
		return errors.New("the table in `restore_from` has no point-in-time recovery")
	}
	earliest, latest := recovery.EarliestRestorableDateTime, recovery.LatestRestorableDateTime
	if r.Time != nil && earliest != nil && latest != nil && (r.Time.Before(*earliest) || r.Time.After(*latest)) {
		return fmt.Errorf("`time` in `restore_from` must be from %s to %s", earliest.UTC().Format(time.RFC3339), latest.UTC().Format(time.RFC3339))
	}
	return nil
}

// checkKeys reports a source that is missing, or that could never become as declared.
// It passes over a source that the caller may restore and not describe.
func (r *Restore) checkKeys(ctx context.Context, api *dynamodb.Client, want Spec) error {
	source, err := r.describe(ctx, r.client(api), want)
	if err == nil {
		err = source.Fits(want)
	}
	if unlessDenied(err) != nil {
		return fmt.Errorf("the source in `restore_from` cannot be used: %w", err)
	}
	return nil
}

func (r *Restore) describe(ctx context.Context, api *dynamodb.Client, want Spec) (Spec, error) {
	if r.TableARN != "" {
		source, err := Describe(ctx, api, r.TableARN)
		if err != nil {
			return Spec{}, err
		}
		return source.Settings, nil
	}
	out, err := api.DescribeBackup(ctx, &dynamodb.DescribeBackupInput{BackupArn: &r.BackupARN})
	if err != nil {
		return Spec{}, err
	}
	backup := out.BackupDescription
	if backup == nil || backup.SourceTableDetails == nil {
		return Spec{}, nil
	}
	if details := backup.BackupDetails; details != nil && details.BackupStatus == types.BackupStatusDeleted {
		return Spec{}, errors.New("the backup is deleted")
	}
	// A backup does not tell the types of its keys, so the declared ones stand in.
	raw := &types.TableDescription{KeySchema: backup.SourceTableDetails.KeySchema}
	for _, key := range raw.KeySchema {
		raw.AttributeDefinitions = append(raw.AttributeDefinitions, types.AttributeDefinition{AttributeName: key.AttributeName, AttributeType: types.ScalarAttributeTypeS})
	}
	raw.AttributeDefinitions = append(raw.AttributeDefinitions, definitions(want.keyAttrs())...)
	source := settingsOf(raw)
	if backup.SourceTableFeatureDetails == nil { // moto does not tell a backup's indexes.
		source.Local = want.Local
		return source, nil
	}
	for _, local := range backup.SourceTableFeatureDetails.LocalSecondaryIndexes {
		source.Local[aws.ToString(local.IndexName)] = indexOf(raw, local.KeySchema, local.Projection)
	}
	return source, nil
}

func unlessDenied(err error) error {
	if connect.Denied(err) {
		return nil
	}
	return err
}
