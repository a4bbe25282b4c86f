package tableresource

import (
	"context"
	"regexp"

	awstypes "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/table"
)

const tableNameRule = "must be 3 to 255 letters, digits, `_`, `-` or `.`"

var (
	tableNamePattern  = regexp.MustCompile(`^[A-Za-z0-9_.-]{3,255}$`)
	validTableName    = stringvalidator.RegexMatches(tableNamePattern, tableNameRule)
	validKeyName      = stringvalidator.LengthBetween(1, 255)
	validIndexNames   = []validator.Map{mapvalidator.KeysAre(validTableName), mapvalidator.NoNullValues()}
	validKMSKeyARN    = stringvalidator.RegexMatches(regexp.MustCompile(`^arn:[^:]+:kms:[^:]*:[^:]*:key/.+`), "must be the ARN of a key, as DynamoDB reports no alias or bare id back")
	validRegion       = stringvalidator.RegexMatches(regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`), `must be a region such as "eu-west-1"`)
	validKeyPartCount = []validator.List{listvalidator.SizeBetween(1, 4), listvalidator.NoNullValues()}
)

func (*tableResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := tableSettingSchemas()
	attributes["name"] = schema.StringAttribute{
		Required: true, Validators: []validator.String{validTableName},
		MarkdownDescription: "Name of the table. A change replaces the table.",
	}
	attributes["action_on_table"] = withDefault(string(table.Create), tableChoice(
		"What to do when this resource is created or replaced, and at no other time. `create` (the default) fails if the table exists. "+
			"`create_if_not_exists` adopts it, if its keys match. `drop_if_exists_and_create` drops it first. "+
			"`drop_and_create` does too, and fails if it is missing. `none` uses an existing table as it is, and takes no settings.",
		table.Create, table.CreateIfNotExists, table.DropIfExistsAndCreate, table.DropAndCreate, table.None))
	attributes["partition_key"] = tableKeySchema("The table's partition key. Required, except under `action_on_table = \"none\"`. A change replaces the table.")
	attributes["sort_key"] = tableKeySchema("The table's sort key. A change replaces the table. Default: none.", objectvalidator.AlsoRequires(sibling("partition_key")))
	attributes["triggers"] = schema.MapAttribute{
		Optional: true, ElementType: types.StringType,
		MarkdownDescription: "Values whose change replaces the resource, which empties the table. Only for the two drop actions. Default: none.",
	}
	attributes["delete_on_destroy"] = schema.BoolAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "Whether destroying or replacing this resource deletes the table. Default: `true` if this resource created the table, " +
			"or if it was imported or moved; `false` if it was adopted, and under `drop_and_create` and `none`.",
	}
	for name, description := range map[string]string{
		"id":         "The table's name.",
		"arn":        "The table's ARN.",
		"table_id":   "Tells this table from any other of the same name: DynamoDB's table id, or the creation time on an emulator that has none.",
		"stream_arn": "ARN of the table's stream, or null while it has none.",
	} {
		attributes[name] = schema.StringAttribute{Computed: true, MarkdownDescription: description}
	}
	attributes["tags_all"] = schema.MapAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The tags that this resource manages: `tags`, and the provider's `default_tags`.",
	}
	resp.Schema = schema.Schema{
		Version: 1,
		MarkdownDescription: "Creates, adopts or resets a table. A declared setting, index or tag is kept as declared, and reset when its declaration " +
			"is removed. What was never declared is neither read nor touched.",
		Attributes: attributes,
		Blocks: map[string]schema.Block{"timeouts": timeouts.Block(ctx, timeouts.Opts{
			Create: true, CreateDescription: "How long creating or adopting may take. Default `\"60m\"`, or `\"24h\"` with `import_from_s3` or `restore_from`.",
			Read: true, ReadDescription: "How long a refresh may take. Default `\"10m\"`.",
			Update: true, UpdateDescription: "How long an update may take, new indexes and replicas included. Default `\"60m\"`.",
			Delete: true, DeleteDescription: "How long deleting may take, with its replicas and any work that it must wait for. Default `\"60m\"`.",
		})},
	}
}

