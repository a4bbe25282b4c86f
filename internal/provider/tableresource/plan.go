package tableresource

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/operation"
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
	p := planner{session: r.session, diags: &resp.Diagnostics}
	if !req.State.Raw.IsNull() {
		p.diags.Append(req.State.Get(ctx, &p.state)...)
	}
	p.record = readRecord(ctx, req.Private, p.diags)
	if !req.Plan.Raw.IsNull() {
		p.diags.Append(req.Config.Get(ctx, &p.config)...)
		p.diags.Append(req.Plan.Get(ctx, &p.plan)...)
	}
	switch {
	case p.diags.HasError():
		return
	case req.Plan.Raw.IsNull():
		p.guardDelete(ctx, r.hold(&p.state, p.record))
		return
	}
	p.declare(ctx)
	if req.State.Raw.IsNull() {
		// This may be the second half of a replacement, also of one that -replace or a taint forces.
		p.create(ctx, r.session.Ledger.Holder(p.plan.name()))
	} else {
		holder := r.hold(&p.state, p.record)
		resp.RequiresReplace = p.replacedBy(ctx)
		if len(resp.RequiresReplace) > 0 {
			p.guardLateKeep()
			p.create(ctx, holder)
		} else {
			p.update(ctx)
		}
	}
	p.diags.Append(resp.Plan.Set(ctx, &p.plan)...)
}

type planner struct {
	session             *session.Session
	config, state, plan model
	record              tableRecord
	diags               *diag.Diagnostics
}

// declare makes the planned settings those of the configuration.
func (p *planner) declare(ctx context.Context) {
	plan, config := &p.plan, &p.config
	plan.Warm, plan.Class, plan.Recovery, plan.Protection, plan.Tags = config.Warm, config.Class, config.Recovery, config.Protection, config.Tags
	// The plan's own indexes have their defaults filled in.
	if config.Global.IsNull() {
		plan.Global = config.Global
	}
	if config.Local.IsNull() {
		plan.Local = config.Local
	}

	switch defaults := p.session.DefaultTags; {
	case plan.action() == table.None:
		plan.TagsAll = values.FromStringMap(nil)
	case !whollyKnown(ctx, plan.Action, plan.Tags) || (!defaults.IsNull() && !whollyKnown(ctx, defaults)):
		plan.TagsAll = types.MapUnknown(types.StringType)
	default:
		tags := values.StringMap(defaults)
		maps.Copy(tags, values.StringMap(plan.Tags))
		plan.TagsAll = values.FromStringMap(tags)
		if err := table.CheckTags(tags); err != nil {
			p.diags.AddError(operation.CannotTable("tag", plan.name()), operation.Sentence(err))
		}
	}
}

// replacedBy returns the arguments that call for a new table.
func (p *planner) replacedBy(ctx context.Context) path.Paths {
	plan, state := &p.plan, &p.state
	if !plan.Name.Equal(state.Name) {
		return path.Paths{path.Root("name")}
	}
	if plan.action() == table.None {
		return nil
	}
	var causes path.Paths
	want := plan.spec()
	if !whollyKnown(ctx, plan.PartitionKey, plan.SortKey) || p.record.fits(table.Spec{Keys: want.Keys}) != nil {
		causes.Append(path.Root("partition_key"), path.Root("sort_key"))
	}
	_, removed := want.Drops(p.record.managed(state, plan))
	if !whollyKnown(ctx, plan.Local) || len(removed) > 0 || p.record.fits(table.Spec{Local: want.Local}) != nil {
		causes.Append(path.Root("local_secondary_indexes"))
	}
	// An imported table has no earlier triggers that these could differ from.
	noTriggers := !plan.Triggers.IsUnknown() && len(plan.Triggers.Elements())+len(state.Triggers.Elements()) == 0
	if (plan.action().Drops() || plan.Action.IsUnknown()) && !p.record.Inherited && !noTriggers && !plan.Triggers.Equal(state.Triggers) {
		causes.Append(path.Root("triggers"))
	}
	return causes
}

// create plans a new resource, which takes the place of holder if that is not nil.
func (p *planner) create(ctx context.Context, holder *session.Holder) {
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
	p.guardCreate(ctx, holder)
	p.announce(ctx, session.PlannedTable{Creates: true, MayAdopt: mayAdopt})
}

func (p *planner) update(ctx context.Context) {
	plan, state := &p.plan, &p.state
	plan.ID, plan.ARN, plan.TableID, plan.StreamARN = plan.Name, state.ARN, state.TableID, state.StreamARN
	before, want := p.record.managed(state, plan), plan.spec()
	if !plan.StreamViewType.Equal(state.StreamViewType) {
		plan.StreamARN = types.StringUnknown()
	}
	if state.TableID.IsNull() {
		plan.ARN, plan.TableID, plan.StreamARN = types.StringUnknown(), types.StringUnknown(), types.StringUnknown()
	}
	if p.config.DeleteOnDestroy.IsNull() {
		plan.DeleteOnDestroy = types.BoolValue(p.record.Owned && plan.action() != table.None)
		if plan.Action.IsUnknown() {
			plan.DeleteOnDestroy = types.BoolUnknown()
		}
	}
	if err := p.record.fits(want); err != nil && plan.layoutKnown(ctx) {
		p.diags.AddError(operation.CannotTable("use", plan.name()), operation.Sentence(err))
	}
	if from, to := state.TTLAttribute.ValueString(), want.TTLAttribute; from != "" && to != "" && from != to {
		p.diags.AddAttributeWarning(path.Root("ttl_attribute"), fmt.Sprintf("Table %q needs two applies for its new TTL attribute", plan.name()),
			"DynamoDB allows one TTL change an hour. This apply turns TTL off, and fails to turn it on again; an apply an hour later does that.")
	}
	dropped, _ := want.Drops(before)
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
	return plan.action() != table.None && plan.layoutKnown(ctx) &&
		whollyKnown(ctx, plan.Action, plan.ReadCapacity, plan.WriteCapacity, plan.MaxRead, plan.MaxWrite, plan.Warm,
			plan.TTLAttribute, plan.StreamViewType, plan.KMSKeyARN, plan.Class, plan.Recovery, plan.Protection, plan.TagsAll) &&
		plan.Triggers.IsNull() && plan.Import.IsNull() && plan.Timeouts.Equal(state.Timeouts) && plan.DeleteOnDestroy.Equal(state.DeleteOnDestroy) &&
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
