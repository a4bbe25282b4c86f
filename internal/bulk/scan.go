package bulk

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"golang.org/x/sync/errgroup"

	"terraform-provider-dynamodb/internal/item"
)

// A decoded page takes many times its size, so these bound a scan's memory.
const (
	maxSegments  = 24
	maxPageItems = 1000
	pageBytes    = 256 << 10
	minPageItems = 10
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
	Limit             int        // Zero means as many items as fit in 1 MB.
	After             Cursor
}

// Page holds the items of one reply. It can be empty without being the last.
type Page struct {
	Items []item.Item
	Next  Cursor
	Last  bool

	size int
}

// Page reads one page.
func (c *Client) Page(ctx context.Context, request PageRequest) (page Page, err error) {
	err = c.retry(ctx, func() (float64, error) {
		items, next, err := c.readPage(ctx, request)
		page = Page{Items: make([]item.Item, len(items)), Next: Cursor{next}, Last: len(next) == 0}
		for i, attributes := range items {
			page.Items[i] = item.FromSDK(attributes)
			page.size += page.Items[i].Size()
		}
		return float64(page.size) / readUnitBytes, err
	})
	return page, err
}

func (c *Client) readPage(ctx context.Context, request PageRequest) (items []map[string]types.AttributeValue, next map[string]types.AttributeValue, err error) {
	scan := dynamodb.ScanInput{TableName: &c.table, ExclusiveStartKey: request.After.key, ConsistentRead: aws.Bool(request.Index == "")}
	if request.Index != "" {
		scan.IndexName = &request.Index
	}
	if request.Limit > 0 {
		scan.Limit = aws.Int32(int32(min(request.Limit, 1<<30)))
	}
	if request.Segments > 1 {
		scan.Segment, scan.TotalSegments = aws.Int32(int32(request.Segment)), aws.Int32(int32(request.Segments))
	}
	if request.PartitionKey == nil {
		out, err := c.api.Scan(ctx, &scan)
		if err != nil {
			return nil, nil, err
		}
		return out.Items, out.LastEvaluatedKey, nil
	}
	out, err := c.api.Query(ctx, &dynamodb.QueryInput{
		TableName: scan.TableName, IndexName: scan.IndexName, Limit: scan.Limit,
		ExclusiveStartKey: scan.ExclusiveStartKey, ConsistentRead: scan.ConsistentRead,
		KeyConditionExpression:    aws.String("#k = :k"),
		ExpressionAttributeNames:  map[string]string{"#k": request.PartitionKey.Name},
		ExpressionAttributeValues: map[string]types.AttributeValue{":k": request.PartitionKey.Value.SDK()},
	})
	if err != nil {
		return nil, nil, err
	}
	return out.Items, out.LastEvaluatedKey, nil
}

// Scan reads the whole table in parallel, and calls visit, concurrently, with each page.
func (c *Client) Scan(ctx context.Context, visit func([]item.Item) error) error {
	return c.scan(ctx, maxSegments, func() int { return maxPageItems }, func(page Page) error { return visit(page.Items) })
}

func (c *Client) scan(ctx context.Context, segments int, limit func() int, visit func(Page) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for segment := range segments {
		group.Go(func() error {
			request := PageRequest{Segment: segment, Segments: segments}
			itemsThatFit := maxPageItems / 4
			for {
				request.Limit = min(limit(), itemsThatFit)
				page, err := c.Page(ctx, request)
				if err == nil {
					err = visit(page)
				}
				if err != nil || page.Last {
					return err
				}
				request.After = page.Next
				itemsThatFit = max(pageBytes*len(page.Items)/(page.size+1), minPageItems)
			}
		})
	}
	return group.Wait()
}
