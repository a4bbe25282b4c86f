package strict

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// restoreInput has the members of both kinds of restore, with the time as the protocol sends it.
type restoreInput struct {
	TargetTableName, BackupArn, SourceTableName, SourceTableArn string
	RestoreDateTime                                             float64
	UseLatestRestorableTime                                     bool
	BillingModeOverride                                         types.BillingMode
	SSESpecificationOverride                                    *types.SSESpecification
}

// createBackup leaves the items to moto, and keeps the settings under moto's ARN.
func (c *call) createBackup() (any, error) {
	if c.table.creatingOrDeleting() {
		return nil, &wire.Error{Code: "TableNotFoundException", Message: "Table not found"}
	}
	reply, err := c.askMoto("CreateBackup", c.body)
	if err != nil {
		return nil, err
	}
	var created struct{ BackupDetails struct{ BackupArn string } }
	if err := json.Unmarshal(reply, &created); err != nil {
		return nil, err
	}
	c.layer.backups[created.BackupDetails.BackupArn] = wire.Marshal(c.table.description)
	return reply, nil
}

func (c *call) restoreBackup(input *restoreInput) (any, error) {
	source := c.layer.backups[input.BackupArn]
	if source == nil {
		return nil, &wire.Error{Code: "BackupNotFoundException", Message: "Backup not found"}
	}
	return c.restore(input, source, "RestoreTableFromBackup")
}

func (c *call) restoreToTime(input *restoreInput) (any, error) {
	source := c.layer.tables[nameIn(cmp.Or(input.SourceTableName, input.SourceTableArn))]
	switch {
	case (input.SourceTableName == "") == (input.SourceTableArn == ""), input.UseLatestRestorableTime == (input.RestoreDateTime != 0):
		return nil, wire.Invalid("Give one source and one time")
	case source == nil:
		return nil, &wire.Error{Code: "TableNotFoundException", Message: "Table not found"}
	case !source.recovery:
		return nil, &wire.Error{Code: "PointInTimeRecoveryUnavailableException", Message: "Point in time recovery is not enabled"}
	}
	input.SourceTableName = *source.TableName // moto takes no ARN.
	return c.restore(input, wire.Marshal(source.description), "RestoreTableToPointInTime")
}

// restore keeps the source's keys, indexes, billing and encryption, and nothing else.
func (c *call) restore(input *restoreInput, source json.RawMessage, operation string) (any, error) {
	name, from := input.TargetTableName, cmp.Or(input.BackupArn, input.SourceTableArn)
	switch existing := c.layer.tables[name]; {
	case from != "" && !strings.Contains(from, ":"+c.region()+":") && input.SSESpecificationOverride == nil:
		return nil, wire.Invalid("sseSpecificationOverride must be provided for cross-region restores")
	case existing != nil && existing.TableStatus == types.TableStatusCreating:
		return nil, &wire.Error{Code: "TableInUseException", Message: "Table is already being restored"}
	case existing != nil:
		return nil, &wire.Error{Code: "TableAlreadyExistsException", Message: "Table already exists"}
	}
	t := newTable()
	if err := json.Unmarshal(source, &t.description); err != nil {
		return nil, err
	}
	t.TableName, t.TableId, t.TableArn = &name, new(rand.Text()), tableARN(name)
	t.StreamSpecification, t.LatestStreamArn, t.TableClassSummary, t.Replicas, t.DeletionProtectionEnabled = nil, nil, nil, nil, aws.Bool(false)
	if input.SSESpecificationOverride != nil {
		t.setEncryption(input.SSESpecificationOverride)
	}
	if err := t.setRates(&updateInput{BillingMode: input.BillingModeOverride}); err != nil {
		return nil, err
	}
	if err := c.toMoto(operation, wire.Marshal(input)); err != nil {
		return nil, err
	}
	c.layer.add(t)
	return map[string]description{"TableDescription": t.description}, nil
}
