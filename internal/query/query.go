// Package query reads as many items as Terraform can hold, in key order.
package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
)

const (
	maxItemsWithoutLimit = 10_000
	// The reply to Terraform holds each item twice, and may take 256 MB.
	maxBytes = 64 << 20
)

var (
	errTooMany = errors.New("there are more than 10,000 items, and all of them would go into Terraform's state: " +
		"set `limit` or `partition_key_value`, or use the dynamodb_export action")
	errTooBig = errors.New("the items take more than 64 MiB, which is too much for Terraform's state: " +
		"set a lower `limit` or `partition_key_value`, or use the dynamodb_export action")
)

// Query selects items. Its zero value selects the whole table.
type Query struct {
	Index          string
	PartitionValue *string // A number is given as digits, and a binary value as base64.
	Limit          int     // A limit keeps the items that DynamoDB returns first.
}

// Result holds the items, sorted by the attributes in Keys. Every item has those attributes.
type Result struct {
	Items []item.Item
	Keys  []item.KeyAttr
}

// Run reads the items.
func (q Query) Run(ctx context.Context, client *bulk.Client, layout item.Layout) (Result, error) {
	index, err := q.index(layout)
	if err != nil {
		return Result{}, err
	}
	request := bulk.PageRequest{Index: q.Index}
	if q.PartitionValue != nil {
		request.PartitionKey, err = partitionKey(index, *q.PartitionValue)
		if err != nil {
			return Result{}, err
		}
	}
	result := Result{Keys: slices.Concat(index.Partition, index.Sort, layout.Keys.Attrs())}
	result.Items, err = q.read(ctx, client, request)
	if err != nil {
		return Result{}, err
	}
	slices.SortFunc(result.Items, func(a, b item.Item) int {
		for _, key := range result.Keys {
			if order := item.Compare(a.Get(key.Name), b.Get(key.Name)); order != 0 {
				return order
			}
		}
		return 0
	})
	return result, nil
}

func (q Query) index(layout item.Layout) (item.Index, error) {
	if q.Index == "" {
		return item.Index{Partition: []item.KeyAttr{layout.Keys.Partition}}, nil
	}
	index, found := layout.Indexes[q.Index]
	if !found {
		names := strings.Join(slices.Sorted(maps.Keys(layout.Indexes)), ", ")
		return index, fmt.Errorf("`index_name` is %q, and the table's indexes are: %s", q.Index, cmp.Or(names, "none"))
	}
	return index, nil
}

func partitionKey(index item.Index, text string) (*item.Attr, error) {
	if len(index.Partition) != 1 {
		return nil, errors.New("`partition_key_value` is one value, and this index's partition key has several attributes")
	}
	key := index.Partition[0]
	value := key.FromText(text)
	if err := key.Check(value, item.MaxPartitionKeyBytes); err != nil {
		return nil, fmt.Errorf("`partition_key_value` does not fit the %s key %w", key.Kind, err)
	}
	return &item.Attr{Name: key.Name, Value: value}, nil
}

func (q Query) read(ctx context.Context, client *bulk.Client, request bulk.PageRequest) ([]item.Item, error) {
	var items []item.Item
	wanted, size := cmp.Or(q.Limit, maxItemsWithoutLimit+1), 0
	for len(items) < wanted {
		request.Limit = wanted - len(items)
		page, err := client.Page(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, it := range page.Items {
			size += it.Size()
		}
		if size > maxBytes {
			return nil, errTooBig
		}
		items = append(items, page.Items...)
		if page.Last {
			break
		}
		request.After = page.Next
	}
	if q.Limit == 0 && len(items) > maxItemsWithoutLimit {
		return nil, errTooMany
	}
	return items, nil
}
