package dataload

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/load"
)

// Removing or retyping an attribute takes a new version, and an upgrade from this one.
const dataLoadSchemaVersion = 1

func (*dataLoadResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := loadArgumentSchemas(true)
	maps.Copy(attributes, loadLifecycleSchemas())
	maps.Copy(attributes, loadOutputSchemas())
	timeout := func(verb string) string {
		return "How long " + verb + " may take, such as `\"30m\"`. By default there is no limit: a load stops when it stops making progress."
	}
	resp.Schema = schema.Schema{
		Version: dataLoadSchemaVersion,
		MarkdownDescription: "Keeps a table in step with a whole data set. The plan names the rows that change, " +
			"and an apply writes only those. State holds keys and digests, never the values in `files`.",
		Attributes: attributes,
		Blocks: map[string]schema.Block{"timeouts": timeouts.Block(ctx, timeouts.Opts{
			Create: true, CreateDescription: timeout("the first load"),
			Read: true, ReadDescription: timeout("the drift check"),
			Update: true, UpdateDescription: timeout("a later load"),
			Delete: true, DeleteDescription: timeout("deleting the items"),
		})},
	}
}

func oneOf(description string, values ...string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: []validator.String{stringvalidator.OneOf(values...)}}
}

// loadArgumentSchemas serves the resource and the action. Only a resource, which has
// state to show them in, can declare its defaults.
func loadArgumentSchemas(withDefaults bool) map[string]schema.Attribute {
	choice := func(description string, values ...string) schema.StringAttribute {
		attribute := oneOf(description, values...)
		if withDefaults {
			attribute.Computed, attribute.Default = true, stringdefault.StaticString(values[0])
		}
		return attribute
	}
	useBatch := schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "For `insert` and `delete`. `true` (default): check for conflicts, then write in batches. " +
			"`false`: one call an item, conditional for `insert`, which also holds against a concurrent writer.",
	}
	if withDefaults {
		useBatch.Computed, useBatch.Default = true, booldefault.StaticBool(true)
	}
	attributes := map[string]schema.Attribute{
		"table_name": schema.StringAttribute{
			Required: true, Validators: []validator.String{stringvalidator.LengthAtLeast(3)},
			MarkdownDescription: "The table to load. Key names and types come from it.",
		},
		"action_on_data": choice("What a row does. `insert` (default): it is the whole item. `upsert`: it sets some attributes, and creates the item if need be. "+
			"`update`: it sets some attributes of an item that must exist. `delete`: its key is deleted.",
			string(load.Insert), string(load.Upsert), string(load.Update), string(load.Delete)),
		"on_conflict": choice("For `insert`, when someone else's different item has a row's key. `error` (default): fail before any write. "+
			"`overwrite`: replace the item. `skip`: never write or delete it.",
			string(load.ConflictError), string(load.ConflictOverwrite), string(load.ConflictSkip)),
		"on_error": choice("`fail` (default): one bad row, and nothing is written. `skip`: bad rows are counted and reported, and the rest load. "+
			"A bad row never causes a deletion.", onErrorFail, onErrorSkip),
		"initial_only": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "For `upsert`: attributes that are set when absent and never compared, because operators or the application own them. None by default.",
		},
		"use_batch": useBatch,
		"max_write_units_per_second": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)},
			MarkdownDescription: "A ceiling on write units, those of indexes included, for a table that serves traffic. By default, as fast as the table takes it.",
		},
	}
	maps.Copy(attributes, loadInputSchemas())
	return attributes
}

func loadLifecycleSchemas() map[string]schema.Attribute {
	onDrift := oneOf("`repair`: a refresh compares the table with what was loaded, and the plan restores it. `ignore`: seed once, read no items at refresh, "+
		"write only rows edited since, and never delete an item that someone has changed. The default is `repair`; for `delete` it is `ignore`, as the key may be in use again.",
		onDriftRepair, onDriftIgnore)
	onDrift.Computed = true
	onDestroy := oneOf("`delete_created` (default): delete the items that this load created. `delete_all`: also those that were there before. `keep`: delete nothing.",
		string(load.DeleteCreated), string(load.DeleteAll), string(load.Keep))
	onDestroy.Computed, onDestroy.Default = true, stringdefault.StaticString(string(load.DeleteCreated))
	return map[string]schema.Attribute{
		"on_drift":   onDrift,
		"on_destroy": onDestroy,
		"triggers": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "A change applies the input again, in place, against the live table. While a value is unknown the files are not read, " +
				"which suits files that the same apply generates. None by default.",
		},
	}
}

func loadOutputSchemas() map[string]schema.Attribute {
	count := func(description string) schema.Int64Attribute {
		return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
	}
	return map[string]schema.Attribute{
		"row_count": count("The number of rows in the input."),
		"columns": schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "Each top-level attribute's type as it is stored: `string`, `number`, `bool`, `binary`, `list`, `map`, `set(T)` or `null`. " +
				"Where rows differ, the types are joined by \"or\".",
		},
		"changes": schema.SingleNestedAttribute{
			Computed: true, MarkdownDescription: "What the plan will do, from the input and the last refresh. It keeps its value until the next plan with work to do.",
			Attributes: map[string]schema.Attribute{
				"add":    count("Rows that are new to this load, or whose item is missing."),
				"change": count("Rows that were edited, or whose item has drifted."),
				"remove": count("Items to delete: those whose row has left or, in a `delete` load, has come."),
				"keys":   schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The first 20 keys, such as `~ sku=A-17`."},
			},
		},
		"source_digest": schema.StringAttribute{
			Computed:            true,
			MarkdownDescription: "A digest of the input's bytes, updated only when there is work. A saved plan that is applied after its files changed writes nothing.",
		},
		"statistics": schema.SingleNestedAttribute{
			Computed: true, MarkdownDescription: "Figures of the last apply that had work to do.",
			Attributes: map[string]schema.Attribute{
				"written":              count("Items written."),
				"deleted":              count("Items deleted."),
				"unchanged":            count("Rows that needed no write."),
				"skipped":              count("Rows left out under `on_conflict = \"skip\"`."),
				"rejected":             count("Bad rows left out under `on_error = \"skip\"`."),
				"retries":              count("Calls that failed, or left something to send again."),
				"consumed_write_units": schema.Float64Attribute{Computed: true, MarkdownDescription: "Write units, as DynamoDB reported them."},
				"seconds":              schema.Float64Attribute{Computed: true, MarkdownDescription: "How long it took."},
			},
		},
		"errors": schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "Messages for the first 100 bad rows of the last apply."},
	}
}
