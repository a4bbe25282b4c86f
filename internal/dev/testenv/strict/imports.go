package strict

import (
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

type importJob struct {
	types.ImportTableDescription
	table  string
	stages stages
}

type object struct {
	key   string
	lines []string
}

// FillBucket makes this object the bucket's only one. Each line is DynamoDB JSON
// with an "Item" member, whatever format an import names.
func (l *Layer) FillBucket(bucket, key string, lines ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buckets[bucket] = object{key, lines}
}

// importTable does not reserve the name: the table appears only some calls later.
func (c *call) importTable(input *dynamodb.ImportTableInput) (any, error) {
	name := aws.ToString(input.TableCreationParameters.TableName)
	arn := *tableARN(name) + "/import/" + aws.ToString(input.ClientToken)
	if c.layer.imports[arn] == nil {
		if c.layer.tables[name] != nil {
			return nil, inUse("Table already exists: " + name)
		}
		job := &importJob{table: name}
		job.ImportArn, job.ImportStatus, job.TableArn, job.TableId = &arn, types.ImportStatusInProgress, tableARN(name), new(rand.Text())
		job.stages.add(func() {
			if err := c.runImport(job, input); err != nil {
				job.fail("ValidationError", err.Error())
			}
		})
		c.layer.imports[arn] = job
	}
	return dynamodb.ImportTableOutput{ImportTableDescription: &c.layer.imports[arn].ImportTableDescription}, nil
}

func (j *importJob) fail(code, message string) {
	j.ImportStatus, j.FailureCode, j.FailureMessage = types.ImportStatusFailed, &code, &message
}

func (c *call) runImport(job *importJob, input *dynamodb.ImportTableInput) error {
	object, exists := c.layer.buckets[aws.ToString(input.S3BucketSource.S3Bucket)]
	switch {
	case !exists:
		job.fail("S3NoSuchBucket", "The specified bucket does not exist")
		return nil
	case c.layer.tables[job.table] != nil:
		job.fail("TableAlreadyExists", "Table already exists")
		return nil
	case !strings.HasPrefix(object.key, aws.ToString(input.S3BucketSource.S3KeyPrefix)):
		object.lines = nil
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
	t.TableId = job.TableId
	for _, line := range object.lines {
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
			job.fail("ItemValidationError", "Some of the items failed validation checks and were not imported.")
		}
	})
	return nil
}

func (c *call) describeImport() (any, error) {
	job := c.layer.imports[c.subject.ImportArn]
	if job == nil {
		return nil, &wire.Error{Code: "ImportNotFoundException", Message: "The specified import was not found"}
	}
	return dynamodb.DescribeImportOutput{ImportTableDescription: &job.ImportTableDescription}, nil
}
