package bulk

import (
	"context"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/item"
)

const (
	maxKeysInBatch = 100
	readUnitBytes  = 4096

	// Until a reply shows their size, items are assumed to be large, which bounds memory.
	firstSizeGuess = 40 << 10
)

// getter sends the calls of one Get. The work of each task is a position in keys.
type getter struct {
	*Client
	schema   item.KeySchema
	keys     []item.Key
	visit    func(int, item.Item)
	itemSize atomic.Int64
}

// Get reads the items with the given keys, consistently. It calls visit, concurrently,
// with each item that exists and the position of its key.
func (c *Client) Get(ctx context.Context, schema item.KeySchema, keys []item.Key, visit func(int, item.Item)) error {
	g := &getter{Client: c, schema: schema, keys: keys, visit: visit}
	g.itemSize.Store(firstSizeGuess)
	d := dispatcher[int]{
		client: c, batchSize: maxKeysInBatch, send: g.send,
		onDone: func(*task[int]) error { return nil }, onAbandoned: func(*task[int]) {},
	}
	return d.run(ctx, func(submit func(*task[int]) error) error {
		// Neighbours tend to share a partition, so go through the keys in strides.
		stride := len(keys)/maxKeysInBatch + 1
		for start := range stride {
			for i := start; i < len(keys); i += stride {
				t := d.newTask()
				t.work, t.size, t.units = i, int(g.itemSize.Load()), 1
				if err := submit(t); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (g *getter) keyAt(i *int) item.Key { return g.keys[*i] }

func (g *getter) send(ctx context.Context, tasks []*task[int]) reply[int] {
	found, size := 0, 0
	unread, err := getBatch(ctx, g.Client, g.schema, tasks, g.keyAt, func(t *task[int], it item.Item) {
		found++
		size += it.Size()
		g.visit(t.work, it)
	})
	if err != nil {
		return reply[int]{err: err}
	}
	g.itemSize.Store(int64(size / max(found, 1)))
	return reply[int]{remaining: unread, consumed: float64(len(tasks) - len(unread) + size/readUnitBytes)}
}

// getBatch reads the items of tasks in one call. It returns the tasks that the table handed back unread.
func getBatch[T any](ctx context.Context, c *Client, schema item.KeySchema, tasks []*task[T], keyOf func(*T) item.Key, visit func(*task[T], item.Item)) ([]*task[T], error) {
	request := types.KeysAndAttributes{ConsistentRead: aws.Bool(true), Keys: make([]map[string]types.AttributeValue, len(tasks))}
	for i, t := range tasks {
		request.Keys[i] = schema.Item(keyOf(&t.work)).SDK()
	}
	out, err := c.api.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{c.table: request}})
	if err != nil {
		return nil, err
	}
	for _, items := range out.Responses { // The map's key may be the table's name or its ARN.
		for _, attributes := range items {
			it := item.FromSDK(attributes)
			t, err := taskFor(schema, it, tasks, keyOf)
			if err != nil {
				return nil, err
			}
			visit(t, it)
		}
	}
	var unprocessed []map[string]types.AttributeValue
	for _, rest := range out.UnprocessedKeys {
		unprocessed = append(unprocessed, rest.Keys...)
	}
	return unprocessedTasks(schema, unprocessed, tasks, keyOf)
}
