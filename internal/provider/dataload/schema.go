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
			"and an apply writes only those. State holds each row's key and digest, but none of the other values in `files`.\n\n" +
			"[Seed a first table](../guides/first-table.md) shows it at work. The details are in [Input](../guides/input.md), " +
			"[Reading a plan](../guides/plans.md) and [What a load deletes](../guides/deletions.md).",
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

// loadArgumentSchemas serves the resource and the action. Only the resource has
// state, without which an argument cannot declare a default.
func loadArgumentSchemas(hasState bool) map[string]schema.Attribute {
	choice := oneOf
	if hasState {
		choice = withDefault
	}
	showValues := schema.BoolAttribute{
		Optional: true, Computed: hasState,
		MarkdownDescription: "Whether the plan's report gives old and new values. By default it only names the attributes that change. The values are printed, and not stored.",
	}
	if hasState {
		showValues.Default = booldefault.StaticBool(false)
	}
	maxDeletions := "The most items that one run of this action may delete. By default there is no limit."
	if hasState {
		maxDeletions = "The most items that one apply of this load may delete, for any cause. A replacement and a destroy use the value from the last apply. " +
			"By default, the only limit is on rows that leave the input: half of the load's items, or 20 if that is more. That limit does not apply to `items = []`."
	}
	attributes := map[string]schema.Attribute{
		"table_name": schema.StringAttribute{
			Required: true, Validators: []validator.String{stringvalidator.LengthAtLeast(3)},
			MarkdownDescription: "The name or the ARN of the table to load. The load takes the names and types of the keys from it.",
		},
		"action_on_data": choice("What the load does with each row. `insert` (default) writes it as the whole item. `upsert` sets the row's attributes, and creates the item if it is missing. "+
			"`update` sets the row's attributes on an item that must exist. `delete` deletes the item that has the row's key.",
			string(load.Insert), string(load.Upsert), string(load.Update), string(load.Delete)),
		"on_conflict": choice("What an `insert` does if a row's key belongs to a different item, which this load did not write. `error` (default) fails before any write. "+
			"`overwrite` replaces the item. `skip` leaves the item, and never writes or deletes it.",
			string(load.ConflictError), string(load.ConflictOverwrite), string(load.ConflictSkip)),
		"on_error": choice("What a bad row does. With `fail` (default), it stops the load before any write. With `skip`, it is counted and reported, and the other rows load. "+
			"A bad row never causes a deletion.", onErrorFail, onErrorSkip),
		"initial_only": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "For `update` and `upsert`: attributes that operators or the application own. The load sets one only if the item lacks it, and never checks it for drift. None by default.",
		},
		"remove_attributes": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			Validators:          []validator.Set{setvalidator.SizeAtMost(bulk.MaxRemovals), setvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1))},
			MarkdownDescription: "For `update` and `upsert`: up to 100 top-level attributes to remove from each row's item. If someone sets one again, that counts as drift. None by default.",
		},
		"use_batch": schema.BoolAttribute{
			Optional: true, Computed: hasState,
			MarkdownDescription: "Whether to write in batches. By default, an `insert` writes new keys in batches if this apply created the table, or if the table holds only this load's items. " +
				"Otherwise it writes each on the condition that the key is free, so a concurrent writer's item is never replaced. " +
				"`true` always uses batches, which is many times faster. `false` makes one call for each item.",
		},
		"max_deletions": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(0)},
			MarkdownDescription: maxDeletions,
		},
		"show_values": showValues,
		"show_keys": schema.BoolAttribute{
			Optional: true, Computed: hasState,
			MarkdownDescription: "Whether the load may show keys in its results, warnings and errors. If not, it names a row by its position, such as `items[3]`. " +
				"The default is `true` for `files`, and `false` for `items`, `content` and `from_table`, where a key may be a sensitive value.",
		},
		"max_read_units_per_second": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)}, MarkdownDescription: session.MaxReadUnitsDescription,
		},
		"max_write_units_per_second": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)},
			MarkdownDescription: "The most write units to use in a second, including those of indexes. Set it for a table that serves traffic. By default, the load writes as fast as the table allows.",
		},
	}
	maps.Copy(attributes, loadInputSchemas(hasState))
	return attributes
}

func loadLifecycleSchemas() map[string]schema.Attribute {
	onDrift := oneOf("What to do about items that were changed or deleted outside Terraform. With `repair`, the apply restores them. "+
		"With `error`, the plan fails until each row equals its changed item. "+
		"With `ignore`, a refresh reads no items, an apply writes only the rows that you have edited, and an item that someone has changed is never deleted. "+
		"The default is `ignore` for `from_table` and for a `delete` load, whose keys may be in use again. Otherwise it is `repair`.",
		string(load.DriftRepair), string(load.DriftError), string(load.DriftIgnore))
	onDrift.Computed = true
	return map[string]schema.Attribute{
		"on_drift": onDrift,
		"on_remove": withDefault("What happens to an item whose row leaves the input. With `delete` (default), an `insert` load deletes it, and an `upsert` load deletes it if it created it. "+
			"With `keep`, the item stays, and the load stops tracking it.", string(load.RemoveDelete), string(load.RemoveKeep)),
		"on_destroy": withDefault("Which items a destroy or a replacement deletes. `delete_created` (default) deletes those that this load created, "+
			"except that an `upsert` leaves each item that someone else has changed or added to. `delete_all` deletes all that the load has written or adopted. "+
			"`keep` leaves them in the table. This argument does not protect an item whose row leaves the input: `on_remove` does.", string(load.DestroyCreated), string(load.DestroyAll), string(load.DestroyKeep)),
		"triggers": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "When one of these values changes, the load compares every row with the table again, and writes those that differ. While a value is unknown, the plan does not read the files, " +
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
				"Where rows differ, the types are joined by \"or\". Only the 200 most common attributes are listed.",
		},
		"changes": schema.SingleNestedAttribute{
			Computed: true, MarkdownDescription: "What this plan will do. The counts are zero in a plan without work.",
			Attributes: map[string]schema.Attribute{
				"add":         count("Rows that are new to this load, or whose item is missing."),
				"change":      count("Rows that were edited, or whose item has drifted."),
				"remove":      count("Items to delete: those whose row has left, or the rows that a `delete` load acts on."),
				"recheck":     count("Rows that are compared with the table and written only if they differ, as after a change of `triggers`."),
				"write_units": count("An estimate of the table's own write units, without those of its indexes or of rechecks."),
				"keys":        keys("The first 20 rows, such as `~ sku=A-17`: deletions, then drift, then the others, each sorted by key."),
			},
		},
		"drift": schema.SingleNestedAttribute{
			Computed: true, MarkdownDescription: "The drift that the last refresh found. A plan that repairs the drift sets the counts to zero. An item that has expired at its TTL does not count.",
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
				"retries":              count("Calls that had to be repeated, in whole or in part."),
				"consumed_write_units": schema.Float64Attribute{Computed: true, MarkdownDescription: "Write units, as DynamoDB reported them."},
				"seconds":              schema.Float64Attribute{Computed: true, MarkdownDescription: "How long it took."},
			},
		},
		"errors": schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "Messages for the first 100 bad rows of the last apply."},
	}
}
