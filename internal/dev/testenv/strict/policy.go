package strict

import (
	"encoding/json"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

var (
	listOfOne        = regexp.MustCompile(`\[("[^"]*")\]`)
	accountPrincipal = regexp.MustCompile(`"AWS":"(\d{12})"`)
)

// respell gives a policy as DynamoDB reads it back, which is not as it was written.
func respell(policy string) (string, error) {
	document := map[string]any{"Version": "2008-10-17"}
	if err := json.Unmarshal([]byte(policy), &document); err != nil || len(policy) > 20<<10 {
		return "", wire.Invalid("Invalid policy document of %d bytes", len(policy))
	}
	policy = listOfOne.ReplaceAllString(string(wire.Marshal(document)), "$1")
	return accountPrincipal.ReplaceAllString(policy, `"AWS":"arn:aws:iam::$1:root"`), nil
}

func (c *call) getPolicy() (any, error) {
	if c.table.policy == "" {
		return nil, &wire.Error{Code: "PolicyNotFoundException", Message: "Resource-based policy not found"}
	}
	return dynamodb.GetResourcePolicyOutput{Policy: &c.table.policy}, nil
}

func (c *call) putPolicy(input *dynamodb.PutResourcePolicyInput) (any, error) {
	policy, err := respell(aws.ToString(input.Policy))
	if err != nil {
		return nil, err
	}
	return struct{}{}, c.table.writePolicy(policy)
}

func (c *call) deletePolicy() (any, error) { return struct{}{}, c.table.writePolicy("") }

// writePolicy shows late, and throttles the first try at the next change.
func (t *table) writePolicy(policy string) error {
	switch {
	case t.creatingOrDeleting():
		return errNotFound
	case t.policyJustChanged:
		t.policyJustChanged = false
		return &wire.Error{Code: "ThrottlingException", Message: "Resource-based policy modified within the previous 15000 milliseconds"}
	}
	t.policyJustChanged = true
	t.finishLater(func() { t.policy = policy })
	return nil
}
