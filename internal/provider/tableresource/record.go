package tableresource

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

// The keys of private state.
const (
	recordKey = "table"
	noteKey   = "plan"
)

// tableRecord is what a dynamodb_table keeps in private state.
type tableRecord struct {
	// Owned is the default of delete_on_destroy.
	Owned bool `json:"owned"`
	// Inherited means that the settings in state came by import or move. None of
	// them counts as declared until the first update.
	Inherited bool `json:"inherited"`
	// Keys and Local are the table's, declared or not. They decide on replacement.
	Keys  item.KeySchema         `json:"keys"`
	Local map[string]table.Index `json:"local"`
	// Home is zero in state from before it was recorded. A refresh does not add it, as any
	// change of private state counts as drift.
	Home table.Home `json:"home,omitzero"`
	// Unfinished means that the creation failed halfway, and set delete_on_destroy for that reason.
	Unfinished bool `json:"unfinished,omitzero"`
	// Keeps means that the last creation or update spelled out `delete_on_destroy = false`. A destroy sees no configuration.
	Keeps bool `json:"keeps,omitzero"`
	// Import is the ARN of an import that was still running when the creation stopped.
	Import string `json:"import,omitzero"`
}

// planNote travels in a plan's private state: to the second plan of a replacement, and from there to its destroy.
type planNote struct {
	ID        session.PlanID `json:"id"`
	SparesOld bool           `json:"spares_old,omitzero"`
}

// readPrivate returns the zero value if there is nothing under the key.
func readPrivate[T tableRecord | planNote](ctx context.Context, private operation.PrivateState, key string, diags *diag.Diagnostics) (value T) {
	raw, problems := private.GetKey(ctx, key)
	diags.Append(problems...)
	if len(raw) == 0 {
		return value
	}
	if err := json.Unmarshal(raw, &value); err != nil {
		diags.AddError("Cannot read the private state of a table", "Remove the resource with `terraform state rm`, and import the table: "+err.Error())
	}
	return value
}

func writePrivate[T tableRecord | planNote](ctx context.Context, private operation.PrivateState, key string, value T, diags *diag.Diagnostics) {
	raw, err := json.Marshal(value)
	if err != nil {
		diags.AddError("Cannot write the private state of a table", operation.Sentence(err))
		return
	}
	diags.Append(private.SetKey(ctx, key, raw)...)
}

// save stores the record of the table found.
func (r tableRecord) save(ctx context.Context, private operation.PrivateState, found *table.Description, diags *diag.Diagnostics) {
	r.Keys, r.Local = found.Settings.Keys, found.Settings.Local
	writePrivate(ctx, private, recordKey, r, diags)
}

// fixed is zero straight after a move without a refresh. The update checks the keys then.
func (r tableRecord) fixed() table.Spec { return table.Spec{Keys: r.Keys, Local: r.Local} }

// checkHome falls back on the ARN in state. found is nil if there is no table of the name.
func (r tableRecord) checkHome(ctx context.Context, s *session.Session, state *model, found *table.Description) error {
	home := r.Home
	// An emulator's ARN may be in any region, so one that has not changed is not taken apart.
	if home == (table.Home{}) && (found == nil || found.ARN != state.ARN.ValueString()) {
		home = table.HomeOf(state.ARN.ValueString())
	}
	return s.CheckHome(ctx, state.name(), home, found)
}

// managed returns the settings that an update from state to plan resets, unless
// plan declares them.
func (r tableRecord) managed(state, plan *model) table.Spec {
	if r.Inherited || plan.action() == table.None {
		return table.Spec{}
	}
	return state.spec()
}

func (r tableRecord) ledgerEntry(state *model) session.Refreshed {
	return session.Refreshed{
		Action: state.action(), Name: state.name(), Identity: state.TableID.ValueString(), Deletes: state.DeleteOnDestroy.ValueBool(),
		Fixed: r.fixed(), Replicas: state.spec().Replicas, Unfinished: r.Unfinished,
	}
}
