// Package tableresource is dynamodb_table, as a resource and as a list for `terraform query`.
package tableresource

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

// Adding an index to an empty table takes AWS a quarter of an hour, and a deletion waits for it too.
const (
	changeTimeout = time.Hour
	fillTimeout   = 24 * time.Hour
	briefTimeout  = 10 * time.Minute
)

type tableResource struct {
	session *session.Session
}

var (
	_ resource.ResourceWithConfigure      = (*tableResource)(nil)
	_ resource.ResourceWithValidateConfig = (*tableResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*tableResource)(nil)
	_ resource.ResourceWithIdentity       = (*tableResource)(nil)
	_ resource.ResourceWithImportState    = (*tableResource)(nil)
	_ resource.ResourceWithMoveState      = (*tableResource)(nil)
)

// New returns the dynamodb_table resource.
func New() resource.Resource { return &tableResource{} }

func (*tableResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_table"
	// An import or an update completes an identity that has only the name. checkHome keeps it from changing otherwise.
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *tableResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.session = session.From(req.ProviderData)
}

func (r *tableResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var config, plan model
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	if diags.HasError() {
		return
	}
	applied, release := r.session.Ledger.Lock(plan.name())
	defer release()
	action, limit := plan.action(), changeTimeout
	if action == table.DropAndCreate && applied.Dropped {
		action = table.DropIfExistsAndCreate // The first half of this replacement did the drop.
	}
	source := plan.source()
	if source != nil {
		limit = fillTimeout
	}

	var outcome table.Outcome
	err := r.call(ctx, "create", plan.Timeouts.Create, limit, diags, func(ctx context.Context, api *dynamodb.Client) (err error) {
		outcome, err = table.Establish(ctx, api, action, plan.spec(), source)
		return err
	})
	if outcome.Table == nil {
		verb := "create"
		if action == table.None {
			verb = "use"
		}
		diags.AddError(operation.CannotTable(verb, plan.name()), operation.Sentence(err))
		return
	}
	applied.Kept = outcome.Table.Identity
	r.session.Tables.RecordOutcome(plan.name(), outcome)
	record := tableRecord{Owned: plan.action().Owns(outcome.Made), Home: outcome.Table.Home, Keeps: config.saysKeep(), Import: outcome.Import}
	if plan.DeleteOnDestroy.IsUnknown() {
		plan.DeleteOnDestroy = types.BoolValue(record.Owned)
	}
	if err != nil {
		// The next apply must be able to start over: `create` would find the table in
		// its way, and `create_if_not_exists` would take half an import for a whole one.
		if action == table.Create || (action == table.CreateIfNotExists && source != nil) {
			record.Unfinished = !plan.DeleteOnDestroy.ValueBool()
			plan.DeleteOnDestroy = types.BoolValue(true)
		}
		diags.AddError(operation.CannotTable("create", plan.name()), operation.Sentence(err)+
			"\n\nThe unfinished table exists, and is in state as tainted: the next apply replaces it. To keep it and finish it in place, untaint it first.")
	}
	plan.identify(outcome.Table)
	warnIgnored(plan.name(), outcome, diags)
	record.save(ctx, resp.Private, outcome.Table, diags)
	diags.Append(resp.State.Set(ctx, &plan)...)
	diags.Append(resp.Identity.Set(ctx, identityOf(plan.name(), outcome.Table.Home))...)
}

