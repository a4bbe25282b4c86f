// Package reshaping has the arguments that loads and exports reshape rows with.
package reshaping

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/source"
)

// These describe the arguments in the schemas.
const (
	WhereDescription = "An [expression](../guides/reshaping.md) that chooses the rows to keep, such as `\"stock > 0\"`. By default, all rows."

	DerivedFieldsDescription = "Attributes or paths to build from others, such as `{ PK = \"USER#{id}\", email = \"{lower(email)}\" }`. " +
		"A placeholder is a column's name or an expression. If it has no value in a row, that row does not get the attribute. A name that no row has is an error. None by default."

	RenameFieldsDescription = "New names for attributes, by their old names. They apply after `derived_fields`. None by default."

	RemoveFieldsDescription = "Attributes to leave out at the end, or paths such as `address.street` and `contacts[*].email`. None by default."
)

// Arguments is embedded in a model.
type Arguments struct {
	Where         types.String `tfsdk:"where"`
	DerivedFields types.Map    `tfsdk:"derived_fields"`
	RenameFields  types.Map    `tfsdk:"rename_fields"`
	RemoveFields  types.List   `tfsdk:"remove_fields"`
}

// AddTo puts the arguments into an input.
func (a *Arguments) AddTo(in *source.Input) {
	in.Where, in.DerivedFields = a.Where.ValueString(), values.StringMap(a.DerivedFields)
	in.RenameFields, in.RemoveFields = values.StringMap(a.RenameFields), values.Strings(a.RemoveFields.Elements())
}

// Validate reports whether the arguments are right, as far as they are known. It does not
// wait for other arguments, as a path is often a variable, which `terraform validate` does not know.
func (a *Arguments) Validate(summary string, diags *diag.Diagnostics) bool {
	if a.Where.Equal(types.StringValue("")) {
		diags.AddAttributeError(path.Root("where"), summary, "`where` is empty, as an unset variable may leave it. To take every row, make it null or \"true\".")
		return false
	}
	var in source.Input
	a.AddTo(&in)
	parts := slices.AppendSeq([]attr.Value{a.DerivedFields, a.RenameFields, a.RemoveFields}, maps.Values(a.DerivedFields.Elements()))
	parts = slices.AppendSeq(append(parts, a.RemoveFields.Elements()...), maps.Values(a.RenameFields.Elements()))
	isKnown := !slices.ContainsFunc(parts, attr.Value.IsUnknown)
	if !isKnown {
		in.RenameFields, in.RemoveFields = nil, nil
	}
	warnings, err := in.CheckReshaping()
	if err != nil && (isKnown || !errors.Is(err, source.ErrUnmasked)) {
		diags.AddError(summary, operation.Sentence(err))
		return false
	}
	for _, warning := range warnings {
		diags.AddAttributeWarning(path.Root("derived_fields"), "A placeholder is taken for the name of a column", warning+".")
	}
	return true
}
