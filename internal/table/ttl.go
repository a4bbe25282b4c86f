package table

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// TTLAttribute returns the attribute by which the table's items expire, or ""
// if they do not.
func TTLAttribute(ctx context.Context, api *dynamodb.Client, name string) (string, error) {
	var out *dynamodb.DescribeTimeToLiveOutput
	err := retryWhileBusy(ctx, "the table's TTL setting", func() (err error) {
		out, err = api.DescribeTimeToLive(ctx, &dynamodb.DescribeTimeToLiveInput{TableName: &name})
		return err
	})
	if err != nil {
		return "", orNotFound(err)
	}
	ttl := out.TimeToLiveDescription
	if ttl == nil || (ttl.TimeToLiveStatus != types.TimeToLiveStatusEnabled && ttl.TimeToLiveStatus != types.TimeToLiveStatusEnabling) {
		return "", nil
	}
	return aws.ToString(ttl.AttributeName), nil
}

func (c *converger) ttl(ctx context.Context) error {
	if c.before.TTLAttribute == "" && c.want.TTLAttribute == "" {
		return nil
	}
	found, err := TTLAttribute(ctx, c.api, c.want.Name)
	if err != nil || found == c.want.TTLAttribute {
		return err
	}
	if found != "" {
		err = c.setTTL(ctx, found, false)
	}
	if err == nil && c.want.TTLAttribute != "" {
		err = c.setTTL(ctx, c.want.TTLAttribute, true)
	}
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "modified multiple times"):
		return fmt.Errorf("DynamoDB allows one change of `ttl_attribute` an hour, and a new name takes two (off, then on); apply again later: %w", err)
	}
	return fmt.Errorf("applying `ttl_attribute`: %w", err)
}

func (c *converger) setTTL(ctx context.Context, attribute string, enabled bool) error {
	shown := func() (bool, error) {
		found, err := TTLAttribute(ctx, c.api, c.want.Name)
		return (found == attribute) == enabled, err
	}
	err := retryWhileBusy(ctx, "the table to take a change", func() error {
		_, err := c.api.UpdateTimeToLive(ctx, &dynamodb.UpdateTimeToLiveInput{
			TableName:               &c.want.Name,
			TimeToLiveSpecification: &types.TimeToLiveSpecification{AttributeName: &attribute, Enabled: &enabled},
		})
		return err
	})
	if err == nil {
		return c.confirm(ctx, "`ttl_attribute`", shown)
	}
	// A call whose reply was lost is sent again, and then refused.
	if done, unread := shown(); done && unread == nil {
		return nil
	}
	return err
}
