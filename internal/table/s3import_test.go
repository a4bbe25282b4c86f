package table_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/table"
)

var seeds = &table.S3Import{Bucket: "seeds", KeyPrefix: "v1/", Format: "DYNAMODB_JSON"}

func newImportFixture(t *testing.T) *fixture {
	t.Helper()
	f := newFixture(t)
	f.layer.FillBucket("seeds", "v1/rows", `{"Item":{"id":{"S":"kept"}}}`)
	return f
}

func TestImportFillsTheTableAndThenGivesItTheOtherSettings(t *testing.T) {
	t.Parallel()
	f := newImportFixture(t)
	f.fail(faultproxy.On(faultproxy.LostReply, "ImportTable").Times(1))
	_, err := table.Establish(t.Context(), f.api, table.Create, f.named(loaded), seeds)
	f.must(err)
	f.expectFacts(loadedFacts...)
	f.Expect(keptItem)
}

func TestFailedImportGivesTheServicesReason(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.layer.FillBucket("seeds", "v1/rows", `{"Item":{"id":{"S":"kept"}}}`, `{"Item":{"no":{"S":"key"}}}`)
	for bucket, reason := range map[string]string{"absent": "S3NoSuchBucket", "seeds": "1 items imported and 1 rejected. DynamoDB's reason: ItemValidationError"} {
		want := table.Spec{Name: f.Name + bucket, Keys: keyedByID}
		outcome, err := table.Establish(t.Context(), f.api, table.Create, want, &table.S3Import{Bucket: bucket, Format: "DYNAMODB_JSON"})
		expectError(t, err, reason)
		if outcome.Made != strings.Contains(reason, "imported") {
			t.Errorf("%s: got %+v", bucket, outcome)
		}
	}
}

func TestAnImportThatFindsNothingFails(t *testing.T) {
	t.Parallel()
	f := newImportFixture(t)
	outcome, err := table.Establish(t.Context(), f.api, table.Create, f.named(table.Spec{}), &table.S3Import{Bucket: "seeds", KeyPrefix: "vl/", Format: "ION"})
	expectError(t, err, "found no items", "`key_prefix`")
	if !outcome.Made {
		t.Errorf("the empty table is lost: %+v", outcome)
	}
}

func TestAnImportThatLosesTheRaceForItsNameDoesNotClaimTheWinnersTable(t *testing.T) {
	t.Parallel()
	for action, adopts := range map[table.Action]bool{table.Create: false, table.CreateIfNotExists: true} {
		f := newImportFixture(t)
		f.before(1, "ImportTable", func() {
			// The rival's import is accepted first, and has no table yet.
			ctx, leave := context.WithCancel(t.Context())
			rival := faultproxy.Serve(t, f.layer)
			rival.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
				if call.Operation != "DescribeImport" {
					return faultproxy.None
				}
				leave()
				return faultproxy.Stall
			}})
			_, _ = table.Establish(ctx, testenv.Client(rival.URL), table.Create, f.named(table.Spec{}), seeds)
			_, _ = table.Describe(t.Context(), f.api, f.Name) // This gives it a lead.
		})
		outcome, err := table.Establish(t.Context(), f.api, action, f.named(table.Spec{}), seeds)
		if outcome.Made || (outcome.Table != nil) != adopts || (err == nil) != adopts {
			t.Errorf("%s: got %+v and error %v", action, outcome, err)
		}
		f.Expect(keptItem)
	}
}

func TestAnImportThatIsInterruptedBeforeItsTableShowsIsKnownByItsID(t *testing.T) {
	t.Parallel()
	for _, operation := range []string{"ImportTable", "DescribeImport"} {
		f := newImportFixture(t)
		f.layer.Hold(f.Name)
		ctx, interrupt := context.WithCancel(t.Context())
		f.before(1, operation, interrupt)
		outcome, err := table.Establish(ctx, f.api, table.Create, f.named(table.Spec{}), seeds)
		if !errors.Is(err, context.Canceled) || !outcome.Made {
			t.Fatalf("during %s: got %+v and error %v", operation, outcome, err)
		}
		f.expectFacts()

		f.before(2, "DescribeTable", func() { f.layer.Release(f.Name) })
		found, err := table.DescribeImported(t.Context(), f.api, f.Name, outcome.Import)
		if err != nil || found.Identity != outcome.Table.Identity {
			t.Errorf("during %s: got %+v and error %v, want %s", operation, found, err, outcome.Table.Identity)
		}
	}
}
