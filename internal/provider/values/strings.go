package values

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/schema"
)

// Strings gives the members of a list or set that are known and not null.
func Strings(elements []attr.Value) (texts []string) {
	for _, element := range elements {
		if text, ok := element.(types.String); ok && !text.IsNull() && !text.IsUnknown() {
			texts = append(texts, text.ValueString())
		}
	}
	return texts
}

// StringMap leaves null members out, and gives "" for an unknown one.
func StringMap(m types.Map) map[string]string {
	known := map[string]string{}
	for key, element := range m.Elements() {
		if text, ok := element.(types.String); ok && !text.IsNull() {
			known[key] = text.ValueString()
		}
	}
	return known
}

// FromStrings gives a list, which is empty and not null for nil.
func FromStrings(texts []string) types.List {
	elements := make([]attr.Value, len(texts))
	for i, text := range texts {
		elements[i] = types.StringValue(text)
	}
	return types.ListValueMust(types.StringType, elements)
}

// FromStringMap gives a map, which is empty and not null for nil.
func FromStringMap(texts map[string]string) types.Map {
	elements := make(map[string]attr.Value, len(texts))
	for key, text := range texts {
		elements[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, elements)
}

// TypeExpressions spells the type of each member of a row as a `schema` argument takes it.
// Of the names that Terraform normalises to one, the normal one counts, or else the first, as in a schema.Caster.
func TypeExpressions(row schema.Type) map[string]string {
	expressions := map[string]string{}
	for _, stored := range slices.Sorted(maps.Keys(row.Members())) {
		if name := norm.NFC.String(stored); name == stored || expressions[name] == "" {
			expressions[name] = row.Member(stored).String()
		}
	}
	return expressions
}