// tableSettingSchemas holds the arguments that `none` refuses. Those that an
// import always fills are computed only so that a plan may keep the imported
// value; see adoptsInheritance.
func tableSettingSchemas() map[string]schema.Attribute {
	class := tableChoice("`STANDARD` (a new table's default) or `STANDARD_INFREQUENT_ACCESS`.", awstypes.TableClass("").Values()...)
	class.Computed = true
	warm := warmThroughputSchema("table")
	warm.Computed = true
	settings := tableRateSchemas("table", "Set both capacities for a provisioned table. Default: a new table is on demand, and removing both makes it so.")
	settings["warm_throughput"] = warm
	settings["table_class"] = class
	settings["global_secondary_indexes"] = schema.MapNestedAttribute{
		Optional: true, Computed: true, NestedObject: globalIndexSchema(), Validators: validIndexNames,
		MarkdownDescription: "Global indexes by name. A change of an index's keys or projection deletes the index and builds it again. Default: none.",
	}
	settings["local_secondary_indexes"] = schema.MapNestedAttribute{
		Optional: true, Computed: true, NestedObject: localIndexSchema(), Validators: validIndexNames,
		MarkdownDescription: "Local indexes by name, 5 at most. A change replaces the table. Default: none.",
	}
	settings["ttl_attribute"] = tableText("Attribute that holds the time, in epoch seconds, at which an item expires. "+
		"DynamoDB allows one change an hour, and a new name takes two. Default: items of a new table do not expire.", validKeyName)
	settings["stream_view_type"] = tableChoice("Turns the stream on: `KEYS_ONLY`, `NEW_IMAGE`, `OLD_IMAGE` or `NEW_AND_OLD_IMAGES`. "+
		"A change starts a new stream. Default: a new table has none.", awstypes.StreamViewType("").Values()...)
	settings["kms_key_arn"] = tableText("ARN of the KMS key that encrypts the table. Default: a new table uses a key that AWS owns.", validKMSKeyARN)
	settings["aws_managed_key"] = schema.BoolAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "Whether the table is encrypted with the KMS key that AWS manages, `alias/aws/dynamodb`, in place of `kms_key_arn`. Default: off for a new table.",
	}
	settings["resource_policy"] = tableText("The table's resource-based policy, as JSON of up to 20 KB. It is compared by meaning, so order and layout do not count. Default: a new table has none.")
	settings["replicas"] = schema.MapNestedAttribute{
		Optional: true, Computed: true, NestedObject: replicaSchema(),
		Validators:          []validator.Map{mapvalidator.KeysAre(validRegion), mapvalidator.NoNullValues()},
		MarkdownDescription: "Copies of the table in other regions, by region, which make it a global table. Removing one deletes that region's copy. Default: none.",
	}
	settings["point_in_time_recovery"] = schema.BoolAttribute{
		Optional: true, Computed: true, MarkdownDescription: "Whether DynamoDB keeps continuous backups. Default: off for a new table.",
	}
	settings["deletion_protection"] = schema.BoolAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "Whether DynamoDB refuses to delete the table. The provider never turns it off in order to drop the table. Default: off for a new table.",
	}
	settings["tags"] = schema.MapAttribute{
		Optional: true, Computed: true, ElementType: types.StringType,
		MarkdownDescription: "Tags, which win over the provider's `default_tags`. Other tags on the table are left alone. Default: none.",
	}
	settings["import_from_s3"] = s3ImportSchema()
	settings["restore_from"] = restoreSchema()
	return settings
}

func replicaSchema() schema.NestedAttributeObject {
	return schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"kms_key_arn": tableText("ARN of a KMS key in the replica's region. Required if the table has `kms_key_arn`, and refused otherwise.", validKMSKeyARN),
		"point_in_time_recovery": schema.BoolAttribute{
			Optional: true, MarkdownDescription: "Whether DynamoDB keeps continuous backups of the replica. Default: off for a new replica.",
		},
	}}
}

// tableRateSchemas holds the arguments that a table and a global index share.
func tableRateSchemas(owner, capacityDefault string) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"read_capacity":           tableRate("Provisioned read units a second. "+capacityDefault, int64validator.AlsoRequires(sibling("write_capacity"))),
		"write_capacity":          tableRate("Provisioned write units a second. "+capacityDefault, int64validator.AlsoRequires(sibling("read_capacity"))),
		"max_read_request_units":  tableRate("Ceiling on the read units a second of an on-demand " + owner + ". Default: none."),
		"max_write_request_units": tableRate("Ceiling on the write units a second of an on-demand " + owner + ". Default: none."),
		"warm_throughput":         warmThroughputSchema(owner),
	}
}

