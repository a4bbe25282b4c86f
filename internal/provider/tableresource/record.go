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

const recordKey = "table"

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
}

func readRecord(ctx context.Context, private operation.PrivateState, diags *diag.Diagnostics) (record tableRecord) {
	raw, problems := private.GetKey(ctx, recordKey)
	diags.Append(problems...)
	if len(raw) == 0 {
		return record
	}
	if err := json.Unmarshal(raw, &record); err != nil {
		diags.AddError("Cannot read the private state of a table", "Remove the resource from state, and import the table: "+err.Error())
	}
	return record
}

// save stores the record of the table found.
func (r tableRecord) save(ctx context.Context, private operation.PrivateState, found *table.Description, diags *diag.Diagnostics) {
	r.Keys, r.Local = found.Settings.Keys, found.Settings.Local
	raw, err := json.Marshal(r)
	if err != nil {
		diags.AddError(operation.CannotTable("record", found.Settings.Name), operation.Sentence(err))
		return
	}
	diags.Append(private.SetKey(ctx, recordKey, raw)...)
}

// exists is true also in the second of a replacement's two plans, which has no
// state. It is false for a new resource and for a tainted one.
func (r tableRecord) exists() bool { return r.Keys != item.KeySchema{} }

// fits reports why the table could never be as declared. Straight after a move
// without a refresh its keys are not recorded, and the update checks them.
func (r tableRecord) fits(declared table.Spec) error {
	if !r.exists() {
		return nil
	}
	return table.Spec{Keys: r.Keys, Local: r.Local}.Fits(declared)
}

// managed returns the settings that an update from state to plan resets, unless
// plan declares them.
func (r tableRecord) managed(state, plan *model) table.Spec {
	if r.Inherited || plan.action() == table.None {
		return table.Spec{}
	}
	return state.spec()
}

// hold notes a resource in state. One that only uses the table, under `none`,
// must not hide the one that manages it.
func (r *tableResource) hold(state *model, record tableRecord) *session.Holder {
	holder := &session.Holder{
		Name: state.name(), Identity: state.TableID.ValueString(), Deletes: state.DeleteOnDestroy.ValueBool(),
		Fixed: table.Spec{Keys: record.Keys, Local: record.Local},
	}
	entry, release := r.session.Ledger.Open(holder.Name)
	defer release()
	if holder.Deletes || state.action() != table.None {
		entry.Holder = holder
	}
	return holder
}
