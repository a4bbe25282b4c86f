package load_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

// This file drives loads as Terraform and the provider do. A plan and an apply each have
// a Coordinator of their own, and the manifest is encoded in between.

// resource is one load: its configuration, its state, and what the last commands said of it.
type resource struct {
	configuration
	api   *dynamodb.Client
	state *state

	planned  load.Plan
	result   load.Result
	warnings []load.Warning
	err      error
}

type configuration struct {
	load.Options
	input  source.Input
	unread load.Unread

	removed    bool // The configuration no longer has the load.
	unknown    bool // The plan cannot read the input.
	recheck    bool // Its triggers have changed.
	replace    bool // The command has -replace for it.
	createLast bool // It lacks create_before_destroy.
	untargeted bool // The command has -target for other loads.
}

type state struct {
	manifest []byte
	options  load.Options
	columns  []string
}

// addLoad adds a load with the defaults of one that reads files.
func (w *world) addLoad(action load.Action) *resource {
	r := &resource{api: testenv.InProcessClient(w.proxy)}
	r.createLast, r.Options = true, load.Options{
		Table: tableName, Action: action, ShowKeys: true,
		OnConflict: load.ConflictError, OnDrift: load.DriftRepair, OnRemove: load.RemoveDelete, OnDestroy: load.DestroyCreated,
	}
	if action == load.Delete {
		r.OnDrift = load.DriftIgnore
	}
	w.resources = append(w.resources, r)
	return r
}

// rename takes a load out of the configuration, and adds one that is the same.
func (w *world) rename(old *resource) *resource {
	renamed := w.addLoad(old.Action)
	renamed.configuration, old.removed = old.configuration, true
	return renamed
}

func (c *configuration) csv(lines ...string) { c.content("csv", lines) }

func (c *configuration) json(lines ...string) { c.content("json", lines) }

func (c *configuration) content(format string, lines []string) {
	c.input.Items, c.input.Format, c.input.Content = nil, format, new(strings.Join(lines, "\n"))
}

func (c *configuration) noItems() { c.input = source.Input{Items: []source.Literal{}} }

// numbered makes the input the rows from first to before end, which all have one value.
func (c *configuration) numbered(first, end int, value string) {
	lines := []string{"id,v"}
	for i := first; i < end; i++ {
		lines = append(lines, fmt.Sprintf("row%d,%s", i, value))
	}
	c.csv(lines...)
}

func (w *world) declare(name, expression string) {
	w.Helper()
	parsed, err := schema.Parse(expression)
	w.must(err)
	w.input.Schema = map[string]schema.Type{name: parsed}
}

// shown is all that the last command printed as warnings for the load.
func (r *resource) shown() string {
	var text strings.Builder
	for _, warning := range r.warnings {
		text.WriteString(warning.Summary + "\n\n" + warning.Detail + "\n\n")
	}
	return text.String()
}

func (s *state) decode() *manifest.Manifest {
	if s == nil {
		return nil
	}
	m, err := manifest.Decode(s.manifest)
	if err != nil {
		panic(err)
	}
	return m
}

// with returns the state with another manifest, unless that is nil.
func (s *state) with(m *manifest.Manifest) *state {
	if s == nil || m == nil {
		return s
	}
	encoded, err := m.Encode()
	if err != nil {
		panic(err)
	}
	return &state{encoded, s.options, s.columns}
}

// command is one Terraform process.
type command struct {
	*world
	ctx   context.Context
	loads load.Coordinator
}

func (c *command) targetOf(r *resource) load.Target {
	target := c.target
	target.API = r.api
	return target
}

// each runs step for the loads that the command is about, and joins their errors.
func (c *command) each(step func(*resource) error) error {
	var running sync.WaitGroup
	targeted := slices.DeleteFunc(slices.Clone(c.resources), func(r *resource) bool { return r.untargeted || (r.removed && r.state == nil) })
	errs := make([]error, len(targeted))
	for i, r := range targeted {
		running.Go(func() {
			r.err = step(r)
			errs[i] = r.err
		})
		if !c.parallel {
			running.Wait()
		}
	}
	running.Wait()
	return errors.Join(errs...)
}

func (c *command) refresh(r *resource) error {
	m := r.state.decode()
	if m == nil {
		return nil
	}
	c.loads.NoteAdoptions(tableName, m)
	changed, err := c.loads.Refresh(c.ctx, r.state.options, new(c.targetOf(r)), m)
	if changed {
		r.state = r.state.with(m)
	}
	return err
}

func (c *command) open(r *resource, prior *state) (*load.Load, error) {
	l, err := load.Open(context.Background(), &c.loads, r.Options, r.input, source.Access{})
	if err == nil && prior != nil {
		l.KnownColumns = prior.columns
		l.Recheck = r.recheck || (prior.options.OnDrift == load.DriftIgnore && r.OnDrift != load.DriftIgnore)
	}
	return l, err
}

func (c *command) planLoad(r *resource, prior *state) (load.Plan, error) {
	l, err := c.open(r, prior)
	if err != nil {
		return load.Plan{}, err
	}
	return l.Plan(c.ctx, c.targetOf(r), prior.decode())
}

