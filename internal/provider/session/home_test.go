package session_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/stsstub"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ownAccount, otherAccount = stsstub.SourceAccount, "999999999999"
	region                   = "eu-west-1"
)

func arnIn(account, region string) string {
	return "arn:aws:dynamodb:" + region + ":" + account + ":table/orders"
}

func newSession(stub *stsstub.Stub, allowed ...string) *session.Session {
	settings := connect.Settings{Region: region, Endpoint: stub.URL, STSEndpoint: stub.URL, AllowedAccountIDs: allowed}
	return session.New(settings, nil, types.MapNull(types.StringType))
}

func TestAnARNIsHeldToTheAllowedAccountsAndTheRegion(t *testing.T) {
	stub := stsstub.Start(t)
	for _, c := range []struct {
		session            *session.Session
		tableName, refusal string
	}{
		{newSession(stub, ownAccount), "orders", ""},
		{newSession(stub, ownAccount), arnIn(ownAccount, region), ""},
		{newSession(stub, ownAccount), arnIn(otherAccount, region), "not in `allowed_account_ids`"},
		{newSession(stub, ownAccount), arnIn("", region), "not in `allowed_account_ids`"},
		{newSession(stub), arnIn(otherAccount, region), ""},
		{newSession(stub), arnIn(ownAccount, "us-west-2"), "in region us-west-2, but the provider's `region` is eu-west-1"},
		{newSession(stub), arnIn(table.EmulatorAccount, "ddblocal"), ""},
	} {
		_, err := c.session.ClientFor(t.Context(), c.tableName)
		if (err != nil) != (c.refusal != "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: got %v, want %q", c.tableName, err, c.refusal)
		}
	}
}

func TestReadersAreHeldToTheAllowedAccountsToo(t *testing.T) {
	_, _, err := newSession(stsstub.Start(t), ownAccount).OpenForReading(t.Context(), arnIn(otherAccount, region), "", 0)
	if err == nil || !strings.Contains(err.Error(), "`allowed_account_ids`") {
		t.Errorf("got %v", err)
	}
}

func TestCheckHome(t *testing.T) {
	stub := stsstub.Start(t)
	s := newSession(stub)
	here, abroad := table.Home{Account: ownAccount, Region: region}, table.Home{Account: otherAccount, Region: region}
	west := table.Home{Account: ownAccount, Region: "us-west-2"}
	for name, c := range map[string]struct {
		tableName string
		recorded  table.Home
		found     *table.Description
		moved     bool
	}{
		"nothing recorded":                 {"orders", table.Home{}, &table.Description{Home: here}, false},
		"found at home":                    {"orders", here, &table.Description{Home: here}, false},
		"found in another region":          {"orders", west, &table.Description{Home: here}, true},
		"found in another account":         {"orders", abroad, &table.Description{Home: here}, true},
		"missing at home":                  {"orders", here, nil, false},
		"missing in another region":        {"orders", west, nil, true},
		"missing in another account":       {"orders", abroad, nil, true},
		"missing in the account of an ARN": {arnIn(otherAccount, region), abroad, nil, false},
		"missing on an emulator":           {"orders", table.Home{Account: table.EmulatorAccount, Region: region}, nil, false},
	} {
		err := s.CheckHome(t.Context(), c.tableName, c.recorded, c.found)
		moved, isMoved := errors.AsType[*session.MovedError](err)
		if isMoved != c.moved || (err != nil) != c.moved {
			t.Errorf("%s: got %v", name, err)
		} else if isMoved && *moved != (session.MovedError{Table: "orders", Recorded: c.recorded, Actual: here}) {
			t.Errorf("%s: got %+v", name, *moved)
		}
	}
	if calls := stub.Calls(); len(calls) != 1 {
		t.Errorf("STS saw %v", calls)
	}

	stub.Refuse("AccessDenied")
	if err := newSession(stub).CheckHome(t.Context(), "orders", abroad, nil); err != nil {
		t.Errorf("a failure of STS gave %v", err)
	}
}

func TestPlannedTableIsFoundByNameOrByAnARNOfItsOwnAccount(t *testing.T) {
	stub := stsstub.Start(t)
	planned := session.PlannedTable{Creates: true, TTLAttribute: "ends"}
	expect := func(s *session.Session, tableName string, want session.PlannedTable) {
		t.Helper()
		if diff := cmp.Diff(want, s.PlannedTable(t.Context(), tableName)); diff != "" {
			t.Errorf("%s: %s", tableName, diff)
		}
	}
	s := newSession(stub)
	s.Tables.Record("orders", planned)
	expect(s, "orders", planned)
	expect(s, "others", session.PlannedTable{})
	expect(s, arnIn(ownAccount, region), planned)
	expect(s, arnIn(otherAccount, region), session.PlannedTable{})

	stub.Refuse("AccessDenied")
	s = newSession(stub)
	s.Tables.Record("orders", planned)
	expect(s, arnIn(ownAccount, region), session.PlannedTable{Unknown: true})

	found := &table.Description{Home: table.Home{Account: ownAccount}}
	s.Tables.RecordOutcome("orders", table.Outcome{Table: found})
	planned.Account = ownAccount
	expect(s, arnIn(ownAccount, region), planned)
	s.Tables.RecordOutcome("orders", table.Outcome{Table: found, Made: true})
	planned.Created = true
	expect(s, arnIn(ownAccount, region), planned)
}
