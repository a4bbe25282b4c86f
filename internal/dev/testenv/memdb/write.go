package memdb

import (
	"cmp"

	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

const maxBatchWrite = 25

func (c *call) batchWrite() ([]byte, error) {
	rows, err := c.rows(maxBatchWrite)
	if err != nil {
		return nil, err
	}
	var refused []wire.Entry
	for i, entry := range c.Entries {
		if c.sink != nil && !entry.Deletes {
			c.sink(entry.Item())
			continue
		}
		err := c.table.change(rows[i].position, func(old *row) (*row, error) {
			if entry.Deletes {
				return nil, c.chargeWrite(rows[i].position, old, nil)
			}
			return rows[i], c.chargeWrite(rows[i].position, old, rows[i])
		})
		if err != nil {
			refused = append(refused, entry)
		}
	}
	if len(refused) == len(rows) {
		return nil, wire.ErrThrottled
	}
	return wire.Join(`{"UnprocessedItems":`, [][]byte{c.Batch(refused)}, c.consumed()), nil
}

// writeItem serves PutItem, UpdateItem and DeleteItem.
func (c *call) writeItem() ([]byte, error) {
	rows, err := c.rows(1)
	if err != nil {
		return nil, err
	}
	var returned []byte
	err = c.table.change(rows[0].position, func(old *row) (*row, error) {
		if err := c.check(old); err != nil {
			return nil, err
		}
		changed, err := c.changed(old, rows[0])
		if err != nil {
			return nil, err
		}
		switch c.ReturnValues {
		case "ALL_OLD":
			returned = attributesOf(old)
		case "ALL_NEW":
			returned = attributesOf(changed)
		}
		return changed, c.chargeWrite(rows[0].position, old, changed)
	})
	return c.single("Attributes", returned), err
}

func (c *call) changed(old, sent *row) (*row, error) {
	switch c.Operation {
	case "PutItem":
		return sent, nil
	case "DeleteItem":
		return nil, nil
	}
	attributes, err := c.update(cmp.Or(old, sent).attributes, c.table.keys.Has)
	if err != nil {
		return nil, err
	}
	return c.table.row(attributes, wire.ItemSize(attributes))
}

func (c *call) chargeWrite(p position, old, changed *row) error {
	units := capacity.WriteUnits(max(sizeOf(old), sizeOf(changed)))
	if !c.meter.Write(c.Table, p.key.Partition(), units) {
		c.stats.Refused++
		return wire.ErrThrottled
	}
	c.stats.WriteUnits += units
	if changed == nil {
		c.stats.Deleted++
	} else {
		c.stats.Written++
	}
	return nil
}
