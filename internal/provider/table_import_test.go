package provider_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

// withExistingSettings creates the table outside Terraform, with settings.
func (f *tableFixture) withExistingSettings() (facts []string) {
	f.withExisting().table.changeOutside(table.Spec{}, table.Spec{
		Capacity:     table.Units{Read: 1, Write: 2},
		Global:       map[string]table.Index{"by_a": {Keys: indexOnA, Projection: "ALL"}},
		TTLAttribute: "ends", Recovery: new(true), Tags: map[string]string{"a": "1", "b": "2"},
	})
	return []string{"key id:S", "capacity 1/2", "global by_a a:S ALL capacity 1/2", "ttl ends", "recovery", "tag a=1", "tag b=2"}
}

var indexOnA = item.Index{Partition: []item.KeyAttr{{Name: "a", Kind: item.KindString}}}

func TestImportStripsNothingThatTheConfigurationLeavesOut(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	facts := f.withExistingSettings()
	declared := []string{idKey, onTable("drop_if_exists_and_create"), "triggers = { run = 1 }"}
	f.configure(append(declared, `tags = { a = "1" }`)...)
	f.MustFail("import", tableAddress, "no-such-table").Expect("non-existent")
	f.MustRun("import", tableAddress, f.table.Name)
	f.expectDeleteOnDestroy(true)
	f.Apply().Expect(`keeps the settings`, `TTL, index "by_a", point-in-time recovery, provisioned capacity, tag "b"`)
	f.table.expectFacts(facts...)
	f.table.Expect(keptItem)

	// From here on, what is declared is managed.
	f.apply(declared...).ExpectNo("keeps the settings")
	f.table.expectFacts(slices.DeleteFunc(facts, func(fact string) bool { return fact == "tag a=1" })...)
}

func TestImportOnDynalitePlansEmptyHoweverDefaultsAreSpelled(t *testing.T) {
	t.Parallel()
	existing := testenv.CreateTable(t, testenv.Dynalite(t), keyedByID)
	w := testenv.OpenTofu(t, existing.Endpoint)
	configure := func(lines ...string) {
		w.Write("main.tf", fmt.Sprintf("resource \"dynamodb_table\" \"t\" {\nname = %q\n%s\n}", existing.Name, strings.Join(append(lines, idKey), "\n")))
	}
	configure()
	w.MustRun("import", tableAddress, existing.Name)
	w.ExpectEmptyPlan()
	configure(onTable("create_if_not_exists"), `table_class = "STANDARD"`, "deletion_protection = false", "point_in_time_recovery = false", "tags = {}", "global_secondary_indexes = {}")
	w.ExpectEmptyPlan()
}

func TestMovedFromTheAWSProviderPlansEmptyAndStripsNothing(t *testing.T) {
	t.Parallel()
	for name, cli := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &strictTable{Table: testenv.TableAt(t, testenv.Moto(t), testenv.TableName(t))}
			w := cli(t, s.Endpoint).WithAWS()
			w.Write("main.tf", fmt.Sprintf(`resource "aws_dynamodb_table" "old" {
				name         = %q
				billing_mode = "PAY_PER_REQUEST"
				hash_key     = "id"
				tags         = { team = "all", env = "test" }
				timeouts { create = "5m" }
				server_side_encryption { enabled = true }
				dynamic "attribute" {
					for_each = ["id", "a"]
					content {
						name = attribute.value
						type = "S"
					}
				}
				global_secondary_index {
					name            = "by_a"
					hash_key        = "a"
					projection_type = "KEYS_ONLY"
				}
			}`, s.Name))
			w.Apply()
			s.Put(testenv.Item(t, keptItem))

			const moved = "moved {\nfrom = aws_dynamodb_table.old\nto = dynamodb_table.t\n}\n"
			w.Write("provider.tf", withDefaultTags(s.Endpoint, `{ team = "all" }`))
			w.Write("main.tf", moved+s.block("t", idKey, managedKey, `tags = { env = "test" }`, `timeouts { create = "5m" }`,
				`global_secondary_indexes = { by_a = { partition_key = { name = "a" }, projection_type = "KEYS_ONLY" } }`))
			w.Apply().Expect("has moved to dynamodb_table.t", "0 added, 0 changed, 0 destroyed")

			w.Write("main.tf", s.block("t", idKey))
			w.Apply().Expect(`keeps the settings`, `AWS-managed key, index "by_a", tag "env"`)
			s.Expect(keptItem)
			if len(s.Describe().GlobalSecondaryIndexes) != 1 {
				t.Error("the index is gone")
			}
			w.Destroy().Expect(dropWarning)
			if _, err := table.Describe(t.Context(), testenv.Client(s.Endpoint), s.Name); !errors.Is(err, table.ErrNotFound) {
				t.Errorf("after the destroy, describing the table gives %v", err)
			}
		})
	}
}

// withMovedState moves an aws_dynamodb_table that has these attributes, as JSON members, beside its name.
func (f *tableFixture) withMovedState(attributes string) {
	f.WithAWS()
	f.Write("terraform.tfstate", fmt.Sprintf(`{"version": 4, "serial": 1, "resources": [{
		"mode": "managed", "type": "aws_dynamodb_table", "name": "old", "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
		"instances": [{"schema_version": 1, "attributes": {"name": %q, %s}}]}]}`, f.table.Name, attributes))
	f.Write("moved.tf", "moved {\nfrom = aws_dynamodb_table.old\nto = dynamodb_table.t\n}\n")
}

func TestMoveRefusesATableOfTheSameNameInAnotherRegion(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t).withExisting()
	f.withMovedState(`"arn": "arn:aws:dynamodb:eu-west-1:123456789012:table/` + f.table.Name + `"`)
	f.configure(idKey)
	f.MustFail("plan").Expect("eu-west-1", "the same `region` and account")
}

func TestMoveCarriesReplicasThePolicyAndTheSourceOfARestore(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t).withExisting()
	f.table.changeOutside(table.Spec{}, globalSettings)
	const tables = "arn:aws:dynamodb:us-east-1:123456789012:table/"
	f.withMovedState(fmt.Sprintf(`"arn": %q, "restore_source_name": "live", "restore_date_time": "2031-03-14T09:00:00Z"`, tables+f.table.Name))
	f.configure(idKey, managedKey, policyArgument, oneReplica, `stream_view_type = "NEW_AND_OLD_IMAGES"`,
		`restore_from = { table_arn = "`+tables+`live", time = "2031-03-14T09:00:00Z" }`)
	f.Apply().Expect("0 added, 0 changed, 0 destroyed")
	f.table.expectFacts(globalFacts...)
}

func TestQueryListsTablesAndWritesAConfigurationThatImportsWithoutChange(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	facts := f.withExistingSettings()
	for _, other := range []string{"Other-a-", "Other-b-"} { // these fill the first page
		testenv.TableAt(t, f.table.Endpoint, other+f.table.Name).Create(keyedByID)
	}
	f.Write("tables.tfquery.hcl", fmt.Sprintf(`list "dynamodb_table" "ours" {
		provider = dynamodb
		config { name_prefix = %q }
	}`, f.table.Name))
	f.MustRun("query", "-generate-config-out=generated.tf").Expect(f.table.Name).ExpectNo("Other-")
	f.Apply().Expect("1 imported, 0 added, 0 changed, 0 destroyed")
	f.table.expectFacts(facts...)
}
