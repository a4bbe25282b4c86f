package table

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
)

// unknownToBackups is how the backup calls answer for a young or archived table.
const unknownToBackups = "TableNotFoundException"

func recoveryEnabled(ctx context.Context, api *dynamodb.Client, name string) (bool, error) {
	var out *dynamodb.DescribeContinuousBackupsOutput
	err := retryWhileBusy(ctx, "the table's backup setting", func() (err error) {
		out, err = api.DescribeContinuousBackups(ctx, &dynamodb.DescribeContinuousBackupsInput{TableName: &name})
		return err
	})
	switch {
	case unsupported(err) || connect.ErrorCode(err) == unknownToBackups:
		return false, nil
	case err != nil:
		return false, err
	}
	backups := out.ContinuousBackupsDescription
	return backups != nil && backups.PointInTimeRecoveryDescription != nil &&
		backups.PointInTimeRecoveryDescription.PointInTimeRecoveryStatus == types.PointInTimeRecoveryStatusEnabled, nil
}

func (c *converger) recovery(ctx context.Context) error {
	if c.before.Recovery == nil && c.want.Recovery == nil {
		return nil
	}
	enabled := aws.ToBool(c.want.Recovery)
	shown := func() (bool, error) {
		found, err := recoveryEnabled(ctx, c.api, c.want.Name)
		return found == enabled, err
	}
	if done, err := shown(); done || err != nil {
		return err
	}
	err := poll(ctx, "the table's backups to be ready", func() (bool, error) {
		_, err := c.api.UpdateContinuousBackups(ctx, &dynamodb.UpdateContinuousBackupsInput{
			TableName:                        &c.want.Name,
			PointInTimeRecoverySpecification: &types.PointInTimeRecoverySpecification{PointInTimeRecoveryEnabled: &enabled},
		})
		if connect.ErrorCode(err) == unknownToBackups && c.Table.raw.TableStatus != types.TableStatusArchived {
			return false, c.refresh(ctx)
		}
		return true, err
	})
	if err != nil {
		return fmt.Errorf("applying `point_in_time_recovery`: %w", err)
	}
	return c.confirm(ctx, "`point_in_time_recovery`", shown)
}

// unsupported reports whether an emulator lacks the call.
func unsupported(err error) bool { return connect.ErrorCode(err) == "UnknownOperationException" }
