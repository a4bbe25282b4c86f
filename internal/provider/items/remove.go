package items

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/query"
)

// removeFields takes the named attributes out of what was read, before any output is made of it.
// Terraform has normalised the names, so each stands for all its spellings.
func removeFields(found *query.Result, names []string, diags *diag.Diagnostics) {
	if len(names) == 0 {
		return
	}
	removed := map[string]bool{}
	keep := func(stored string) bool {
		name := norm.NFC.String(stored)
		if slices.Contains(names, name) {
			removed[name] = true
			return false
		}
		return true
	}
	for i, it := range found.Items {
		found.Items[i] = it.Filter(keep)
	}
	found.Keys = slices.DeleteFunc(found.Keys, func(key item.KeyAttr) bool { return !keep(key.Name) })
	for _, name := range names {
		if !removed[name] && len(found.Items) > 0 {
			reportUnmatched(name, found.Items, diags)
		}
	}
}

// reportUnmatched refuses a name that was plainly meant for something which would now go into state.
func reportUnmatched(name string, items []item.Item, diags *diag.Diagnostics) {
	argument, summary := path.Root("remove_fields"), fmt.Sprintf("No item has the attribute %q", name)
	for _, it := range items {
		for _, attr := range it {
			nested := attr.Value.Kind() == item.KindMap || attr.Value.Kind() == item.KindList
			if strings.EqualFold(attr.Name, name) || (nested && (strings.HasPrefix(name, attr.Name+".") || strings.HasPrefix(name, attr.Name+"["))) {
				diags.AddAttributeError(argument, summary, fmt.Sprintf("`remove_fields` takes the exact names of top-level attributes, "+
					"so %q would go into state whole. Name that attribute, or take %q out of the list.", attr.Name, name))
				return
			}
		}
	}
	diags.AddAttributeWarning(argument, summary, "`remove_fields` removes nothing under this name. Check its spelling.")
}
