package session_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

func TestOnlyWhatSharesCapacitySharesLimits(t *testing.T) {
	var s session.Session
	described := func(arn string) *table.Description {
		return &table.Description{ARN: arn, Settings: table.Spec{Global: map[string]table.Index{"global": {}}}}
	}
	limits := s.LimitsOf(described("a"), "")
	if s.LimitsOf(described("a"), "") != limits || s.LimitsOf(described("a"), "local") != limits {
		t.Error("the readers of a table and of its local index do not share limits")
	}
	if s.LimitsOf(described("b"), "") == limits || s.LimitsOf(described("a"), "global") == limits {
		t.Error("another table or a global index shares the limits")
	}
}
