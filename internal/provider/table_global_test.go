package provider_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/strict"
	"terraform-provider-dynamodb/internal/table"
)

const (
	readPolicy     = `{"Statement": [{"Effect": "Allow", "Principal": {"AWS": ["111122223333"]}, "Action": ["dynamodb:GetItem"], "Resource": "*"}]}`
	policyArgument = "resource_policy = jsonencode(" + readPolicy + ")"
	managedKey     = "aws_managed_key = true"
	oneReplica     = `replicas = { eu-west-1 = { point_in_time_recovery = true } }`
	replicaWarning = "deletes the replicas of table"
)

var (
	globalSettings = table.Spec{ManagedKey: new(true), Policy: readPolicy, Replicas: map[string]table.Replica{"eu-west-1": {Recovery: new(true)}}}
	globalFacts    = []string{
		"key id:S", "stream NEW_AND_OLD_IMAGES", "replica eu-west-1", "kms " + strict.ManagedKey(testenv.Region),
		`policy {"Statement":[{"Action":"dynamodb:GetItem","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111122223333:root"},"Resource":"*"}],"Version":"2008-10-17"}`,
	}
)

func (s *strictTable) expectReplica(want ...string) {
	s.t.Helper()
	if err := s.layer.Compare(strict.ReplicaName(s.Name, "eu-west-1"), want...); err != nil {
		s.t.Fatal(err)
	}
}

func TestAReplicaAPolicyAndTheManagedKeyArriveAreRepairedAndGo(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey)
	f.apply(idKey, managedKey, policyArgument, oneReplica)
	f.table.expectFacts(globalFacts...)
	f.table.expectReplica("key id:S", "recovery", "kms "+strict.ManagedKey("eu-west-1"))
	f.configure(idKey, managedKey, oneReplica, fmt.Sprintf("resource_policy = %q", strings.Replace(readPolicy, `"*"`, `["*"]`, 1)))
	f.ExpectEmptyPlan()

	f.table.changeOutside(globalSettings, table.Spec{KMSKeyARN: kmsKeyPrefix + "theirs"})
	f.Apply()
	f.table.expectFacts(globalFacts...)

	f.Write("main.tf", later("eu-west-1")+f.table.block("t", idKey, `replicas = { for region in [terraform_data.later.output] : region => {} }`))
	f.MustRun("plan").Expect("may delete the replicas of table")
	f.apply(idKey).Expect(replicaWarning)
	f.table.expectFacts("key id:S", "stream NEW_AND_OLD_IMAGES")
	f.table.expectReplica()
}

func TestAGlobalTableImportsWholeAndIsDroppedOnlyWithItsReplicasDeclared(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t).withExisting()
	f.table.changeOutside(table.Spec{}, globalSettings)
	f.configure(idKey, onTable("drop_and_create"))
	f.MustFail("plan").Expect("Cannot drop table", "does not declare, in eu-west-1")

	importFrom := func(region string) {
		f.Write("import.tf", fmt.Sprintf("import {\nto = %s\nidentity = { name = %q, account_id = \"123456789012\", region = %q }\n}", tableAddress, f.table.Name, region))
	}
	f.configure(idKey, managedKey, policyArgument, oneReplica, `stream_view_type = "NEW_AND_OLD_IMAGES"`)
	importFrom("eu-west-1")
	f.MustFail("plan").Expect("identity to import is in account 123456789012, region eu-west-1")
	importFrom(testenv.Region)
	f.Apply().Expect("1 imported, 0 added, 0 changed")
	if state := f.Read("terraform.tfstate"); !strings.Contains(state, `"region": "us-east-1"`) || !strings.Contains(state, `"account_id": "123456789012"`) {
		t.Errorf("the identity lacks the account or the region:\n%s", state)
	}

	f.configure(`partition_key = { name = "sku" }`)
	f.MustFail("plan").Expect("does not declare, in eu-west-1")
	f.table.expectFacts(globalFacts...)

	f.configure(idKey, oneReplica)
	f.Destroy().Expect(replicaWarning)
	f.table.expectFacts()
	f.table.expectReplica()
}

// testdata/format1-tables was saved before the provider knew replicas, policies and the
// AWS-managed key. It has a table that the provider created, and one that it imported.
func TestStateOfFormat1OpensForTablesWithSettingsThatItDidNotKnow(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	if err := os.CopyFS(f.Dir, os.DirFS("testdata/format1-tables")); err != nil {
		t.Fatal(err)
	}
	state := f.Read("terraform.tfstate")
	for _, name := range []string{"format1-created", "format1-imported"} {
		f.table.Table = testenv.TableAt(t, f.table.Endpoint, name)
		f.withExisting().table.changeOutside(table.Spec{}, globalSettings)
		state = strings.Replace(state, "ID-OF-"+name, *f.table.Describe().TableId, 1)
	}
	f.Write("terraform.tfstate", state)
	f.ExpectEmptyPlan().ExpectNo("Warning")
	f.ApplyFails("-destroy").Expect("does not declare, in eu-west-1")
	f.table.expectFacts(globalFacts...)
}
