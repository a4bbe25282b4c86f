package bulk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/go-json-experiment/json/jsontext"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/item"
)

const (
	maxWritesInBatch = 25
	writeUnitBytes   = 1024
)

// Op is a way to write an item. Each is safe to repeat.
type Op uint8

// Only Put and Delete can go in a batch.
const (
	Put         Op = iota
	Delete         // Delete needs no Item.
	PutIfAbsent    // PutIfAbsent is a Conflict if the item exists.
	Update         // Update sets the attributes. It is a Conflict if the item does not exist.
	Upsert         // Upsert sets the attributes, and creates the item if it does not exist.
)

// Write is one item to write. A job must not have one key twice.
type Write struct {
	ID       int // The caller chooses the ID, and gets it back in the Result.
	Op       Op
	Key      item.Key
	Item     item.Item // The caller may reuse the item's slice once submit returns.
	WantItem bool      // This makes Update and Upsert report the whole item after the write.
}

// Outcome is what became of a Write.
type Outcome uint8

// NotWritten and InDoubt are reported only when the job fails.
const (
	Written    Outcome = iota
	Conflict           // The condition did not hold.
	Invalid            // The service will never take this item.
	NotWritten         // The service refused every attempt.
	InDoubt            // An attempt may have been carried out, but no reply said so.
)

// Result reports on one Write. In a batched job it lacks the Item.
type Result struct {
	Write
	Outcome Outcome
	Stored  item.Item // This is the item that WantItem asked for, or that blocked PutIfAbsent.
	Cause   error     // This says why the write is Invalid.
}

// WriteOptions apply to all the writes of a job.
type WriteOptions struct {
	Keys           item.KeySchema
	Batch          bool
	UnitsPerSecond float64  // This is a ceiling on write units. Zero means none.
	SetIfAbsent    []string // Upsert leaves these attributes alone where they exist.
}

type writeTask = task[Result]

type writer struct {
	*Client
	WriteOptions
}

// Write carries out what produce submits, and calls report, on the calling goroutine,
// once for each write that was tried. It returns nil only if each of them was Written,
// a Conflict or Invalid. An error from either function ends the job.
func (c *Client) Write(ctx context.Context, options WriteOptions, produce func(submit func(Write) error) error, report func(Result) error) error {
	w := writer{c, options}
	d := dispatcher[Result]{
		client: c, batchSize: 1, ceiling: options.UnitsPerSecond, send: w.send,
		onDone: func(t *writeTask) error { return report(t.work) },
		onAbandoned: func(t *writeTask) {
			t.work.Outcome = NotWritten
			if t.inDoubt {
				t.work.Outcome = InDoubt
			}
			_ = report(t.work) // The job has already failed.
		},
	}
	if options.Batch {
		d.batchSize = maxWritesInBatch
	}
	return d.run(ctx, func(submit func(*writeTask) error) error {
		return produce(func(write Write) error {
			size := max(write.Item.Size(), len(write.Key))
			t := d.newTask()
			t.size, t.units = size, float64((size+writeUnitBytes-1)/writeUnitBytes)
			if options.Batch {
				t.encoded = w.appendRequest(t.encoded, write)
				write.Item = nil
			}
			write.Item = slices.Clone(write.Item)
			t.work.Write = write
			if options.Keys.Sort.Name != "" {
				t.partition = write.Key.Partition()
			}
			return submit(t)
		})
	})
}

func (w writer) send(ctx context.Context, tasks []*writeTask) (r reply[Result]) {
	if w.Batch {
		r = w.sendBatch(ctx, tasks)
	} else {
		r.consumed, r.err = w.sendOne(ctx, tasks[0])
	}
	w.addTotals(Totals{WriteUnits: r.consumed})

	switch {
	case r.err == nil:
	case connect.Invalid(r.err) && len(tasks) > 1:
		r.err = errSplitBatch
	case connect.Invalid(r.err):
		tasks[0].work.Outcome = Invalid
		tasks[0].work.Cause = fmt.Errorf("DynamoDB refuses the item: %s", connect.ErrorMessage(r.err))
		r.err = nil
	case !connect.Refused(r.err):
		for _, t := range tasks {
			t.inDoubt = true
		}
	}
	return r
}

func (w writer) appendRequest(to []byte, write Write) []byte {
	if write.Op == Delete {
		return append(w.Keys.Item(write.Key).AppendDynamoDBJSON(append(to, `{"DeleteRequest":{"Key":`...)), "}}"...)
	}
	return append(write.Item.AppendDynamoDBJSON(append(to, `{"PutRequest":{"Item":`...)), "}}"...)
}