func (c *command) plan(r *resource) (err error) {
	r.planned, r.result, r.warnings = load.Plan{HasWork: true}, load.Result{}, nil
	if err := c.refresh(r); err != nil {
		return err
	}
	if r.state != nil && !r.removed {
		c.loads.NoteState(r.state.options, r.state.decode())
	}
	switch {
	case r.removed:
		var plan load.Plan
		plan, err = c.loads.PlanDestroy(c.ctx, r.state.options, c.targetOf(r), r.state.decode(), r.state.columns)
		r.warnings = plan.Warnings
	case r.unknown:
		r.warnings, err = c.loads.PlanUnread(c.ctx, r.Options, c.targetOf(r), r.state.decode(), r.unread)
	default:
		r.planned, err = c.planLoad(r, r.state)
		r.warnings = r.planned.Warnings
	}
	if err != nil || !r.isReplaced() {
		return err
	}
	if err := c.loads.PlanReplacement(c.ctx, tableName, c.targetOf(r), r.state.decode()); err != nil || r.unknown {
		return err
	}
	r.planned, err = c.planLoad(r, nil)
	return err
}

func (r *resource) isReplaced() bool { return r.replace && r.state != nil && !r.removed }

func (c *command) apply(r *resource) error {
	switch old := r.state; {
	case r.removed:
		return c.destroy(r, &r.state)
	case r.isReplaced() && r.createLast:
		if err := c.destroy(r, &r.state); err != nil {
			return err
		}
		return c.write(r, nil)
	case r.isReplaced():
		if err := c.write(r, nil); err != nil {
			return err
		}
		return c.destroy(r, &old)
	case r.planned.HasWork:
		return c.write(r, r.state)
	}
	r.state.options = r.Options
	return nil
}

// write plans again, as Terraform does, and then applies. A first load that fails has no state.
func (c *command) write(r *resource, prior *state) error {
	again, err := c.planLoad(r, prior)
	if err != nil {
		return err
	}
	if r.unknown {
		r.planned = again
	}
	l, err := c.open(r, prior)
	if err != nil {
		return err
	}
	r.result, err = l.Apply(c.ctx, c.targetOf(r), prior.decode(), &r.planned.Summary)
	r.warnings = append(r.warnings, r.result.Warnings...)
	if err == nil {
		prior = &state{options: r.Options, columns: slices.Collect(maps.Keys(r.planned.Columns))}
		r.recheck, r.unknown = false, false
	}
	if prior != nil {
		r.state = prior.with(r.result.Manifest)
	}
	return err
}

func (c *command) destroy(r *resource, saved **state) error {
	result, err := c.loads.Destroy(c.ctx, (*saved).options, c.targetOf(r), (*saved).decode(), &load.Progress{})
	r.warnings = append(r.warnings, result.Warnings...)
	*saved = (*saved).with(result.Manifest)
	if err == nil {
		*saved = nil
	}
	return err
}

// planAndKeep plans, and keeps what the refresh has found, as an apply does.
func (w *world) planAndKeep(ctx context.Context) error {
	planning := &command{world: w, ctx: ctx}
	return planning.each(planning.plan)
}

// forgetting returns a function that takes each load's state back to what it is now.
func (w *world) forgetting() (restore func()) {
	states := map[*resource]*state{}
	for _, r := range w.resources {
		states[r] = r.state
	}
	return func() {
		for r, before := range states {
			r.state = before
		}
	}
}

func (w *world) tryPlan() error {
	defer w.forgetting()()
	return w.planAndKeep(w.Context())
}

func (w *world) plan() load.Plan {
	w.Helper()
	w.must(w.tryPlan())
	return w.planned
}

// report plans, and returns the first load's warnings.
func (w *world) report() string {
	w.Helper()
	w.plan()
	return w.shown()
}

func (w *world) planFails(texts ...string) {
	w.Helper()
	w.expectError(w.tryPlan(), texts...)
}

func (w *world) expectNoWork() {
	w.Helper()
	w.plan()
	for i, r := range w.resources {
		if r.planned.HasWork && !r.removed && !r.untargeted {
			w.Fatalf("the plan of load %d has work: %+v", i, r.planned.Changes)
		}
	}
}

// applyPlan carries out the last plan, which planAndKeep has made.
func (w *world) applyPlan(ctx context.Context) error {
	applying := &command{world: w, ctx: ctx}
	if w.rereads {
		applying.loads.KeepNoRows()
	}
	err := applying.each(applying.apply)
	for _, r := range w.resources {
		r.replace = false
	}
	return err
}

func (w *world) tryApply(ctx context.Context) error {
	restore := w.forgetting()
	if err := w.planAndKeep(ctx); err != nil {
		restore()
		return err
	}
	return w.applyPlan(ctx)
}

// applyAfter applies a plan that was made before meanwhile has run.
func (w *world) applyAfter(meanwhile func()) error {
	w.Helper()
	w.must(w.planAndKeep(w.Context()))
	meanwhile()
	return w.applyPlan(w.Context())
}

// apply has to succeed, and to leave nothing for the next plan. It returns the first load as the apply left it.
func (w *world) apply() resource {
	w.Helper()
	w.must(w.tryApply(w.Context()))
	applied := *w.resource
	w.expectNoWork()
	return applied
}

func (w *world) applyFails(texts ...string) {
	w.Helper()
	w.expectError(w.tryApply(w.Context()), texts...)
}

// destroy ends the first load, whose on_destroy is taken to be in state.
func (w *world) destroy(onDestroy load.OnDestroy) {
	w.Helper()
	w.state.options.OnDestroy, w.removed = onDestroy, true
	w.apply()
}
