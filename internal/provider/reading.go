package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-framework/datasource"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

// sessionDataSource is the part that the data sources have in common.
type sessionDataSource struct {
	session *session
}

func (d *sessionDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.session = sessionFrom(req.ProviderData)
}

// openForReading finds a table that has to exist.
func (s *session) openForReading(ctx context.Context, name string) (*bulk.Client, item.Layout, error) {
	api, err := s.client(ctx)
	if err != nil {
		return nil, item.Layout{}, err
	}
	found, err := table.WaitUsable(ctx, api, name)
	if err != nil {
		return nil, item.Layout{}, explainMissingTable(err, api)
	}
	return bulk.New(api, name), found.Layout, nil
}

func explainMissingTable(err error, api *dynamodb.Client) error {
	if !errors.Is(err, table.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w in %s: check `table_name`, and if this configuration creates the table, "+
		"take the name from that resource", err, api.Options().Region)
}
