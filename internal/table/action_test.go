package table_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

func TestEachActionMeetsAMissingAndAnExistingTable(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		action       table.Action
		exists       bool
		refusal      []string
		made, owning bool
	}{
		{action: table.Create, made: true, owning: true},
		{action: table.Create, exists: true, refusal: []string{"import", `"create_if_not_exists"`, `"none"`, `"drop_if_exists_and_create"`, `"drop_and_create"`}},
		{action: table.CreateIfNotExists, made: true, owning: true},
		{action: table.CreateIfNotExists, exists: true},
		{action: table.DropIfExistsAndCreate, made: true, owning: true},
		{action: table.DropIfExistsAndCreate, exists: true, made: true, owning: true},
		{action: table.DropAndCreate, refusal: []string{"does not exist", "drop_if_exists_and_create"}},
		{action: table.DropAndCreate, exists: true, made: true},
		{action: table.None, refusal: []string{"does not exist"}},
		{action: table.None, exists: true},
	} {
		t.Run(fmt.Sprintf("%s exists=%t", c.action, c.exists), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			if c.exists {
				f.existing(table.Spec{})
			}
			outcome, err := f.establish(c.action, table.Spec{})
			expectError(t, err, c.refusal...)
			if c.refusal == nil {
				f.must(err)
			}
			if outcome.Made != c.made || c.action.Owns(outcome.Made) != c.owning || (outcome.Table == nil) != (err != nil) {
				t.Errorf("got %+v, owning: %t", outcome, c.action.Owns(outcome.Made))
			}
			switch {
			case c.made:
				f.expectFacts(keyFact)
				f.Expect()
			case c.exists:
				f.Expect(keptItem)
			default:
				f.expectFacts()
			}
		})
	}
}

func TestAdoptionNeedsTheDeclaredKeysAndLocalIndexes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(table.Spec{})
	numeric := item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindNumber}}
	for _, action := range []table.Action{table.CreateIfNotExists, table.None} {
		_, err := f.establish(action, table.Spec{Keys: numeric})
		expectError(t, err, `key is "id" (S)`, `declare "id" (N)`)
	}
	_, err := f.establish(table.CreateIfNotExists, table.Spec{Local: map[string]table.Index{"by_x": indexOn("x")}, TTLAttribute: "ends"})
	expectError(t, err, `no local index "by_x"`)
	_, err = table.Establish(t.Context(), f.api, table.None, table.Spec{Name: f.Name}, nil)
	f.must(err)
	f.expectOnly("DescribeTable")
}

func TestAccessDeniedIsNeverReadAsMissing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.fail(faultproxy.On(faultproxy.AccessDenied, "DescribeTable"))
	for _, action := range []table.Action{table.CreateIfNotExists, table.DropIfExistsAndCreate} {
		_, err := f.establish(action, table.Spec{})
		expectError(t, err, "AccessDenied")
		if errors.Is(err, table.ErrNotFound) {
			t.Errorf("%s: %v counts as not found", action, err)
		}
	}
	expectError(t, f.drop("any"), "AccessDenied")
	f.expectOnly("DescribeTable")
}

func TestCreateOwnsItsTableWhenTheReplyIsLost(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.fail(faultproxy.On(faultproxy.LostReply, "CreateTable").Times(1))
	outcome, err := f.establish(table.Create, table.Spec{TTLAttribute: "ends"})
	f.must(err)
	if !outcome.Made {
		t.Error("the table counts as someone else's")
	}
	f.expectFacts(keyFact, "ttl ends")
}

func TestTableThatSomeoneElseCreatesFirstIsNotOurs(t *testing.T) {
	t.Parallel()
	for action, adopts := range map[table.Action]bool{table.Create: false, table.DropIfExistsAndCreate: false, table.CreateIfNotExists: true} {
		f := newFixture(t)
		rival := sync.OnceFunc(func() { f.Create(keyedByID) })
		f.fail(func(call faultproxy.Call) faultproxy.Fault {
			if call.Operation == "CreateTable" {
				rival()
			}
			return faultproxy.None
		})
		if outcome, err := f.establish(action, table.Spec{}); outcome.Made || (err == nil) != adopts {
			t.Errorf("%s: got %+v and error %v", action, outcome, err)
		}
		f.expectOnly("DescribeTable", "CreateTable")
	}
}

