package bulk

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/item"
)

// These keep an expression under 4 KB and 300 operators, with if_not_exists in every assignment.
const (
	maxAssignments = 100
	MaxRemovals    = 100
)

func (w writer) sendOne(ctx context.Context, t *writeTask) (consumed float64, err error) {
	switch t.work.Op {
	case Update, Upsert:
		return w.update(ctx, t)
	case Delete:
		out, err := w.api.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: &w.table, Key: w.Keys.Item(t.work.Key).SDK(), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
		})
		if err != nil {
			return 0, err
		}
		return capacityUnits(out.ConsumedCapacity), nil
	default:
		return w.put(ctx, t)
	}
}

func (w writer) put(ctx context.Context, t *writeTask) (consumed float64, err error) {
	in := &dynamodb.PutItemInput{TableName: &w.table, Item: t.work.Item.SDK(), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal}
	if t.work.Op == PutIfAbsent {
		in.ConditionExpression = aws.String("attribute_not_exists(#k)")
		in.ExpressionAttributeNames = map[string]string{"#k": w.Keys.Partition.Name}
	}
	out, err := w.api.PutItem(ctx, in)
	if err == nil {
		return capacityUnits(out.ConsumedCapacity), nil
	}
	if !connect.ConditionFailed(err) {
		return 0, err
	}
	// The item in the way may be our own, from an attempt whose reply was lost.
	err = w.Get(ctx, w.Keys, []item.Key{t.work.Key}, func(_ int, stored item.Item) { t.work.Before = stored })
	if err != nil {
		return 0, err
	}
	if ownAttempt := t.inDoubt && t.work.Before.Digest() == t.work.Item.Digest(); !ownAttempt {
		t.work.Outcome = Conflict
	}
	return 0, nil
}

func (w writer) nonKeyAttrs(t *writeTask) item.Item {
	return t.work.Item.Filter(func(name string) bool { return !w.Keys.Has(name) })
}

// update sets a row's attributes, in several calls if the row is wide. A retry
// goes on with the attributes that are left.
func (w writer) update(ctx context.Context, t *writeTask) (consumed float64, err error) {
	attrs := w.nonKeyAttrs(t)
	for {
		part := attrs[t.attrsSet:min(t.attrsSet+maxAssignments, len(attrs))]
		var removed []string
		if t.attrsSet == 0 {
			removed = w.Remove
		}
		in := w.updateInput(t.work.Write, part, removed)
		if t.attrsSet == 0 && t.work.WantBefore {
			in.ReturnValues = types.ReturnValueAllOld
		}
		out, err := w.api.UpdateItem(ctx, in)
		if connect.ConditionFailed(err) {
			t.work.Outcome = Conflict
			return consumed, nil
		}
		if err != nil {
			return consumed, err
		}
		consumed += capacityUnits(out.ConsumedCapacity)
		if len(out.Attributes) > 0 {
			t.work.Before, t.work.Repeated = item.FromSDK(out.Attributes), t.inDoubt
		}
		if t.attrsSet+len(part) == len(attrs) {
			return consumed, nil
		}
		t.attrsSet += len(part)
		t.inDoubt = true // The item has changed, even if every later call is refused.
	}
}

// updateInput puts every name and value behind a placeholder, so that none is
// read as a path, a reserved word or an expression.
func (w writer) updateInput(write Write, attrs item.Item, removed []string) *dynamodb.UpdateItemInput {
	in := &dynamodb.UpdateItemInput{
		TableName: &w.table, Key: w.Keys.Item(write.Key).SDK(), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
	}
	names := make(map[string]string, len(attrs)+1)
	values := make(map[string]types.AttributeValue, len(attrs))
	clauses := make([]string, len(attrs))
	for i, attr := range attrs {
		name, value := "#"+strconv.Itoa(i), ":"+strconv.Itoa(i)
		names[name], values[value] = attr.Name, attr.Value.SDK()
		if slices.Contains(w.SetIfAbsent, attr.Name) {
			value = "if_not_exists(" + name + "," + value + ")"
		}
		clauses[i] = name + "=" + value
	}
	if write.Op == Update {
		names["#k"] = w.Keys.Partition.Name
		in.ConditionExpression = aws.String("attribute_exists(#k)")
	}
	removals := make([]string, len(removed))
	for i, name := range removed {
		removals[i] = "#r" + strconv.Itoa(i)
		names[removals[i]] = name
	}
	// The service refuses an empty expression, clause or map.
	var expression []string
	if len(attrs) > 0 {
		expression, in.ExpressionAttributeValues = append(expression, "SET "+strings.Join(clauses, ",")), values
	}
	if len(removed) > 0 {
		expression = append(expression, "REMOVE "+strings.Join(removals, ","))
	}
	if len(expression) > 0 {
		in.UpdateExpression = aws.String(strings.Join(expression, " "))
	}
	if len(names) > 0 {
		in.ExpressionAttributeNames = names
	}
	return in
}
