package table

import (
	"cmp"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// change is one UpdateTable call. DynamoDB takes one concern a call, and
// refuses a call that changes nothing.
type change struct {
	name    string // It completes "waiting for", and is unique among a table's changes.
	request dynamodb.UpdateTableInput
	// urgent means that it need not wait for an index to be filled, which it may speed up or end.
	urgent bool
}

// difference compares a table as found with its declarations, old and new.
type difference struct {
	before, want, found Spec
	filling             string // The index that is being filled, if any.
	changes             []change
}

// pending lists the calls that the table still needs, in an order that works.
// Only the first and the urgent ones are sure to be valid before the table is described again.
func pending(before, want Spec, table *Description) []change {
	found := table.Settings
	d := difference{before: before, want: want, found: found, filling: table.filling()}
	d.replicaRemovals()
	d.indexRemovals()
	if class := cmp.Or(target(before.Class, want.Class, found.Class), string(types.TableClassStandard)); class != found.Class {
		d.add("`table_class`", dynamodb.UpdateTableInput{TableClass: types.TableClass(class)})
	}
	d.capacity()
	d.rates()
	d.indexAdditions()
	d.stream()
	d.encryption()
	d.replicaAdditions()
	if protect := aws.ToBool(target(before.Protection, want.Protection, found.Protection)); protect != aws.ToBool(found.Protection) {
		d.add("`deletion_protection`", dynamodb.UpdateTableInput{DeletionProtectionEnabled: &protect})
	}
	return d.changes
}

// target is what a setting should become: as declared, reset if its declaration
// was removed, and as found if it never had one.
func target[T comparable](before, want, found T) T {
	var undeclared T
	if want == undeclared && before == undeclared {
		return found
	}
	return want
}

func (d *difference) add(name string, request dynamodb.UpdateTableInput) *change {
	request.TableName = &d.found.Name
	d.changes = append(d.changes, change{name: name, request: request})
	return &d.changes[len(d.changes)-1]
}

// stays reports whether a global index is there, and needs no rebuilding.
func (d *difference) stays(name string) bool {
	found, exists := d.found.Global[name]
	if want, declared := d.want.Global[name]; declared {
		return exists && want.SameShape(found)
	}
	_, wasDeclared := d.before.Global[name]
	return exists && !wasDeclared
}

func (d *difference) indexRemovals() {
	for _, name := range names(d.found.Global) {
		if !d.stays(name) {
			removal := d.add(fmt.Sprintf("the removal of index %q", name), dynamodb.UpdateTableInput{
				GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{Delete: &types.DeleteGlobalSecondaryIndexAction{IndexName: &name}}},
			})
			removal.urgent = name == d.filling
		}
	}
}

func (d *difference) indexAdditions() {
	for _, name := range names(d.want.Global) {
		if _, exists := d.found.Global[name]; exists {
			continue
		}
		index := d.want.Global[name].global(name, d.found.Capacity)
		after := Spec{Keys: d.found.Keys, Local: d.found.Local, Global: overlay(d.found.Global, map[string]Index{name: d.want.Global[name]})}
		d.add(fmt.Sprintf("index %q", name), dynamodb.UpdateTableInput{
			// AWS needs only the new index's attributes, but moto forgets those not sent.
			AttributeDefinitions:        definitions(after.keyAttrs()),
			GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{Create: new(types.CreateGlobalSecondaryIndexAction(index))}},
		})
	}
}

