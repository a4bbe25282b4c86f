// Package items is the dynamodb_items data source.
package items

import (
	"context"
	"fmt"
	"maps"
	"math"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dsschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/splice"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/query"
	"terraform-provider-dynamodb/internal/schema"
)

type itemsDataSource struct {
	session *session.Session
}

var _ datasource.DataSourceWithValidateConfig = (*itemsDataSource)(nil)

// New returns the dynamodb_items data source.
func New() datasource.DataSource { return &itemsDataSource{} }

type itemsModel struct {
	TableName         types.String   `tfsdk:"table_name"`
	Schema            types.Map      `tfsdk:"schema"`
	AddFields         types.Map      `tfsdk:"add_fields"`
	RemoveFields      types.Set      `tfsdk:"remove_fields"`
	IndexName         types.String   `tfsdk:"index_name"`
	PartitionKeyValue types.String   `tfsdk:"partition_key_value"`
	Limit             types.Int64    `tfsdk:"limit"`
	MaxReadUnits      types.Int64    `tfsdk:"max_read_units_per_second"`
	Items             types.Dynamic  `tfsdk:"items"`
	ItemCount         types.Int64    `tfsdk:"item_count"`
	Dropped           map[string]int `tfsdk:"dropped"`
	FailedCasts       map[string]int `tfsdk:"failed_casts"`
	DynamoDBJSON      types.String   `tfsdk:"dynamodb_json"`
}

func (*itemsDataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_items"
}

func (d *itemsDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.session = session.From(req.ProviderData)
}

func (*itemsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = dsschema.Schema{
		MarkdownDescription: "Reads items under a strict schema. At every depth, an attribute outside the schema is dropped, " +
			"a missing one is null, and one of another type is cast, or null if the cast fails. Strings cast to and from numbers and " +
			"booleans as in Terraform, and lists to and from sets; other casts fail.\n\n" +
			"The items go into Terraform's state. The read fails if it finds over 10,000 items and has no `limit`. It always fails at over 64 MiB, " +
			"or at over 2,000,000 values, counting nulls.",
		Attributes: map[string]dsschema.Attribute{
			"table_name": dsschema.StringAttribute{Required: true, MarkdownDescription: "Name or ARN of the table."},
			"schema": dsschema.MapAttribute{
				Optional: true, Computed: true, ElementType: types.StringType,
				MarkdownDescription: "Type of each attribute, written as for a load. Default: inferred from all the items that are read.",
			},
			"add_fields": dsschema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Top-level attributes to add to the schema, or to give another type. Default: none.",
			},
			"remove_fields": dsschema.SetAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Top-level attributes to keep out of state: no result has them, `dynamodb_json` and `dropped` included. " +
					"A name that no item has gets a warning. It is an error if it is a path into an attribute, or matches an attribute in another letter case. Default: none.",
			},
			"index_name": dsschema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "Secondary index to read, in the order of its keys. An index may lag behind a write. Default: the table.",
			},
			"partition_key_value": dsschema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "Query only this partition key of the table or index; base64 for a binary key. Default: scan all.",
			},
			"limit": dsschema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.Between(1, math.MaxInt32)},
				MarkdownDescription: "Stop after this many items. With `partition_key_value` they have the lowest sort keys; " +
					"without, they are the first in DynamoDB's own order. Default: all.",
			},
			"max_read_units_per_second": dsschema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)}, MarkdownDescription: session.MaxReadUnitsDescription,
			},
			"items": dsschema.DynamicAttribute{
				Computed: true,
				MarkdownDescription: "List of objects of the schema's type, in key order. A `binary` value is base64, a `json` value is text " +
					"for `jsondecode`, a `date` or a `timestamp` is ISO 8601 text, and `epoch_seconds` is a number. A set leaves out members whose cast fails.",
			},
			"item_count": dsschema.Int64Attribute{Computed: true, MarkdownDescription: "Number of `items`."},
			"dropped": dsschema.MapAttribute{
				Computed: true, ElementType: types.Int64Type, MarkdownDescription: "By path, the number of values that were outside the schema.",
			},
			"failed_casts": dsschema.MapAttribute{
				Computed: true, ElementType: types.Int64Type, MarkdownDescription: "By path, the number of values that could not be cast.",
			},
			"dynamodb_json": dsschema.StringAttribute{
				Computed:            true,
				MarkdownDescription: "The same items exactly as stored, without `remove_fields`, as an array in DynamoDB JSON. Use it as a load's `content` to copy a small table, and `from_table` for a large one.",
			},
		},
	}
}

