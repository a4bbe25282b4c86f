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

func describeRecovery(ctx context.Context, api *dynamodb.Client, name string) (off types.PointInTimeRecoveryDescription, err error) {
	var out *dynamodb.DescribeContinuousBackupsOutput
	err = retryWhileBusy(ctx, "the table's backup setting", func() (err error) {
		out, err = api.DescribeContinuousBackups(ctx, &dynamodb.DescribeContinuousBackupsInput{TableName: &name})
		return err
	})
	switch {
	case unsupported(err) || connect.ErrorCode(err) == unknownToBackups:
		return off, nil
	case err != nil || out.ContinuousBackupsDescription == nil || out.ContinuousBackupsDescription.PointInTimeRecoveryDescription == nil:
		return off, err
	}
	return *out.ContinuousBackupsDescription.PointInTimeRecoveryDescription, nil
}

// recoveryEnabled returns nil only with an error.
func recoveryEnabled(ctx context.Context, api *dynamodb.Client, name string) (*bool, error) {
	recovery, err := describeRecovery(ctx, api, name)
	if err != nil {
		return nil, err
	}
	return new(recovery.PointInTimeRecoveryStatus == types.PointInTimeRecoveryStatusEnabled), nil
}

func (c *converger) recovery(ctx context.Context) error {
	if c.before.Recovery == nil && c.want.Recovery == nil {
		return nil
	}
	enabled := aws.ToBool(c.want.Recovery)
	shown := func() (bool, error) {
		found, err := recoveryEnabled(ctx, c.api, c.want.Name)
		return aws.ToBool(found) == enabled, err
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
