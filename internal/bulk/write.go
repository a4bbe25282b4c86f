package bulk

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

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
	ID   int // The caller chooses the ID, and gets it back in the Result.
	Op   Op
	Key  item.Key
	Item item.Item // The caller may reuse the item's slice once submit returns.

	// WantBefore makes an Upsert report the item that it found, and makes a Delete show it to the Gate.
	WantBefore bool
}

// Outcome is what became of a Write.
type Outcome uint8

// NotWritten and InDoubt are reported only when the job fails.
const (
	Written       Outcome = iota
	Conflict              // The condition did not hold.
	Invalid               // The service will never take this item.
	PartlyWritten         // The service took some attributes of a wide row, and will never take the rest.
	Withheld              // The Gate stopped the deletion.
	NotWritten            // The service refused every attempt.
	InDoubt               // An attempt may have been carried out, but no reply said so.
)

// Result reports on one Write. It lacks the Item of a write that went in a batch, and
// has only the attributes that landed of one that is PartlyWritten.
type Result struct {
	Write
	Outcome Outcome
	Cause   error // This says why the write is Invalid or PartlyWritten.

	// Before is the item that WantBefore asked for, or that blocked PutIfAbsent. It is nil if there was none.
	Before item.Item
	// Repeated means that an earlier attempt may have landed, so Before may be its work.
	Repeated bool
}

// WriteOptions apply to all the writes of a job.
type WriteOptions struct {
	Keys           item.KeySchema
	Batch          bool     // Each Put and Delete goes in a batch.
	Gate           Gate     // If there is one, every write must be a Delete.
	UnitsPerSecond float64  // This is a ceiling on write units. Zero means none.
	SetIfAbsent    []string // Update and Upsert leave these attributes alone where they exist.
	Remove         []string // Update and Upsert take these attributes off the item. There may be MaxRemovals.
}

type writeTask = task[Result]

type writer struct {
	*Client
	WriteOptions
}

// Write carries out what produce submits, and calls report, on the calling goroutine,
// once for each write that was tried. It returns nil only if each of them was Written
// or has an outcome that says why not. An error from either function ends the job.
// A client has one Write running at a time.
func (c *Client) Write(ctx context.Context, options WriteOptions, produce func(submit func(Write) error) error, report func(Result) error) error {
	w := writer{c, options}
	d := newDispatcher(c, 1, w.send)
	c.writeCeiling.rate = options.UnitsPerSecond
	d.budgets[writes] = budget{&c.limits.pacers[writes], &c.writeCeiling}
	d.window, d.line.maxBytes = &c.writeWindow, firstBytesOfWrites
	d.onDone = func(t *writeTask) error { return report(t.work) }
	d.onAbandoned = func(t *writeTask) {
		t.work.Outcome = NotWritten
		if t.inDoubt {
			t.work.Outcome = InDoubt
		}
		_ = report(t.work) // The job has already failed.
	}
	if options.Batch {
		d.batchSize = maxWritesInBatch
	}
	return d.run(ctx, func(submit func(*writeTask) error) error {
		return produce(func(write Write) error {
			size := max(write.Item.Size(), len(write.Key))
			t := d.newTask()
			t.size, t.units[writes] = size, float64((size+writeUnitBytes-1)/writeUnitBytes)
			if options.Gate != nil && write.WantBefore {
				stored := int(c.itemSize.Load())
				t.size, t.units[reads] = size+stored, readUnits(stored)
			}
			t.sendAlone = !w.batches(write.Op)
			if !t.sendAlone {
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

func (w writer) batches(op Op) bool { return w.Batch && (op == Put || op == Delete) }

func (w writer) send(ctx context.Context, tasks []*writeTask) reply[Result] {
	if w.Gate != nil {
		return w.sendThroughGate(ctx, tasks)
	}
	return w.sendWrites(ctx, tasks)
}

func (w writer) sendWrites(ctx context.Context, tasks []*writeTask) reply[Result] {
	var r reply[Result]
	var consumed float64
	if w.batches(tasks[0].work.Op) {
		r.remaining, consumed, r.err = w.sendBatch(ctx, tasks)
	} else {
		consumed, r.err = w.sendOne(ctx, tasks[0])
	}
	w.addTotals(Totals{WriteUnits: consumed})

	switch {
	case r.err == nil:
		// Indexes and replaced items cost more than the estimate. Only an emulator reports less.
		r.used[writes] = usage{items: len(tasks), refused: len(r.remaining), units: max(consumed, writeEstimate(tasks)-writeEstimate(r.remaining))}
	case connect.Throttled(r.err):
		r = failedReply[Result](writes, len(tasks), r.err)
	case connect.BadItem(r.err) && len(tasks) > 1:
		r.err = errSplitBatch
	case connect.BadItem(r.err):
		w.markInvalid(tasks[0], r.err)
		r.err = nil
	case !connect.Refused(r.err):
		for _, t := range tasks {
			t.inDoubt = true
		}
	}
	return r
}

func writeEstimate(tasks []*writeTask) (total float64) {
	for _, t := range tasks {
		total += t.units[writes]
	}
	return total
}

func (w writer) markInvalid(t *writeTask, refusal error) {
	t.work.Outcome = Invalid
	t.work.Cause = fmt.Errorf("DynamoDB refuses the item: %s", connect.ErrorMessage(refusal))
	if t.attrsSet > 0 {
		t.work.Outcome = PartlyWritten
		t.work.Item = item.New(slices.Concat(w.Keys.Item(t.work.Key), w.nonKeyAttrs(t)[:t.attrsSet]))
	}
}

func (w writer) appendRequest(to []byte, write Write) []byte {
	if write.Op == Delete {
		return append(w.Keys.Item(write.Key).AppendDynamoDBJSON(append(to, `{"DeleteRequest":{"Key":`...)), "}}"...)
	}
	return append(write.Item.AppendDynamoDBJSON(append(to, `{"PutRequest":{"Item":`...)), "}}"...)
}

func (w writer) appendBatch(to []byte, tasks []*writeTask) []byte {
	to, _ = jsontext.AppendQuote(append(to, `{"ReturnConsumedCapacity":"TOTAL","RequestItems":{`...), w.table) // Terraform sends only valid UTF-8.
	to = append(to, ":["...)
	for _, t := range tasks {
		to = append(append(to, t.encoded...), ',')
	}
	return append(to[:len(to)-1], "]}}"...)
}

// bodies would otherwise be a sixth of a load's garbage.
var bodies = sync.Pool{New: func() any { return new([]byte) }}

func (w writer) sendBatch(ctx context.Context, tasks []*writeTask) (remaining []*writeTask, consumed float64, err error) {
	// The SDK still needs the table, as an ARN selects the endpoint.
	input := &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{w.table: {}}}
	body, _ := bodies.Get().(*[]byte)
	*body = w.appendBatch((*body)[:0], tasks)
	out, err := w.api.BatchWriteItem(ctx, input, withBody(*body))
	if err != nil {
		return nil, 0, err // The body may still be on its way, so it is not used again.
	}
	bodies.Put(body)
	for i := range out.ConsumedCapacity {
		consumed += capacityUnits(&out.ConsumedCapacity[i])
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
	remaining, err = unprocessedTasks(w.Keys, unprocessed, tasks, keyOfWrite)
	return remaining, consumed, err
}

func keyOfWrite(work *Result) item.Key { return work.Key }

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
