package strict

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

type updateInput = dynamodb.UpdateTableInput

// changesIn returns a function for each thing that the request would change.
func (c *call) changesIn(input *updateInput) (changes []func(*updateInput) error) {
	t := c.table
	add := func(given bool, change func(*updateInput) error) {
		if given {
			changes = append(changes, change)
		}
	}
	ratesChange := input.BillingMode != "" || input.ProvisionedThroughput != nil || input.OnDemandThroughput != nil
	for _, update := range input.GlobalSecondaryIndexUpdates {
		add(update.Create != nil, c.createIndex)
		add(update.Delete != nil, c.deleteIndex)
		ratesChange = ratesChange || update.Update != nil
	}
	add(ratesChange, t.updateRates)
	add(input.WarmThroughput != nil, t.updateWarm)
	add(input.TableClass != "", t.updateClass)
	add(input.StreamSpecification != nil, t.updateStream)
	add(input.SSESpecification != nil, t.updateEncryption)
	add(input.DeletionProtectionEnabled != nil, t.updateProtection)
	add(input.ReplicaUpdates != nil, c.updateReplicas)
	return changes
}

func (c *call) updateTable(input *updateInput) (any, error) {
	t := c.table
	changes := c.changesIn(input)
	switch {
	case len(changes) != 1:
		return nil, wire.Invalid("UpdateTable takes one change, not %d", len(changes))
	case len(t.stages) == 0 && t.takesWhileFilling(input):
	case t.busy() && len(t.Replicas) > 0 && t.filling() == nil:
		return nil, inUse("The resource which you are attempting to change is in use.")
	case t.busy() && len(input.GlobalSecondaryIndexUpdates) > 0 && t.TableStatus == types.TableStatusActive:
		return nil, limitExceeded("Subscriber limit exceeded: Only 1 online index can be created or deleted simultaneously per table")
	case t.busy():
		return nil, inUse("Attempt to change a resource which is still in use")
	}
	before := json.RawMessage(wire.Marshal(t.description))
	if err := changes[0](input); err != nil {
		t.description = description{}
		return nil, cmp.Or(json.Unmarshal(before, &t.description), err)
	}
	// Both the reply and the next description still show the old values.
	t.stale, t.beforeUpdate = before, before
	return map[string]json.RawMessage{"TableDescription": before}, nil
}

func (t *table) filling() *types.GlobalSecondaryIndexDescription {
	for _, index := range t.GlobalSecondaryIndexes {
		if index.IndexStatus == types.IndexStatusCreating {
			return t.index(index.IndexName)
		}
	}
	return nil
}

// takesWhileFilling reports whether an index is being filled, and the request changes only rates or deletes that index.
func (t *table) takesWhileFilling(input *updateInput) bool {
	if t.filling() == nil || input.BillingMode != "" {
		return false
	}
	for _, update := range input.GlobalSecondaryIndexUpdates {
		if update.Update == nil {
			return update.Delete != nil && t.index(update.Delete.IndexName) == t.filling()
		}
	}
	return input.ProvisionedThroughput != nil || input.OnDemandThroughput != nil || input.GlobalSecondaryIndexUpdates != nil
}

func (t *table) updating() {
	passThrough(t, &t.TableStatus, types.TableStatusUpdating, types.TableStatusActive)
}

func (t *table) index(name *string) *types.GlobalSecondaryIndexDescription {
	for i, index := range t.GlobalSecondaryIndexes {
		if *index.IndexName == aws.ToString(name) {
			return &t.GlobalSecondaryIndexes[i]
		}
	}
	return nil
}

func (c *call) createIndex(input *updateInput) error {
	t, index := c.table, types.GlobalSecondaryIndex(*input.GlobalSecondaryIndexUpdates[0].Create)
	if t.index(index.IndexName) != nil {
		return wire.Invalid("Attempting to create an index which already exists")
	}
	for _, key := range index.KeySchema {
		named := func(d types.AttributeDefinition) bool { return *d.AttributeName == *key.AttributeName }
		at := slices.IndexFunc(input.AttributeDefinitions, named)
		if at < 0 {
			return wire.Invalid("AttributeDefinitions lacks %s", *key.AttributeName)
		}
		if !slices.ContainsFunc(t.AttributeDefinitions, named) {
			t.AttributeDefinitions = append(t.AttributeDefinitions, input.AttributeDefinitions[at])
		}
	}
	if err := t.addIndex(index); err != nil {
		return err
	}
	if err := c.toMoto("UpdateTable", c.body); err != nil {
		return err
	}
	// The backfill runs while the table is ACTIVE.
	t.index(index.IndexName).IndexStatus = types.IndexStatusCreating
	t.finishSlowly(func() { t.index(index.IndexName).IndexStatus = types.IndexStatusActive })
	return nil
}

