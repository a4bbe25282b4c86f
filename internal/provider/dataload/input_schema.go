package dataload

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/reshaping"
)

func loadInputSchemas() map[string]schema.Attribute {
	text := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	texts := func(description string, validators ...validator.List) schema.ListAttribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description, Validators: validators}
	}
	count := func(least int64, description string) schema.Int64Attribute {
		return schema.Int64Attribute{Optional: true, MarkdownDescription: description, Validators: []validator.Int64{int64validator.AtLeast(least)}}
	}
	textsByName := func(description string) schema.MapAttribute {
		return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	return map[string]schema.Attribute{
		"files": texts("Paths or globs (`**` too) of the files to load, local or `s3://bucket/key`, each perhaps compressed as `.gz` or `.zst`. "+
			"The `manifest-summary.json` of a DynamoDB export stands for its data files. Set exactly one of `files`, `content`, `items` and `from_table`.",
			listvalidator.SizeAtLeast(1)),
		"from_table": fromTableSchema(),
		"content":    text("The text to load, in the given `format`. Unlike the values in `files`, it is kept in state."),
		"items": schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "The rows to load: a list or map of objects, or of JSON strings (plain or DynamoDB JSON). " +
				"A null is an omitted attribute, and a set is a set. Unlike the values in `files`, they are kept in state. " +
				"Terraform itself is slow on thousands of objects, above all in a list: use `files`, `content`, or a map of JSON strings.",
		},
		"format":   text("`csv`, `json`, `yaml`, `xlsx` or `parquet`. By default, what each file's extension says."),
		"select":   text("The sheet, table or member to load from a file that has several, or `\"*\"` for all. By default the only one, or the one named like the table."),
		"encoding": text("The encoding of text files, such as `windows-1252`. The default is UTF-8, and a byte-order mark decides by itself."),
		"schema": textsByName("Attribute names to types: `string`, `number`, `bool`, `binary`, `set(T)`, `list(T)`, `map(T)`, `object({...})`, `json`, `date`, `timestamp` or `epoch_seconds`. " +
			"By default values load as they are, so CSV text stays text, except for table and index keys and the table's TTL attribute."),
		"where":           text(reshaping.WhereDescription),
		"derived_fields":  textsByName(reshaping.DerivedFieldsDescription),
		"rename_fields":   textsByName(reshaping.RenameFieldsDescription),
		"remove_fields":   texts(reshaping.RemoveFieldsDescription),
		"required_fields": texts("Attributes without which a row is bad. Null and blank text count as missing. None by default."),
		"label_field":     text("For JSON, YAML or `items` that map labels to rows, the attribute that takes each row's label. By default, labels are not loaded."),
		"csv": schema.SingleNestedAttribute{
			Optional: true, MarkdownDescription: "How to read CSV files and sheets.",
			Attributes: map[string]schema.Attribute{
				"delimiter":         text("The character between cells, and a space after it if the file has one. By default, whichever of `,` `;` tab and `|` gives a header with the key columns."),
				"columns":           texts("The column names of a file without a header. By default, the header names them."),
				"decimal_separator": text("`.` or `,`; the other one then parts thousands. By default, a number loads if it has one reading, as `1234,50` does and `1,234` does not, and `1.234` has decimals."),
				"list_separator":    text("What separates the members of a list or set in a cell that is not JSON. The default is `,`, and then a cell with `;`, `|`, a tab or a line end is a bad row."),
				"null_values":       texts("Cell texts that count as empty, such as `[\"NA\", \"-\"]`. None by default."),
				"empty_cells":       text("What an empty cell gives: `omit` (default) for no attribute, `as_null` or `as_empty_string`."),
				"header_row":        count(1, "The header's line, counted from 1. All above it is passed over. By default, titles are passed over, and a line above the header that could be a row is an error."),
				"footer_rows":       count(0, "How many last rows to leave out, empty ones aside. By default none, and a last row that reads `Total` or the like is an error; `0` loads it."),
				"quote":             text("The character around a quoted cell, or `\"\"` if quotes are plain text. The default is a double quote, and then a quoted cell whose lines are each a whole row is an error."),
				"escape":            text("A backslash, for a file that writes a quote inside a cell as `\\\"`. By default, such a quote is written twice."),
				"date_order":        text("`dmy` or `mdy`, for dates such as `01/02/2031`. By default, a date that has two readings is a bad row."),
				"json_cells":        text("`plain` or `dynamodb`: how to read a cell such as `{\"w\":{\"N\":\"2\"}}`, as the AWS console writes it. By default, the reading that fits the type, and a bad row if both do."),
			},
		},
	}
}