func warmThroughputSchema(owner string) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "The throughput that the " + owner + " is ready for without scaling up first. Raise it before a big load. AWS may bill for raising it. " +
			"It never falls, so a lower value, or none, changes nothing. Default: as DynamoDB sets it.",
		Attributes: map[string]schema.Attribute{
			"read_units":  tableRate("Read units a second. Default: as they are.", int64validator.AtLeastOneOf(sibling("write_units"))),
			"write_units": tableRate("Write units a second. Default: as they are."),
		},
	}
}

func globalIndexSchema() schema.NestedAttributeObject {
	parts := func(description string, validators ...validator.List) schema.Attribute {
		return schema.ListNestedAttribute{
			Optional: true, MarkdownDescription: description, Validators: append(validators, validKeyPartCount...),
			NestedObject: schema.NestedAttributeObject{Attributes: tableKeySchema("").Attributes},
		}
	}
	attributes := withSharedIndexArguments(tableRateSchemas("index", "Only on a provisioned table. Default: the index starts with the table's."))
	attributes["partition_key"] = tableKeySchema("The index's partition key. Give this or `partition_keys`.", objectvalidator.ExactlyOneOf(sibling("partition_keys")))
	attributes["partition_keys"] = parts("A partition key of up to four attributes, in order. Give this or `partition_key`.")
	attributes["sort_key"] = tableKeySchema("The index's sort key. Default: none.")
	attributes["sort_keys"] = parts("A sort key of up to four attributes, in order, in place of `sort_key`. Default: none.", listvalidator.ConflictsWith(sibling("sort_key")))
	return schema.NestedAttributeObject{Attributes: attributes}
}

func localIndexSchema() schema.NestedAttributeObject {
	sortKey := tableKeySchema("The index's sort key.")
	sortKey.Optional, sortKey.Required = false, true
	return schema.NestedAttributeObject{Attributes: withSharedIndexArguments(map[string]schema.Attribute{
		"partition_key": tableKeySchema("Must be the table's partition key, which is the default."),
		"sort_key":      sortKey,
	})}
}

// withSharedIndexArguments adds the arguments that global and local indexes share.
func withSharedIndexArguments(attributes map[string]schema.Attribute) map[string]schema.Attribute {
	for wrong, right := range misnomers {
		attributes[wrong] = tableText("Not an argument, but an error that points to `"+right+"`.", misnomer{wrong, right})
	}
	attributes["projection_type"] = withDefault(string(awstypes.ProjectionTypeAll), tableChoice(
		"What the index holds: `ALL` (the default), `KEYS_ONLY`, or `INCLUDE` for the keys and `non_key_attributes`.", awstypes.ProjectionType("").Values()...))
	attributes["non_key_attributes"] = schema.SetAttribute{
		Optional: true, ElementType: types.StringType,
		MarkdownDescription: "The attributes that an `INCLUDE` index holds besides the keys, 20 at most. Default: none.",
		Validators:          []validator.Set{setvalidator.SizeAtMost(20), setvalidator.NoNullValues(), setvalidator.ValueStringsAre(validKeyName)},
	}
	return attributes
}

func tableKeySchema(description string, validators ...validator.Object) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true, MarkdownDescription: description, Validators: validators,
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{Required: true, MarkdownDescription: "Name of the attribute.", Validators: []validator.String{validKeyName}},
			"type": withDefault("S", tableChoice("`S` for a string (the default), `N` for a number or `B` for binary.", "S", "N", "B")),
		},
	}
}

func tableText(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

func tableChoice[T ~string](description string, choices ...T) schema.StringAttribute {
	var texts []string
	for _, choice := range choices {
		texts = append(texts, string(choice))
	}
	return tableText(description, stringvalidator.OneOf(texts...))
}

func withDefault(value string, attribute schema.StringAttribute) schema.StringAttribute {
	attribute.Computed, attribute.Default = true, stringdefault.StaticString(value)
	return attribute
}

func tableRate(description string, validators ...validator.Int64) schema.Attribute {
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description, Validators: append(validators, int64validator.AtLeast(1))}
}

func sibling(name string) path.Expression { return path.MatchRelative().AtParent().AtName(name) }
