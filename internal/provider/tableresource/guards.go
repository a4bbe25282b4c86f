package tableresource

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

// refuse fails the plan. For a resource in state, that fails a destroy too.
func (p *planner) refuse(verb, name string, err error) {
	detail := operation.Sentence(err)
	if p.prior != nil {
		detail = operation.WithDestroyAdvice(err)
	}
	p.diags.AddError(operation.CannotTable(verb, name), detail)
}

// guardHome does the check of a refresh that was skipped. No other failure stops
// the plan, so that a destroy without a refresh gets past a denied read.
func (p *planner) guardHome(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	api, err := p.session.Client(ctx)
	if err != nil {
		return
	}
	found, _ := table.Describe(ctx, api, p.state.name())
	if moved, ok := errors.AsType[*session.MovedError](p.record.checkHome(ctx, p.session, &p.state, found)); ok {
		p.refuse("plan", p.state.name(), moved)
	}
}

// decide gathers the facts of a destroy, a creation or a replacement, and reports the verdict on them.
func (p *planner) decide(ctx context.Context, successor *table.Successor) table.Verdict {
	transition := table.Transition{Old: p.prior, New: successor}
	if p.prior == nil {
		transition.Old = p.session.Ledger.MaybeTainted(successor.Want.Name)
		transition.Presumed = transition.Old != nil
	}
	if transition.Old != nil && transition.Old.Deletes {
		transition.OldTable = p.look(ctx, transition.Old.Name, table.Inspect)
	}
	switch {
	case successor == nil || successor.Want.Name == "":
	case successor.Action.Drops():
		transition.NewTable = p.look(ctx, successor.Want.Name, table.Inspect)
	case transition.Renames():
		transition.NewTable = p.look(ctx, successor.Want.Name, table.Look)
	}

	verdict := transition.Decide()
	switch {
	case verdict.Undroppable:
		p.refuse("drop", verdict.Subject, verdict.Refusal)
	case verdict.Refusal != nil:
		p.prior = transition.Old // A tainted resource is in state too, and needs the advice on destroying it.
		p.refuse("replace", verdict.Subject, verdict.Refusal)
	}
	for _, loss := range verdict.Losses {
		p.warnOfLoss(loss)
	}
	return verdict
}

// successor describes the resource that the plan creates.
func (p *planner) successor(ctx context.Context) *table.Successor {
	wish := p.config.DeleteOnDestroy
	successor := &table.Successor{
		Want: table.Spec{Name: p.plan.name(), Replicas: p.plan.spec().Replicas}, Action: p.plan.action(), Filled: p.plan.source() != nil,
		Keeps: p.config.saysKeep() || wish.IsUnknown() || (wish.IsNull() && p.plan.action() == table.None),
	}
	if p.plan.layoutKnown(ctx) {
		successor.Want = p.plan.spec()
	}
	return successor
}

func (p *planner) look(ctx context.Context, name string, with func(context.Context, *dynamodb.Client, string) table.Sighting) table.Sighting {
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	api, err := p.session.Client(ctx)
	if err != nil {
		return table.Sighting{Err: err}
	}
	return with(ctx, api, name)
}

// guardRegion refuses what DynamoDB would refuse in the provider's region.
func (p *planner) guardRegion(ctx context.Context, isNew bool) {
	want := p.plan.spec()
	if len(want.Replicas) == 0 && (want.KMSKeyARN == "" || !isNew) {
		return
	}
	p.guardLive(ctx, func(_ context.Context, api *dynamodb.Client) error { return want.CheckIn(api.Options().Region, isNew) })
}

// guardRestore looks at the source only if a table is dropped for it. Otherwise a failed
// restore loses nothing, and the same apply may yet make the source ready.
func (p *planner) guardRestore(ctx context.Context, losses []table.Loss) {
	if p.plan.Restore.IsNull() || !whollyKnown(ctx, p.plan.Restore) || !p.plan.layoutKnown(ctx) {
		return
	}
	for _, loss := range losses {
		if !loss.Uncertain {
			p.guardLive(ctx, func(ctx context.Context, api *dynamodb.Client) error {
				return p.plan.restore().CheckBeforeDrop(ctx, api, loss.Name, p.plan.spec())
			})
		}
	}
}

