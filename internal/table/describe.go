package table

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/item"
)

// ErrNotFound means that DynamoDB said that there is no such table. No other
// failure, least of all a denied call, is ever reported as this.
var ErrNotFound = errors.New("the table does not exist")

// Description is what one DescribeTable call tells of a table.
type Description struct {
	// Identity tells this table from an earlier or later one of the same name.
	// It is the TableId, or the creation time where an emulator has no id.
	Identity string
	// Home has the account from the ARN, and the client's region, as emulators put any region in an ARN.
	Home      Home
	Layout    item.Layout
	ARN       string
	StreamARN string // It is empty while the stream is off.
	Created   time.Time
	// ItemCount and SizeBytes may be six hours old.
	ItemCount, SizeBytes int64
	// Settings lacks what takes calls of its own, such as TTL and tags.
	Settings Spec

	raw *types.TableDescription
}

// Describe returns the table as it is now, or ErrNotFound.
func Describe(ctx context.Context, api *dynamodb.Client, name string) (*Description, error) {
	out, err := api.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &name})
	if err != nil {
		return nil, orNotFound(err)
	}
	return describe(out.Table, api)
}

// WaitUsable is Describe, but waits while the table is being created.
func WaitUsable(ctx context.Context, api *dynamodb.Client, name string) (found *Description, err error) {
	err = poll(ctx, "the table to be created", func() (bool, error) {
		found, err = Describe(ctx, api, name)
		return err == nil && !found.Creating(), err
	})
	return found, err
}

// Names yields the names of all tables, and stops after an error.
func Names(ctx context.Context, api *dynamodb.Client) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for pages := dynamodb.NewListTablesPaginator(api, &dynamodb.ListTablesInput{}); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				yield("", err)
				return
			}
			for _, name := range page.TableNames {
				if !yield(name, nil) {
					return
				}
			}
		}
	}
}

// SharesItemsWith reports whether both are one table, or replicas of one global table.
func (d *Description) SharesItemsWith(other *Description) bool {
	_, hasReplicaThere := d.Settings.Replicas[other.Home.Region]
	isReplica := hasReplicaThere && d.Home.Account == other.Home.Account && NameOf(d.ARN) == NameOf(other.ARN)
	return isReplica || (d.ARN == other.ARN && d.Identity == other.Identity)
}

// Creating reports whether the table is not ready yet, as during an import.
func (d *Description) Creating() bool { return d.raw.TableStatus == types.TableStatusCreating }

// Deleting reports whether the table is on its way out.
func (d *Description) Deleting() bool { return d.raw.TableStatus == types.TableStatusDeleting }

func describe(raw *types.TableDescription, api *dynamodb.Client) (*Description, error) {
	if raw == nil {
		return nil, errors.New("the reply describes no table; check that `endpoint` is DynamoDB's")
	}
	d := &Description{
		Identity:  aws.ToString(raw.TableId),
		ARN:       aws.ToString(raw.TableArn),
		Created:   aws.ToTime(raw.CreationDateTime),
		ItemCount: aws.ToInt64(raw.ItemCount),
		SizeBytes: aws.ToInt64(raw.TableSizeBytes),
		Settings:  settingsOf(raw),
		raw:       raw,
	}
	d.Home = Home{Account: HomeOf(d.ARN).Account, Region: api.Options().Region}
	d.Settings.Replicas = replicasOf(raw, d.Home.Region)
	d.Layout = d.Settings.Layout()
	if d.Identity == "" {
		d.Identity = d.Created.UTC().Format(time.RFC3339Nano)
	}
	if d.Settings.StreamViewType != "" {
		d.StreamARN = aws.ToString(raw.LatestStreamArn)
	}
	return d, nil
}