func (*itemsDataSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	var model itemsModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	fieldTypes("schema", model.Schema, &resp.Diagnostics)
	added := fieldTypes("add_fields", model.AddFields, &resp.Diagnostics)
	for _, name := range values.Strings(model.RemoveFields.Elements()) {
		if _, both := added[name]; both {
			resp.Diagnostics.AddAttributeError(path.Root("remove_fields"), "Conflicting fields",
				fmt.Sprintf("%q is in both `add_fields` and `remove_fields`; take it out of one.", name))
		}
	}
}

// fieldTypes parses the types that are known.
func fieldTypes(argument string, expressions types.Map, diags *diag.Diagnostics) map[string]schema.Type {
	parsed := map[string]schema.Type{}
	for name, element := range expressions.Elements() {
		if expression, ok := element.(types.String); ok && !expression.IsUnknown() && !expression.IsNull() {
			fieldType, err := schema.Parse(expression.ValueString())
			parsed[name] = fieldType
			if err != nil {
				diags.AddAttributeError(path.Root(argument).AtMapKey(name), "Invalid type", fmt.Sprintf("`%s` for %q, %v.", argument, name, err))
			}
		}
	}
	return parsed
}

func (d *itemsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model itemsModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	rows, err := d.read(ctx, &model, &resp.Diagnostics)
	if err == nil && !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
		err = splice.SetLargeResult(ctx, &resp.State, "items", rows)
	}
	if err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("Cannot read the items of table %q", model.TableName.ValueString()), operation.Sentence(err))
	}
}

// read fills in every output but the rows, which it returns.
func (d *itemsDataSource) read(ctx context.Context, model *itemsModel, diags *diag.Diagnostics) (tftypes.Value, error) {
	client, described, err := d.session.OpenForReading(ctx, model.TableName.ValueString(), model.IndexName.ValueString(), model.MaxReadUnits.ValueInt64())
	if err != nil {
		return tftypes.Value{}, err
	}
	found, err := query.Query{
		Index:          model.IndexName.ValueString(),
		PartitionValue: model.PartitionKeyValue.ValueStringPointer(),
		Limit:          int(model.Limit.ValueInt64()),
	}.Run(ctx, client, described.Layout)
	if err != nil {
		return tftypes.Value{}, err
	}
	removeFields(&found, values.Strings(model.RemoveFields.Elements()), diags)
	rowType, err := model.rowType(ctx, found, diags)
	if err != nil || diags.HasError() {
		return tftypes.Value{}, err
	}
	caster := schema.NewCaster()
	rows := make([]item.Value, len(found.Items))
	for i, it := range found.Items {
		rows[i] = item.Map(caster.Row(it, rowType))
	}
	model.ItemCount = types.Int64Value(int64(len(rows)))
	model.Dropped, model.FailedCasts = byNormalPath(caster.Dropped), byNormalPath(caster.Failed)
	model.DynamoDBJSON = types.StringValue(dynamoDBJSONArray(found.Items))
	return values.Typed(item.List(rows), schema.List(rowType))
}

// rowType also sets Schema to the inferred one, if none was given.
func (m *itemsModel) rowType(ctx context.Context, found query.Result, diags *diag.Diagnostics) (schema.Type, error) {
	fields := fieldTypes("schema", m.Schema, diags)
	if m.Schema.IsNull() {
		inference := schema.NewInference(found.Keys)
		for _, it := range found.Items {
			if err := inference.Add(it); err != nil {
				return schema.Type{}, fmt.Errorf("%w: set `schema` or `limit`", err)
			}
		}
		inferred := inference.Result().Type
		expressions, failed := types.MapValueFrom(ctx, types.StringType, values.TypeExpressions(inferred))
		diags.Append(failed...)
		m.Schema = expressions
		maps.Copy(fields, inferred.Members())
	}
	maps.Copy(fields, fieldTypes("add_fields", m.AddFields, diags))
	for _, name := range values.Strings(m.RemoveFields.Elements()) {
		delete(fields, name)
	}
	return schema.Object(fields), nil
}

// byNormalPath adds up the counts of paths that Terraform normalises to one, of which it would keep any one.
func byNormalPath(counts map[string]int) map[string]int {
	sums := map[string]int{}
	for stored, count := range counts {
		sums[norm.NFC.String(stored)] += count
	}
	return sums
}

func dynamoDBJSONArray(items []item.Item) string {
	text := []byte{'['}
	for i, it := range items {
		if i > 0 {
			text = append(text, ",\n"...)
		}
		text = it.AppendDynamoDBJSON(text)
	}
	return values.NormalisationProofJSON(append(text, ']'))
}
