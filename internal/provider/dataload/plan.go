package dataload

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/table"
)

// planner plans one load.
type planner struct {
	session *session.Session
	diags   *diag.Diagnostics

	planned *dataLoadModel
	// prior and its manifest are nil once the plan is known to be that of a first load.
	prior    *dataLoadModel
	manifest *manifest.Manifest
	// replaced is the manifest of the load that this one takes the place of, in the second plan of a replacement.
	replaced *manifest.Manifest

	inputKnown, changesTable bool
	// leaving is what the load deletes from its old table, if it changes tables.
	leaving load.Changes
}

func (r *dataLoadResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var config *dataLoadModel
	p := planner{session: r.session, diags: &resp.Diagnostics, inputKnown: inputKnown(req.Config.Raw)}
	p.diags.Append(req.Config.Get(ctx, &config)...)
	p.diags.Append(req.Plan.Get(ctx, &p.planned)...)
	p.diags.Append(req.State.Get(ctx, &p.prior)...)
	if p.diags.HasError() || r.session == nil {
		return
	}
	prior := p.prior
	saved, err := r.sharedManifest(ctx)
	if prior == nil {
		p.replaced = saved
	} else {
		p.manifest = saved
	}

	switch {
	case err != nil:
		p.fail(err, true)
	case p.planned == nil:
		if err := p.planDestroy(ctx); err != nil {
			prior.cannot("plan the destroy of the load of", err, p.diags)
		}
	default:
		p.planned.setDefaults(config)
		if err := p.planLoad(ctx); err != nil {
			p.fail(err, prior != nil)
			return
		}
		// In an apply, where nothing is refreshed, the plan is an update whose table name was unknown.
		// It has to stay one, so the update moves the load.
		if p.changesTable && r.session.RefreshedLoads.Load() {
			resp.RequiresReplace.Append(path.Root("table_name"))
		}
		p.planned.keepUseBatch(config, prior)
		p.diags.Append(resp.Plan.Set(ctx, p.planned)...)
	}
}

func (p *planner) fail(err error, isInState bool) {
	model, detail := p.planned, operation.Sentence(err)
	if model == nil {
		model = p.prior
	}
	if isInState {
		detail = operation.WithDestroyAdvice(err)
	}
	p.diags.AddError(model.summary("plan the load of"), detail)
}

func (p *planner) warn(warnings []load.Warning) { addWarnings(p.session, warnings, p.diags) }

// setDefaults fills in the defaults that depend on other arguments, and makes the outputs unknown.
func (m *dataLoadModel) setDefaults(config *dataLoadModel) {
	m.ShowKeys, m.UseBatch, m.OnDrift = config.showKeys(), config.UseBatch, config.OnDrift
	if m.OnDrift.IsNull() {
		m.OnDrift = m.defaultOnDrift()
	}
	m.loadOutputs = unknownOutputs()
}

// keepUseBatch leaves a `use_batch` of true in state until the load has work, if the configuration
// has none. State of version 1 has it as the default, which must not show as a change.
func (m *dataLoadModel) keepUseBatch(config, prior *dataLoadModel) {
	if !config.UseBatch.IsNull() || prior == nil || !prior.UseBatch.ValueBool() {
		return
	}
	if m.Changes.IsUnknown() {
		m.UseBatch = types.BoolUnknown()
	} else if !m.Statistics.IsUnknown() {
		m.UseBatch = prior.UseBatch
	}
}

// planDestroy plans the end of the load in state.
func (p *planner) planDestroy(ctx context.Context) error {
	if p.manifest == nil {
		return nil
	}
	options, target := p.prior.options(), new(load.Unreached(p.manifest))
	if p.session.Known() {
		view, err := viewLoadedTable(ctx, p.session, options.Table, p.manifest)
		if err != nil {
			return err
		}
		target = view.now(p.manifest)
	}
	if target == nil {
		return nil
	}
	plan, err := p.session.Loads.PlanDestroy(ctx, options, *target, p.manifest, p.prior.columnNames())
	p.leaving = plan.Changes
	p.warn(plan.Warnings)
	return err
}