func TestCreateWaitsOutADeletionAndALaggingDescription(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(table.Spec{})
	_, err := f.api.DeleteTable(t.Context(), &dynamodb.DeleteTableInput{TableName: &f.Name})
	f.must(err)
	lag := faultproxy.On("ResourceNotFoundException", "DescribeTable").Times(2)
	f.fail(func(call faultproxy.Call) faultproxy.Fault {
		if len(f.proxy.Calls().Of("CreateTable")) == 0 {
			return faultproxy.None
		}
		return lag(call)
	})
	_, err = f.establish(table.Create, table.Spec{})
	f.must(err)
	f.expectFacts(keyFact)
}

func TestFailedCreateReportsAMadeTableButNoAdoptedOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.fail(faultproxy.On(faultproxy.AccessDenied, "UpdateTimeToLive"))
	want := table.Spec{TTLAttribute: "ends", Protection: new(true)}
	outcome, err := f.establish(table.CreateIfNotExists, want)
	expectError(t, err, "`ttl_attribute`", "AccessDenied")
	if !outcome.Made || outcome.Table == nil {
		t.Errorf("the new table is lost: %+v", outcome)
	}
	f.expectFacts(keyFact) // not protected, so that it can be replaced

	outcome, err = f.establish(table.CreateIfNotExists, want)
	expectError(t, err, "AccessDenied")
	if outcome.Table != nil {
		t.Errorf("the adopted table would be tainted: %+v", outcome)
	}
}

func TestInterruptedCreateReportsItsTable(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ctx, interrupt := context.WithCancelCause(t.Context())
	f.fail(func(call faultproxy.Call) faultproxy.Fault {
		if call.Operation == "DescribeTable" && f.layer.Facts(f.Name) != nil {
			interrupt(errors.New("time is up"))
		}
		return faultproxy.None
	})
	outcome, err := table.Establish(ctx, f.api, table.Create, f.named(table.Spec{}), nil)
	expectError(t, err, "stopped waiting for the table to be created", "time is up")
	if !outcome.Made {
		t.Errorf("the new table is lost: %+v", outcome)
	}
}

func TestDropSparesAProtectedTableAndANewerOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	found := f.existing(table.Spec{Protection: new(true)})
	if err := f.drop("an older identity"); !errors.Is(err, table.ErrReplaced) {
		t.Errorf("got %v, want ErrReplaced", err)
	}
	if err := f.drop(found.Identity); !errors.Is(err, table.ErrProtected) {
		t.Errorf("got %v, want ErrProtected", err)
	}
	_, err := f.establish(table.DropAndCreate, table.Spec{Protection: new(false)})
	expectError(t, err, "deletion protection")
	f.expectOnly("DescribeTable")
	f.Expect(keptItem)
}

func TestDropOutlastsABusyTableAndALostReply(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	found := f.existing(table.Spec{})
	_, err := f.api.UntagResource(t.Context(), &dynamodb.UntagResourceInput{ResourceArn: &found.ARN, TagKeys: []string{"any"}})
	f.must(err)
	f.fail(faultproxy.On(faultproxy.LostReply, "DeleteTable").Times(2))
	f.must(f.drop(found.Identity))
	f.expectFacts()
	f.must(f.drop(found.Identity))
}

func TestCreationTimeTellsTablesApartWhereThereIsNoID(t *testing.T) {
	t.Parallel()
	moto := testenv.CreateTable(t, testenv.Moto(t), keyedByID)
	api := testenv.Client(moto.Endpoint)
	first, err := table.Describe(t.Context(), api, moto.Name)
	if err != nil {
		t.Fatal(err)
	}
	moto.Drop()
	moto.Create(keyedByID)
	if err := table.Drop(t.Context(), api, table.Spec{Name: moto.Name}, first.Identity); !errors.Is(err, table.ErrReplaced) {
		t.Errorf("got %v, want ErrReplaced", err)
	}
}