// guardLive passes while the provider cannot sign in, as when its arguments are unknown.
func (p *planner) guardLive(ctx context.Context, check func(context.Context, *dynamodb.Client) error) {
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	api, err := p.session.Client(ctx)
	if err != nil {
		return
	}
	if err := check(ctx, api); err != nil {
		p.refuse("configure", p.plan.name(), err)
	}
}

func (p *planner) warnOfLostReplicas(name string, regions []string) {
	if len(regions) > 0 {
		p.diags.AddWarning(fmt.Sprintf("This plan deletes the replicas of table %q in %s", name, strings.Join(regions, ", ")),
			"The copy of the table in each of these regions is deleted, and whatever uses it there fails.")
	}
}

func (p *planner) warnOfLoss(loss table.Loss) {
	if !loss.Uncertain {
		p.warnOfLostReplicas(loss.Name, loss.Settings.Regions())
	}
	switch {
	case !loss.HasItems && loss.Err == nil:
	case loss.Uncertain:
		p.diags.AddWarning(fmt.Sprintf("This plan may drop table %q, with its items", loss.Name),
			"The table is in state with `delete_on_destroy = true`. If this plan replaces or destroys that resource, every item is lost.")
	case loss.Err != nil:
		p.diags.AddWarning(fmt.Sprintf("This plan drops table %q, with any items in it", loss.Name), "Whether it holds items cannot be checked: "+loss.Err.Error()+".")
	default:
		p.diags.AddWarning(fmt.Sprintf("This plan drops table %q, which has items", loss.Name), "Every item in the table is lost, also those that Terraform did not write.")
	}
}

// guardSharing holds this plan against those of the other resources. Whichever of two is planned second sees the conflict.
func (p *planner) guardSharing(losses []table.Loss, arrives bool) {
	uses := map[string]table.Use{}
	if name := p.plan.name(); name != "" {
		uses[name] = table.Use{
			Stays: true, Action: p.plan.action(), Arrives: arrives,
			Deletes: p.plan.DeleteOnDestroy.ValueBool(), Keeps: p.config.saysKeep(),
		}
	} else if p.plan.Name.IsUnknown() {
		uses[session.UnknownName] = table.Use{Keeps: p.config.saysKeep()}
	} else {
		uses[p.state.name()] = table.Use{Keeps: p.record.Keeps && !p.state.DeleteOnDestroy.ValueBool()}
	}
	for _, loss := range losses {
		use := uses[loss.Name]
		use.Drops = true
		uses[loss.Name] = use
	}
	name, conflict := p.session.Ledger.SetUses(p.note.ID, uses)
	if conflict != nil {
		p.refuse("share", name, conflict)
	}
}

// warnOfRebuilds takes the settings in state, and looks at the table only for an index that they lack.
func (p *planner) warnOfRebuilds(ctx context.Context, known table.Spec) {
	want := p.plan.spec()
	if unseen, _ := known.Lacks(want); len(unseen) > 0 {
		if live := p.look(ctx, want.Name, table.Look); live.Exists {
			known = live.Settings
		}
	}
	for _, name := range known.Rebuilds(want) {
		verb := "rebuilds"
		if !whollyKnown(ctx, p.plan.Global.Elements()[name]) {
			verb = "may rebuild"
		}
		p.diags.AddAttributeWarning(path.Root("global_secondary_indexes").AtMapKey(name),
			fmt.Sprintf("This plan %s index %q of table %q", verb, name, want.Name),
			"DynamoDB cannot change the keys or the projection of an index, so it is deleted and built again. Queries on it fail until it is filled. "+
				"To avoid that, add the new index under another name, and remove the old one later.")
	}
}
