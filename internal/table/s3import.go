package table

import (
	"context"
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

// importTable is safe to send again: the SDK gives the request a client token.
func (c *converger) importTable(ctx context.Context, source *S3Import) error {
	var job *types.ImportTableDescription
	var uncertain uncertainty
	err := retryWhileBusy(ctx, "DynamoDB to take an import", func() error {
		out, err := c.api.ImportTable(ctx, source.request(c.want), uncertain.watch)
		if err == nil {
			job = out.ImportTableDescription
		}
		return orExists(err)
	})
	if err != nil {
		if uncertain {
			c.findNewTable(ctx, false)
		}
		return err
	}
	err = poll(ctx, "import "+aws.ToString(job.ImportArn), func() (bool, error) {
		out, err := c.api.DescribeImport(ctx, &dynamodb.DescribeImportInput{ImportArn: job.ImportArn})
		if err != nil {
			return false, err
		}
		job = out.ImportTableDescription
		return job.ImportStatus != types.ImportStatusInProgress && job.ImportStatus != types.ImportStatusCancelling, nil
	})
	if err == nil {
		err = importFailure(job)
	}
	// A failed import may leave a table, with the rows that it could read.
	c.findNewTable(ctx, err == nil)
	if err == nil && c.Table == nil {
		return errors.New("the import is complete, but its table cannot be described; import the table by name")
	}
	return err
}

func importFailure(job *types.ImportTableDescription) error {
	if job.ImportStatus == types.ImportStatusCompleted && job.ErrorCount == 0 {
		return nil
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
