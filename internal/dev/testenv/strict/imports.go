package strict

import (
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

type importJob = types.ImportTableDescription

// FillBucket sets the lines that an import from the bucket reads, whatever prefix and
// format it names. Each line is DynamoDB JSON with an "Item" member.
func (l *Layer) FillBucket(bucket string, lines ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buckets[bucket] = lines
}

func (c *call) importTable(input *dynamodb.ImportTableInput) (any, error) {
	name := aws.ToString(input.TableCreationParameters.TableName)
	arn := fmt.Sprintf("arn:aws:dynamodb:::table/%s/import/%s", name, aws.ToString(input.ClientToken))
	if c.layer.imports[arn] == nil {
		job := &importJob{ImportArn: &arn, ImportStatus: types.ImportStatusInProgress}
		if err := c.runImport(job, input); err != nil {
			return nil, err
		}
		c.layer.imports[arn] = job
	}
	return dynamodb.ImportTableOutput{ImportTableDescription: c.layer.imports[arn]}, nil
}

func (c *call) runImport(job *importJob, input *dynamodb.ImportTableInput) error {
	lines, exists := c.layer.buckets[aws.ToString(input.S3BucketSource.S3Bucket)]
	if !exists {
		job.ImportStatus, job.FailureCode, job.FailureMessage = types.ImportStatusFailed, new("S3NoSuchBucket"), new("The specified bucket does not exist")
		return nil
	}
	var raw struct{ TableCreationParameters json.RawMessage }
	var creation dynamodb.CreateTableInput
	if err := json.Unmarshal(c.body, &raw); err != nil {
		return err
	}
	if err := json.Unmarshal(raw.TableCreationParameters, &creation); err != nil {
		return err
	}
	t, err := c.create(&creation, raw.TableCreationParameters)
	if err != nil {
		return err
	}
	for _, line := range lines {
		put := struct {
			TableName string
			Item      json.RawMessage
		}{TableName: *t.TableName}
		err := json.Unmarshal([]byte(line), &put)
		if err == nil {
			err = c.toMoto("PutItem", wire.Marshal(put))
		}
		if err == nil {
			job.ImportedItemCount++
		} else {
			job.ErrorCount++
		}
	}
	t.finishLater(func() {
		job.ImportStatus = types.ImportStatusCompleted
		if job.ErrorCount > 0 {
			job.ImportStatus, job.FailureCode = types.ImportStatusFailed, new("ItemValidationError")
			job.FailureMessage = new("Some of the items failed validation checks and were not imported.")
		}
	})
	return nil
}

func (c *call) describeImport() (any, error) {
	job := c.layer.imports[c.subject.ImportArn]
	if job == nil {
		return nil, &wire.Error{Code: "ImportNotFoundException", Message: "The specified import was not found"}
	}
	return dynamodb.DescribeImportOutput{ImportTableDescription: job}, nil
}
