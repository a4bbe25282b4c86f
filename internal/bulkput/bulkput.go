// Package bulkput has DynamoDB itself load objects from S3 into a table that exists.
package bulkput

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/storage"
)

// MinWriteUnits is the lowest ceiling that DynamoDB takes.
const MinWriteUnits = 1024

const (
	// The operation goes on without us, so a short outage is no reason to stop watching it.
	maxOutage = 10 * time.Minute
	// Starting and cancelling have this long, even after Ctrl-C.
	callTimeout = 30 * time.Second
)

// Job is one bulk operation. Empty fields stand for the defaults.
type Job struct {
	Table               string
	Source, ErrorOutput string // Both are s3:// URLs that end in a prefix of keys.
	Format, Compression string
	MaxWriteUnits       int64

	latest atomic.Pointer[types.BulkOperationDescription]
}

// Check reports what is wrong with the arguments alone.
func (j *Job) Check() error {
	_, err := j.request()
	return err
}

func (j *Job) request() (*dynamodb.StartBulkPutItemsInput, error) {
	source, err := storage.ParseS3(j.Source)
	if err != nil {
		return nil, fmt.Errorf("`source`: %w", err)
	}
	output, err := storage.ParseS3(j.ErrorOutput)
	if err != nil {
		return nil, fmt.Errorf("`error_output`: %w", err)
	}
	switch {
	case strings.Contains(source.Key, "*"):
		return nil, errors.New("`source` takes no glob: every object whose key starts with it is loaded, so end it before the *")
	case output.Bucket == source.Bucket && strings.HasPrefix(output.Key+"/", source.Key):
		return nil, errors.New("`error_output` lies within `source`, so the next run would load its reports as items; choose another prefix")
	}
	request := &dynamodb.StartBulkPutItemsInput{
		TableName: &j.Table,
		InputS3Configuration: &types.InputS3Configuration{
			S3Bucket: &source.Bucket, S3KeyPrefix: unlessZero(source.Key),
			InputFormat:          cmp.Or(types.BulkOperationInputFormat(strings.ToUpper(j.Format)), types.BulkOperationInputFormatDynamodbJson),
			InputCompressionType: types.InputCompressionType(strings.ToUpper(j.Compression)),
		},
		OutputS3Configuration: &types.OutputS3Configuration{
			S3Bucket: &output.Bucket, S3KeyPrefix: unlessZero(output.Key), OutputType: []types.OutputTypeEnum{types.OutputTypeEnumError},
		},
		MaxWriteRequestUnits: unlessZero(j.MaxWriteUnits),
	}
	return request, nil
}

func unlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// Progress describes the operation as it was last seen. It may be called during Run.
func (j *Job) Progress() string {
	seen := j.latest.Load()
	if seen == nil {
		return "Starting"
	}
	progress := fmt.Sprintf("Items processed: %d; failed: %d", seen.ProcessedItemCount, seen.FailedItemCount)
	if total := aws.ToInt64(seen.TotalInputBytes); total > 0 {
		progress += fmt.Sprintf("; input read: %d%%", 100*aws.ToInt64(seen.ProcessedInputBytes)/total)
	}
	return progress
}

// Run starts the operation and waits for its end. If ctx ends first, it cancels the operation.
// It succeeds only if there were items, and all of them were written.
func (j *Job) Run(ctx context.Context, api *dynamodb.Client) error {
	request, err := j.request()
	if err != nil {
		return err
	}
	// An interrupted start would leave an operation that nobody knows of. The SDK's token keeps a retry from making two.
	starting, stop := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer stop()
	started, err := api.StartBulkPutItems(starting, request)
	if err != nil {
		return err
	}
	if started.BulkOperationDescription == nil {
		return errors.New("the reply describes no operation; check that `endpoint` is DynamoDB's")
	}
	j.latest.Store(started.BulkOperationDescription)
	arn := aws.ToString(started.BulkOperationDescription.BulkOperationArn)
	err = j.wait(ctx, api, arn)
	switch {
	case err == nil:
		return j.outcome(arn)
	case ctx.Err() != nil:
		return cancel(ctx, api, arn)
	default:
		return fmt.Errorf("cannot follow operation %s, which may still be writing: %w", arn, err)
	}
}

// wait does not use the SDK's waiter, which takes COMPLETED_WITH_ERRORS for success.
func (j *Job) wait(ctx context.Context, api *dynamodb.Client, arn string) error {
	lastSeen := time.Now()
	for polls := 0; isRunning(j.latest.Load().BulkOperationStatus); polls++ {
		if err := connect.Sleep(ctx, connect.Backoff(polls)); err != nil {
			return err
		}
		reply, err := api.DescribeBulkOperation(ctx, &dynamodb.DescribeBulkOperationInput{BulkOperationArn: &arn})
		if err == nil {
			j.latest.Store(cmp.Or(reply.BulkOperationDescription, j.latest.Load()))
			lastSeen = time.Now()
		} else if mayPass := connect.Transient(err) || connect.Throttled(err); !mayPass || time.Since(lastSeen) > maxOutage {
			return err
		}
	}
	return nil
}

func isRunning(status types.BulkOperationStatus) bool {
	return status == types.BulkOperationStatusInProgress || status == types.BulkOperationStatusCancelling
}

func (j *Job) outcome(arn string) error {
	switch end := j.latest.Load(); {
	case end.BulkOperationStatus == types.BulkOperationStatusCompletedWithErrors,
		end.BulkOperationStatus == types.BulkOperationStatusCompleted && end.FailedItemCount > 0:
		return fmt.Errorf("operation %s ended with errors: %d of %d items failed, and the others were written. The causes are under %s",
			arn, end.FailedItemCount, end.ProcessedItemCount, j.ErrorOutput)
	case end.BulkOperationStatus != types.BulkOperationStatusCompleted:
		return fmt.Errorf("operation %s ended as %s after %d items, which may have been written: %s %s",
			arn, end.BulkOperationStatus, end.ProcessedItemCount, aws.ToString(end.FailureCode), aws.ToString(end.FailureMessage))
	case end.ProcessedItemCount == 0:
		return fmt.Errorf("there are no items under %s; check `source`", j.Source)
	}
	return nil
}

func cancel(interrupted context.Context, api *dynamodb.Client, arn string) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(interrupted), callTimeout)
	defer stop()
	if _, err := api.CancelBulkOperation(ctx, &dynamodb.CancelBulkOperationInput{BulkOperationArn: &arn}); err != nil {
		return fmt.Errorf("cannot cancel operation %s, which may still be writing: %w", arn, err)
	}
	return fmt.Errorf("operation %s is being cancelled, and the items that it has written stay: %w", arn, context.Cause(interrupted))
}