// capacity sets the billing mode and every provisioned capacity in one call, as
// a switch to provisioned must name them all.
func (d *difference) capacity() {
	var request dynamodb.UpdateTableInput
	goal := Spec{Capacity: target(d.before.Capacity, d.want.Capacity, d.found.Capacity)}
	if goal.billingMode() != d.found.billingMode() {
		request.BillingMode = goal.billingMode()
	}
	if goal.Capacity != d.found.Capacity {
		request.ProvisionedThroughput = goal.Capacity.provisioned()
	}
	for _, name := range names(d.found.Global) {
		index := d.found.Global[name]
		found := index.Capacity
		index.Capacity = target(d.before.Global[name].Capacity, d.want.Global[name].Capacity, found)
		if capacity := index.capacityOr(goal.Capacity); goal.Capacity.IsSet() && capacity != found && d.stays(name) {
			request.GlobalSecondaryIndexUpdates = append(request.GlobalSecondaryIndexUpdates,
				indexUpdate(name, types.UpdateGlobalSecondaryIndexAction{ProvisionedThroughput: capacity.provisioned()})...)
		}
	}
	if goal.Capacity != d.found.Capacity || request.GlobalSecondaryIndexUpdates != nil {
		d.add("`read_capacity` and `write_capacity`", request).urgent = request.BillingMode == ""
	}
}

// rates sets the on-demand ceilings and the warm throughput.
func (d *difference) rates() {
	onDemand := !d.found.Capacity.IsSet()
	if ceilings := newCeilings(d.before.Max, d.want.Max, d.found.Max); ceilings != nil {
		d.add("the table's request ceilings", dynamodb.UpdateTableInput{OnDemandThroughput: ceilings}).urgent = onDemand
	}
	if warm := raisedWarmThroughput(d.want.Warm, d.found.Warm); warm != nil {
		d.add("`warm_throughput`", dynamodb.UpdateTableInput{WarmThroughput: warm})
	}
	for _, name := range names(d.want.Global) {
		if !d.stays(name) {
			continue
		}
		want, found := d.want.Global[name], d.found.Global[name]
		if ceilings := newCeilings(d.before.Global[name].Max, want.Max, found.Max); ceilings != nil {
			d.add(fmt.Sprintf("the request ceilings of index %q", name), dynamodb.UpdateTableInput{
				GlobalSecondaryIndexUpdates: indexUpdate(name, types.UpdateGlobalSecondaryIndexAction{OnDemandThroughput: ceilings}),
			}).urgent = onDemand
		}
		if warm := raisedWarmThroughput(want.Warm, found.Warm); warm != nil {
			d.add(fmt.Sprintf("the warm throughput of index %q", name), dynamodb.UpdateTableInput{
				GlobalSecondaryIndexUpdates: indexUpdate(name, types.UpdateGlobalSecondaryIndexAction{WarmThroughput: warm}),
			})
		}
	}
}

func newCeilings(before, want, found Units) *types.OnDemandThroughput {
	return Units{Read: target(before.Read, want.Read, found.Read), Write: target(before.Write, want.Write, found.Write)}.ceilings(found)
}

// raisedWarmThroughput is nil unless a rate must rise: warm throughput cannot be lowered.
func raisedWarmThroughput(want, found Units) *types.WarmThroughput {
	goal := Units{Read: max(want.Read, found.Read), Write: max(want.Write, found.Write)}
	if goal == found {
		return nil
	}
	return goal.warm()
}

func indexUpdate(name string, action types.UpdateGlobalSecondaryIndexAction) []types.GlobalSecondaryIndexUpdate {
	action.IndexName = &name
	return []types.GlobalSecondaryIndexUpdate{{Update: &action}}
}

// stream turns a stream off before it gets another view type. Replicas need the stream, so it stays while they do.
func (d *difference) stream() {
	switch viewType := target(d.before.StreamViewType, d.want.StreamViewType, d.found.StreamViewType); {
	case viewType == d.found.StreamViewType:
	case viewType == "" && len(d.found.Replicas)+len(d.want.Replicas) > 0:
	case d.found.StreamViewType != "":
		d.add("the end of the stream", dynamodb.UpdateTableInput{StreamSpecification: stream("")})
	default:
		d.add("`stream_view_type`", dynamodb.UpdateTableInput{StreamSpecification: stream(viewType)})
	}
}