func (c *call) deleteIndex(input *updateInput) error {
	t, name := c.table, input.GlobalSecondaryIndexUpdates[0].Delete.IndexName
	if t.index(name) == nil {
		return errNotFound
	}
	if err := c.toMoto("UpdateTable", c.body); err != nil {
		return err
	}
	t.index(name).IndexStatus, t.slowStages = types.IndexStatusDeleting, nil
	t.finishLater(func() {
		t.GlobalSecondaryIndexes = slices.DeleteFunc(t.GlobalSecondaryIndexes, func(x types.GlobalSecondaryIndexDescription) bool { return *x.IndexName == *name })
		t.pruneDefinitions()
	})
	return nil
}

func (t *table) pruneDefinitions() {
	keys := t.KeySchema
	for _, index := range t.GlobalSecondaryIndexes {
		keys = slices.Concat(keys, index.KeySchema)
	}
	for _, index := range t.LocalSecondaryIndexes {
		keys = slices.Concat(keys, index.KeySchema)
	}
	t.AttributeDefinitions = slices.DeleteFunc(t.AttributeDefinitions, func(d types.AttributeDefinition) bool {
		return !slices.ContainsFunc(keys, func(key types.KeySchemaElement) bool { return *key.AttributeName == *d.AttributeName })
	})
}

func (t *table) updateRates(input *updateInput) error {
	err := t.setRates(input)
	if err == nil {
		t.updating()
	}
	return err
}

func (t *table) setRates(input *updateInput) error {
	setCapacity := rates.setCapacity
	if input.BillingMode != "" && (input.BillingMode == types.BillingModePayPerRequest) != t.onDemand() {
		t.BillingModeSummary, setCapacity = &types.BillingModeSummary{BillingMode: input.BillingMode}, rates.setBilling
	}
	updates := map[string]types.UpdateGlobalSecondaryIndexAction{}
	for _, update := range input.GlobalSecondaryIndexUpdates {
		if t.index(update.Update.IndexName) == nil {
			return errNotFound
		}
		updates[*update.Update.IndexName] = *update.Update
	}
	err := cmp.Or(setCapacity(t.rates(), t.onDemand(), input.ProvisionedThroughput), t.rates().setCeilings(t.onDemand(), input.OnDemandThroughput))
	for _, index := range t.GlobalSecondaryIndexes {
		update, r := updates[*index.IndexName], indexRates(t.index(index.IndexName))
		err = cmp.Or(err, setCapacity(r, t.onDemand(), update.ProvisionedThroughput), r.setCeilings(t.onDemand(), update.OnDemandThroughput), r.setWarmThroughput(update.WarmThroughput))
	}
	return err
}

func (t *table) updateWarm(input *updateInput) error {
	err := t.rates().setWarmThroughput(input.WarmThroughput)
	if err == nil {
		passThrough(t, &t.WarmThroughput.Status, types.TableStatusUpdating, types.TableStatusActive)
	}
	return err
}

func (t *table) updateClass(input *updateInput) error {
	if now := t.TableClassSummary; now != nil && now.TableClass == input.TableClass {
		return wire.Invalid("The table class will not change")
	}
	if t.classChanges == 2 {
		return limitExceeded("Subscriber limit exceeded: Updates to TableClass are limited to 2 times in 30 day(s).")
	}
	t.classChanges++
	t.setClass(input.TableClass)
	t.updating()
	return nil
}

func (t *table) updateStream(input *updateInput) error {
	stream := input.StreamSpecification
	if len(t.Replicas) > 0 {
		return wire.Invalid("Disabling Stream is not allowed for a Global Table replica.")
	}
	if enable := aws.ToBool(stream.StreamEnabled); enable == (t.StreamSpecification != nil) || enable != (stream.StreamViewType != "") {
		return wire.Invalid("A stream can only be enabled while off, with a view type, and disabled while on, without one")
	}
	t.setStream(stream)
	t.updating()
	return nil
}

func (t *table) updateProtection(input *updateInput) error {
	if t.protectionJustChanged {
		t.protectionJustChanged = false
		return &wire.Error{Code: "ThrottlingException", Message: "Deletion protection setting modified within the previous 15000 milliseconds"}
	}
	t.DeletionProtectionEnabled, t.protectionJustChanged = input.DeletionProtectionEnabled, true
	return nil
}
