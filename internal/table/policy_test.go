package table_test

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/table"
)

func TestPoliciesAreComparedByMeaning(t *testing.T) {
	t.Parallel()
	const base = `{"Version":"2008-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"111122223333"},"Action":["a:One","a:Two"],` +
		`"Resource":"*","Condition":{"Bool":{"secure":"true"},"NumericLessThan":{"age":"3600000000"}}}]}`
	for _, c := range []struct {
		old, new string
		same     bool
	}{
		{`"Version":"2008-10-17",`, "\n", true},
		{`["a:One","a:Two"]`, `["a:two", "a:One", "a:One"]`, true},
		{`"Resource":"*"`, `"Resource":["*"]`, true},
		{`"111122223333"`, `["arn:aws:iam::111122223333:root","111122223333"]`, true},
		{`"true"`, `true`, true},
		{`"3600000000"`, `3600000000`, true},
		{`"Allow"`, `"allow"`, true},
		{`2008`, `2012`, false},
		{`"Allow"`, `"Deny"`, false},
		{`"Action"`, `"NotAction"`, false},
		{`["a:One","a:Two"]`, `"a:One,a:Two"`, false},
		{`"111122223333"`, `"arn:aws:iam::111122223333:role/root"`, false},
		{`"true"`, `"True"`, false},
		{base, ``, false},
	} {
		if got := table.SamePolicy(base, strings.Replace(base, c.old, c.new, 1)); got != c.same {
			t.Errorf("with %s for %s: got %t", c.new, c.old, got)
		}
	}
}

func TestCheckPolicyNamesWhatDynamoDBWouldRefuse(t *testing.T) {
	t.Parallel()
	const statement = `{"Sid":"One","Effect":"Deny","NotPrincipal":"*","Action":"*","Resource":"*"}`
	for policy, refusal := range map[string]string{
		`{"Statement":` + statement + strings.Repeat(" ", 30_000) + `}`: "",
		``:                 "one JSON object",
		`[]`:               "one JSON object",
		`{"Statement":[]}`: "at least one",
		`{"Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}`:             `statement 1 of ` + "`resource_policy`" + ` has no "Principal"`,
		`{"Statement":[` + statement + `,` + statement + `]}`:                        `the Sid "One"`,
		`{"Statement":` + statement + `,"Id":"` + strings.Repeat("x", 20_480) + `"}`: "DynamoDB allows 20480",
	} {
		if err := table.CheckPolicy(policy); !says(err, refusal) {
			t.Errorf("%.80s: got %v, want %q", policy, err, refusal)
		}
	}
}