func (r *tableResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state model
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	record := readPrivate[tableRecord](ctx, req.Private, recordKey, diags)
	// OpenTofu sends no identity back, and the framework demands one even of a resource that is gone.
	// One that has only the name stays so until an update, because completing it would count as drift.
	if resp.Identity.Raw.IsFullyNull() {
		diags.Append(resp.Identity.Set(ctx, identityOf(state.name(), record.Home))...)
	}
	takesOver := state.TableID.IsNull()
	if diags.HasError() || !r.session.Known() {
		return
	}
	var found *table.Description
	err := r.call(ctx, "read", state.Timeouts.Read, briefTimeout, diags, func(ctx context.Context, api *dynamodb.Client) (err error) {
		found, err = r.refresh(ctx, api, &state, &record, diags)
		return err
	})
	switch {
	case errors.Is(err, table.ErrNotFound):
		resp.State.RemoveResource(ctx)
	case err != nil:
		diags.AddError(operation.CannotTable("read", state.name()), operation.WithDestroyAdvice(err))
	default:
		state.identify(found)
		r.session.Ledger.NoteRefresh(record.ledgerEntry(&state))
		record.save(ctx, resp.Private, found, diags)
		if takesOver {
			diags.Append(resp.Identity.Set(ctx, identityOf(state.name(), found.Home))...)
		}
		diags.Append(resp.State.Set(ctx, &state)...)
	}
}

// refresh brings state and record up to date. It returns table.ErrNotFound if the resource's table is gone.
func (r *tableResource) refresh(ctx context.Context, api *dynamodb.Client, state *model, record *tableRecord, diags *diag.Diagnostics) (*table.Description, error) {
	found, err := table.DescribeImported(ctx, api, state.name(), record.Import)
	if err != nil && !errors.Is(err, table.ErrNotFound) {
		return nil, err
	}
	gone := found == nil || found.Deleting()
	if !gone && state.TableID.IsNull() {
		if record.Home.Differs(found.Home) {
			return nil, fmt.Errorf("the identity to import is in %s, but this provider reaches %s; give it the same `region` and account", record.Home, found.Home)
		}
		*record = tableRecord{Owned: true, Inherited: true, Home: found.Home}
		return found, r.takeOver(ctx, api, found, state)
	}
	if err := record.checkHome(ctx, r.session, state, found); err != nil {
		return nil, err
	}
	if gone {
		return nil, table.ErrNotFound
	}
	if found.Identity != state.TableID.ValueString() {
		if err := disown(found, state, record, diags); err != nil {
			return nil, err
		}
	}
	if found.Creating() {
		return found, nil // Its settings cannot be read yet, and an import may run for hours.
	}
	settings, err := table.Observe(ctx, api, found, state.spec())
	state.show(settings)
	return found, err
}

// disown handles a table that was re-created outside Terraform, as by a restore.
// With the same keys it is managed as an adopted one; otherwise it is a stranger.
func disown(found *table.Description, state *model, record *tableRecord, diags *diag.Diagnostics) error {
	summary := fmt.Sprintf("Table %q was re-created outside this resource", state.name())
	if misfit := found.Settings.Fits(state.spec()); misfit != nil {
		diags.AddWarning(summary, "The table in state is gone, and the new one is not this resource's: "+misfit.Error()+".")
		return table.ErrNotFound
	}
	diags.AddWarning(summary, "The new table counts as an adopted one, which a destroy leaves in place. To change that, apply `delete_on_destroy = true`.")
	state.DeleteOnDestroy = types.BoolValue(false)
	record.Owned, record.Unfinished, record.Home = false, false, found.Home
	return nil
}

