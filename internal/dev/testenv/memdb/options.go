package memdb

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// options are all the parameters that the endpoint knows, beside table and items.
type options struct {
	ConsistentRead                      bool
	Limit, Segment, TotalSegments       int
	Select                              string
	ExclusiveStartKey                   jsontext.Value
	ReturnConsumedCapacity              string
	ReturnValues                        string
	ReturnValuesOnConditionCheckFailure string

	ProjectionExpression, KeyConditionExpression string
	ConditionExpression, UpdateExpression        string
	ExpressionAttributeNames                     map[string]string
	ExpressionAttributeValues                    map[string]jsontext.Value
}

const maxExpressionBytes = 4096

var (
	placeholderPattern = regexp.MustCompile(`[#:]\w+`)
	conditionPattern   = regexp.MustCompile(`^attribute_(not_)?exists\((#\w+)\)$`)
	equalityPattern    = regexp.MustCompile(`^(#\w+) ?= ?(:\w+)$`)
	assignmentPattern  = regexp.MustCompile(`^(#\w+) ?= ?(?:(:\w+)|if_not_exists\((#\w+), ?(:\w+)\))(?:, ?|$)`)
)

func (o *options) readOptions(text []byte) error {
	if err := json.Unmarshal(text, o, json.RejectUnknownMembers(true)); err != nil {
		return wire.Invalid("this endpoint does not know a parameter: %v", err)
	}
	used := map[string]bool{}
	for _, expression := range []string{o.ProjectionExpression, o.KeyConditionExpression, o.ConditionExpression, o.UpdateExpression} {
		if len(expression) > maxExpressionBytes {
			return wire.Invalid("Expression size has exceeded the maximum allowed size")
		}
		for _, placeholder := range placeholderPattern.FindAllString(expression, -1) {
			if o.ExpressionAttributeNames[placeholder] == "" && o.ExpressionAttributeValues[placeholder] == nil {
				return wire.Invalid("%s is used in an expression and not defined", placeholder)
			}
			used[placeholder] = true
		}
	}
	if len(used) != len(o.ExpressionAttributeNames)+len(o.ExpressionAttributeValues) {
		return wire.Invalid("a name or value is defined and unused in expressions")
	}
	return nil
}

func unknownExpression(expression string) error {
	return wire.Invalid("this endpoint does not know the expression %q", expression)
}

// check applies the condition to the stored row, which may be nil.
func (o *options) check(stored *row) error {
	if o.ConditionExpression == "" {
		return nil
	}
	match := conditionPattern.FindStringSubmatch(o.ConditionExpression)
	if match == nil {
		return unknownExpression(o.ConditionExpression)
	}
	exists := stored != nil && wire.Member(stored.attributes, o.ExpressionAttributeNames[match[2]]) != nil
	if exists == (match[1] == "") {
		return nil
	}
	failure := &wire.Error{Code: "ConditionalCheckFailedException", Message: "The conditional request failed"}
	if o.ReturnValuesOnConditionCheckFailure == "ALL_OLD" {
		failure.Item = attributesOf(stored)
	}
	return failure
}

// update returns attributes after an expression of a SET clause, a REMOVE clause, or both in that order.
func (o *options) update(attributes []byte, isKey func(name string) bool) ([]byte, error) {
	assignments, removals, _ := strings.Cut(o.UpdateExpression, "REMOVE ")
	rest, ok := strings.CutPrefix(strings.TrimSpace(assignments), "SET ")
	if !ok && rest != "" {
		return nil, unknownExpression(rest)
	}
	var members [][]byte
	assigned := map[string]bool{}
	for _, placeholder := range placeholderPattern.FindAllString(removals, -1) {
		assigned[o.ExpressionAttributeNames[placeholder]] = true
	}
	for rest != "" {
		match := assignmentPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, unknownExpression(rest)
		}
		rest = rest[len(match[0]):]
		name, value := o.ExpressionAttributeNames[match[1]], []byte(o.ExpressionAttributeValues[match[2]+match[4]])
		if isKey(name) || assigned[name] {
			return nil, wire.Invalid("Cannot update attribute %s: it is part of the key, or set twice", name)
		}
		if match[3] != "" {
			if existing := wire.Member(attributes, o.ExpressionAttributeNames[match[3]]); existing != nil {
				value = existing
			}
		}
		assigned[name] = true
		members = append(members, member([]byte(name), value))
	}
	members = append(members, filter(attributes, func(name string) bool { return !assigned[name] })...)
	return wire.Join("{", members, "}"), nil
}

// projection returns a function that cuts an item down to the top-level attributes asked for.
func (o *options) projection() func(attributes []byte) []byte {
	if o.ProjectionExpression == "" {
		return func(attributes []byte) []byte { return attributes }
	}
	var names []string
	for name := range strings.SplitSeq(o.ProjectionExpression, ",") {
		name = strings.TrimSpace(name)
		names = append(names, cmp.Or(o.ExpressionAttributeNames[name], name))
	}
	return func(attributes []byte) []byte {
		return wire.Join("{", filter(attributes, func(name string) bool { return slices.Contains(names, name) }), "}")
	}
}

func filter(attributes []byte, keep func(name string) bool) (members [][]byte) {
	for name, value := range wire.Members(attributes) {
		if keep(string(name)) {
			members = append(members, member(name, value))
		}
	}
	return members
}

func member(name, value []byte) []byte {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(name)+len(`"":`)+len(value)), name)
	return append(append(quoted, ':'), value...)
}
