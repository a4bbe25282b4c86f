package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/item"
)

// These commands make this program run a floor, which needs a process of its own.
const floorCommand, updateFloorCommand = "floor", "update-floor"

// floor is the least that a loader on the Go SDK can do: no checks and no state.
type floor struct {
	workers, batchSize int
	send               func(api *dynamodb.Client, table string, batch []types.WriteRequest)
}

var floors = map[string]floor{floorCommand: {128, 25, writeBatch}, updateFloorCommand: {512, 1, updateItem}}

func writeBatch(api *dynamodb.Client, table string, batch []types.WriteRequest) {
	for pending := map[string][]types.WriteRequest{table: batch}; len(pending) > 0; {
		pending = get(api.BatchWriteItem(context.Background(), &dynamodb.BatchWriteItemInput{RequestItems: pending})).UnprocessedItems
	}
}

func updateItem(api *dynamodb.Client, table string, batch []types.WriteRequest) {
	row, key := batch[0].PutRequest.Item, columns[0]
	names, values := map[string]string{"#k": key}, map[string]types.AttributeValue{}
	var assignments []string
	for _, column := range columns[1:] {
		names["#"+column], values[":"+column] = column, row[column]
		assignments = append(assignments, "#"+column+"=:"+column)
	}
	get(api.UpdateItem(context.Background(), &dynamodb.UpdateItemInput{
		TableName: &table, Key: map[string]types.AttributeValue{key: row[key]}, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		UpdateExpression: new("SET " + strings.Join(assignments, ",")), ConditionExpression: new("attribute_exists(#k)"),
	}))
}

func (f floor) run(endpoint, table, path string) {
	workers, batchSize := f.workers, f.batchSize
	debug.SetGCPercent(800)
	api := emulator.Client(endpoint, func(o *dynamodb.Options) {
		o.HTTPClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers}}
	})
	batches := make(chan []types.WriteRequest, workers)
	var writers sync.WaitGroup
	for range workers {
		writers.Go(func() {
			for batch := range batches {
				f.send(api, table, batch)
			}
		})
	}

	reader := csv.NewReader(bufio.NewReaderSize(get(os.Open(path)), 1<<16))
	reader.ReuseRecord = true
	get(reader.Read())
	batch := make([]types.WriteRequest, 0, batchSize)
	for cells, err := reader.Read(); !errors.Is(err, io.EOF); cells, err = reader.Read() {
		must(err)
		if len(batch) == batchSize {
			batches <- batch
			batch = make([]types.WriteRequest, 0, batchSize)
		}
		batch = append(batch, types.WriteRequest{PutRequest: &types.PutRequest{Item: attributes(cells)}})
	}
	batches <- batch
	close(batches)
	writers.Wait()
}

func attributes(cells []string) map[string]types.AttributeValue {
	values := make(map[string]types.AttributeValue, len(cells))
	for i, cell := range cells {
		switch column := columns[i]; {
		case isNumber(column):
			values[column] = &types.AttributeValueMemberN{Value: cell}
		case isDocument(cell):
			values[column] = get(item.ParseJSON(cell)).SDK()
		default:
			values[column] = &types.AttributeValueMemberS{Value: cell}
		}
	}
	return values
}
