package table

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/item"
)

// createRequest leaves out deletion protection, which create sets last.
func (s Spec) createRequest() *dynamodb.CreateTableInput {
	request := &dynamodb.CreateTableInput{
		TableName:             &s.Name,
		KeySchema:             keySchema(s.primary()),
		AttributeDefinitions:  definitions(s.keyAttrs()),
		BillingMode:           s.billingMode(),
		ProvisionedThroughput: s.Capacity.provisioned(),
		OnDemandThroughput:    s.Max.ceilings(Units{}),
		WarmThroughput:        s.Warm.initialWarmThroughput(s.Capacity),
		TableClass:            types.TableClass(s.Class),
		Tags:                  tagList(s.Tags),
		ResourcePolicy:        ifSet(compactPolicy(s.Policy)),
	}
	for _, name := range names(s.Global) {
		request.GlobalSecondaryIndexes = append(request.GlobalSecondaryIndexes, s.Global[name].global(name, s.Capacity))
	}
	for _, name := range names(s.Local) {
		index := s.Local[name]
		request.LocalSecondaryIndexes = append(request.LocalSecondaryIndexes,
			types.LocalSecondaryIndex{IndexName: &name, KeySchema: keySchema(index.Keys), Projection: index.projection()})
	}
	if s.StreamViewType != "" {
		request.StreamSpecification = stream(s.StreamViewType)
	}
	if s.hasKey() {
		request.SSESpecification = s.encryption()
	}
	return request
}

func (s Spec) billingMode() types.BillingMode {
	if s.Capacity.IsSet() {
		return types.BillingModeProvisioned
	}
	return types.BillingModePayPerRequest
}

// primary is the table's key in the shape of an index's.
func (s Spec) primary() item.Index {
	attrs := s.Keys.Attrs()
	return item.Index{Partition: attrs[:1], Sort: attrs[1:]}
}

// keyAttrs lists every use of an attribute as a key of the table or an index.
func (s Spec) keyAttrs() []item.KeyAttr {
	attrs, indexes := s.Keys.Attrs(), s.Layout().Indexes
	for _, name := range names(indexes) {
		attrs = slices.Concat(attrs, indexes[name].Partition, indexes[name].Sort)
	}
	return attrs
}

func definitions(attrs []item.KeyAttr) (defined []types.AttributeDefinition) {
	for i, attr := range attrs {
		if !slices.Contains(attrs[:i], attr) {
			defined = append(defined, types.AttributeDefinition{AttributeName: &attr.Name, AttributeType: types.ScalarAttributeType(attr.Kind.Tag())})
		}
	}
	return defined
}

func keySchema(keys item.Index) (schema []types.KeySchemaElement) {
	for _, attr := range keys.Partition {
		schema = append(schema, types.KeySchemaElement{AttributeName: &attr.Name, KeyType: types.KeyTypeHash})
	}
	for _, attr := range keys.Sort {
		schema = append(schema, types.KeySchemaElement{AttributeName: &attr.Name, KeyType: types.KeyTypeRange})
	}
	return schema
}

// global is the request for a new index on a table of the given capacity.
func (x Index) global(name string, tableCapacity Units) types.GlobalSecondaryIndex {
	return types.GlobalSecondaryIndex{
		IndexName:             &name,
		KeySchema:             keySchema(x.Keys),
		Projection:            x.projection(),
		ProvisionedThroughput: x.capacityOr(tableCapacity).provisioned(),
		OnDemandThroughput:    x.Max.ceilings(Units{}),
		WarmThroughput:        x.Warm.initialWarmThroughput(x.capacityOr(tableCapacity)),
	}
}

// capacityOr gives an index without a capacity that of its table.
func (x Index) capacityOr(tableCapacity Units) Units {
	if x.Capacity.IsSet() {
		return x.Capacity
	}
	return tableCapacity
}

func (x Index) projection() *types.Projection {
	return &types.Projection{ProjectionType: types.ProjectionType(x.Projection), NonKeyAttributes: x.NonKey}
}

func (u Units) provisioned() *types.ProvisionedThroughput {
	if !u.IsSet() {
		return nil
	}
	return &types.ProvisionedThroughput{ReadCapacityUnits: &u.Read, WriteCapacityUnits: &u.Write}
}

// ceilings is the request that turns the ceilings from into u, or nil if they agree.
func (u Units) ceilings(from Units) *types.OnDemandThroughput {
	if u == from {
		return nil
	}
	ceiling := func(to, from int64) *int64 {
		if to == 0 && from != 0 {
			return aws.Int64(-1)
		}
		return ifSet(to)
	}
	return &types.OnDemandThroughput{MaxReadRequestUnits: ceiling(u.Read, from.Read), MaxWriteRequestUnits: ceiling(u.Write, from.Write)}
}

func (u Units) warm() *types.WarmThroughput {
	if !u.IsSet() {
		return nil
	}
	return &types.WarmThroughput{ReadUnitsPerSecond: ifSet(u.Read), WriteUnitsPerSecond: ifSet(u.Write)}
}

// warmOnDemand is the warm throughput of a new on-demand table or index.
var warmOnDemand = Units{Read: 12_000, Write: 4_000}

// initialWarmThroughput is nil if a new table or index is warm enough anyway: DynamoDB
// refuses less than it would give unasked.
func (u Units) initialWarmThroughput(capacity Units) *types.WarmThroughput {
	return raisedWarmThroughput(u, cmp.Or(capacity, warmOnDemand))
}

func stream(viewType string) *types.StreamSpecification {
	return &types.StreamSpecification{StreamEnabled: new(viewType != ""), StreamViewType: types.StreamViewType(viewType)}
}

func tagList(tags map[string]string) (list []types.Tag) {
	for _, key := range names(tags) {
		list = append(list, types.Tag{Key: &key, Value: new(tags[key])})
	}
	return list
}

func ifSet[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func names[V any](byName map[string]V) []string { return slices.Sorted(maps.Keys(byName)) }
