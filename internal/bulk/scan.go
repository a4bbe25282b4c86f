package bulk

import (
	"context"
	"math"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/item"
)

const (
	// A decoded page takes many times its size, so these bound a scan's memory.
	maxSegments  = 24
	maxPageItems = 1000
	scanBytes    = 6 << 20 // The segments share this.

	// DynamoDB ends a page at this size.
	fullPageBytes = 1 << 20
	// Until a page shows their size, items are assumed to have this one.
	pageItemGuess = 1 << 10

	// A page's cost is rounded up, which would waste much of a smaller one.
	minPageUnits = 3
	// Under a rate, a scan has one segment for each this many units a second.
	unitsPerSegment = 10
	// A page on a provisioned table may cost a second of its capacity, or this much if that is more.
	smallTablePageUnits = 8
)

// Cursor is where a page ended. The zero Cursor is the start.
type Cursor struct {
	key map[string]types.AttributeValue
}

// After returns the cursor just past key. No item needs to have that key.
func After(key item.Item) Cursor { return Cursor{key: key.SDK()} }

// PageRequest asks for part of a table or an index. Reads of a table are consistent.
type PageRequest struct {
	Index             string
	PartitionKey      *item.Attr // If this is set, the key is queried instead of scanning.
	Segment, Segments int        // Zero Segments means the whole table.
	Limit             int        // A page may have fewer items than this, to suit the table and the line.
	After             Cursor
}

// Page holds the items of one reply. It can be empty without being the last.
type Page struct {
	Items []item.Item
	Next  Cursor
	Last  bool
}

// pageRead is the work of a task that reads one page.
type pageRead struct {
	PageRequest
	next     Cursor
	last     bool
	visitErr error
}

// Page reads one page.
func (c *Client) Page(ctx context.Context, request PageRequest) (Page, error) {
	var page Page
	d := c.pageDispatcher(fullPageBytes, func() int { return request.Limit }, func(read Page) error {
		page = read
		return nil
	})
	err := d.run(ctx, func(submit func(*task[pageRead]) error) error { return submit(pageTask(request)) })
	return page, err
}

// Scan reads the whole table in parallel, and calls visit, concurrently, with each page.
func (c *Client) Scan(ctx context.Context, visit func([]item.Item) error) error {
	return c.scan(ctx, c.segmentsUpTo(maxSegments), func() int { return maxPageItems }, func(page Page) error { return visit(page.Items) })
}

// ReadRanges is Scan for some segments or partitions only. It reads each from its start to its end.
func (c *Client) ReadRanges(ctx context.Context, ranges []PageRequest, visit func([]item.Item) error) error {
	return c.readRanges(ctx, ranges, func() int { return maxPageItems }, func(page Page) error { return visit(page.Items) })
}

// segmentsUpTo returns fewer segments under a low rate, as even an empty one costs a unit.
func (c *Client) segmentsUpTo(most int) int {
	_, rate := c.readBudget().allowance()
	return int(min(float64(most), math.Ceil(rate/unitsPerSegment)))
}

func (c *Client) scan(ctx context.Context, segments int, limit func() int, visit func(Page) error) error {
	ranges := make([]PageRequest, segments)
	for segment := range ranges {
		ranges[segment] = PageRequest{Segment: segment, Segments: segments}
	}
	return c.readRanges(ctx, ranges, limit, visit)
}

func (c *Client) readRanges(ctx context.Context, ranges []PageRequest, limit func() int, visit func(Page) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	waiting := ranges[min(len(ranges), maxSegments):]
	started := ranges[:len(ranges)-len(waiting)]
	d := c.pageDispatcher(min(scanBytes/max(len(started), 1), fullPageBytes), limit, visit)
	d.window.calls = float64(len(started))
	d.onDone = func(t *task[pageRead]) error {
		switch {
		case t.work.visitErr != nil:
			stop() // The pages on their way are of no use now.
		case !t.work.last:
			t.work.After = t.work.next
			d.queue.push(pageTask(t.work.PageRequest))
		case len(waiting) > 0:
			d.queue.push(pageTask(waiting[0]))
			waiting = waiting[1:]
		}
		return t.work.visitErr
	}
	return d.run(ctx, func(func(*task[pageRead]) error) error {
		for _, request := range started {
			d.queue.push(pageTask(request))
		}
		return nil
	})
}

