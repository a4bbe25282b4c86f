package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/table"
)

// MaxReadUnitsDescription describes max_read_units_per_second, which every type that reads items has.
const MaxReadUnitsDescription = "The most read units to use in a second. Set it for a table that serves traffic. By default, reads go as fast as the table allows, " +
	"but after a provisioned table has throttled them, they use at most half of its read capacity."

// LimitsOf returns what this run has learnt of the capacity of a table, or of the index, if one is named.
func (s *Session) LimitsOf(found *table.Description, index string) *bulk.Limits {
	if global, isGlobal := found.Settings.Global[index]; isGlobal {
		return s.limits.Of(found.ARN+"/index/"+index, global.Capacity.Read)
	}
	return s.limits.Of(found.ARN, found.Settings.Capacity.Read) // A local index uses the table's capacity.
}

// OpenForReading finds a table, given by name or by ARN, that has to exist. The client is
// for reading the index, if one is named. A maxReadUnits of zero is unset.
func (s *Session) OpenForReading(ctx context.Context, name, index string, maxReadUnits int64) (*bulk.Client, *table.Description, error) {
	api, err := s.ClientFor(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	found, err := table.WaitUsable(ctx, api, name)
	if err != nil {
		return nil, nil, ExplainMissingTable(err, api)
	}
	return bulk.New(api, name, bulk.Options{Limits: s.LimitsOf(found, index), MaxReadUnits: float64(maxReadUnits)}), found, nil
}

// ExplainMissingTable adds advice to table.ErrNotFound, and returns any other error as it is.
func ExplainMissingTable(err error, api *dynamodb.Client) error {
	if !errors.Is(err, table.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w in %s: check `table_name`, and if this configuration creates the table, "+
		"take the name from that resource", err, api.Options().Region)
}
