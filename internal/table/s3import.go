package table

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// S3Import names the objects from which DynamoDB itself fills a new table.
type S3Import struct {
	Bucket, KeyPrefix, BucketOwner string
	Format, Compression            string
	CSVDelimiter                   string
	CSVHeader                      []string
}

// request carries the settings that an import takes. The rest are set afterwards.
func (s *S3Import) request(want Spec) *dynamodb.ImportTableInput {
	table := want.createRequest()
	request := &dynamodb.ImportTableInput{
		S3BucketSource:       &types.S3BucketSource{S3Bucket: &s.Bucket, S3KeyPrefix: ifSet(s.KeyPrefix), S3BucketOwner: ifSet(s.BucketOwner)},
		InputFormat:          types.InputFormat(s.Format),
		InputCompressionType: types.InputCompressionType(s.Compression),
		TableCreationParameters: &types.TableCreationParameters{
			TableName:              table.TableName,
			KeySchema:              table.KeySchema,
			AttributeDefinitions:   table.AttributeDefinitions,
			BillingMode:            table.BillingMode,
			ProvisionedThroughput:  table.ProvisionedThroughput,
			OnDemandThroughput:     table.OnDemandThroughput,
			GlobalSecondaryIndexes: table.GlobalSecondaryIndexes,
			SSESpecification:       table.SSESpecification,
		},
	}
	if s.CSVDelimiter != "" || s.CSVHeader != nil {
		request.InputFormatOptions = &types.InputFormatOptions{Csv: &types.CsvOptions{Delimiter: ifSet(s.CSVDelimiter), HeaderList: s.CSVHeader}}
	}
	return request
}

// start knows its table by the job's TableId, because DynamoDB accepts several
// imports for one name, and shows no table for the first half minute.
func (s *S3Import) start(ctx context.Context, c *converger) error {
	job, err := c.requestImport(ctx, s.request(c.want))
	if err != nil {
		return err
	}
	arn := aws.ToString(job.ImportArn)
	if job.TableId != nil {
		c.Import = arn
		c.Table, _ = describe(&types.TableDescription{
			TableName: &c.want.Name, TableArn: job.TableArn, TableId: job.TableId, TableStatus: types.TableStatusCreating,
		}, c.api)
	}
	err = poll(ctx, "import "+arn, func() (bool, error) {
		job, err = describeImport(ctx, c.api, arn)
		return err == nil && !importing(job), err
	})
	if err == nil {
		c.Import, err = "", importFailure(job)
	}
	switch {
	case errors.Is(err, errExists):
		c.Table = nil
	case c.Table == nil: // An emulator's job has no TableId.
		c.findNewTable(ctx, err == nil)
		if err == nil && c.Table == nil {
			return errors.New("the import is complete, but its table cannot be described; import the table by name")
		}
	case err != nil && c.Import == "": // A failed import may leave a table, with the rows that it could read.
		if lost := c.refresh(ctx); errors.Is(lost, ErrNotFound) || errors.Is(lost, ErrReplaced) {
			c.Table = nil
		}
	}
	return err
}

// requestImport asks once more after a call of unknown outcome. With the same token, DynamoDB answers with the same job.
func (c *converger) requestImport(ctx context.Context, request *dynamodb.ImportTableInput) (job *types.ImportTableDescription, err error) {
	request.ClientToken = new(rand.Text())
	var uncertain uncertainty
	send := func(ctx context.Context) error {
		out, err := c.api.ImportTable(ctx, request, uncertain.watch)
		if err == nil {
			job = out.ImportTableDescription
		}
		return orExists(err)
	}
	err = retryWhileBusy(ctx, "DynamoDB to take an import", func() error { return send(ctx) })
	if err != nil && uncertain {
		ctx, cancel := afterInterruption(ctx)
		defer cancel()
		if send(ctx) == nil {
			return job, nil
		}
	}
	return job, err
}

func describeImport(ctx context.Context, api *dynamodb.Client, arn string) (*types.ImportTableDescription, error) {
	out, err := api.DescribeImport(ctx, &dynamodb.DescribeImportInput{ImportArn: &arn})
	if err != nil {
		return nil, err
	}
	return out.ImportTableDescription, nil
}

func importing(job *types.ImportTableDescription) bool {
	return job.ImportStatus == types.ImportStatusInProgress || job.ImportStatus == types.ImportStatusCancelling
}

// DescribeImported is Describe, but waits for a table that the import with this ARN has yet to show. The ARN may be empty.
func DescribeImported(ctx context.Context, api *dynamodb.Client, name, importARN string) (found *Description, err error) {
	err = poll(ctx, "the table of import "+importARN, func() (bool, error) {
		running := false
		if importARN != "" {
			// A job that cannot be described, as one of long ago, counts as ended.
			job, err := describeImport(ctx, api, importARN)
			running = err == nil && importing(job)
		}
		found, err = Describe(ctx, api, name)
		if running && errors.Is(err, ErrNotFound) {
			return false, nil
		}
		return true, err
	})
	return found, err
}

func importFailure(job *types.ImportTableDescription) error {
	switch complete := job.ImportStatus == types.ImportStatusCompleted && job.ErrorCount == 0; {
	case complete && job.ImportedItemCount == 0:
		return errors.New("`import_from_s3` found no items; check `bucket` and `key_prefix`")
	case complete:
		return nil
	case strings.HasPrefix(aws.ToString(job.FailureCode), "TableAlreadyExists"):
		return errExists
	}
	facts := []string{fmt.Sprintf("`import_from_s3` ended as %s, with %d items imported and %d rejected", job.ImportStatus, job.ImportedItemCount, job.ErrorCount)}
	if reason := strings.TrimSpace(aws.ToString(job.FailureCode) + " " + aws.ToString(job.FailureMessage)); reason != "" {
		facts = append(facts, "DynamoDB's reason: "+strings.TrimSuffix(reason, "."))
	}
	if job.CloudWatchLogGroupArn != nil {
		facts = append(facts, "The details are in "+*job.CloudWatchLogGroupArn)
	}
	return errors.New(strings.Join(facts, ". "))
}
