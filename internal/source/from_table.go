package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// FromTable is a table as an input. Empty fields are unset.
type FromTable struct {
	Name, Region        string
	RoleARN, ExternalID string
	PartitionKeyValues  []string // A number is given as digits, and a binary value as base64.
	SamplePercent       *float64
}

// TableOpener signs in for a source table, and returns its client and its keys.
type TableOpener func(context.Context, FromTable) (*bulk.Client, item.KeySchema, error)

func (t *FromTable) String() string { return fmt.Sprintf("table %q", t.Name) }

func (t *FromTable) check() error {
	switch {
	case t == nil:
		return nil
	case t.Name == "":
		return errors.New("`from_table.name` is empty")
	case t.ExternalID != "" && t.RoleARN == "":
		return errors.New("`from_table.external_id` needs `from_table.role_arn`")
	case t.PartitionKeyValues != nil && len(t.PartitionKeyValues) == 0:
		return errors.New("`from_table.partition_key_values` is empty; leave it out to read the whole table")
	case t.SamplePercent == nil:
		return nil
	case t.PartitionKeyValues != nil:
		return errors.New("set only one of `from_table.partition_key_values` and `from_table.sample_percent`")
	}
	if _, total := sampleSegments(*t.SamplePercent); total == 0 {
		return errors.New("`from_table.sample_percent` must be from 0.01 to 100, with two decimals at most")
	}
	return nil
}

// sampleSegments spells a percentage as a number of scan segments out of a total, or gives zeros if it cannot.
// DynamoDB assigns an item to a segment by a hash of its partition key, so the first segments
// are always the same whole partitions, and the others are never read or paid for.
func sampleSegments(percent float64) (wanted, total int) {
	for _, total := range []int{100, 1000, 10_000} {
		share := percent * float64(total) / 100
		if whole := math.Round(share); math.Abs(share-whole) < 1e-9 && whole >= 1 && percent <= 100 {
			return int(whole), total
		}
	}
	return 0, 0
}

// ranges returns the parts of the table to read, of which no two overlap. It returns nil for the whole table.
func (t *FromTable) ranges(key item.KeyAttr) ([]bulk.PageRequest, error) {
	var ranges []bulk.PageRequest
	if t.SamplePercent != nil {
		wanted, total := sampleSegments(*t.SamplePercent)
		for segment := range wanted {
			ranges = append(ranges, bulk.PageRequest{Segment: segment, Segments: total})
		}
	}
	values := make([]item.Value, len(t.PartitionKeyValues))
	for i, text := range t.PartitionKeyValues {
		values[i] = key.FromText(text)
		if err := key.Check(values[i], item.MaxPartitionKeyBytes); err != nil {
			return nil, fmt.Errorf("`from_table.partition_key_values[%d]` does not fit the %s key %w", i, key.Kind, err)
		}
	}
	slices.SortFunc(values, item.Compare)
	for _, value := range slices.Compact(values) {
		ranges = append(ranges, bulk.PageRequest{PartitionKey: &item.Attr{Name: key.Name, Value: value}})
	}
	return ranges, nil
}

func (s *Source) readTable(ctx context.Context, target Target, visit func(Row) error) (Report, error) {
	p, err := newPipeline(ctx, s.input, target, visit)
	if err != nil {
		return Report{}, err
	}
	origin := &format.Origin{Name: s.input.FromTable.String(), HasRows: true}
	err = p.scanTable(s.openTable, origin)
	err = cmp.Or(p.flush(), err)
	switch {
	case p.stopped != nil:
		return Report{}, p.stopped
	case err != nil:
		return Report{}, printableError{fmt.Errorf("cannot read `from_table` %q: %w", s.input.FromTable.Name, err)}
	}
	p.report.noteInput(origin.Name, p.rows)
	return p.report, p.checkUnseenNames()
}

// scanTable gives the pipeline the items of the source table, as they arrive.
func (p *pipeline) scanTable(open TableOpener, origin *format.Origin) error {
	from := p.input.FromTable
	client, keys, err := open(p.ctx, *from)
	if err != nil {
		return err
	}
	ranges, err := from.ranges(keys.Partition)
	if err != nil {
		return err
	}
	var (
		turn    sync.Mutex // Pages arrive side by side, and the pipeline takes one row at a time.
		count   int
		failure error
	)
	visit := func(items []item.Item) error {
		turn.Lock()
		defer turn.Unlock()
		for i := 0; i < len(items) && failure == nil; i++ {
			count++
			failure = p.emitRecord(format.Record{Place: origin.At(count), Item: items[i], ExactTypes: true, HasValidText: true})
		}
		return failure
	}
	if ranges == nil {
		return client.Scan(p.ctx, visit)
	}
	return client.ReadRanges(p.ctx, ranges, visit)
}
