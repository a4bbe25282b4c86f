package table

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
)

const maxPolicyBytes = 20 << 10

// readPolicy returns "" for a table without a resource policy.
func readPolicy(ctx context.Context, api *dynamodb.Client, arn string) (string, error) {
	var out *dynamodb.GetResourcePolicyOutput
	err := retryWhileBusy(ctx, "the table's policy", func() (err error) {
		out, err = api.GetResourcePolicy(ctx, &dynamodb.GetResourcePolicyInput{ResourceArn: &arn})
		return err
	})
	switch {
	case unsupported(err) || connect.ErrorCode(err) == "PolicyNotFoundException":
		return "", nil
	case err != nil:
		return "", err
	}
	return aws.ToString(out.Policy), nil
}

func (c *converger) policy(ctx context.Context) error {
	if c.before.Policy == "" && c.want.Policy == "" {
		return nil
	}
	shown := func() (bool, error) {
		found, err := readPolicy(ctx, c.api, c.Table.ARN)
		return SamePolicy(found, c.want.Policy), err
	}
	if done, err := shown(); done || err != nil {
		return err
	}
	err := retryWhileBusy(ctx, "the table to take a policy", func() (err error) {
		if c.want.Policy == "" {
			_, err = c.api.DeleteResourcePolicy(ctx, &dynamodb.DeleteResourcePolicyInput{ResourceArn: &c.Table.ARN})
		} else {
			_, err = c.api.PutResourcePolicy(ctx, &dynamodb.PutResourcePolicyInput{ResourceArn: &c.Table.ARN, Policy: new(compactPolicy(c.want.Policy))})
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("applying `resource_policy`: %w", err)
	}
	return c.confirm(ctx, "`resource_policy`", shown)
}

// compactPolicy takes out the blanks, which count against DynamoDB's limit. It leaves invalid JSON as it is.
func compactPolicy(policy string) string {
	compact := jsontext.Value(policy)
	_ = compact.Compact()
	return string(compact)
}

// SamePolicy reports whether two policies mean the same. DynamoDB gives a policy back in its own spelling.
func SamePolicy(a, b string) bool {
	return a == b || policyMeaning(a) == policyMeaning(b)
}

func policyMeaning(policy string) string {
	var document map[string]any
	if err := json.Unmarshal([]byte(policy), &document); err != nil || document == nil {
		return policy
	}
	if document["Version"] == nil {
		document["Version"] = "2008-10-17"
	}
	return meaning("", document)
}

var accountRoot = regexp.MustCompile(`^arn:[^:]+:iam::(\d{12}):root$`)

// meaning spells the value of a policy's member in one way. Every list is a set, and one value
// stands for a list of it. Numbers and booleans stand for their text, and an account for its root.
func meaning(name string, value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, member := range names(value) {
			parts = append(parts, fmt.Sprintf("%q:[%s]", member, meaning(member, value[member])))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, element := range value {
			parts = append(parts, meaning(name, element))
		}
		slices.Sort(parts)
		return strings.Join(slices.Compact(parts), ",")
	case float64:
		return strconv.Quote(strconv.FormatFloat(value, 'f', -1, 64))
	}
	text := fmt.Sprint(value)
	switch name {
	case "AWS":
		text = accountRoot.ReplaceAllString(text, "$1")
	case "Effect", "Action", "NotAction":
		text = strings.ToLower(text)
	}
	return strconv.Quote(text)
}

// CheckPolicy reports why DynamoDB would refuse a resource policy, as far as its text shows.
func CheckPolicy(policy string) error {
	var document struct{ Statement jsontext.Value }
	if err := json.Unmarshal([]byte(policy), &document); err != nil {
		return fmt.Errorf("`resource_policy` must be one JSON object, such as jsonencode() returns: %w", err)
	}
	if size := len(compactPolicy(policy)); size > maxPolicyBytes {
		return fmt.Errorf("`resource_policy` has %d bytes without its blanks, and DynamoDB allows %d", size, maxPolicyBytes)
	}
	if document.Statement.Kind() == '{' {
		document.Statement = slices.Concat([]byte("["), document.Statement, []byte("]"))
	}
	var statements []map[string]jsontext.Value
	if err := json.Unmarshal(document.Statement, &statements); err != nil || len(statements) == 0 {
		return errors.New("`resource_policy` needs a \"Statement\" with at least one object; for no policy, set the argument to null")
	}
	sids := map[string]bool{}
	for i, statement := range statements {
		for _, member := range []string{"Effect", "Principal", "Action", "Resource"} {
			if statement[member] == nil && statement["Not"+member] == nil {
				return fmt.Errorf("statement %d of `resource_policy` has no %q", i+1, member)
			}
		}
		sid := cmp.Or(string(statement["Sid"]), `""`)
		if sids[sid] && sid != `""` {
			return fmt.Errorf("two statements of `resource_policy` have the Sid %s", sid)
		}
		sids[sid] = true
	}
	return nil
}
