package dataload

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func loadInputSchemas() map[string]schema.Attribute {
	text := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	texts := func(description string, validators ...validator.List) schema.ListAttribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description, Validators: validators}
	}
	textsByName := func(description string) schema.MapAttribute {
		return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	return map[string]schema.Attribute{
		"files": texts("Paths or globs (`**` too) of the files to load, each perhaps compressed as `.gz` or `.zst`. Set exactly one of `files`, `content` and `items`.",
			listvalidator.SizeAtLeast(1)),
		"content": text("The text to load, in the given `format`. Unlike the values in `files`, it is kept in state."),
		"items": schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "The rows to load: a list or map of objects, or of JSON strings (plain or DynamoDB JSON). " +
				"A null is an omitted attribute, and a set is a set. Unlike the values in `files`, they are kept in state. " +
				"Terraform itself is slow on thousands of objects, above all in a list: use `files`, `content`, or a map of JSON strings.",
		},
		"format":   text("`csv`, `json`, `yaml`, `xlsx` or `parquet`. By default, what each file's extension says."),
		"select":   text("The sheet, table or member to load from a file that has several, or `\"*\"` for all. By default the only one, or the one named like the table."),
		"encoding": text("The encoding of text files, such as `windows-1252`. The default is UTF-8, and a byte-order mark decides by itself."),
		"schema": textsByName("Attribute names to types: `string`, `number`, `bool`, `binary`, `set(T)`, `list(T)`, `map(T)`, `object({...})`, `json` or `epoch_seconds`. " +
			"By default values load as they are, so CSV text stays text, except for table and index keys."),
		"derived_fields": textsByName("Attributes to build from others, such as `{ PK = \"USER#{id}\" }`. A placeholder without a value leaves the attribute out. None by default."),
		"remove_fields":  texts("Columns to leave out, after `derived_fields` has used them. None by default."),
		"csv": schema.SingleNestedAttribute{
			Optional: true, MarkdownDescription: "How to read CSV files and sheets.",
			Attributes: map[string]schema.Attribute{
				"delimiter":         text("The character between cells, and a space after it if the file has one. By default, whichever of `,` `;` tab and `|` gives a header with the key columns."),
				"columns":           texts("The column names of a file without a header. By default, the header names them."),
				"decimal_separator": text("`.` (default) or `,`."),
				"list_separator":    text("What separates the members of a list or set in a cell that is not JSON. The default is `,`, and then a cell with `;`, `|`, a tab or a line end is a bad row."),
				"null_values":       texts("Cell texts that count as empty, such as `[\"NA\", \"-\"]`. None by default."),
				"empty_cells":       text("What an empty cell gives: `omit` (default) for no attribute, `as_null` or `as_empty_string`."),
			},
		},
	}
}
