package memdb

import (
	"fmt"

	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// These are DynamoDB's limits on one read.
const (
	maxBatchGet      = 100
	maxBatchGetBytes = 16 << 20
	maxPageBytes     = 1 << 20
)

func (c *call) chargeRead(partition string, size int) bool {
	units := capacity.ReadUnits(size)
	if !c.ConsistentRead {
		units /= 2
	}
	if !c.meter.Read(c.Table, partition, units) {
		c.stats.Refused++
		return false
	}
	c.stats.ReadUnits += units
	return true
}

func (c *call) getItem() ([]byte, error) {
	keys, err := c.rows(1)
	if err != nil {
		return nil, err
	}
	stored := c.table.get(keys[0].position)
	if !c.chargeRead(keys[0].key.Partition(), sizeOf(stored)) {
		return nil, wire.ErrThrottled
	}
	if stored == nil {
		return c.single("Item", nil), nil
	}
	return c.single("Item", c.projection()(stored.attributes)), nil
}

func (c *call) batchGet() ([]byte, error) {
	keys, err := c.rows(maxBatchGet)
	if err != nil {
		return nil, err
	}
	var refused []wire.Entry
	found, project, size := make([][]byte, 0, len(keys)), c.projection(), 0
	for i, key := range keys {
		stored := c.table.get(key.position)
		size += sizeOf(stored)
		if size > maxBatchGetBytes || !c.chargeRead(key.key.Partition(), sizeOf(stored)) {
			refused = append(refused, c.Entries[i])
		} else if stored != nil {
			found = append(found, project(stored.attributes))
		}
	}
	if len(refused) == len(keys) {
		return nil, wire.ErrThrottled
	}
	return wire.Join(`{"Responses":{"`+c.Table+`":[`, found, `]},"UnprocessedKeys":`+string(c.Batch(refused))+c.consumed()), nil
}

func (c *call) scan() ([]byte, error) {
	total := max(c.TotalSegments, 1)
	if c.Segment >= total {
		return nil, wire.Invalid("Segment must be less than TotalSegments")
	}
	firstHash := (c.Segment<<hashBits + total - 1) / total
	return c.page("", position{hash: uint32(firstHash)}, func(p position) (inside, past bool) {
		segment := int(p.hash) * total >> hashBits
		return segment == c.Segment, segment > c.Segment
	})
}

func (c *call) query() ([]byte, error) {
	match := equalityPattern.FindStringSubmatch(c.KeyConditionExpression)
	if match == nil || c.ExpressionAttributeNames[match[1]] != c.table.keys.Partition.Name {
		return nil, unknownExpression(c.KeyConditionExpression)
	}
	value := scalar(c.ExpressionAttributeValues[match[2]])
	if value.Kind() != c.table.keys.Partition.Kind {
		return nil, wire.Invalid("Condition parameter type does not match schema type")
	}
	hash := hashOf(value.Text())
	return c.page(value.Text(), position{hash: hash}, func(p position) (inside, past bool) {
		return p.key.Partition() == value.Text(), p.hash > hash
	})
}

// page reads a range of the scan order from start, or from the call's own start key.
func (c *call) page(partition string, start position, locate func(position) (inside, past bool)) ([]byte, error) {
	if c.ExclusiveStartKey != nil {
		last, err := c.table.row(c.ExclusiveStartKey, 0)
		if err != nil {
			return nil, err
		}
		if inside, _ := locate(last.position); !inside {
			return nil, wire.Invalid("The provided starting key is invalid")
		}
		start = last.position
	}
	var items [][]byte
	project, size, lastKey := c.projection(), 0, ""
	for row := range c.table.from(start) {
		inside, past := locate(row.position)
		if past {
			break
		} else if !inside {
			continue
		}
		items = append(items, project(row.attributes))
		size += row.size
		if size >= maxPageBytes || len(items) == c.Limit {
			lastKey = `,"LastEvaluatedKey":` + string(c.table.keys.Item(row.key).AppendDynamoDBJSON(nil))
			break
		}
	}
	if !c.chargeRead(partition, size) {
		return nil, wire.ErrThrottled
	}
	counts := fmt.Sprintf(`"Count":%d,"ScannedCount":%[1]d%s%s`, len(items), lastKey, c.consumed())
	if c.Select == "COUNT" {
		return []byte("{" + counts), nil
	}
	return wire.Join(`{"Items":[`, items, "],"+counts), nil
}
