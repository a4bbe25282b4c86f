package tableresource

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/table"
)

// ValidateConfig passes over what is unknown: Terraform calls it again once that is known.
func (*tableResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config model
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &config)...)
	if diags.HasError() || config.Action.IsUnknown() {
		return
	}
	summary := "Cannot configure a table"
	if !config.Name.IsUnknown() {
		summary = operation.CannotTable("configure", config.name())
	}
	refuse := func(argument, detail string) { diags.AddAttributeError(path.Root(argument), summary, detail) }

	if len(config.Triggers.Elements()) > 0 && !config.action().Drops() {
		refuse("triggers", "A change of `triggers` empties the table, so it needs `action_on_table` to be \"drop_if_exists_and_create\" or \"drop_and_create\".")
	}
	if config.action() == table.None {
		for _, name := range givenSettings(ctx, req.Config, diags) {
			refuse(name, "`action_on_table = \"none\"` uses the table as it is, and takes no `"+name+"`. To manage settings of an existing table, use \"create_if_not_exists\".")
		}
		return
	}
	if config.PartitionKey.IsNull() {
		refuse("partition_key", "`partition_key` is required, except under `action_on_table = \"none\"`.")
	} else if config.layoutKnown(ctx) && whollyKnown(ctx, config.ReadCapacity, config.WriteCapacity) {
		if err := config.spec().Check(); err != nil {
			diags.AddError(summary, operation.Sentence(err))
		}
	}
	if err := table.CheckTags(values.StringMap(config.Tags)); err != nil {
		refuse("tags", operation.Sentence(err))
	}
	if whollyKnown(ctx, config.KMSKeyARN, config.Replicas) {
		if err := config.spec().CheckEncryption(); err != nil {
			diags.AddError(summary, operation.Sentence(err))
		}
	}
	if !config.Policy.IsNull() && !config.Policy.IsUnknown() {
		if err := table.CheckPolicy(config.Policy.ValueString()); err != nil {
			refuse("resource_policy", operation.Sentence(err))
		}
	}
	if at := memberOf[types.String](config.Restore, "time"); !at.IsNull() && !at.IsUnknown() && config.restore().Time == nil {
		refuse("restore_from", "`time` must have a date, a time and a zone, as in \"2031-03-14T09:00:00Z\".")
	}
	if config.Import.IsNull() || !whollyKnown(ctx, config.Import) {
		return
	}
	source := config.s3Import()
	if source.Format != "CSV" && (source.CSVDelimiter != "" || source.CSVHeader != nil) {
		refuse("import_from_s3", "`csv_delimiter` and `csv_header` need `format = \"CSV\"`.")
	}
	for _, key := range config.spec().Keys.Attrs() {
		if source.CSVHeader != nil && key.Name != "" && !slices.Contains(source.CSVHeader, key.Name) {
			refuse("import_from_s3", fmt.Sprintf("`csv_header` lacks the key %q.", key.Name))
		}
	}
	if len(config.Local.Elements()) > 0 {
		refuse("import_from_s3", "DynamoDB's import cannot create local indexes. Remove `local_secondary_indexes`, or fill the table with dynamodb_data_load.")
	}
}

// givenSettings names the settings that the configuration surely has. An empty
// map, as a module passes on, declares nothing.
func givenSettings(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tableSettingSchemas())), func(name string) bool {
		var value attr.Value
		diags.Append(config.GetAttribute(ctx, path.Root(name), &value)...)
		if value == nil {
			return true
		}
		entries, isMap := value.(types.Map)
		return value.IsNull() || value.IsUnknown() || (isMap && len(entries.Elements()) == 0)
	})
}
