// Package tableschema is the dynamodb_table_schema data source.
package tableschema

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dsschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/sample"
	"terraform-provider-dynamodb/internal/schema"
)

const defaultSampleSize = 1000

type schemaDataSource struct {
	session *session.Session
}

// New returns the dynamodb_table_schema data source.
func New() datasource.DataSource { return &schemaDataSource{} }

type inferredModel struct {
	TableName    string                   `tfsdk:"table_name"`
	SampleSize   types.Int64              `tfsdk:"sample_size"`
	MaxReadUnits types.Int64              `tfsdk:"max_read_units_per_second"`
	Schema       map[string]string        `tfsdk:"schema"`
	Attributes   []inferredAttributeModel `tfsdk:"attributes"`
	PartitionKey *inferredKeyModel        `tfsdk:"partition_key"`
	SortKey      *inferredKeyModel        `tfsdk:"sort_key"`
	SampledCount types.Int64              `tfsdk:"sampled_count"`
	Complete     types.Bool               `tfsdk:"complete"`
	JSONSchema   types.String             `tfsdk:"json_schema"`
}

type inferredAttributeModel struct {
	Path       string         `tfsdk:"path"`
	Type       string         `tfsdk:"type"`
	Nullable   bool           `tfsdk:"nullable"`
	Count      int            `tfsdk:"count"`
	TypeCounts map[string]int `tfsdk:"type_counts"`
}

type inferredKeyModel struct {
	Name string `tfsdk:"name"`
	Type string `tfsdk:"type"`
}

func (*schemaDataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_table_schema"
}

func (d *schemaDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.session = session.From(req.ProviderData)
}

func (*schemaDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	key := map[string]dsschema.Attribute{
		"name": dsschema.StringAttribute{Computed: true, MarkdownDescription: "Name of the attribute."},
		"type": dsschema.StringAttribute{Computed: true, MarkdownDescription: "`S`, `N` or `B`."},
	}
	resp.Schema = dsschema.Schema{
		MarkdownDescription: "Infers a table's schema from a sample that is spread over its keys, and is the same for the same data.\n\n" +
			"The most common type wins, for attributes, members and list elements alike. Nulls do not vote, and only nulls make a `string`. " +
			"Ties go to `string`, `number`, `bool`, `binary`, map, list and set, in that order. Members are merged at every depth; " +
			"a map with over 1,000 different member names is a `map(T)`. An empty table gives its keys. A sample with over 500,000 different paths is an error.",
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
			"schema": dsschema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "Type of each top-level attribute, ready for the `schema` of a load or of `dynamodb_items`.",
			},
			"attributes": dsschema.ListNestedAttribute{
				Computed: true, MarkdownDescription: "Every path of the schema, by name, each before its parts.",
				NestedObject: dsschema.NestedAttributeObject{Attributes: inferredAttributeSchema()},
			},
			"partition_key": dsschema.SingleNestedAttribute{Computed: true, Attributes: key, MarkdownDescription: "The table's partition key."},
			"sort_key":      dsschema.SingleNestedAttribute{Computed: true, Attributes: key, MarkdownDescription: "The table's sort key, or null."},
			"sampled_count": dsschema.Int64Attribute{Computed: true, MarkdownDescription: "Number of items in the sample."},
			"complete": dsschema.BoolAttribute{
				Computed: true, MarkdownDescription: "Whether the sample was the whole table. If not, a rare attribute may be missing.",
			},
			"json_schema": dsschema.StringAttribute{
				Computed: true, MarkdownDescription: "The schema as a JSON Schema document (draft 2020-12) for the items as plain JSON.",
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
		"type":     dsschema.StringAttribute{Computed: true, MarkdownDescription: "The type that won."},
		"nullable": dsschema.BoolAttribute{Computed: true, MarkdownDescription: "Whether it was ever null, or missing from its item or map."},
		"count":    dsschema.Int64Attribute{Computed: true, MarkdownDescription: "Number of values seen, nulls included."},
		"type_counts": dsschema.MapAttribute{
			Computed: true, ElementType: types.Int64Type,
			MarkdownDescription: "`count` by stored type: `string`, `number`, `bool`, `binary`, `null`, `map`, `list` or `set(T)`.",
		},
	}
}

func (d *schemaDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model inferredModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if model.SampleSize.IsNull() {
		model.SampleSize = types.Int64Value(defaultSampleSize)
	}
	if err := d.infer(ctx, &model); err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("Cannot infer the schema of table %q", model.TableName), operation.Sentence(err))
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

func (d *schemaDataSource) infer(ctx context.Context, model *inferredModel) error {
	client, layout, err := d.session.OpenForReading(ctx, model.TableName, "", model.MaxReadUnits.ValueInt64())
	if err != nil {
		return err
	}
	inference := schema.NewInference(layout.Keys.Attrs())
	complete, err := sample.Take(ctx, client, layout.Keys, int(model.SampleSize.ValueInt64()), inference.Add)
	if errors.Is(err, schema.ErrTooManyPaths) {
		return fmt.Errorf("%w: set a smaller `sample_size`", err)
	} else if err != nil {
		return err
	}
	row := inference.Result()
	document, err := row.JSONSchema(model.TableName)
	model.JSONSchema = types.StringValue(string(document))
	model.Schema = values.TypeExpressions(row.Type)
	model.PartitionKey, model.SortKey = inferredKey(layout.Keys.Partition), inferredKey(layout.Keys.Sort)
	model.SampledCount, model.Complete = types.Int64Value(int64(inference.Count())), types.BoolValue(complete)
	for _, found := range row.Descendants() {
		model.Attributes = append(model.Attributes, inferredAttributeModel{
			Path: found.Path, Type: found.Type.String(), Nullable: found.Nullable, Count: found.Count, TypeCounts: found.TypeCounts,
		})
	}
	return err
}

func inferredKey(key item.KeyAttr) *inferredKeyModel {
	if key.Name == "" {
		return nil
	}
	return &inferredKeyModel{Name: key.Name, Type: key.Kind.Tag()}
}
