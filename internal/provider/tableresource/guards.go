package tableresource

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

// guardCreate warns of the items that a creation drops, and refuses a
// replacement that is bound to fail. holder is the resource it replaces, or nil.
func (p *planner) guardCreate(ctx context.Context, holder *session.Holder) {
	name, action := p.plan.name(), p.plan.action()
	if holder != nil && holder.Name != name {
		p.guardDelete(ctx, holder)
		holder = nil
	}
	const stays = "The old table would stay, as `delete_on_destroy` is false, and be in the new one's way"
	const remedy = "To drop it with its items, first apply `delete_on_destroy = true` on its own, or set `action_on_table = \"drop_if_exists_and_create\"`. To keep it, choose another `name`."
	switch {
	case action.Drops() && !p.plan.Name.IsUnknown():
		p.guardDrop(ctx, name, "")
	case holder == nil:
	case action == table.None:
		if holder.Deletes && p.record.exists() {
			p.diags.AddError(operation.CannotTable("replace", name), "The table would be deleted, as `delete_on_destroy` is true, and `action_on_table = \"none\"` creates no other.")
		}
	case holder.Deletes && action == table.CreateIfNotExists && !p.record.exists():
		p.guardTaint(ctx, holder)
	case holder.Deletes:
		p.guardDelete(ctx, holder)
	case action == table.Create:
		p.diags.AddError(operation.CannotTable("replace", name), stays+". "+remedy)
	case action == table.CreateIfNotExists && p.plan.layoutKnown(ctx):
		if err := (tableRecord{Keys: holder.Fixed.Keys, Local: holder.Fixed.Local}).fits(p.plan.spec()); err != nil {
			p.diags.AddError(operation.CannotTable("replace", name), stays+": "+err.Error()+". "+remedy)
		}
	}
}

// guardLateKeep refuses a replacement that comes with the wish to keep the table:
// Terraform destroys by the old state, in which that wish is not.
func (p *planner) guardLateKeep() {
	wish := p.config.DeleteOnDestroy
	keeps := (wish.IsNull() && p.plan.action() == table.None) || (!wish.IsNull() && !wish.IsUnknown() && !wish.ValueBool())
	dropsAnyway := p.plan.action().Drops() && p.plan.Name.Equal(p.state.Name)
	if keeps && !dropsAnyway && p.state.DeleteOnDestroy.ValueBool() {
		p.diags.AddError(operation.CannotTable("replace", p.state.name()),
			"The replacement would delete the table, because `delete_on_destroy` is still true in state. Make the two changes in two applies: "+
				"`delete_on_destroy = false` first to keep the old table, or last to drop it.")
	}
}

func (p *planner) guardDelete(ctx context.Context, holder *session.Holder) {
	if holder.Deletes {
		p.guardDrop(ctx, holder.Name, holder.Identity)
	}
}

// guardDrop is for a table that the plan drops: the one with this identity, or
// whichever has the name if identity is "". What it cannot see, it warns of.
func (p *planner) guardDrop(ctx context.Context, name, identity string) {
	switch protected, hasItems, err := p.inspect(ctx, name, identity); {
	case protected:
		p.diags.AddError(operation.CannotTable("drop", name), operation.Sentence(table.ErrProtected))
	case err != nil:
		p.diags.AddWarning(fmt.Sprintf("This plan drops table %q, with any items in it", name), "Whether it holds items cannot be checked: "+err.Error()+".")
	case hasItems:
		p.diags.AddWarning(fmt.Sprintf("This plan drops table %q, which has items", name), "Every item in the table is lost, also those that Terraform did not write.")
	}
}

// guardTaint hedges, as the provider cannot tell a tainted resource from a new
// one that adopts the table of another.
func (p *planner) guardTaint(ctx context.Context, holder *session.Holder) {
	if _, hasItems, err := p.inspect(ctx, holder.Name, holder.Identity); hasItems || err != nil {
		p.diags.AddWarning(fmt.Sprintf("This plan may drop table %q, with its items", holder.Name),
			"The table is in state with `delete_on_destroy = true`. If this plan replaces or destroys that resource, every item is lost.")
	}
}

func (p *planner) inspect(ctx context.Context, name, identity string) (protected, hasItems bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	api, err := p.session.Client(ctx)
	if err != nil {
		return false, false, err
	}
	found, err := table.Describe(ctx, api, name)
	switch {
	case errors.Is(err, table.ErrNotFound):
		return false, false, nil
	case err != nil || found.Deleting() || (identity != "" && identity != found.Identity):
		return false, false, err
	case found.Protected():
		return true, false, nil
	}
	hasItems, err = table.HasItems(ctx, api, name)
	return false, hasItems, err
}
