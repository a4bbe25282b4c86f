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

// maxAssignments keeps an expression under 4 KB, with if_not_exists in every clause.
const maxAssignments = 100

// update sets a row's attributes, in several calls if the row is wide. A retry
// goes on with the attributes that are left.
func (w writer) update(ctx context.Context, t *writeTask) (consumed float64, err error) {
	attrs := t.work.Item.Filter(func(name string) bool { return !w.Keys.Has(name) })
	for {
		part := attrs[t.attrsSet:min(t.attrsSet+maxAssignments, len(attrs))]
		in := w.updateInput(t.work.Write, part)
		last := t.attrsSet+len(part) == len(attrs)
		if last && t.work.WantItem {
			in.ReturnValues = types.ReturnValueAllNew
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
		if last {
			t.work.Stored = item.FromSDK(out.Attributes)
			return consumed, nil
		}
		t.attrsSet += len(part)
		t.inDoubt = true // The item has changed, even if every later call is refused.
	}
}

// updateInput puts every name and value behind a placeholder, so that none is
// read as a path, a reserved word or an expression.
func (w writer) updateInput(write Write, attrs item.Item) *dynamodb.UpdateItemInput {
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
	// The service refuses an empty expression or map.
	if len(attrs) > 0 {
		in.UpdateExpression, in.ExpressionAttributeValues = aws.String("SET "+strings.Join(clauses, ",")), values
	}
	if len(names) > 0 {
		in.ExpressionAttributeNames = names
	}
	return in
}
