package bulk

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/item"
)

const (
	maxKeysInBatch = 100
	readUnitBytes  = 4096

	// A reply has room for 1 MB from one partition. From this size on, the next item may not
	// have fitted, so keys that are handed back are no sign of throttling.
	fullReplyBytes = 1<<20 - item.MaxSize

	// Until a reply shows their size, items are assumed to be large, which bounds memory.
	firstSizeGuess = 40 << 10
)

// Get reads the items with the given keys, consistently. It calls visit, concurrently,
// with each item that exists and the position of its key.
func (c *Client) Get(ctx context.Context, schema item.KeySchema, keys []item.Key, visit func(int, item.Item)) error {
	// The work of each task is a position in keys.
	keyAt := func(i *int) item.Key { return keys[*i] }
	d := newDispatcher(c, maxKeysInBatch, func(ctx context.Context, tasks []*task[int]) reply[int] {
		return getBatch(ctx, c, schema, tasks, keyAt, func(t *task[int], it item.Item) { visit(t.work, it) })
	})
	return d.run(ctx, func(submit func(*task[int]) error) error {
		// Neighbours tend to share a partition, so go through the keys in strides.
		stride := len(keys)/maxKeysInBatch + 1
		for start := range stride {
			for i := start; i < len(keys); i += stride {
				t, size := d.newTask(), int(c.itemSize.Load())
				t.work, t.size, t.units[reads] = i, cmp.Or(size, firstSizeGuess), readUnits(size)
				if err := submit(t); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// readUnits is the cost of a consistent read of one item or one page.
func readUnits(bytes int) float64 { return float64(max((bytes+readUnitBytes-1)/readUnitBytes, 1)) }

// getBatch reads the items of tasks in one call.
func getBatch[T any](ctx context.Context, c *Client, schema item.KeySchema, tasks []*task[T], keyOf func(*T) item.Key, visit func(*task[T], item.Item)) reply[T] {
	request := types.KeysAndAttributes{ConsistentRead: aws.Bool(true), Keys: make([]map[string]types.AttributeValue, len(tasks))}
	for i, t := range tasks {
		request.Keys[i] = schema.Item(keyOf(&t.work)).SDK()
	}
	var items []item.Item
	out, err := c.api.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{c.table: request}}, intoItems(&items))
	if err != nil {
		return failedReply[T](reads, len(tasks), err)
	}
	bytes, cost := 0, 0.0
	for _, it := range items {
		t, err := taskFor(schema, it, tasks, keyOf)
		if err != nil {
			return reply[T]{err: err}
		}
		size := it.Size()
		bytes, cost = bytes+size, cost+readUnits(size)
		visit(t, it)
	}
	var unprocessed []map[string]types.AttributeValue
	for _, rest := range out.UnprocessedKeys {
		unprocessed = append(unprocessed, rest.Keys...)
	}
	c.recordItemSizes(len(items), bytes)
	absent := len(tasks) - len(unprocessed) - len(items)
	var r reply[T]
	r.used[reads] = usage{items: len(tasks), units: cost + float64(absent)}
	if bytes < fullReplyBytes {
		r.used[reads].refused = len(unprocessed)
	}
	r.remaining, r.err = unprocessedTasks(schema, unprocessed, tasks, keyOf)
	return r
}
