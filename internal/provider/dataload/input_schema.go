package dataload

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/reshaping"
)

func loadInputSchemas(hasState bool) map[string]schema.Attribute {
	keptIn := "saved plans"
	if hasState {
		keptIn = "saved plans and in state"
	}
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
		"files": texts("The files to load, as paths or globs, on disk or as `s3://bucket/key`. They may be compressed as `.gz` or `.zst`. "+
			"To load an export that DynamoDB made, name its `manifest-summary.json`. Set exactly one of `files`, `content`, `items` and `from_table`.",
			listvalidator.SizeAtLeast(1)),
		"from_table": fromTableSchema(),
		"content": text("The text to load, in the given `format`. Terraform keeps it in " + keptIn + ". Use `files` for large data: " +
			"the time that Terraform takes to show a JSON array in `content` grows with the square of its length."),
		"items": schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "The rows to load: a list or map of objects, or of JSON strings (plain or DynamoDB JSON). " +
				"A null attribute is left out, and a Terraform set becomes a DynamoDB set. Terraform keeps them in " + keptIn + ". " +
				"Use `files` for large data: Terraform is slow on thousands of objects, above all in a list. A map of JSON strings is the fastest form.",
		},
		"format":   text("`csv`, `json`, `yaml`, `xlsx` or `parquet`. By default, each file's extension decides."),
		"select":   text("The sheet, table or member to load from a file that has several, or `\"*\"` for all. By default the only one, or the one named like the table."),
		"encoding": text("The encoding of text files, such as `windows-1252`. The default is UTF-8, or the encoding of the file's byte-order mark."),
		"schema": textsByName("The type of each attribute, by name: `string`, `number`, `bool`, `binary`, `set(T)`, `list(T)`, `map(T)`, `object({...})`, `json`, `date`, `timestamp` or `epoch_seconds`. " +
			"Other attributes keep the type that they have in the input, so a CSV cell is a string. Keys of the table and its indexes take their own types, and the TTL attribute is a number."),
		"where":           text(reshaping.WhereDescription),
		"derived_fields":  textsByName(reshaping.DerivedFieldsDescription),
		"rename_fields":   textsByName(reshaping.RenameFieldsDescription),
		"remove_fields":   texts(reshaping.RemoveFieldsDescription),
		"required_fields": texts("Attributes that every row must have, or else it is a bad row. Null and blank text count as missing. None by default."),
		"label_field":     text("If JSON, YAML or `items` is a map from labels to rows, the attribute in which to store each row's label. By default, labels are not loaded."),
		"csv": schema.SingleNestedAttribute{
			Optional: true, MarkdownDescription: "How to read CSV files and sheets.",
			Attributes: map[string]schema.Attribute{
				"delimiter":         text("The character between cells, and a space after it if the file has one. By default, whichever of `,` `;` tab and `|` gives a header with the key columns."),
				"columns":           texts("The column names of a file without a header. By default, the header names them."),
				"decimal_separator": text("`.` or `,`. The other mark then separates thousands. By default, `1234,50` and `1.234` both have decimals, and the ambiguous `1,234` is a bad row."),
				"list_separator":    text("What separates the members of a list or set in a cell that is not JSON. The default is `,`, and then a cell with `;`, `|`, a tab or a line end is a bad row."),
				"null_values":       texts("Cell texts that count as empty, such as `[\"NA\", \"-\"]`. None by default."),
				"empty_cells":       text("What an empty cell gives: `omit` (default) for no attribute, `as_null` or `as_empty_string`."),
				"header_row":        count(1, "The header's line, counted from 1. Lines above it are ignored. By default, the header is searched for: a title above it is ignored, but a line that could be data is an error."),
				"footer_rows":       count(0, "How many rows to leave out at the end, not counting empty ones. By default, a last row such as `Total` is an error. Set `0` to load it."),
				"quote":             text("The character around a quoted cell, or `\"\"` if quotes are plain text. The default is a double quote. While this is unset, a quoted cell that seems to have swallowed whole rows is an error."),
				"escape":            text("A backslash, for a file that writes a quote inside a cell as `\\\"`. By default, such a quote is written twice."),
				"date_order":        text("`dmy` or `mdy`, for dates such as `01/02/2031`. By default, an ambiguous date is a bad row."),
				"json_cells":        text("`plain` or `dynamodb`: how to read a cell such as `{\"w\":{\"N\":\"2\"}}`, as the AWS console writes it. By default, the type in `schema` decides. If both would fit that type, the row is bad."),
			},
		},
	}
}
