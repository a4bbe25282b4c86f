package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

// OpenForReading finds a table, given by name or by ARN, that has to exist.
func (s *Session) OpenForReading(ctx context.Context, name string) (*bulk.Client, item.Layout, error) {
	api, err := s.ClientFor(ctx, name)
	if err != nil {
		return nil, item.Layout{}, err
	}
	found, err := table.WaitUsable(ctx, api, name)
	if err != nil {
		return nil, item.Layout{}, ExplainMissingTable(err, api)
	}
	return bulk.New(api, name, bulk.Options{}), found.Layout, nil
}

// ExplainMissingTable adds advice to table.ErrNotFound, and returns any other error as it is.
func ExplainMissingTable(err error, api *dynamodb.Client) error {
	if !errors.Is(err, table.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w in %s: check `table_name`, and if this configuration creates the table, "+
		"take the name from that resource", err, api.Options().Region)
}
