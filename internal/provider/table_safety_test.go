package provider_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
)

const (
	lateKeep      = "still true in state"
	destroyAdvice = "terraform destroy -refresh=false -target=ADDRESS"
)

var adopt = onTable("create_if_not_exists")

func TestNoReplacementDropsATableThatTheConfigurationKeeps(t *testing.T) {
	t.Parallel()
	for name, cli := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newTableFixtureWith(t, cli)
			const triggered = "lifecycle { replace_triggered_by = [terraform_data.v] }"
			f.Write("v.tf", `resource "terraform_data" "v" { input = 1 }`)
			f.apply(idKey, adopt)
			f.putItem()

			f.configure(idKey, adopt, keep, createFirst)
			f.ApplyFails(replaceFlag).Expect(lateKeep, destroyAdvice)
			f.configure(idKey, adopt, keep, triggered)
			f.Write("v.tf", `resource "terraform_data" "v" { input = 2 }`)
			f.ApplyFails().Expect(lateKeep)
			f.configure(idKey, adopt, "delete_on_destroy = terraform_data.v.output == 1", triggered)
			f.ApplyFails().Expect(lateKeep)

			f.configure(idKey, adopt, keep)
			f.MustRun("taint", tableAddress)
			f.ApplyFails().Expect(lateKeep, "terraform untaint", destroyAdvice)
			// Without a refresh, the plan cannot see that this is a replacement.
			f.Apply("-refresh=false").Expect("was not deleted")
			f.table.Expect(keptItem)
			f.expectDeleteOnDestroy(false)

			// The note that spared the table has not stayed in state.
			f.apply(idKey, adopt, discard)
			if private := privateState(t, f.Workspace); private["plan"] != nil {
				t.Errorf("private state holds %s", private["plan"])
			}
			f.Destroy()
			f.table.expectFacts()
		})
	}
}

func TestATaintedResourceThatGoesToNoneKeepsItsTable(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey)
	f.putItem()
	f.MustRun("taint", tableAddress)
	f.apply(onTable("none")).Expect("was not deleted")
	f.table.Expect(keptItem)
}

func TestAnUnfinishedTableThatIsInUseIsKept(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.configure(idKey, keep, `ttl_attribute = "ends"`)
	f.table.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, "UpdateTimeToLive")})
	f.ApplyFails().Expect("tainted")
	f.table.proxy.Set(faultproxy.Faults{})
	f.putItem()
	f.ApplyFails().Expect("terraform untaint")
	f.MustRun("untaint", tableAddress)
	f.Apply()
	f.table.expectFacts("key id:S", "ttl ends")
	f.table.Expect(keptItem)
}

func TestTwoResourcesOfOneTable(t *testing.T) {
	t.Parallel()
	for name, cli := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newTableFixtureWith(t, cli)
			first, second, user := f.table.block("t", idKey, adopt), f.table.block("second", idKey, adopt), f.table.block("user", onTable("none"))
			f.Write("main.tf", first+second)
			f.ApplyFails().Expect("would both create")
			f.table.expectFacts()

			// One plan does not see the other under -target, so this gives a state with both.
			f.Apply("-target=" + tableAddress)
			f.Apply("-target=dynamodb_table.second")
			f.putItem()
			f.ExpectEmptyPlan()
			f.Write("main.tf", second)
			f.ApplyFails().Expect("which another one still names", destroyAdvice)
			f.Write("main.tf", first+f.table.block("second", idKey, adopt, discard))
			f.ApplyFails().Expect("would both drop")

			f.Write("main.tf", first+f.table.block("user", onTable("none"), keep))
			f.Apply()
			f.MustFail("destroy", "-auto-approve").Expect("which is destroyed with it")
			f.ApplyFails(replaceFlag).Expect("another says `delete_on_destroy = false`")
			f.table.Expect(keptItem)
			f.Write("main.tf", first+user)
			f.Apply()
			f.Apply(replaceFlag)
			f.table.Expect()
			f.ExpectEmptyPlan().Expect("re-created outside")
			f.Destroy()
			f.table.expectFacts()
		})
	}
}

func TestADestroyKnowsOfAWishToKeepThatAnUpdateApplied(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey)
	f.putItem()
	f.Write("user.tf", f.table.block("user", onTable("none")))
	f.Apply()
	f.Write("user.tf", f.table.block("user", onTable("none"), keep, idKey))
	f.Apply()
	f.MustFail("destroy", "-auto-approve").Expect("which is destroyed with it")
	f.table.Expect(keptItem)
}

func TestRenamingAResourceNeverLosesItsTableByAccident(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey, adopt)
	f.putItem()
	f.Write("main.tf", f.table.block("renamed", idKey, adopt))
	f.ApplyFails().Expect("`moved` block")
	f.Write("main.tf", f.table.block("renamed", idKey, adopt, keep)+"moved {\nfrom = dynamodb_table.t\nto = dynamodb_table.renamed\n}")
	f.Apply()
	f.apply(idKey, adopt, discard).Expect("1 added, 0 changed, 1 destroyed")
	f.table.Expect(keptItem)

	f.Write("main.tf", f.table.block("reset", idKey, onTable("drop_and_create")))
	f.Apply().Expect(dropWarning)
	f.table.Expect()
}

func TestATableIsNotDroppedWhileAResourceOfUnknownNameSaysToKeepItsOwn(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey)
	f.putItem()
	f.Write("main.tf", later(f.table.Name)+`
		resource "dynamodb_table" "renamed" {
			name              = terraform_data.later.output
			action_on_table   = "create_if_not_exists"
			partition_key     = { name = "id" }
			delete_on_destroy = false
		}`)
	f.ApplyFails().Expect("whose `name` is not known yet", "`moved`")
	f.table.Expect(keptItem)
}

