package table

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
)

// reservedTagPrefix marks the tags that only AWS can set.
const reservedTagPrefix = "aws:"

func listTags(ctx context.Context, api *dynamodb.Client, arn string) (map[string]string, error) {
	tags := map[string]string{}
	request := &dynamodb.ListTagsOfResourceInput{ResourceArn: &arn}
	for {
		var page *dynamodb.ListTagsOfResourceOutput
		err := retryWhileBusy(ctx, "the table's tags", func() (err error) {
			page, err = api.ListTagsOfResource(ctx, request)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, tag := range page.Tags {
			if key := aws.ToString(tag.Key); !strings.HasPrefix(key, reservedTagPrefix) {
				tags[key] = aws.ToString(tag.Value)
			}
		}
		request.NextToken = page.NextToken
		if aws.ToString(page.NextToken) == "" {
			return tags, nil
		}
	}
}

// tags also runs for a new table, as dynalite drops the tags of a CreateTable.
func (c *converger) tags(ctx context.Context) error {
	if len(c.before.Tags)+len(c.want.Tags) == 0 {
		return nil
	}
	set, remove, err := c.tagChanges(ctx)
	if err == nil && len(set)+len(remove) == 0 {
		return nil
	}
	if err == nil && len(remove) > 0 {
		err = retryWhileBusy(ctx, "the table's tags to be free", func() error {
			_, err := c.api.UntagResource(ctx, &dynamodb.UntagResourceInput{ResourceArn: &c.Table.ARN, TagKeys: remove})
			return err
		})
	}
	if err == nil && len(set) > 0 {
		err = retryWhileBusy(ctx, "the table's tags to be free", func() error {
			_, err := c.api.TagResource(ctx, &dynamodb.TagResourceInput{ResourceArn: &c.Table.ARN, Tags: tagList(set)})
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("applying `tags` and the provider's `default_tags`: %w", err)
	}
	return c.confirm(ctx, "`tags`", func() (bool, error) {
		set, remove, err := c.tagChanges(ctx)
		return len(set)+len(remove) == 0, err
	})
}

func (c *converger) tagChanges(ctx context.Context) (set map[string]string, remove []string, err error) {
	found, err := listTags(ctx, c.api, c.Table.ARN)
	set = map[string]string{}
	for key, value := range c.want.Tags {
		if current, exists := found[key]; !exists || current != value {
			set[key] = value
		}
	}
	for _, key := range missingFrom(c.want.Tags, c.before.Tags) {
		if _, exists := found[key]; exists {
			remove = append(remove, key)
		}
	}
	return set, remove, err
}
