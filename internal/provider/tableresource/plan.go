package tableresource

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/provider/values"
	"terraform-provider-dynamodb/internal/table"
)

// ModifyPlan takes no planned value from a live query, as Terraform plans again
// at apply and demands the same result. The guards only warn or refuse.
func (r *tableResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.session == nil {
		return
	}
	p := planner{session: r.session, configKnown: req.Config.Raw.IsFullyKnown(), diags: &resp.Diagnostics}
	inState, inConfig := !req.State.Raw.IsNull(), !req.Plan.Raw.IsNull()
	if inState {
		p.diags.Append(req.State.Get(ctx, &p.state)...)
	}
	if inConfig {
		p.diags.Append(req.Config.Get(ctx, &p.config)...)
		p.diags.Append(req.Plan.Get(ctx, &p.plan)...)
	}
	p.record = readPrivate[tableRecord](ctx, req.Private, recordKey, p.diags)
	earlier := readPrivate[planNote](ctx, req.Private, noteKey, p.diags)
	if p.diags.HasError() {
		return
	}
	p.enter(ctx, inState, earlier.ID)
	if p.diags.HasError() {
		return
	}
	if !inConfig {
		p.destroy(ctx)
		return
	}

	p.declare(ctx)
	if inState {
		resp.RequiresReplace = p.replacedBy(ctx)
	}
	if inState && len(resp.RequiresReplace) == 0 {
		p.update(ctx)
	} else {
		p.create(ctx)
	}
	writePrivate(ctx, resp.Private, noteKey, p.note, p.diags)
	p.diags.Append(resp.Plan.Set(ctx, &p.plan)...)
}

type planner struct {
	session             *session.Session
	config, state, plan model
	configKnown         bool // The configuration has no unknown value.
	record              tableRecord
	prior               *table.Prior // The resource in state that this plan is for, or nil.
	note                planNote
	diags               *diag.Diagnostics
}

// enter finds the resource's place in the ledger. Terraform plans a replacement twice, also one that
// -replace forces, and the second plan has no state: it has only the id that the first one noted.
func (p *planner) enter(ctx context.Context, inState bool, earlier session.PlanID) {
	ledger := &p.session.Ledger
	if inState {
		resource := p.record.ledgerEntry(&p.state)
		p.prior = &resource.Prior
		if p.record.Inherited && !p.config.Name.IsNull() {
			p.prior.Replicas = p.config.spec().Replicas // Those in state came by import, and are not declared for that.
		}
		p.note.ID = ledger.NewPlan(p.prior)
		if !ledger.TakeRefreshed(resource) {
			p.guardHome(ctx)
		}
		return
	}
	p.prior, p.note.ID = ledger.Prior(earlier), earlier
	if p.prior == nil {
		p.note.ID = ledger.NewPlan(nil)
	}
}

// declare makes the planned settings those of the configuration.
func (p *planner) declare(ctx context.Context) {
	plan, config := &p.plan, &p.config
	plan.Warm, plan.Class, plan.Recovery, plan.Protection, plan.Tags = config.Warm, config.Class, config.Recovery, config.Protection, config.Tags
	plan.ManagedKey, plan.Replicas, plan.Restore = config.ManagedKey, config.Replicas, config.Restore
	// The plan's own indexes have their defaults filled in.
	if config.Global.IsNull() {
		plan.Global = config.Global
	}
	if config.Local.IsNull() {
		plan.Local = config.Local
	}

	if plan.action() == table.None {
		plan.TagsAll = values.FromStringMap(nil)
		return
	}
	defaults := p.session.DefaultTags
	tags := values.StringMap(defaults)
	maps.Copy(tags, values.StringMap(plan.Tags))
	if err := table.CheckTags(tags); err != nil {
		p.refuse("tag", plan.name(), err)
	}
	plan.TagsAll = values.FromStringMap(tags)
	if !whollyKnown(ctx, plan.Action, plan.Tags) || (!defaults.IsNull() && !whollyKnown(ctx, defaults)) {
		plan.TagsAll = types.MapUnknown(types.StringType)
	}
}

