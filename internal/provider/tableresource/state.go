package tableresource

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/table"
)

var (
	tableKeyType    = membersOf(tableKeySchema("").Attributes)
	warmType        = membersOf(warmThroughputSchema("").Attributes)
	globalIndexType = membersOf(globalIndexSchema().Attributes)
	replicaType     = membersOf(replicaSchema().Attributes)
	localIndexType  = membersOf(localIndexSchema().Attributes)
)

func membersOf(attributes map[string]schema.Attribute) types.ObjectType {
	object := types.ObjectType{AttrTypes: map[string]attr.Type{}}
	for name, attribute := range attributes {
		object.AttrTypes[name] = attribute.GetType()
	}
	return object
}

// identify sets the attributes that DynamoDB decides.
func (m *model) identify(found *table.Description) {
	m.ID = m.Name
	m.ARN = types.StringValue(found.ARN)
	m.TableID = types.StringValue(found.Identity)
	m.StreamARN = textOrNull(found.StreamARN)
}

// show sets the settings to spec. An index or a policy that is unchanged keeps its spelling.
func (m *model) show(spec table.Spec) {
	m.PartitionKey, m.SortKey = tableKeyValue(spec.Keys.Partition), tableKeyValue(spec.Keys.Sort)
	m.ReadCapacity, m.WriteCapacity = rateOrNull(spec.Capacity.Read), rateOrNull(spec.Capacity.Write)
	m.MaxRead, m.MaxWrite = rateOrNull(spec.Max.Read), rateOrNull(spec.Max.Write)
	m.Warm = warmValue(spec.Warm)
	m.Global = indexesValue(m.Global, globalIndexType, spec.Global, spec.Keys, globalIndexValue)
	m.Local = indexesValue(m.Local, localIndexType, spec.Local, spec.Keys, localIndexValue)
	m.TTLAttribute, m.StreamViewType = textOrNull(spec.TTLAttribute), textOrNull(spec.StreamViewType)
	m.KMSKeyARN, m.Class = textOrNull(spec.KMSKeyARN), textOrNull(spec.Class)
	m.Recovery, m.Protection = types.BoolPointerValue(spec.Recovery), types.BoolPointerValue(spec.Protection)
	m.ManagedKey, m.Replicas = types.BoolPointerValue(spec.ManagedKey), replicasValue(m.Replicas, spec.Replicas)
	if !table.SamePolicy(m.Policy.ValueString(), spec.Policy) {
		m.Policy = textOrNull(spec.Policy)
	}
	m.TagsAll = values.FromStringMap(spec.Tags)
	if own := m.Tags.Elements(); len(own) > 0 {
		for key := range values.StringMap(m.Tags) {
			delete(own, key)
			if value, exists := spec.Tags[key]; exists {
				own[key] = types.StringValue(value)
			}
		}
		m.Tags = types.MapValueMust(types.StringType, own)
	}
}

// inherit fills m with all the settings of a table that it takes over. No
// collection stays null, so that an empty one in the configuration can match.
func (m *model) inherit(settings table.Spec, defaultTags types.Map) {
	defaults, own := values.StringMap(defaultTags), maps.Clone(settings.Tags)
	maps.DeleteFunc(own, func(key, value string) bool {
		byDefault, exists := defaults[key]
		return exists && byDefault == value
	})
	m.Tags = values.FromStringMap(own)
	m.Global, m.Local = types.MapValueMust(globalIndexType, nil), types.MapValueMust(localIndexType, nil)
	m.Replicas = types.MapValueMust(replicaType, nil)
	m.show(settings)
}

func replicasValue(prior types.Map, replicas map[string]table.Replica) types.Map {
	if prior.IsNull() && len(replicas) == 0 {
		return prior
	}
	values := map[string]attr.Value{}
	for region, replica := range replicas {
		values[region] = types.ObjectValueMust(replicaType.AttrTypes, map[string]attr.Value{
			"kms_key_arn": textOrNull(replica.KMSKeyARN), "point_in_time_recovery": types.BoolPointerValue(replica.Recovery),
		})
	}
	return types.MapValueMust(replicaType, values)
}

func indexesValue(prior types.Map, element types.ObjectType, indexes map[string]table.Index, tableKeys item.KeySchema, spell func(table.Index) attr.Value) types.Map {
	if prior.IsNull() && len(indexes) == 0 {
		return prior
	}
	values, earlier := map[string]attr.Value{}, prior.Elements()
	for name, index := range indexes {
		values[name] = earlier[name]
		if values[name] == nil || !declaredIndex(earlier[name], tableKeys).Equal(index) {
			values[name] = spell(index)
		}
	}
	return types.MapValueMust(element, values)
}

func globalIndexValue(index table.Index) attr.Value {
	members := sharedIndexMembers(index)
	members["partition_key"], members["partition_keys"] = keyPartsValue(index.Keys.Partition)
	members["sort_key"], members["sort_keys"] = keyPartsValue(index.Keys.Sort)
	members["read_capacity"], members["write_capacity"] = rateOrNull(index.Capacity.Read), rateOrNull(index.Capacity.Write)
	members["max_read_request_units"], members["max_write_request_units"] = rateOrNull(index.Max.Read), rateOrNull(index.Max.Write)
	members["warm_throughput"] = warmValue(index.Warm)
	return types.ObjectValueMust(globalIndexType.AttrTypes, members)
}

func localIndexValue(index table.Index) attr.Value {
	members := sharedIndexMembers(index)
	members["partition_key"] = types.ObjectNull(tableKeyType.AttrTypes)
	members["sort_key"], _ = keyPartsValue(index.Keys.Sort)
	return types.ObjectValueMust(localIndexType.AttrTypes, members)
}

func sharedIndexMembers(index table.Index) map[string]attr.Value {
	nonKey := types.SetNull(types.StringType)
	if len(index.NonKey) > 0 {
		var names []attr.Value
		for _, name := range index.NonKey {
			names = append(names, types.StringValue(name))
		}
		nonKey = types.SetValueMust(types.StringType, names)
	}
	members := map[string]attr.Value{"projection_type": types.StringValue(index.Projection), "non_key_attributes": nonKey}
	for wrong := range misnomers {
		members[wrong] = types.StringNull()
	}
	return members
}

// keyPartsValue gives the singular and the plural argument. One at most is not null.
func keyPartsValue(parts []item.KeyAttr) (single, several attr.Value) {
	single, several = types.ObjectNull(tableKeyType.AttrTypes), types.ListNull(tableKeyType)
	var values []attr.Value
	for _, part := range parts {
		values = append(values, tableKeyValue(part))
	}
	switch {
	case len(values) == 1:
		single = values[0]
	case len(values) > 1:
		several = types.ListValueMust(tableKeyType, values)
	}
	return single, several
}

func tableKeyValue(key item.KeyAttr) types.Object {
	if key.Name == "" {
		return types.ObjectNull(tableKeyType.AttrTypes)
	}
	return types.ObjectValueMust(tableKeyType.AttrTypes, map[string]attr.Value{"name": types.StringValue(key.Name), "type": types.StringValue(key.Kind.Tag())})
}

func warmValue(warm table.Units) types.Object {
	if !warm.IsSet() {
		return types.ObjectNull(warmType.AttrTypes)
	}
	return types.ObjectValueMust(warmType.AttrTypes, map[string]attr.Value{"read_units": rateOrNull(warm.Read), "write_units": rateOrNull(warm.Write)})
}

func textOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

func rateOrNull(rate int64) types.Int64 {
	if rate == 0 {
		return types.Int64Null()
	}
	return types.Int64Value(rate)
}
