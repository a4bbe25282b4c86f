package tableresource

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/table"
)

// model is a dynamodb_table. In state, a setting that is not null is one
// that the resource manages.
type model struct {
	Name            types.String   `tfsdk:"name"`
	Action          types.String   `tfsdk:"action_on_table"`
	PartitionKey    types.Object   `tfsdk:"partition_key"`
	SortKey         types.Object   `tfsdk:"sort_key"`
	ReadCapacity    types.Int64    `tfsdk:"read_capacity"`
	WriteCapacity   types.Int64    `tfsdk:"write_capacity"`
	MaxRead         types.Int64    `tfsdk:"max_read_request_units"`
	MaxWrite        types.Int64    `tfsdk:"max_write_request_units"`
	Warm            types.Object   `tfsdk:"warm_throughput"`
	Global          types.Map      `tfsdk:"global_secondary_indexes"`
	Local           types.Map      `tfsdk:"local_secondary_indexes"`
	TTLAttribute    types.String   `tfsdk:"ttl_attribute"`
	StreamViewType  types.String   `tfsdk:"stream_view_type"`
	Recovery        types.Bool     `tfsdk:"point_in_time_recovery"`
	KMSKeyARN       types.String   `tfsdk:"kms_key_arn"`
	ManagedKey      types.Bool     `tfsdk:"aws_managed_key"`
	Policy          types.String   `tfsdk:"resource_policy"`
	Replicas        types.Map      `tfsdk:"replicas"`
	Class           types.String   `tfsdk:"table_class"`
	Protection      types.Bool     `tfsdk:"deletion_protection"`
	Tags            types.Map      `tfsdk:"tags"`
	Import          types.Object   `tfsdk:"import_from_s3"`
	Restore         types.Object   `tfsdk:"restore_from"`
	Triggers        types.Map      `tfsdk:"triggers"`
	DeleteOnDestroy types.Bool     `tfsdk:"delete_on_destroy"`
	Timeouts        timeouts.Value `tfsdk:"timeouts"`

	ID        types.String `tfsdk:"id"`
	ARN       types.String `tfsdk:"arn"`
	TableID   types.String `tfsdk:"table_id"`
	StreamARN types.String `tfsdk:"stream_arn"`
	TagsAll   types.Map    `tfsdk:"tags_all"`
}

func (m *model) name() string { return m.Name.ValueString() }

func (m *model) action() table.Action { return table.Action(m.Action.ValueString()) }

// saysKeep reports whether a configuration spells out `delete_on_destroy = false`.
func (m *model) saysKeep() bool { return m.DeleteOnDestroy.Equal(types.BoolValue(false)) }

// spec is what m declares. An unknown value reads as undeclared.
func (m *model) spec() table.Spec {
	spec := table.Spec{
		Name:           m.name(),
		Keys:           item.KeySchema{Partition: declaredKey(m.PartitionKey), Sort: declaredKey(m.SortKey)},
		Capacity:       declaredUnits(m.ReadCapacity, m.WriteCapacity),
		Max:            declaredUnits(m.MaxRead, m.MaxWrite),
		Warm:           memberUnits(m.Warm, "read_units", "write_units"),
		Global:         map[string]table.Index{},
		Local:          map[string]table.Index{},
		TTLAttribute:   m.TTLAttribute.ValueString(),
		StreamViewType: m.StreamViewType.ValueString(),
		KMSKeyARN:      m.KMSKeyARN.ValueString(),
		ManagedKey:     m.ManagedKey.ValueBoolPointer(),
		Policy:         m.Policy.ValueString(),
		Replicas:       map[string]table.Replica{},
		Class:          m.Class.ValueString(),
		Recovery:       m.Recovery.ValueBoolPointer(),
		Protection:     m.Protection.ValueBoolPointer(),
		Tags:           values.StringMap(m.TagsAll),
	}
	for name, value := range m.Global.Elements() {
		spec.Global[name] = declaredIndex(value, spec.Keys)
	}
	for name, value := range m.Local.Elements() {
		spec.Local[name] = declaredIndex(value, spec.Keys)
	}
	for region, value := range m.Replicas.Elements() {
		spec.Replicas[region] = table.Replica{
			KMSKeyARN: memberText(value, "kms_key_arn", ""),
			Recovery:  memberOf[types.Bool](value, "point_in_time_recovery").ValueBoolPointer(),
		}
	}
	return spec
}

