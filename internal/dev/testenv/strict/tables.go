package strict

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// description has the creation time as a number, which is how the protocol sends it.
type description struct {
	types.TableDescription
	CreationDateTime float64
}

type table struct {
	description
	region             string
	stages, slowStages stages
	stale              json.RawMessage // The next DescribeTable still gives this old description.
	beforeUpdate       json.RawMessage
	source             *table // This is set for a replica.
	copies             []*table

	tags                  map[string]string
	tagsLocked            bool
	ttl                   string
	ttlCooldown           bool
	recovery              bool
	backupsReady          bool
	classChanges          int
	protectionJustChanged bool
	policy                string
	policyJustChanged     bool
}

func newTable() *table { return &table{region: emulator.Region, tags: map[string]string{}} }

func tableARN(name string) *string {
	return new("arn:aws:dynamodb:" + emulator.Region + ":123456789012:table/" + name)
}

// add starts a table's life.
func (l *Layer) add(t *table) {
	t.CreationDateTime = float64(time.Now().UnixMilli()) / 1000
	passThrough(t, &t.TableStatus, types.TableStatusCreating, types.TableStatusActive)
	l.tables[*t.TableName] = t
}

// stages is work under way. Each further call about its table runs one stage.
type stages []func()

func (s *stages) advance() {
	if len(*s) > 0 {
		stage := (*s)[0]
		*s = (*s)[1:]
		stage()
	}
}

// add runs finish once two more calls have seen the work under way.
func (s *stages) add(finish func()) { *s = append(*s, func() {}, func() {}, finish) }

func (t *table) busy() bool { return len(t.stages)+len(t.slowStages) > 0 }

func (t *table) finishLater(finish func()) { t.stages.add(finish) }

// finishSlowly is finishLater for the work that Hold stops.
func (t *table) finishSlowly(finish func()) { t.slowStages.add(finish) }

// passThrough sets a status to its passing value now, and to its final value later.
func passThrough[S any](t *table, status *S, passing, final S) {
	*status = passing
	t.finishLater(func() { *status = final })
}

func (t *table) onDemand() bool {
	return t.BillingModeSummary != nil && t.BillingModeSummary.BillingMode == types.BillingModePayPerRequest
}

// creatingOrDeleting reports whether the table is in a state that takes no calls about TTL or tags.
func (t *table) creatingOrDeleting() bool {
	return t.TableStatus == types.TableStatusCreating || t.TableStatus == types.TableStatusDeleting
}

func (c *call) createTable(input *dynamodb.CreateTableInput) (any, error) {
	t, err := c.create(input, c.body)
	if err != nil {
		return nil, err
	}
	return map[string]description{"TableDescription": t.description}, nil
}

func (c *call) create(input *dynamodb.CreateTableInput, body []byte) (*table, error) {
	name := aws.ToString(input.TableName)
	if c.layer.tables[name] != nil {
		return nil, inUse("Table already exists: " + name)
	}
	if err := checkTags(input.Tags); err != nil {
		return nil, err
	}
	t := newTable()
	if input.ResourcePolicy != nil {
		var err error
		t.policy, err = respell(*input.ResourcePolicy)
		if err != nil {
			return nil, err
		}
	}
	t.TableDescription = types.TableDescription{
		TableName: &name, TableId: new(rand.Text()), TableArn: tableARN(name),
		KeySchema: input.KeySchema, AttributeDefinitions: input.AttributeDefinitions, DeletionProtectionEnabled: input.DeletionProtectionEnabled,
		WarmThroughput: &types.TableWarmThroughputDescription{Status: types.TableStatusActive},
	}
	if input.BillingMode == types.BillingModePayPerRequest {
		t.BillingModeSummary = &types.BillingModeSummary{BillingMode: input.BillingMode}
	}
	if err := t.rates().start(t.onDemand(), input.ProvisionedThroughput, input.OnDemandThroughput, input.WarmThroughput); err != nil {
		return nil, err
	}
	for _, index := range input.GlobalSecondaryIndexes {
		if err := t.addIndex(index); err != nil {
			return nil, err
		}
	}
	for _, index := range input.LocalSecondaryIndexes {
		t.LocalSecondaryIndexes = append(t.LocalSecondaryIndexes,
			types.LocalSecondaryIndexDescription{IndexName: index.IndexName, KeySchema: index.KeySchema, Projection: index.Projection})
	}
	t.setClass(input.TableClass)
	t.setStream(input.StreamSpecification)
	t.setEncryption(input.SSESpecification)
	t.setTags(input.Tags)
	if err := c.toMoto("CreateTable", body); err != nil {
		return nil, err
	}
	c.layer.add(t)
	return t, nil
}

