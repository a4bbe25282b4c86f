package strict

import (
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

func (c *call) describeTTL() (any, error) {
	if c.table.creatingOrDeleting() {
		return nil, wire.Invalid("Cannot describe time to live while the table is %s", c.table.TableStatus)
	}
	ttl := types.TimeToLiveDescription{TimeToLiveStatus: types.TimeToLiveStatusDisabled}
	if c.table.ttl != "" {
		ttl = types.TimeToLiveDescription{TimeToLiveStatus: types.TimeToLiveStatusEnabled, AttributeName: &c.table.ttl}
	}
	return dynamodb.DescribeTimeToLiveOutput{TimeToLiveDescription: &ttl}, nil
}

func (c *call) updateTTL(input *dynamodb.UpdateTimeToLiveInput) (any, error) {
	t, enable, attribute := c.table, aws.ToBool(input.TimeToLiveSpecification.Enabled), aws.ToString(input.TimeToLiveSpecification.AttributeName)
	switch {
	case t.creatingOrDeleting():
		return nil, inUse("Table is " + string(t.TableStatus))
	case enable == (t.ttl != ""):
		return nil, wire.Invalid("TimeToLive is already in that state")
	case !enable && attribute != t.ttl:
		return nil, wire.Invalid("TimeToLive is active on a different AttributeName")
	case t.ttlCooldown:
		return nil, wire.Invalid("Time to live has been modified multiple times within a fixed interval")
	}
	t.ttlCooldown = true
	t.ttl = ""
	if enable {
		t.ttl = attribute
	}
	return input, nil
}

func (c *call) describeBackups() (any, error) {
	// The protocol sends times as numbers, so the SDK's types will not do.
	recovery := map[string]any{"PointInTimeRecoveryStatus": types.PointInTimeRecoveryStatusDisabled}
	if c.table.recovery {
		recovery["PointInTimeRecoveryStatus"] = types.PointInTimeRecoveryStatusEnabled
		recovery["EarliestRestorableDateTime"], recovery["LatestRestorableDateTime"] = c.table.CreationDateTime, time.Now().Unix()
	}
	return map[string]map[string]any{"ContinuousBackupsDescription": {
		"ContinuousBackupsStatus": types.ContinuousBackupsStatusEnabled, "PointInTimeRecoveryDescription": recovery,
	}}, nil
}

func (c *call) updateBackups(input *dynamodb.UpdateContinuousBackupsInput) (any, error) {
	if t := c.table; !t.backupsReady {
		t.backupsReady = !t.creatingOrDeleting()
		return nil, &wire.Error{Code: "ContinuousBackupsUnavailableException", Message: "Backups are being enabled for the table. Please retry later"}
	}
	c.table.recovery = aws.ToBool(input.PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled)
	return c.describeBackups()
}

func (c *call) listTags(input *dynamodb.ListTagsOfResourceInput) (any, error) {
	if c.table.creatingOrDeleting() {
		return nil, errNotFound
	}
	keys, last := page(c.table.tags, aws.ToString(input.NextToken))
	reply := dynamodb.ListTagsOfResourceOutput{NextToken: last}
	for _, key := range keys {
		reply.Tags = append(reply.Tags, types.Tag{Key: &key, Value: new(c.table.tags[key])})
	}
	return reply, nil
}

var tagText = regexp.MustCompile(`^[\pL\pN\pZ\s+\-=._:/@]*$`)

func checkTags(tags []types.Tag) error {
	for _, tag := range tags {
		if !tagText.MatchString(aws.ToString(tag.Key) + aws.ToString(tag.Value)) {
			return wire.Invalid("The Tag provided is invalid, Key: %s", aws.ToString(tag.Key))
		}
	}
	return nil
}

func (t *table) setTags(tags []types.Tag) {
	for _, tag := range tags {
		t.tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
}

func (c *call) tag(input *dynamodb.TagResourceInput) (any, error) {
	if err := checkTags(input.Tags); err != nil {
		return nil, err
	}
	return struct{}{}, c.table.writeTags(len(input.Tags), func() { c.table.setTags(input.Tags) })
}

func (c *call) untag(input *dynamodb.UntagResourceInput) (any, error) {
	return struct{}{}, c.table.writeTags(len(input.TagKeys), func() {
		for _, key := range input.TagKeys {
			delete(c.table.tags, key)
		}
	})
}

// writeTags locks the tags, and the table against deletion, until the write shows.
func (t *table) writeTags(count int, write func()) error {
	switch {
	case t.creatingOrDeleting():
		return errNotFound
	case count == 0:
		return wire.Invalid("At least one tag needs to be provided")
	case t.tagsLocked:
		return limitExceeded("Subscriber limit exceeded: Table tags are being updated")
	}
	t.tagsLocked = true
	t.finishLater(func() {
		write()
		t.tagsLocked = false
	})
	return nil
}