// planLoad fills in as much of the planned outputs as can be known.
func (p *planner) planLoad(ctx context.Context) error {
	view, err := p.findTable(ctx)
	if err != nil {
		return err
	}
	var target *load.Target
	if view != nil {
		p.warn(view.missingWarning())
		target = view.forPlan(p.manifest)
	}
	if p.replaced != nil && target != nil {
		if err := p.session.Loads.PlanReplacement(ctx, view.name, *target, p.replaced); err != nil {
			return err
		}
	}
	if !p.inputKnown {
		return p.planUnread(ctx, view, "An argument is not known yet")
	}
	l, err := p.planned.open(ctx, p.session, p.planned.options(), p.prior)
	switch {
	case errors.Is(err, source.ErrMissing) && p.prior != nil:
		// An error here would also block `terraform destroy`, which plans first.
		p.warn([]load.Warning{{
			Summary: fmt.Sprintf("The input for table %q is missing", p.prior.TableName.ValueString()),
			Detail:  operation.Sentence(err) + " An apply will fail unless the input is there by then. A destroy does not need it.",
		}})
		return p.planUnread(ctx, view, "The input is missing")
	case errors.Is(err, session.ErrNotKnown):
		return p.planUnread(ctx, view, "The provider's configuration is not known yet")
	case errors.Is(err, values.ErrUnknown):
		return p.planUnread(ctx, view, "A value in `items` is not known yet")
	case err != nil:
		return err
	case target == nil:
		return p.planUnread(ctx, view, "The table is not known yet")
	}
	l.FollowsDestroy = p.leaving.Remove > 0
	plan, err := l.Plan(ctx, *target, p.manifest)
	p.warn(plan.Warnings)
	if errors.Is(err, load.ErrSnapshot) {
		return p.planUnread(ctx, view, load.SnapshotReason)
	}
	if err != nil {
		return err
	}
	if !plan.HasWork {
		p.planned.loadOutputs = p.prior.loadOutputs
		return nil
	}
	plan.Changes = plan.Changes.After(p.leaving)
	p.planned.setSummary(plan.Summary)
	return p.checkRecreated(view)
}

// findTable returns the table that the load is to write to, or nil if it cannot be reached yet.
// If that is another table than the one in state, it plans to leave the old one.
func (p *planner) findTable(ctx context.Context) (view *tableView, err error) {
	name := p.planned.TableName
	if p.session.Known() && !name.IsUnknown() {
		view, err = viewTable(ctx, p.session, name.ValueString(), table.Describe)
	}
	if err != nil || p.manifest == nil {
		return view, err
	}
	priorName := p.prior.TableName.ValueString()
	switch {
	case name.IsUnknown(), view == nil && table.NameOf(name.ValueString()) == table.NameOf(priorName):
		return nil, nil
	case view != nil && view.continues(priorName, p.manifest):
		p.session.Loads.NoteState(p.prior.options(), p.manifest)
		return view, view.checkHome(ctx, p.manifest)
	}
	err = p.planDestroy(ctx)
	p.prior, p.manifest, p.changesTable = nil, nil, true
	return view, err
}

// planUnread plans a load whose rows cannot be known before the apply.
func (p *planner) planUnread(ctx context.Context, view *tableView, reason string) error {
	if (view != nil && view.live == nil) || (view == nil && p.manifest == nil) {
		return nil
	}
	options := p.planned.options()
	unread := load.Unread{Reason: reason, ActionUnknown: p.planned.ActionOnData.IsUnknown(), LimitUnknown: p.planned.MaxDeletions.IsUnknown()}
	var target load.Target
	if p.manifest != nil {
		target = load.Unreached(p.manifest)
	}
	if view == nil {
		options.Table = p.prior.TableName.ValueString()
	} else if planned := view.forPlan(p.manifest); planned != nil {
		target = *planned
	}
	if p.planned.TableName.IsUnknown() {
		unread.InState = new(p.prior.options())
	}
	warnings, err := p.session.Loads.PlanUnread(ctx, options, target, p.manifest, unread)
	p.warn(warnings)
	return err
}

// checkRecreated warns that a load starts afresh on a table that someone has made in place of its own.
func (p *planner) checkRecreated(view *tableView) error {
	if p.manifest == nil || view.live == nil || view.planned.Creates || view.isTableOf(p.manifest) {
		return nil
	}
	if p.manifest.Region == "" && view.live.Home.Account != table.EmulatorAccount && p.session.RefreshedLoads.Load() {
		return fmt.Errorf("the table in %s is not the one that was loaded, and this load's state is from a release that did not record the account and region. "+
			"If the provider now reaches another place, point it back. If the table was created again, remove the load with `terraform state rm`, and apply", view.live.Home)
	}
	p.warn([]load.Warning{{
		Summary: fmt.Sprintf("Table %q was created again", view.name),
		Detail:  "It is not the table that this load wrote to. The load starts afresh, and takes no item in it for its own.",
	}})
	return nil
}
