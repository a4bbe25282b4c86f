package tableschema

import (
	"context"
	"math"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dsschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/session"
)

func (*schemaDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = dsschema.Schema{
		MarkdownDescription: "Infers a table's schema from a sample of its items. The sample is spread over the keys, and the same data gives the same sample.\n\n" +
			"Each attribute, map member and list element gets its most common type. Nulls are not counted, and an attribute that is always null is a `string`. " +
			"Ties go to `string`, `number`, `bool`, `binary`, map, list and set, in that order. A map's type has the members of all its samples, at every depth, but " +
			"a map with over 1,000 different member names is a `map(T)`. The schema of an empty table has only its keys. A sample with over 500,000 different paths is an error.\n\n" +
			"The [guide](../guides/inference.md) covers entities, checks, Glue and the cost of a sample.",
		Attributes: map[string]dsschema.Attribute{
			"table_name": dsschema.StringAttribute{Required: true, MarkdownDescription: "Name or ARN of the table."},
			"sample_size": dsschema.Int64Attribute{
				Optional: true, Computed: true,
				MarkdownDescription: "Number of items to look at; `0` reads the whole table. Default `1000`.",
				Validators:          []validator.Int64{int64validator.Between(0, math.MaxInt32)},
			},
			"max_read_units_per_second": dsschema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)}, MarkdownDescription: session.MaxReadUnitsDescription,
			},
			"entity_attribute": dsschema.StringAttribute{
				Optional: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
				MarkdownDescription: "For a single-table design, the top-level attribute whose text names an item's entity. " +
					"The sample then looks for rare entities too, in up to 500 more reads of four items. Default: none.",
			},
			"entity_separator": dsschema.StringAttribute{
				Optional:            true,
				Validators:          []validator.String{stringvalidator.LengthAtLeast(1), stringvalidator.AlsoRequires(path.MatchRoot("entity_attribute"))},
				MarkdownDescription: "What ends the entity's name in `entity_attribute`, such as `#` for `ORDER#17`. Default: the whole text is the name.",
			},
			"entities": dsschema.MapNestedAttribute{
				Computed: true, NestedObject: dsschema.NestedAttributeObject{Attributes: entitySchema()},
				MarkdownDescription: "Each entity of the sample, by name. Items with no text in `entity_attribute` are the entity `\"\"`. " +
					"More than 100 are an error. Empty without `entity_attribute`.",
			},
			"mixed": dsschema.ListAttribute{
				Computed: true, ElementType: types.StringType, MarkdownDescription: "The paths of `attributes` that have more than one type, not counting null.",
			},
			"glue_columns": dsschema.ListNestedAttribute{
				Computed: true, NestedObject: dsschema.NestedAttributeObject{Attributes: glueColumnSchema()},
				MarkdownDescription: "A column for each top-level attribute, for `aws_glue_catalog_table`.",
			},
			"glue_column_mapping": dsschema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "The attribute behind each of the `glue_columns` whose name had to change, by the column's name.",
			},
			"schema": dsschema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "Type of each top-level attribute, ready for the `schema` of a load or of `dynamodb_items`.",
			},
			"attributes": dsschema.ListNestedAttribute{
				Computed: true, MarkdownDescription: "Every path of the schema, by name, each before its parts.",
				NestedObject: dsschema.NestedAttributeObject{Attributes: inferredAttributeSchema()},
			},
			"partition_key": keySchema("The table's partition key."),
			"sort_key":      keySchema("The table's sort key, or null."),
			"global_secondary_indexes": dsschema.MapNestedAttribute{
				Computed: true, NestedObject: dsschema.NestedAttributeObject{Attributes: globalIndexAttributes()},
				MarkdownDescription: "The global indexes by name, as `dynamodb_table` takes them. They have no capacities or ceilings, so they suit a copy in either billing mode.",
			},
			"local_secondary_indexes": dsschema.MapNestedAttribute{
				Computed: true, NestedObject: dsschema.NestedAttributeObject{Attributes: indexAttributes()},
				MarkdownDescription: "The local indexes by name, as `dynamodb_table` takes them.",
			},
			"sampled_count": dsschema.Int64Attribute{Computed: true, MarkdownDescription: "Number of items in the sample."},
			"complete": dsschema.BoolAttribute{
				Computed: true, MarkdownDescription: "Whether the sample was the whole table. If not, a rare attribute may be missing.",
			},
			"json_schema": dsschema.StringAttribute{
				Computed: true,
				MarkdownDescription: "A JSON Schema document (draft 2020-12) that accepts every sampled item as plain JSON. " +
					"It allows each type that was seen, requires what was always there, and allows null only where one was seen.",
			},
		},
	}
}

func inferredAttributeSchema() map[string]dsschema.Attribute {
	return map[string]dsschema.Attribute{
		"path": dsschema.StringAttribute{
			Computed: true,
			MarkdownDescription: "Such as `address.zip`, `tags[]` for the elements of a list or set, or `scores.*` for those of a `map(T)`. " +
				"A name with a dot, bracket or quote in it is quoted.",
		},
		"type":     dsschema.StringAttribute{Computed: true, MarkdownDescription: "The most common type."},
		"nullable": dsschema.BoolAttribute{Computed: true, MarkdownDescription: "Whether it was ever null, or missing from its item or map."},
		"count":    dsschema.Int64Attribute{Computed: true, MarkdownDescription: "Number of values seen, nulls included."},
		"type_counts": dsschema.MapAttribute{
			Computed: true, ElementType: types.Int64Type,
			MarkdownDescription: "`count` by stored type: `string`, `number`, `bool`, `binary`, `null`, `map`, `list` or `set(T)`.",
		},
	}
}

func entitySchema() map[string]dsschema.Attribute {
	return map[string]dsschema.Attribute{
		"count":       dsschema.Int64Attribute{Computed: true, MarkdownDescription: "Number of its items in the sample."},
		"schema":      dsschema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The `schema` of those items alone."},
		"json_schema": dsschema.StringAttribute{Computed: true, MarkdownDescription: "The `json_schema` of those items alone."},
	}
}

func glueColumnSchema() map[string]dsschema.Attribute {
	return map[string]dsschema.Attribute{
		"name": dsschema.StringAttribute{
			Computed:            true,
			MarkdownDescription: "The attribute's name in lower case, with `_` for all but letters and digits, and a number after it if another column has that name.",
		},
		"type": dsschema.StringAttribute{
			Computed: true,
			MarkdownDescription: "A type that holds every sampled value. Numbers are a `bigint` if all are whole and fit, otherwise a `decimal(38,s)`, " +
				"and a `double` only if no decimal holds them all. Values of several types are a `string`.",
		},
	}
}