func TestRenamingATableOntoAnotherIsAPlanErrorWhoseAdviceWorks(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey)
	f.putItem()
	other := testenv.CreateTable(t, f.table.Endpoint, keyedByID)
	other.Put(testenv.Item(t, keptItem))
	f.Write("main.tf", strings.Replace(f.table.block("t", idKey), f.table.Name, other.Name, 1))
	f.ApplyFails().Expect("bound to fail", "already exists", destroyAdvice)
	f.MustFail("destroy", "-auto-approve").Expect(destroyAdvice)
	f.table.Expect(keptItem)

	f.Destroy("-refresh=false", "-target="+tableAddress)
	f.table.expectFacts()
	other.Expect(keptItem)
}

var privatePattern = regexp.MustCompile(`"private": ?"([^"]+)"`)

// privateState returns that of the first resource, by key.
func privateState(t *testing.T, w *testenv.Workspace) (private map[string][]byte) {
	t.Helper()
	raw, err := base64.StdEncoding.DecodeString(privatePattern.FindStringSubmatch(w.Read("terraform.tfstate"))[1])
	if err == nil {
		err = json.Unmarshal(raw, &private)
	}
	if err != nil {
		t.Fatal(err)
	}
	return private
}

// useFirstStateFormat leaves the state as the first release wrote it: only the ARN says where
// the table is, and an index has none of the names that exist to be refused.
func useFirstStateFormat(t *testing.T, w *testenv.Workspace) {
	t.Helper()
	private := privateState(t, w)
	private["table"] = regexp.MustCompile(`,"home":{[^}]*}`).ReplaceAll(private["table"], nil)
	raw, err := json.Marshal(private)
	if err != nil {
		t.Fatal(err)
	}
	state := regexp.MustCompile(`"(hash_key|range_key|projection)": ?null,`).ReplaceAllString(w.Read("terraform.tfstate"), "")
	w.Write("terraform.tfstate", privatePattern.ReplaceAllString(state, fmt.Sprintf(`"private": %q`, base64.StdEncoding.EncodeToString(raw))))
}

func inRegion(endpoint, region string) string {
	return strings.Replace(testenv.ProviderBlock(endpoint), testenv.Region, region, 1)
}

func TestAProviderThatHasMovedTouchesNoTable(t *testing.T) {
	t.Parallel()
	endpoint := testenv.Moto(t)
	const otherRole = "{\nassume_role { role_arn = \"arn:aws:iam::222222222222:role/other\" }"
	for place, moved := range map[string]string{
		"region eu-west-3":     inRegion(endpoint, "eu-west-3"),
		"account 222222222222": strings.Replace(testenv.ProviderBlock(endpoint), "{", otherRole, 1),
	} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			s := &strictTable{Table: testenv.TableAt(t, endpoint, testenv.TableName(t))}
			w := testenv.Terraform(t, endpoint)
			w.Write("main.tf", s.block("t", idKey, adopt))
			w.Apply()
			s.Put(testenv.Item(t, keptItem))
			refused := func(args ...string) {
				t.Helper()
				w.MustFail(append(args, "-auto-approve")...).Expect("account 123456789012, region "+testenv.Region, place, "terraform state rm").ExpectNo(destroyAdvice)
			}
			w.Write("provider.tf", moved)
			refused("apply")
			w.MustFail("plan", "-destroy", "-refresh=false").Expect(place)

			// Now the new place gets a table of the same name.
			w.Apply("-state=other.tfstate")
			refused("apply", "-refresh-only")
			useFirstStateFormat(t, w)
			refused("destroy")
			w.MustRun("taint", tableAddress)
			refused("apply", "-refresh=false")

			w.MustRun("state", "rm", tableAddress)
			w.Apply()
			s.Expect(keptItem)
		})
	}
}

// The strict layer has the same tables, and the same ARNs, in every region.
func TestAnEmulatorsARNIsNoMoveAndARefreshLeavesPrivateStateAlone(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.Write("provider.tf", inRegion(f.table.proxy.URL, "eu-west-3"))
	f.apply(fixedArguments)
	f.ExpectEmptyPlan("-refresh-only")
	f.Write("provider.tf", inRegion(f.table.proxy.URL, "eu-west-2"))
	f.MustFail("plan").Expect("region eu-west-3", "region eu-west-2")
	useFirstStateFormat(t, f.Workspace)
	f.ExpectEmptyPlan("-refresh-only")

	f.apply(fixedArguments, `tags = { a = "1" }`)
	f.Write("provider.tf", inRegion(f.table.proxy.URL, "eu-west-3"))
	f.MustFail("plan").Expect("region eu-west-2", "region eu-west-3")
}

func TestPlanWarnsOfEachGlobalIndexThatItBuildsAgain(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	facts := f.withExistingSettings()
	indexes := func(byA, byB string) string {
		return fmt.Sprintf(`global_secondary_indexes = {
			by_a = { partition_key = { name = "a" }, %s }
			by_b = { partition_key = { name = "b" }, %s }
		}`, byA, byB)
	}
	const keysOnly = `projection_type = "KEYS_ONLY"`
	f.configure(idKey, adopt, indexes(keysOnly, ""))
	f.MustRun("plan").Expect(`rebuilds index "by_a"`).ExpectNo(`index "by_b"`)
	f.apply(idKey, adopt, indexes("", "")).ExpectNo("rebuild")
	f.table.expectFacts(append(facts, "global by_b b:S ALL capacity 1/2")...)

	f.Write("late.tf", `resource "terraform_data" "late" { input = "c" }`)
	f.configure(idKey, adopt, indexes(keysOnly, "sort_key = { name = terraform_data.late.output }"))
	f.MustRun("plan").Expect(`rebuilds index "by_a"`, `may rebuild index "by_b"`)
}