// replacedBy returns the arguments that call for a new table.
func (p *planner) replacedBy(ctx context.Context) (causes path.Paths) {
	plan, state := &p.plan, &p.state
	noTriggers := !plan.Triggers.IsUnknown() && len(plan.Triggers.Elements())+len(state.Triggers.Elements()) == 0
	edit := table.Edit{
		Renamed: !plan.Name.Equal(state.Name), Action: plan.action(),
		Fixed: p.record.fixed(), Before: p.record.managed(state, plan), Want: plan.spec(),
		KeysUnknown: !whollyKnown(ctx, plan.PartitionKey, plan.SortKey), LocalUnknown: !whollyKnown(ctx, plan.Local),
		// An imported table has no earlier triggers that these could differ from.
		TriggersChanged: !p.record.Inherited && !noTriggers && !plan.Triggers.Equal(state.Triggers),
	}
	for _, argument := range edit.ReplacedBy() {
		causes.Append(path.Root(argument))
	}
	return causes
}

func (p *planner) destroy(ctx context.Context) {
	// Under create_before_destroy, the apply plans this after the successor has taken the name. Nothing is dropped then.
	applied, release := p.session.Ledger.Lock(p.state.name())
	succeeded := applied.Kept != ""
	release()
	if !succeeded {
		p.guardSharing(p.decide(ctx, nil).Losses, false)
	}
}

// create plans a new resource, or a replacement.
func (p *planner) create(ctx context.Context) {
	plan, action := &p.plan, p.plan.action()
	unknown := types.StringUnknown()
	plan.ID, plan.ARN, plan.TableID, plan.StreamARN = unknown, unknown, unknown, unknown
	mayAdopt := action == table.CreateIfNotExists || plan.Action.IsUnknown()
	if p.config.DeleteOnDestroy.IsNull() {
		plan.DeleteOnDestroy = types.BoolValue(action.Owns(action != table.None))
		if mayAdopt {
			plan.DeleteOnDestroy = types.BoolUnknown()
		}
	}
	verdict := p.decide(ctx, p.successor(ctx))
	p.note.SparesOld = verdict.SparesOld
	p.guardSharing(verdict.Losses, true)
	sameNameDropped := slices.ContainsFunc(verdict.Losses, func(loss table.Loss) bool { return loss.Name == plan.name() })
	p.guardRegion(ctx, !mayAdopt || sameNameDropped)
	p.guardRestore(ctx, verdict.Losses)
	if mayAdopt && !plan.Name.IsUnknown() && !sameNameDropped {
		p.warnOfRebuilds(ctx, table.Spec{})
	}
	p.announce(ctx, session.PlannedTable{Creates: true, MayAdopt: mayAdopt})
}

