// Package tableschema is the dynamodb_table_schema data source.
package tableschema

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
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
	TableName       string       `tfsdk:"table_name"`
	SampleSize      types.Int64  `tfsdk:"sample_size"`
	MaxReadUnits    types.Int64  `tfsdk:"max_read_units_per_second"`
	EntityAttribute types.String `tfsdk:"entity_attribute"`
	EntitySeparator types.String `tfsdk:"entity_separator"`

	Schema       map[string]string           `tfsdk:"schema"`
	Attributes   []inferredAttributeModel    `tfsdk:"attributes"`
	Mixed        []string                    `tfsdk:"mixed"`
	Entities     map[string]entityModel      `tfsdk:"entities"`
	GlueColumns  []glueColumnModel           `tfsdk:"glue_columns"`
	GlueMapping  map[string]string           `tfsdk:"glue_column_mapping"`
	PartitionKey *keyModel                   `tfsdk:"partition_key"`
	SortKey      *keyModel                   `tfsdk:"sort_key"`
	Global       map[string]globalIndexModel `tfsdk:"global_secondary_indexes"`
	Local        map[string]indexModel       `tfsdk:"local_secondary_indexes"`
	SampledCount types.Int64                 `tfsdk:"sampled_count"`
	Complete     types.Bool                  `tfsdk:"complete"`
	JSONSchema   types.String                `tfsdk:"json_schema"`
}

type inferredAttributeModel struct {
	Path       string         `tfsdk:"path"`
	Type       string         `tfsdk:"type"`
	Nullable   bool           `tfsdk:"nullable"`
	Count      int            `tfsdk:"count"`
	TypeCounts map[string]int `tfsdk:"type_counts"`
}

type entityModel struct {
	Count      int               `tfsdk:"count"`
	Schema     map[string]string `tfsdk:"schema"`
	JSONSchema string            `tfsdk:"json_schema"`
}

type glueColumnModel struct {
	Name string `tfsdk:"name"`
	Type string `tfsdk:"type"`
}

func (*schemaDataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_table_schema"
}

func (d *schemaDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.session = session.From(req.ProviderData)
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
	if _, unnamed := model.Entities[""]; unnamed && len(model.Entities) == 1 {
		resp.Diagnostics.AddAttributeWarning(path.Root("entity_attribute"), fmt.Sprintf("Found no entities in table %q", model.TableName),
			fmt.Sprintf("No sampled item has text in %s. `entity_attribute` takes the exact name of a top-level attribute.", model.EntityAttribute))
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

func (d *schemaDataSource) infer(ctx context.Context, model *inferredModel) error {
	client, described, err := d.session.OpenForReading(ctx, model.TableName, "", model.MaxReadUnits.ValueInt64())
	if err != nil {
		return err
	}
	keys := described.Layout.Keys
	entities := sample.Entities{Attribute: model.EntityAttribute.ValueString(), Separator: model.EntitySeparator.ValueString()}
	whole, byEntity := schema.NewInference(keys.Attrs()), schema.EntityInferences{}
	complete, err := sample.Take(ctx, client, keys, entities, int(model.SampleSize.ValueInt64()), func(it item.Item) error {
		if err := whole.Add(it); err != nil || entities.Attribute == "" {
			return err
		}
		return byEntity.Add(entities.Of(it), it)
	})
	switch {
	case errors.Is(err, schema.ErrTooManyPaths):
		return fmt.Errorf("%w: set a smaller `sample_size`", err)
	case errors.Is(err, schema.ErrTooManyEntities):
		return fmt.Errorf("%w in %q: set `entity_separator` to what ends an entity's name, such as \"#\", or choose another `entity_attribute`", err, entities.Attribute)
	case err != nil:
		return err
	}
	model.Complete = types.BoolValue(complete)
	model.setKeysAndIndexes(described.Settings)
	return errors.Join(model.setWhole(whole), model.setEntities(byEntity.ByName))
}

func (m *inferredModel) setWhole(inference *schema.Inference) error {
	row := inference.Result()
	m.Schema, m.SampledCount = values.TypeExpressions(row.Type), types.Int64Value(int64(inference.Count()))
	m.Mixed, m.GlueMapping = []string{}, map[string]string{}
	for _, found := range row.Descendants() {
		m.Attributes = append(m.Attributes, inferredAttributeModel{
			Path: found.Path, Type: found.Type.String(), Nullable: found.Nullable, Count: found.Count, TypeCounts: found.TypeCounts,
		})
		if found.Mixed {
			m.Mixed = append(m.Mixed, found.Path)
		}
	}
	for _, column := range inference.GlueColumns() {
		m.GlueColumns = append(m.GlueColumns, glueColumnModel{Name: column.Name, Type: column.Type})
		if column.Name != column.Attribute {
			m.GlueMapping[column.Name] = column.Attribute
		}
	}
	document, err := inference.JSONSchema(m.TableName)
	m.JSONSchema = types.StringValue(values.NormalisationProofJSON(document))
	return err
}

func (m *inferredModel) setEntities(inferences map[string]*schema.Inference) error {
	m.Entities = map[string]entityModel{}
	for name, inference := range inferences {
		document, err := inference.JSONSchema(name)
		if err != nil {
			return err
		}
		m.Entities[name] = entityModel{
			Count: inference.Count(), Schema: values.TypeExpressions(inference.Result().Type), JSONSchema: values.NormalisationProofJSON(document),
		}
	}
	return nil
}