func settingsOf(raw *types.TableDescription) Spec {
	spec := Spec{
		Name:       aws.ToString(raw.TableName),
		Global:     map[string]Index{},
		Local:      map[string]Index{},
		Class:      string(types.TableClassStandard),
		Protection: new(aws.ToBool(raw.DeletionProtectionEnabled)),
	}
	keys := keysOf(raw, raw.KeySchema)
	for _, attr := range keys.Partition {
		spec.Keys.Partition = attr
	}
	for _, attr := range keys.Sort {
		spec.Keys.Sort = attr
	}
	spec.Throughput = throughputOf(raw, raw.ProvisionedThroughput, raw.OnDemandThroughput)
	if warm := raw.WarmThroughput; warm != nil {
		spec.Warm = unitsOf(warm.ReadUnitsPerSecond, warm.WriteUnitsPerSecond)
	}
	for _, global := range raw.GlobalSecondaryIndexes {
		if global.IndexStatus == types.IndexStatusDeleting {
			continue
		}
		index := indexOf(raw, global.KeySchema, global.Projection)
		index.Throughput = throughputOf(raw, global.ProvisionedThroughput, global.OnDemandThroughput)
		if warm := global.WarmThroughput; warm != nil {
			index.Warm = unitsOf(warm.ReadUnitsPerSecond, warm.WriteUnitsPerSecond)
		}
		spec.Global[aws.ToString(global.IndexName)] = index
	}
	for _, local := range raw.LocalSecondaryIndexes {
		spec.Local[aws.ToString(local.IndexName)] = indexOf(raw, local.KeySchema, local.Projection)
	}
	if stream := raw.StreamSpecification; stream != nil && aws.ToBool(stream.StreamEnabled) {
		spec.StreamViewType = string(stream.StreamViewType)
	}
	if sse := raw.SSEDescription; sse != nil && sse.Status != types.SSEStatusDisabled {
		spec.KMSKeyARN = aws.ToString(sse.KMSMasterKeyArn)
	}
	if class := raw.TableClassSummary; class != nil && class.TableClass != "" {
		spec.Class = string(class.TableClass)
	}
	return spec
}

func keysOf(raw *types.TableDescription, schema []types.KeySchemaElement) (keys item.Index) {
	for _, element := range schema {
		attr := item.KeyAttr{Name: aws.ToString(element.AttributeName)}
		for _, definition := range raw.AttributeDefinitions {
			if aws.ToString(definition.AttributeName) == attr.Name {
				attr.Kind = item.KindOfTag(string(definition.AttributeType))
			}
		}
		if element.KeyType == types.KeyTypeHash {
			keys.Partition = append(keys.Partition, attr)
		} else {
			keys.Sort = append(keys.Sort, attr)
		}
	}
	return keys
}

func indexOf(raw *types.TableDescription, schema []types.KeySchemaElement, projection *types.Projection) Index {
	index := Index{Keys: keysOf(raw, schema)}
	if projection != nil {
		index.Projection = string(projection.ProjectionType)
		index.NonKey = slices.Sorted(slices.Values(projection.NonKeyAttributes))
	}
	return index
}

// throughputOf goes by the billing mode, as the other mode's figures may linger.
func throughputOf(raw *types.TableDescription, capacity *types.ProvisionedThroughputDescription, ceilings *types.OnDemandThroughput) (rates Throughput) {
	onDemand := raw.BillingModeSummary != nil && raw.BillingModeSummary.BillingMode == types.BillingModePayPerRequest
	if !onDemand && capacity != nil {
		rates.Capacity = unitsOf(capacity.ReadCapacityUnits, capacity.WriteCapacityUnits)
	}
	if onDemand && ceilings != nil {
		rates.Max = unitsOf(ceilings.MaxReadRequestUnits, ceilings.MaxWriteRequestUnits)
	}
	return rates
}

// unitsOf takes -1, which shows briefly for a cleared ceiling, as not set.
func unitsOf(read, write *int64) Units {
	return Units{Read: max(aws.ToInt64(read), 0), Write: max(aws.ToInt64(write), 0)}
}

func orNotFound(err error) error {
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		return ErrNotFound
	}
	return err
}
