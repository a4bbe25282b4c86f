package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/table"
)

// ErrOwnSource refuses a load that would overwrite the items that it reads, and then own them.
var ErrOwnSource = errors.New("a table can be its own source only with `action_on_data = \"delete\"`; " +
	"to change its items, export them to a file and load that")

// Access returns what a load needs for reaching its input.
func (s *Session) Access(options load.Options) source.Access {
	return source.Access{Files: &s.Files, OpenTable: func(ctx context.Context, from source.FromTable) (*bulk.Client, item.KeySchema, error) {
		return s.openSourceTable(ctx, from, options)
	}}
}

// openSourceTable does not hold the source to `allowed_account_ids`. That list guards where
// items are written, and nobody should have to put production on it in order to read from there.
func (s *Session) openSourceTable(ctx context.Context, from source.FromTable, options load.Options) (*bulk.Client, item.KeySchema, error) {
	connection, err := s.connect(ctx)
	if err != nil {
		return nil, item.KeySchema{}, err
	}
	region := cmp.Or(from.Region, table.HomeOf(from.Name).Region, connection.Config.Region)
	api, err := connection.DynamoDBIn(ctx, region, connect.Role{ARN: from.RoleARN, ExternalID: from.ExternalID})
	if err != nil {
		return nil, item.KeySchema{}, err
	}
	found, err := table.WaitUsable(ctx, api, from.Name)
	if errors.Is(err, table.ErrNotFound) {
		err = fmt.Errorf("%w in %s: check its `name`, `region` and `role_arn`", err, region)
	}
	if err != nil {
		return nil, item.KeySchema{}, err
	}
	if options.Action != load.Delete && table.NameOf(from.Name) == table.NameOf(options.Table) {
		destination, err := table.Describe(ctx, connection.DynamoDB, options.Table)
		if err != nil {
			return nil, item.KeySchema{}, err
		}
		if found.SharesItemsWith(destination) {
			return nil, item.KeySchema{}, ErrOwnSource
		}
	}
	return bulk.New(api, from.Name, bulk.Options{Limits: s.LimitsOf(found, ""), MaxReadUnits: options.ReadUnitsPerSecond}), found.Layout.Keys, nil
}
