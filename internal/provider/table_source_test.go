package provider_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
)

func TestRestoreFillsANewTableOnBareMotoAndIsUsedOnlyThen(t *testing.T) {
	t.Parallel()
	source := testenv.CreateTable(t, testenv.Moto(t), keyedByID)
	source.Put(testenv.Item(t, keptItem))
	backup, err := testenv.Client(source.Endpoint).CreateBackup(t.Context(), &dynamodb.CreateBackupInput{TableName: &source.Name, BackupName: new("nightly")})
	if err != nil {
		t.Fatal(err)
	}
	source.Put(testenv.Item(t, `{"id":"later"}`))
	fromBackup := fmt.Sprintf("restore_from = { backup_arn = %q }", *backup.BackupDetails.BackupArn)
	fromTable := fmt.Sprintf("restore_from = { table_arn = %q }", *source.Describe().TableArn)

	s := &strictTable{Table: testenv.TableAt(t, source.Endpoint, testenv.TableName(t))}
	f := &tableFixture{Workspace: testenv.Terraform(t, source.Endpoint), t: t, table: s}
	f.apply(idKey, fromTable, policyArgument, `tags = { env = "preview" }`)
	s.Expect(keptItem, `{"id":"later"}`)
	f.ExpectEmptyPlan()
	f.MustFail("plan", "-replace="+tableAddress).Expect("has no point-in-time recovery")

	f.apply(idKey, fromBackup)
	s.Expect(keptItem, `{"id":"later"}`)
	f.Apply("-replace=" + tableAddress)
	s.Expect(keptItem)
}

func TestAnInterruptedImportIsInStateBeforeItsTableShows(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.table.layer.FillBucket("seeds", "rows", `{"Item":{"id":{"S":"kept"}}}`)
	f.table.layer.Hold(f.table.Name)
	f.table.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.Stall, "DescribeImport")})
	f.configure(idKey, `import_from_s3 = { bucket = "seeds", format = "DYNAMODB_JSON" }`)
	apply := f.Start("apply", "-auto-approve")
	f.table.proxy.AwaitHeld(t)
	apply.Interrupt()
	apply.Wait().Expect("in state as tainted")
	f.table.expectFacts()

	f.table.proxy.Set(faultproxy.Faults{})
	f.table.layer.Release(f.table.Name)
	f.Destroy().Expect("1 destroyed")
	if len(f.table.proxy.Calls().Of("DeleteTable")) == 0 {
		t.Error("the table was taken for gone")
	}
	f.table.expectFacts()
}

func TestAReplacementThatAWSWouldRefuseFailsThePlan(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey)
	f.putItem()
	const newKey = `partition_key = { name = "sku" }`
	f.configure(newKey, `kms_key_arn = "arn:aws:kms:eu-west-1:123456789012:key/far"`)
	f.ApplyFails().Expect("must be one in us-east-1")

	f.Write("provider.tf", withDefaultTags(f.table.proxy.URL, `{ ticket = "#1" }`)+`resource "terraform_data" "late" { input = "x" }`)
	f.configure(newKey, `tags = { late = terraform_data.late.output }`)
	f.ApplyFails().Expect(`"ticket" has "#"`)
	f.table.Expect(keptItem)
}
