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
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/item"
)

// floorCommand makes this program run the floor, which needs a process of its own.
const floorCommand = "floor"

// floor is the least that a loader on the Go SDK can do: no checks and no state.
func floor(endpoint, table, path string) {
	const workers, batchSize = 128, 25
	debug.SetGCPercent(800)
	api := emulator.Client(endpoint, func(o *dynamodb.Options) {
		o.HTTPClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers}}
	})
	batches := make(chan []types.WriteRequest, workers)
	var writers sync.WaitGroup
	for range workers {
		writers.Go(func() {
			for batch := range batches {
				for pending := map[string][]types.WriteRequest{table: batch}; len(pending) > 0; {
					pending = get(api.BatchWriteItem(context.Background(), &dynamodb.BatchWriteItemInput{RequestItems: pending})).UnprocessedItems
				}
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
