package table_test

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/table"
)

// withSource creates another table, with one item and a backup, and returns the ARNs of both.
func (f *fixture) withSource(settings table.Spec) (tableARN, backupARN string) {
	f.t.Helper()
	source := *f
	source.Table = testenv.TableAt(f.t, f.Endpoint, f.Name+"-source")
	found := source.existing(settings)
	backup, err := f.api.CreateBackup(f.t.Context(), &dynamodb.CreateBackupInput{TableName: &source.Name, BackupName: new("nightly")})
	f.must(err)
	return found.ARN, *backup.BackupDetails.BackupArn
}

func TestARestoredTableHasTheSourcesItemsAndTheDeclaredSettings(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source, backup := f.withSource(table.Spec{
		Capacity: table.Units{Read: 900, Write: 900}, Global: map[string]table.Index{"by_a": indexOn("a")},
		KMSKeyARN: kmsKey, Recovery: new(true), Tags: map[string]string{"env": "live"},
	})
	inherited := []string{keyFact, "global by_a a:S ALL", "kms " + kmsKey}
	for _, c := range []struct {
		from  table.Restore
		want  table.Spec
		fault faultproxy.Fault
		facts []string
	}{
		{table.Restore{BackupARN: backup}, loaded, faultproxy.LostReply, loadedFacts},
		{table.Restore{BackupARN: backup}, table.Spec{}, "BackupInUseException", inherited},
		{table.Restore{TableARN: source, Time: new(time.Now())}, table.Spec{}, faultproxy.None, inherited},
		{
			table.Restore{TableARN: strings.Replace(source, "us-east-1", ireland, 1)},
			table.Spec{Capacity: table.Units{Read: 1, Write: 2}},
			faultproxy.None, []string{keyFact, "capacity 1/2", "global by_a a:S ALL capacity 1/2"},
		},
	} {
		f.fail(faultproxy.On(c.fault, "RestoreTableFromBackup").Times(1))
		outcome, err := table.Establish(t.Context(), f.api, table.DropIfExistsAndCreate, f.named(c.want), &c.from)
		if err != nil || !outcome.Made || outcome.Ignored != nil {
			t.Fatalf("from %+v: got %+v and error %v", c.from, outcome, err)
		}
		f.expectFacts(c.facts...)
		f.Expect(keptItem)
		f.must(f.converge(table.Spec{}, table.Spec{Protection: new(false)}))
		f.must(f.drop(outcome.Table.Identity))
	}
}

func TestNothingIsDroppedForARestoreThatIsBoundToFail(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source, backup := f.withSource(table.Spec{})
	own := f.existing(table.Spec{Recovery: new(true)}).ARN
	for refusal, c := range map[string]struct {
		from table.Restore
		want table.Spec
	}{
		"would be dropped first":    {from: table.Restore{TableARN: own}},
		"no point-in-time recovery": {from: table.Restore{TableARN: source}},
		"does not exist":            {from: table.Restore{TableARN: source + "-typo"}},
		"BackupNotFound":            {from: table.Restore{BackupARN: backup + "0"}},
		`declare "sku"`:             {table.Restore{BackupARN: backup}, table.Spec{Keys: keyedBySKU}},
		`no local index "by_x"`:     {table.Restore{TableARN: source}, table.Spec{Local: map[string]table.Index{"by_x": indexOn("x")}}},
	} {
		_, err := table.Establish(t.Context(), f.api, table.DropAndCreate, f.named(c.want), &c.from)
		expectError(t, err, "`restore_from`", refusal)
	}
	f.Expect(keptItem)

	_, err := table.Establish(t.Context(), f.api, table.Create, table.Spec{Name: f.Name + "-copy", Keys: keyedByID}, &table.Restore{TableARN: source})
	expectError(t, err, "PointInTimeRecoveryUnavailable")
	early := table.Restore{TableARN: own, Time: new(time.Now().Add(-time.Hour))}
	expectError(t, early.CheckBeforeDrop(t.Context(), f.api, "another", f.named(table.Spec{})), "`time` in `restore_from` must be from")
}

func TestARestoreNeedsNoRightToDescribeItsSource(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, backup := f.withSource(table.Spec{})
	f.fail(faultproxy.On(faultproxy.AccessDenied, "DescribeBackup"))
	outcome, err := table.Establish(t.Context(), f.api, table.Create, f.named(table.Spec{Keys: keyedBySKU}), &table.Restore{BackupARN: backup})
	expectError(t, err, `declare "sku"`)
	if !outcome.Made {
		t.Errorf("the restored table is lost: %+v", outcome)
	}
}
