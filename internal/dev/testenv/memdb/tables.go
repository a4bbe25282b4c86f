package memdb

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// description is read from CreateTable and sent back by DescribeTable. Its
// ItemCount stays zero, as AWS's does for hours.
type description struct {
	TableName, TableArn, TableStatus string
	TableID                          string `json:"TableId"`
	CreationDateTime                 int64
	ItemCount                        int
	KeySchema                        []types.KeySchemaElement
	AttributeDefinitions             []types.AttributeDefinition
	ProvisionedThroughput            struct{ ReadCapacityUnits, WriteCapacityUnits int }
	BillingModeSummary               struct{ BillingMode string }
	GlobalSecondaryIndexes           []index `json:",omitempty"`
	LocalSecondaryIndexes            []index `json:",omitempty"`
}

// An index is described, but cannot be read.
type index struct {
	IndexName, IndexStatus string
	KeySchema, Projection  json.RawMessage
	ProvisionedThroughput  json.RawMessage `json:",omitempty"`
}

func (db *DB) table(name string) (*table, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if table := db.tables[name]; table != nil {
		return table, nil
	}
	return nil, &wire.Error{Code: "ResourceNotFoundException", Message: "Requested resource not found"}
}

func (db *DB) serveTable(request *wire.Request) ([]byte, error) {
	switch request.Operation {
	case "CreateTable":
		return db.create(request)
	case "DescribeTable", "DescribeTimeToLive", "DeleteTable":
	default:
		return nil, &wire.Error{Code: "UnknownOperationException", Message: request.Operation}
	}
	table, err := db.table(request.Table)
	switch {
	case err != nil:
		return nil, err
	case request.Operation == "DescribeTable":
		return table.describe("Table"), nil
	case request.Operation == "DescribeTimeToLive":
		return []byte(`{"TimeToLiveDescription":{"TimeToLiveStatus":"DISABLED"}}`), nil
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	delete(db.tables, request.Table)
	return table.describe("TableDescription"), nil
}

func (db *DB) create(request *wire.Request) ([]byte, error) {
	var d description
	if err := json.Unmarshal(request.Body, &d); err != nil {
		return nil, err
	}
	d.TableStatus, d.CreationDateTime = "ACTIVE", time.Now().Unix()
	d.TableArn = "arn:aws:dynamodb:" + emulator.Region + ":000000000000:table/" + d.TableName
	d.BillingModeSummary.BillingMode = "PROVISIONED"
	if d.ProvisionedThroughput.ReadCapacityUnits == 0 {
		d.BillingModeSummary.BillingMode = "PAY_PER_REQUEST"
	}
	for i := range d.GlobalSecondaryIndexes {
		d.GlobalSecondaryIndexes[i].IndexStatus = "ACTIVE"
	}

	db.mu.Lock()
	defer db.mu.Unlock()
	if db.tables[d.TableName] != nil {
		return nil, &wire.Error{Code: "ResourceInUseException", Message: "Table already exists: " + d.TableName}
	}
	db.created++
	d.TableID = fmt.Sprintf("00000000-0000-4000-8000-%012d", db.created)
	created := &table{description: wire.Marshal(d), keys: emulator.KeysOf(d.AttributeDefinitions, d.KeySchema)}
	db.tables[d.TableName] = created
	return created.describe("TableDescription"), nil
}

func (t *table) describe(member string) []byte {
	return wire.Join(`{"`+member+`":`, [][]byte{t.description}, "}")
}
