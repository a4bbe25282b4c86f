package emulator

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/item"
)

// Provisioned makes CreateTable give a table this many read units, and as many write units.
func Provisioned(units int64) func(*dynamodb.CreateTableInput) {
	return func(input *dynamodb.CreateTableInput) {
		input.BillingMode = types.BillingModeProvisioned
		input.ProvisionedThroughput = &types.ProvisionedThroughput{ReadCapacityUnits: &units, WriteCapacityUnits: &units}
	}
}

// CreateTable creates a table, by default on demand, and waits until it is active.
func CreateTable(ctx context.Context, api *dynamodb.Client, name string, keys item.KeySchema, options ...func(*dynamodb.CreateTableInput)) error {
	input := &dynamodb.CreateTableInput{TableName: &name, BillingMode: types.BillingModePayPerRequest}
	for i, key := range keys.Attrs() {
		input.KeySchema = append(input.KeySchema, types.KeySchemaElement{
			AttributeName: aws.String(key.Name), KeyType: []types.KeyType{types.KeyTypeHash, types.KeyTypeRange}[i],
		})
		input.AttributeDefinitions = append(input.AttributeDefinitions, types.AttributeDefinition{
			AttributeName: aws.String(key.Name), AttributeType: types.ScalarAttributeType(key.Kind.Tag()),
		})
	}
	for _, option := range options {
		option(input)
	}
	if _, err := api.CreateTable(ctx, input); err != nil {
		return err
	}
	return dynamodb.NewTableExistsWaiter(api, func(o *dynamodb.TableExistsWaiterOptions) {
		o.MinDelay, o.MaxDelay = minPoll, maxPoll
	}).Wait(ctx, &dynamodb.DescribeTableInput{TableName: &name}, time.Minute)
}

// DropTable deletes a table and waits until it is gone.
func DropTable(ctx context.Context, api *dynamodb.Client, name string) error {
	if _, err := api.DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: &name}); err != nil {
		return err
	}
	return dynamodb.NewTableNotExistsWaiter(api, func(o *dynamodb.TableNotExistsWaiterOptions) {
		o.MinDelay, o.MaxDelay = minPoll, maxPoll
	}).Wait(ctx, &dynamodb.DescribeTableInput{TableName: &name}, time.Minute)
}

const minPoll, maxPoll = 5 * time.Millisecond, 200 * time.Millisecond

// Scan visits every item of a table, without any of the provider's own code for it.
func Scan(ctx context.Context, api *dynamodb.Client, name string, visit func(item.Item)) error {
	pages := dynamodb.NewScanPaginator(api, &dynamodb.ScanInput{TableName: &name, ConsistentRead: aws.Bool(true)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, attributes := range page.Items {
			visit(item.FromSDK(attributes))
		}
	}
	return nil
}

// KeysOf returns the primary key in a table's description.
func KeysOf(definitions []types.AttributeDefinition, elements []types.KeySchemaElement) item.KeySchema {
	kinds := map[string]item.Kind{}
	for _, definition := range definitions {
		kinds[*definition.AttributeName] = item.KindOfTag(string(definition.AttributeType))
	}
	var keys item.KeySchema
	for _, element := range elements {
		attr := item.KeyAttr{Name: *element.AttributeName, Kind: kinds[*element.AttributeName]}
		if element.KeyType == types.KeyTypeHash {
			keys.Partition = attr
		} else {
			keys.Sort = attr
		}
	}
	return keys
}