func (t *table) addIndex(index types.GlobalSecondaryIndex) error {
	added := types.GlobalSecondaryIndexDescription{
		IndexName: index.IndexName, KeySchema: index.KeySchema, Projection: index.Projection, IndexStatus: types.IndexStatusActive,
		WarmThroughput: &types.GlobalSecondaryIndexWarmThroughputDescription{Status: types.IndexStatusActive},
	}
	if err := indexRates(&added).start(t.onDemand(), index.ProvisionedThroughput, index.OnDemandThroughput, index.WarmThroughput); err != nil {
		return err
	}
	t.GlobalSecondaryIndexes = append(t.GlobalSecondaryIndexes, added)
	return nil
}

func (t *table) setClass(class types.TableClass) {
	if class != "" {
		t.TableClassSummary = &types.TableClassSummary{TableClass: class}
	}
}

// setStream leaves the last stream's ARN in place, as AWS does.
func (t *table) setStream(stream *types.StreamSpecification) {
	t.StreamSpecification = nil
	if stream != nil && aws.ToBool(stream.StreamEnabled) {
		t.StreamSpecification, t.LatestStreamArn = stream, new(*t.TableArn+"/stream/"+rand.Text())
	}
}

func (c *call) describeTable() (any, error) {
	shown := c.table.stale
	c.table.stale = nil
	if shown == nil {
		shown = wire.Marshal(c.table.description)
	}
	return map[string]json.RawMessage{"Table": shown}, nil
}

func (c *call) deleteTable() (any, error) {
	t := c.table
	if aws.ToBool(t.DeletionProtectionEnabled) {
		return nil, wire.Invalid("Resource cannot be deleted as it is currently protected against deletion.")
	}
	if len(t.Replicas) > 0 {
		return nil, wire.Invalid("Replica cannot be deleted because it has acted as a source region for new replica(s) in the last 24 hours.")
	}
	if t.busy() {
		return nil, inUse("Attempt to change a resource which is still in use")
	}
	if err := c.toMoto("DeleteTable", c.body); err != nil {
		return nil, err
	}
	t.TableStatus, t.GlobalSecondaryIndexes, t.LocalSecondaryIndexes = types.TableStatusDeleting, nil, nil
	t.finishLater(func() { delete(c.layer.tables, *t.TableName) })
	return map[string]description{"TableDescription": t.description}, nil
}

// pageSize is small, so that a caller who forgets to page is found out.
const pageSize = 2

// page returns the sorted names that follow after, and the name to go on from.
func page[V any](byName map[string]V, after string) (names []string, last *string) {
	names = slices.DeleteFunc(slices.Sorted(maps.Keys(byName)), func(name string) bool { return name <= after })
	if len(names) > pageSize {
		return names[:pageSize], &names[pageSize-1]
	}
	return names, nil
}

func (c *call) listTables(input *dynamodb.ListTablesInput) (any, error) {
	names, last := page(c.layer.tables, aws.ToString(input.ExclusiveStartTableName))
	return dynamodb.ListTablesOutput{TableNames: names, LastEvaluatedTableName: last}, nil
}