func (r *tableResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var config, state, plan model
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &config)...)
	diags.Append(req.State.Get(ctx, &state)...)
	diags.Append(req.Plan.Get(ctx, &plan)...)
	record := readPrivate[tableRecord](ctx, req.Private, recordKey, diags)
	diags.Append(resp.Identity.Set(ctx, identityOf(state.name(), record.Home))...)
	diags.Append(resp.Private.SetKey(ctx, noteKey, nil)...)
	if diags.HasError() {
		return
	}
	var outcome table.Outcome
	err := r.call(ctx, "update", plan.Timeouts.Update, changeTimeout, diags, func(ctx context.Context, api *dynamodb.Client) error {
		found, err := table.WaitUsable(ctx, api, plan.name())
		if err != nil {
			return err
		}
		if !state.TableID.IsNull() && found.Identity != state.TableID.ValueString() {
			return fmt.Errorf("%w since the last refresh; plan again", table.ErrReplaced)
		}
		before := record.managed(&state, &plan)
		outcome, err = table.Converge(ctx, api, found, before, plan.spec())
		if err != nil && !record.Inherited && plan.action() != table.None {
			state.show(table.Reached(ctx, api, before, plan.spec()))
		}
		return err
	})
	if err != nil {
		diags.AddError(operation.CannotTable("update", plan.name()), operation.Sentence(err))
		diags.Append(resp.State.Set(ctx, &state)...)
		return
	}
	streamARN := plan.StreamARN
	plan.identify(outcome.Table)
	if !streamARN.IsUnknown() {
		plan.StreamARN = streamARN // An undeclared stream may have changed since the plan.
	}
	warnIgnored(plan.name(), outcome, diags)
	record = tableRecord{Owned: record.Owned && plan.action() != table.None, Home: outcome.Table.Home, Keeps: config.saysKeep()}
	if plan.DeleteOnDestroy.IsUnknown() {
		plan.DeleteOnDestroy = types.BoolValue(record.Owned)
	}
	record.save(ctx, resp.Private, outcome.Table, diags)
	diags.Append(resp.Identity.Set(ctx, identityOf(plan.name(), record.Home))...)
	diags.Append(resp.State.Set(ctx, &plan)...)
}

func (r *tableResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state model
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	record := readPrivate[tableRecord](ctx, req.Private, recordKey, diags)
	note := readPrivate[planNote](ctx, req.Private, noteKey, diags)
	if diags.HasError() || !state.DeleteOnDestroy.ValueBool() {
		return
	}
	applied, release := r.session.Ledger.Lock(state.name())
	defer release()
	stays := fmt.Sprintf("Table %q was not deleted", state.name())
	switch identity := state.TableID.ValueString(); {
	case note.SparesOld:
		diags.AddWarning(stays, "The configuration of its replacement says to keep it.")
	case identity == "":
		diags.AddError(operation.CannotTable("delete", state.name()), "The table has not been read since it was moved. Run again without -refresh=false.")
	case applied.Kept == identity:
		diags.AddWarning(stays, "Another resource has adopted it in this apply.")
	case applied.Kept != "": // This apply has already put a new table in its place.
	default:
		err := r.call(ctx, "delete", state.Timeouts.Delete, changeTimeout, diags, func(ctx context.Context, api *dynamodb.Client) error {
			// A saved plan may be applied in another place, where the table would seem to be gone already.
			found, err := table.DescribeImported(ctx, api, state.name(), record.Import)
			if err != nil && !errors.Is(err, table.ErrNotFound) {
				return err
			}
			if err := record.checkHome(ctx, r.session, &state, found); err != nil {
				return err
			}
			return table.Drop(ctx, api, state.spec(), identity)
		})
		applied.Dropped = err == nil
		if errors.Is(err, table.ErrReplaced) {
			diags.AddWarning(stays, "The table in state is gone, and the one that has its name now is a newer one.")
		} else if err != nil {
			diags.AddError(operation.CannotTable("delete", state.name()), operation.Sentence(err))
		}
	}
}

// call runs work under the named timeout, whose default is limit.
func (r *tableResource) call(ctx context.Context, name string, timeout operation.TimeoutGetter, limit time.Duration, diags *diag.Diagnostics, work func(context.Context, *dynamodb.Client) error) error {
	limit, problems := timeout(ctx, limit)
	diags.Append(problems...)
	ctx, cancel := operation.WithTimeout(ctx, name, limit)
	defer cancel()
	api, err := r.session.Client(ctx)
	if err != nil {
		return err
	}
	return work(ctx, api)
}

func warnIgnored(name string, outcome table.Outcome, diags *diag.Diagnostics) {
	if len(outcome.Ignored) > 0 {
		diags.AddWarning(fmt.Sprintf("Table %q does not show all its settings", name),
			"The endpoint accepted "+strings.Join(outcome.Ignored, ", ")+", but the table is unchanged. Emulators ignore some settings; the next plan will try again.")
	}
}
