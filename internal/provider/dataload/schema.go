package dataload

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/session"
)

// Removing or retyping an attribute, or adding one with a default, takes a new version and a step in UpgradeState.
const schemaVersion = 2

func (*dataLoadResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := loadArgumentSchemas(true)
	maps.Copy(attributes, loadLifecycleSchemas())
	maps.Copy(attributes, loadOutputSchemas())
	timeout := func(verb string) string {
		return "How long " + verb + " may take, such as `\"30m\"`. By default there is no limit: a load stops when it stops making progress."
	}
	resp.Schema = schema.Schema{
		Version: schemaVersion,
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

// withDefault is oneOf whose first value is the default.
func withDefault(description string, values ...string) schema.StringAttribute {
	attribute := oneOf(description, values...)
	attribute.Computed, attribute.Default = true, stringdefault.StaticString(values[0])
	return attribute
}

// loadArgumentSchemas serves the resource and the action. Only a resource, which has
// state to show them in, can declare its defaults.
func loadArgumentSchemas(withDefaults bool) map[string]schema.Attribute {
	choice := oneOf
	if withDefaults {
		choice = withDefault
	}
	showValues := schema.BoolAttribute{
		Optional: true, Computed: withDefaults,
		MarkdownDescription: "`false` (default): the plan's report names the attributes that change. `true`: it gives their old and new values too. They never reach state.",
	}
	if withDefaults {
		showValues.Default = booldefault.StaticBool(false)
	}
	attributes := map[string]schema.Attribute{
		"table_name": schema.StringAttribute{
			Required: true, Validators: []validator.String{stringvalidator.LengthAtLeast(3)},
			MarkdownDescription: "The name or the ARN of the table to load. Key names and types come from it.",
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
			MarkdownDescription: "For `update` and `upsert`: attributes that are set when absent and never compared, because operators or the application own them. None by default.",
		},
		"remove_attributes": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			Validators:          []validator.Set{setvalidator.SizeAtMost(bulk.MaxRemovals), setvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1))},
			MarkdownDescription: "For `update` and `upsert`: up to 100 top-level attributes to take off each row's item. One that comes back is drift. None by default.",
		},
		"use_batch": schema.BoolAttribute{
			Optional: true, Computed: withDefaults,
			MarkdownDescription: "Unset: an `insert` writes new keys in batches if this apply created the table, or if the table holds only this load's items. " +
				"Otherwise it writes each on the condition that the key is free, so a concurrent writer's item is never replaced. " +
				"`true`: always batches, which is many times faster. `false`: one call for each item.",
		},
		"max_deletions": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(0)},
			MarkdownDescription: "The most items that one apply of this load may delete, for any cause. A replacement and a destroy go by the value in state. " +
				"Unset: rows that leave the input may delete half of the load's items, or 20 if that is more, and `items = []` may delete all.",
		},
		"show_values": showValues,
		"show_keys": schema.BoolAttribute{
			Optional: true, Computed: withDefaults,
			MarkdownDescription: "Whether attributes, warnings and errors may hold keys. If not, a row goes by its place, such as `items[3]`. " +
				"The default is `true` for `files`, and `false` for `items`, `content` and `from_table`, where a key may be a sensitive value.",
		},
		"max_read_units_per_second": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)}, MarkdownDescription: session.MaxReadUnitsDescription,
		},
		"max_write_units_per_second": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)},
			MarkdownDescription: "A ceiling on write units, those of indexes included, for a table that serves traffic. By default, as fast as the table takes it.",
		},
	}
	maps.Copy(attributes, loadInputSchemas())
	return attributes
}

func loadLifecycleSchemas() map[string]schema.Attribute {
	onDrift := oneOf("`repair`: a refresh compares the table with what was loaded, and the plan restores it. "+
		"`error`: the plan fails instead, until the row equals the changed item. "+
		"`ignore`: seed once. A refresh reads no items, an apply writes only the rows edited since, and an item that someone has changed is never deleted. "+
		"The default is `repair`; for `delete` it is `ignore`, as the key may be in use again, and so it is for `from_table`.",
		string(load.DriftRepair), string(load.DriftError), string(load.DriftIgnore))
	onDrift.Computed = true
	return map[string]schema.Attribute{
		"on_drift": onDrift,
		"on_remove": withDefault("What becomes of an item whose row leaves the input. `delete` (default): it goes, if the action deletes it. "+
			"`keep`: it stays, and the load forgets it.", string(load.RemoveDelete), string(load.RemoveKeep)),
		"on_destroy": withDefault("Which items a destroy or a replacement deletes. `delete_created` (default): those that this load created, "+
			"except that an `upsert` leaves each item that someone else has changed or added to. `delete_all`: all that the load has written or adopted. "+
			"`keep`: none. Rows that leave the input go by `on_remove`.", string(load.DestroyCreated), string(load.DestroyAll), string(load.DestroyKeep)),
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
	keys := func(description string) schema.ListAttribute {
		return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	return map[string]schema.Attribute{
		"row_count": count("The number of rows in the input."),
		"columns": schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "Each top-level attribute's type as it is stored: `string`, `number`, `bool`, `binary`, `list`, `map`, `set(T)` or `null`. " +
				"Where rows differ, the types are joined by \"or\". It holds the 200 commonest names at most.",
		},
		"changes": schema.SingleNestedAttribute{
			Computed: true, MarkdownDescription: "What this plan does, from the input and the last refresh. Each plan starts from zeros, and a plan without work keeps them.",
			Attributes: map[string]schema.Attribute{
				"add":         count("Rows that are new to this load, or whose item is missing."),
				"change":      count("Rows that were edited, or whose item has drifted."),
				"remove":      count("Items to delete: those whose row has left, or the rows that a `delete` load acts on."),
				"recheck":     count("Rows that are compared with the table and written only if they differ, as after a change of `triggers`."),
				"write_units": count("An estimate of the table's own write units, without those of its indexes or of rechecks."),
				"keys":        keys("The first 20 rows, such as `~ sku=A-17`: deletions, then drift, then the others, each in natural order."),
			},
		},
		"drift": schema.SingleNestedAttribute{
			Computed: true, MarkdownDescription: "What the last refresh found. A plan that repairs it sets it to zeros. An item that is gone by its TTL is not drift.",
			Attributes: map[string]schema.Attribute{
				"changed": count("Items that someone has changed."),
				"missing": count("Items that someone has deleted."),
				"keys":    keys("The first 20 keys, such as `~ sku=A-17` for a changed item and `- sku=B-2` for a missing one. It is empty unless `show_keys` is true."),
			},
		},
		"source_digest": schema.StringAttribute{
			Computed: true,
			MarkdownDescription: "A digest of the rows, whatever their order, format or line ends. It is updated only when there is work. " +
				"A saved plan that is applied after its rows changed writes nothing.",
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
