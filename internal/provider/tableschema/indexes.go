package tableschema

import (
	dsschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

type keyModel struct {
	Name string `tfsdk:"name"`
	Type string `tfsdk:"type"`
}

// indexModel is a local index, and the part of a global one that is the same.
type indexModel struct {
	SortKey    *keyModel `tfsdk:"sort_key"`
	Projection string    `tfsdk:"projection_type"`
	NonKey     []string  `tfsdk:"non_key_attributes"`
}

// globalIndexModel has no rates, so that it suits a copy in either billing mode.
type globalIndexModel struct {
	indexModel
	PartitionKey  *keyModel  `tfsdk:"partition_key"`
	PartitionKeys []keyModel `tfsdk:"partition_keys"`
	SortKeys      []keyModel `tfsdk:"sort_keys"`
}

func keyAttributes() map[string]dsschema.Attribute {
	return map[string]dsschema.Attribute{
		"name": dsschema.StringAttribute{Computed: true, MarkdownDescription: "Name of the attribute."},
		"type": dsschema.StringAttribute{Computed: true, MarkdownDescription: "`S`, `N` or `B`."},
	}
}

func keySchema(description string) dsschema.Attribute {
	return dsschema.SingleNestedAttribute{Computed: true, Attributes: keyAttributes(), MarkdownDescription: description}
}

func indexAttributes() map[string]dsschema.Attribute {
	return map[string]dsschema.Attribute{
		"sort_key":        keySchema("The index's sort key, if that is one attribute."),
		"projection_type": dsschema.StringAttribute{Computed: true, MarkdownDescription: "`ALL`, `KEYS_ONLY` or `INCLUDE`."},
		"non_key_attributes": dsschema.SetAttribute{
			Computed: true, ElementType: types.StringType, MarkdownDescription: "What an `INCLUDE` index holds besides the keys, or null.",
		},
	}
}

func globalIndexAttributes() map[string]dsschema.Attribute {
	attributes, part := indexAttributes(), dsschema.NestedAttributeObject{Attributes: keyAttributes()}
	attributes["partition_key"] = keySchema("The index's partition key, if that is one attribute.")
	attributes["partition_keys"] = dsschema.ListNestedAttribute{Computed: true, NestedObject: part, MarkdownDescription: "A partition key of several attributes, or null."}
	attributes["sort_keys"] = dsschema.ListNestedAttribute{Computed: true, NestedObject: part, MarkdownDescription: "A sort key of several attributes, or null."}
	return attributes
}

// setKeysAndIndexes spells them as dynamodb_table takes them.
func (m *inferredModel) setKeysAndIndexes(settings table.Spec) {
	m.PartitionKey, m.SortKey = keyOf(settings.Keys.Partition), keyOf(settings.Keys.Sort)
	m.Global, m.Local = map[string]globalIndexModel{}, map[string]indexModel{}
	for name, index := range settings.Global {
		global := globalIndexModel{indexModel: indexOf(index)}
		global.PartitionKey, global.PartitionKeys = keyParts(index.Keys.Partition)
		_, global.SortKeys = keyParts(index.Keys.Sort)
		m.Global[name] = global
	}
	for name, index := range settings.Local {
		m.Local[name] = indexOf(index)
	}
}

func indexOf(index table.Index) indexModel {
	sortKey, _ := keyParts(index.Keys.Sort)
	return indexModel{SortKey: sortKey, Projection: index.Projection, NonKey: index.NonKey}
}

// keyParts returns the singular and the plural form. One at most is not nil.
func keyParts(parts []item.KeyAttr) (single *keyModel, several []keyModel) {
	if len(parts) == 1 {
		return keyOf(parts[0]), nil
	}
	for _, part := range parts {
		several = append(several, *keyOf(part))
	}
	return nil, several
}

func keyOf(key item.KeyAttr) *keyModel {
	if key.Name == "" {
		return nil
	}
	return &keyModel{Name: key.Name, Type: key.Kind.Tag()}
}