func pageTask(request PageRequest) *task[pageRead] {
	return &task[pageRead]{work: pageRead{PageRequest: request}, units: units{reads: 1}}
}

// pageDispatcher reads pages of up to about mostBytes and limit items, and calls visit, concurrently, with each.
func (c *Client) pageDispatcher(mostBytes int, limit func() int, visit func(Page) error) *dispatcher[pageRead] {
	d := newDispatcher(c, 1, func(ctx context.Context, tasks []*task[pageRead]) reply[pageRead] {
		return c.sendPage(ctx, &tasks[0].work, visit)
	})
	d.resize = func(b *batch[pageRead], maxBytes int, maxUnits units) {
		request := &b.tasks[0].work.PageRequest
		items, itemSize := c.itemsInPage(min(mostBytes, maxBytes), maxUnits[reads])
		request.Limit = max(min(items, limit()), 1)
		b.size = request.Limit * itemSize
		b.units[reads] = request.cost(b.size)
	}
	return d
}

// itemsInPage returns how many items are likely to stay within both limits, and their likely size.
func (c *Client) itemsInPage(maxBytes int, maxUnits float64) (items, itemSize int) {
	itemSize = int(c.itemSize.Load())
	if itemSize == 0 {
		itemSize = pageItemGuess
		if !math.IsInf(maxUnits, 1) {
			return 1, itemSize // Under a rate, a wrong guess could cost minutes of it at once.
		}
	}
	if capacity := c.limits.readCapacity; capacity > 0 {
		// The table lets a page overdraw it, and then refuses everyone until that is made up.
		maxUnits = min(maxUnits, max(capacity, smallTablePageUnits))
	}
	bytes := min(float64(maxBytes), math.Floor(max(maxUnits, minPageUnits))*readUnitBytes)
	return int(bytes) / itemSize, itemSize
}

// cost returns the read units of a page of this size.
func (r PageRequest) cost(bytes int) float64 {
	if r.Index != "" {
		return readUnits(bytes) / 2 // The read is not consistent.
	}
	return readUnits(bytes)
}

func (c *Client) sendPage(ctx context.Context, read *pageRead, visit func(Page) error) reply[pageRead] {
	items, next, err := c.readPage(ctx, read.PageRequest)
	if err != nil {
		return failedReply[pageRead](reads, 1, err)
	}
	page, bytes := Page{Items: items, Next: Cursor{next}, Last: len(next) == 0}, 0
	for _, it := range items {
		bytes += it.Size()
	}
	c.recordItemSizes(len(page.Items), bytes)
	read.next, read.last, read.visitErr = page.Next, page.Last, visit(page)
	var r reply[pageRead]
	r.used[reads] = usage{items: 1, units: read.cost(bytes)}
	return r
}

func (c *Client) readPage(ctx context.Context, request PageRequest) (items []item.Item, next map[string]types.AttributeValue, err error) {
	scan := dynamodb.ScanInput{TableName: &c.table, ExclusiveStartKey: request.After.key, ConsistentRead: aws.Bool(request.Index == "")}
	scan.Limit = aws.Int32(int32(request.Limit))
	if request.Index != "" {
		scan.IndexName = &request.Index
	}
	if request.Segments > 1 {
		scan.Segment, scan.TotalSegments = aws.Int32(int32(request.Segment)), aws.Int32(int32(request.Segments))
	}
	if request.PartitionKey == nil {
		out, err := c.api.Scan(ctx, &scan, intoItems(&items))
		if err != nil {
			return nil, nil, err
		}
		return items, out.LastEvaluatedKey, nil
	}
	out, err := c.api.Query(ctx, &dynamodb.QueryInput{
		TableName: scan.TableName, IndexName: scan.IndexName, Limit: scan.Limit,
		ExclusiveStartKey: scan.ExclusiveStartKey, ConsistentRead: scan.ConsistentRead,
		KeyConditionExpression:    aws.String("#k = :k"),
		ExpressionAttributeNames:  map[string]string{"#k": request.PartitionKey.Name},
		ExpressionAttributeValues: map[string]types.AttributeValue{":k": request.PartitionKey.Value.SDK()},
	}, intoItems(&items))
	if err != nil {
		return nil, nil, err
	}
	return items, out.LastEvaluatedKey, nil
}