// layoutKnown reports whether the keys and the indexes are known.
func (m *model) layoutKnown(ctx context.Context) bool {
	return whollyKnown(ctx, m.PartitionKey, m.SortKey, m.Global, m.Local)
}

// source is nil for a table that starts empty.
func (m *model) source() table.Source {
	switch {
	case !m.Import.IsNull():
		return m.s3Import()
	case !m.Restore.IsNull():
		return m.restore()
	}
	return nil
}

func (m *model) restore() *table.Restore {
	source := &table.Restore{BackupARN: memberText(m.Restore, "backup_arn", ""), TableARN: memberText(m.Restore, "table_arn", "")}
	if at, err := time.Parse(time.RFC3339, memberText(m.Restore, "time", "")); err == nil {
		source.Time = &at
	}
	return source
}

func (m *model) s3Import() *table.S3Import {
	source := &table.S3Import{
		Bucket:       memberText(m.Import, "bucket", ""),
		KeyPrefix:    memberText(m.Import, "key_prefix", ""),
		BucketOwner:  memberText(m.Import, "bucket_owner", ""),
		Format:       memberText(m.Import, "format", ""),
		Compression:  memberText(m.Import, "compression", "NONE"),
		CSVDelimiter: memberText(m.Import, "csv_delimiter", ""),
	}
	for _, element := range memberOf[types.List](m.Import, "csv_header").Elements() {
		column, _ := element.(types.String)
		source.CSVHeader = append(source.CSVHeader, column.ValueString())
	}
	return source
}

// declaredIndex reads a global or a local index.
func declaredIndex(object attr.Value, tableKeys item.KeySchema) table.Index {
	index := table.Index{
		Keys:       item.Index{Partition: declaredKeyParts(object, "partition_key"), Sort: declaredKeyParts(object, "sort_key")},
		Projection: memberText(object, "projection_type", "ALL"),
		NonKey:     slices.Sorted(slices.Values(values.Strings(memberOf[types.Set](object, "non_key_attributes").Elements()))),
		Capacity:   memberUnits(object, "read_capacity", "write_capacity"),
		Max:        memberUnits(object, "max_read_request_units", "max_write_request_units"),
		Warm:       memberUnits(memberOf[types.Object](object, "warm_throughput"), "read_units", "write_units"),
	}
	if index.Keys.Partition == nil {
		index.Keys.Partition = []item.KeyAttr{tableKeys.Partition}
	}
	return index
}

// declaredKeyParts reads an index's key from the argument, or from its plural.
func declaredKeyParts(index attr.Value, argument string) (parts []item.KeyAttr) {
	if single := memberOf[types.Object](index, argument); !single.IsNull() {
		return []item.KeyAttr{declaredKey(single)}
	}
	for _, part := range memberOf[types.List](index, argument+"s").Elements() {
		parts = append(parts, declaredKey(part))
	}
	return parts
}

func declaredKey(object attr.Value) item.KeyAttr {
	if object.IsNull() {
		return item.KeyAttr{}
	}
	return item.KeyAttr{Name: memberText(object, "name", ""), Kind: item.KindOfTag(memberText(object, "type", "S"))}
}

func declaredUnits(read, write types.Int64) table.Units {
	return table.Units{Read: read.ValueInt64(), Write: write.ValueInt64()}
}

func memberUnits(object attr.Value, read, write string) table.Units {
	return declaredUnits(memberOf[types.Int64](object, read), memberOf[types.Int64](object, write))
}

// memberText takes a default, as validation sees the configuration without the schema's.
func memberText(object attr.Value, name, ifNull string) string {
	if text := memberOf[types.String](object, name); !text.IsNull() {
		return text.ValueString()
	}
	return ifNull
}

// memberOf is null if the object is null or unknown, or has no such member.
func memberOf[T attr.Value](object attr.Value, name string) T {
	whole, _ := object.(types.Object)
	member, _ := whole.Attributes()[name].(T)
	return member
}

func whollyKnown(ctx context.Context, values ...attr.Value) bool {
	return !slices.ContainsFunc(values, func(value attr.Value) bool {
		raw, err := value.ToTerraformValue(ctx)
		return err != nil || !raw.IsFullyKnown()
	})
}