func (w writer) batchBody(tasks []*writeTask) []byte {
	head, _ := jsontext.AppendQuote([]byte(`{"ReturnConsumedCapacity":"TOTAL","RequestItems":{`), w.table) // Terraform sends only valid UTF-8.
	parts := append(make([][]byte, 0, 2*len(tasks)+2), head, []byte(":["))
	for _, t := range tasks {
		parts = append(parts, t.encoded, comma)
	}
	parts[len(parts)-1] = []byte("]}}")
	return bytes.Join(parts, nil)
}

var comma = []byte(",")

func (w writer) sendBatch(ctx context.Context, tasks []*writeTask) (r reply[Result]) {
	// The SDK still needs the table, as an ARN selects the endpoint.
	input := &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{w.table: {}}}
	out, err := w.api.BatchWriteItem(ctx, input, withBody(w.batchBody(tasks)))
	if err != nil {
		return reply[Result]{err: err}
	}
	for i := range out.ConsumedCapacity {
		r.consumed += capacityUnits(&out.ConsumedCapacity[i])
	}
	var unprocessed []map[string]types.AttributeValue
	for _, requests := range out.UnprocessedItems { // The map's key may be the table's name or its ARN.
		for _, request := range requests {
			if request.DeleteRequest != nil {
				unprocessed = append(unprocessed, request.DeleteRequest.Key)
			} else if request.PutRequest != nil {
				unprocessed = append(unprocessed, request.PutRequest.Item)
			}
		}
	}
	r.remaining, r.err = unprocessedTasks(w.Keys, unprocessed, tasks, func(work *Result) item.Key { return work.Key })
	return r
}

var errStrayItem = errors.New("the table replied with an item that was not in the request")

// unprocessedTasks finds the tasks that a reply lists as unprocessed.
func unprocessedTasks[T any](keys item.KeySchema, unprocessed []map[string]types.AttributeValue, tasks []*task[T], keyOf func(*T) item.Key) ([]*task[T], error) {
	var remaining []*task[T]
	for _, attributes := range unprocessed {
		t, err := taskFor(keys, item.FromSDK(attributes), tasks, keyOf)
		if err != nil {
			return nil, err
		}
		remaining = append(remaining, t)
	}
	return remaining, nil
}

// taskFor finds the task that has the key of an item in a reply.
func taskFor[T any](keys item.KeySchema, it item.Item, tasks []*task[T], keyOf func(*T) item.Key) (*task[T], error) {
	key, err := keys.KeyOf(it)
	i := slices.IndexFunc(tasks, func(t *task[T]) bool { return keyOf(&t.work) == key })
	if err != nil || i < 0 {
		return nil, errStrayItem
	}
	return tasks[i], nil
}

func (w writer) sendOne(ctx context.Context, t *writeTask) (consumed float64, err error) {
	switch t.work.Op {
	case Update, Upsert:
		return w.update(ctx, t)
	case Delete:
		out, err := w.api.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: &w.table, Key: w.Keys.Item(t.work.Key).SDK(), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
		})
		if err != nil {
			return 0, err
		}
		return capacityUnits(out.ConsumedCapacity), nil
	default:
		return w.put(ctx, t)
	}
}

func (w writer) put(ctx context.Context, t *writeTask) (consumed float64, err error) {
	in := &dynamodb.PutItemInput{TableName: &w.table, Item: t.work.Item.SDK(), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal}
	if t.work.Op == PutIfAbsent {
		in.ConditionExpression = aws.String("attribute_not_exists(#k)")
		in.ExpressionAttributeNames = map[string]string{"#k": w.Keys.Partition.Name}
	}
	out, err := w.api.PutItem(ctx, in)
	if err == nil {
		return capacityUnits(out.ConsumedCapacity), nil
	}
	if !connect.ConditionFailed(err) {
		return 0, err
	}
	// The item in the way may be our own, from an attempt whose reply was lost.
	err = w.Get(ctx, w.Keys, []item.Key{t.work.Key}, func(_ int, stored item.Item) { t.work.Stored = stored })
	if ownAttempt := t.inDoubt && t.work.Stored.Digest() == t.work.Item.Digest(); !ownAttempt {
		t.work.Outcome = Conflict
	}
	return 0, err
}