func (p *planner) update(ctx context.Context) {
	plan, state := &p.plan, &p.state
	plan.ID, plan.ARN, plan.TableID, plan.StreamARN = plan.Name, state.ARN, state.TableID, state.StreamARN
	before, want := p.record.managed(state, plan), plan.spec()
	if !plan.Policy.IsUnknown() && !plan.Policy.IsNull() && table.SamePolicy(want.Policy, state.Policy.ValueString()) {
		plan.Policy = state.Policy
	}
	// DynamoDB starts a stream for the first replica.
	gainsReplica := plan.Replicas.IsUnknown() || len(want.ReplicasBeyond(state.spec())) > 0
	if !plan.StreamViewType.Equal(state.StreamViewType) || (gainsReplica && state.StreamARN.IsNull()) {
		plan.StreamARN = types.StringUnknown()
	}
	if state.TableID.IsNull() {
		plan.ARN, plan.TableID, plan.StreamARN = types.StringUnknown(), types.StringUnknown(), types.StringUnknown()
	}
	if p.config.DeleteOnDestroy.IsNull() {
		plan.DeleteOnDestroy = types.BoolValue(p.record.Owned && plan.action() != table.None)
		// Only an update takes Keeps off the record, so there has to be a difference.
		if plan.Action.IsUnknown() || (p.record.Keeps && plan.DeleteOnDestroy.Equal(state.DeleteOnDestroy)) {
			plan.DeleteOnDestroy = types.BoolUnknown()
		}
	}
	if err := p.record.fixed().Fits(want); err != nil && plan.layoutKnown(ctx) {
		p.refuse("use", plan.name(), err)
	}
	if from, to := state.TTLAttribute.ValueString(), want.TTLAttribute; from != "" && to != "" && from != to {
		p.diags.AddAttributeWarning(path.Root("ttl_attribute"), fmt.Sprintf("Table %q needs two applies for its new TTL attribute", plan.name()),
			"DynamoDB allows one TTL change an hour. This apply turns TTL off, and fails to turn it on again; an apply an hour later does that.")
	}
	if plan.Replicas.IsUnknown() && len(before.Replicas) > 0 {
		p.diags.AddWarning(fmt.Sprintf("This plan may delete the replicas of table %q in %s", plan.name(), strings.Join(before.Regions(), ", ")),
			"`replicas` is not known yet. The apply deletes each replica that it turns out to lack.")
	}
	if !plan.Replicas.IsUnknown() {
		p.warnOfLostReplicas(plan.name(), before.ReplicasBeyond(want))
		if err := state.spec().CheckStream(before, want); err != nil {
			p.refuse("update", plan.name(), err)
		}
	}
	p.guardRegion(ctx, false)
	p.warnOfRebuilds(ctx, state.spec())
	p.guardSharing(nil, false)
	dropped, _ := want.Lacks(before)
	p.announce(ctx, session.PlannedTable{
		Dropped: dropped, TurnsTTLOff: before.TTLAttribute != "" && plan.TTLAttribute.IsNull(),
		Account: table.HomeOf(state.ARN.ValueString()).Account,
	})

	if !p.record.Inherited {
		return
	}
	if leftOut := state.spec().LeftOut(want); len(leftOut) > 0 {
		p.diags.AddWarning(fmt.Sprintf("Table %q keeps the settings that its configuration leaves out", plan.name()),
			"The plan shows these as removed, but they only leave Terraform's state: "+strings.Join(leftOut, ", ")+".\n\n"+
				"The first update after an import or a move removes nothing from the table. To remove a setting after that, declare it, apply, and delete the declaration.")
	} else if p.adoptsInheritance(ctx) {
		p.plan = p.state
	}
}

// adoptsInheritance reports whether the configuration is only another spelling
// of an imported state: a default is given or left out, or the action differs,
// which does not run for a table that is already in state.
func (p *planner) adoptsInheritance(ctx context.Context) bool {
	plan, state := &p.plan, &p.state
	want := plan.spec()
	return plan.action() != table.None && p.configKnown && whollyKnown(ctx, plan.TagsAll) &&
		plan.Triggers.IsNull() && plan.Import.IsNull() && (plan.Restore.IsNull() || !state.Restore.IsNull()) &&
		plan.Timeouts.Equal(state.Timeouts) && plan.DeleteOnDestroy.Equal(state.DeleteOnDestroy) &&
		state.spec().Narrow(want).Equal(want)
}

// announce tells the loads of this table what they are going to find.
func (p *planner) announce(ctx context.Context, planned session.PlannedTable) {
	if p.plan.Name.IsUnknown() || p.plan.action() == table.None {
		return
	}
	planned.TTLAttribute = p.plan.TTLAttribute.ValueString()
	planned.Unknown = !p.plan.layoutKnown(ctx) || !whollyKnown(ctx, p.plan.Action, p.plan.TTLAttribute)
	if !planned.Unknown {
		planned.Layout = p.plan.spec().Layout()
	}
	p.session.Tables.Record(p.plan.name(), planned)
}
