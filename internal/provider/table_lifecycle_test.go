package provider_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/provider"
	"terraform-provider-dynamodb/internal/table"
)

const (
	tableAddress = "dynamodb_table.t"
	kmsKeyPrefix = "arn:aws:kms:us-east-1:123456789012:key/"

	fixedArguments = `
		partition_key = { name = "id" }
		sort_key      = { name = "at", type = "N" }
		local_secondary_indexes = {
			by_blob = { sort_key = { name = "blob", type = "B" }, projection_type = "KEYS_ONLY" }
		}`
	firstSettings = `
		max_read_request_units  = 100
		max_write_request_units = 200
		warm_throughput         = { read_units = 13000, write_units = 5000 }
		global_secondary_indexes = {
			by_mail = { partition_key = { name = "mail" }, projection_type = "INCLUDE", non_key_attributes = ["b", "a"], max_read_request_units = 10 }
			by_place = {
				partition_keys  = [{ name = "land" }, { name = "city" }]
				sort_keys       = [{ name = "at", type = "N" }]
				warm_throughput = { write_units = 6000 }
			}
		}
		ttl_attribute          = "ends"
		stream_view_type       = "NEW_IMAGE"
		point_in_time_recovery = true
		kms_key_arn            = "` + kmsKeyPrefix + `one"
		table_class            = "STANDARD_INFREQUENT_ACCESS"
		deletion_protection    = true
		tags                   = { env = "test", gone = "soon", team = "own" }`
	secondSettings = `
		read_capacity   = 3
		write_capacity  = 4
		warm_throughput = { read_units = 14000 }
		global_secondary_indexes = {
			by_mail  = { partition_key = { name = "mail" }, sort_key = { name = "id" } }
			by_place = { partition_keys = [{ name = "land" }, { name = "city" }], sort_key = { name = "at", type = "N" }, read_capacity = 5, write_capacity = 6 }
		}
		ttl_attribute          = "ends"
		stream_view_type       = "KEYS_ONLY"
		point_in_time_recovery = false
		kms_key_arn            = "` + kmsKeyPrefix + `two"
		table_class            = "STANDARD"
		deletion_protection    = false
		tags                   = { env = "live" }`
)

var (
	fixedFacts = []string{"key id:S/at:N", "local by_blob id:S/blob:B KEYS_ONLY"}
	firstFacts = slices.Concat(fixedFacts, []string{
		"max 100/200", "warm 13000/5000",
		"global by_mail mail:S INCLUDE+a+b max 10/0", "global by_place land:S,city:S/at:N ALL warm 12000/6000",
		"ttl ends", "stream NEW_IMAGE", "recovery", "kms " + kmsKeyPrefix + "one", "infrequent", "protected",
		"tag env=test", "tag gone=soon", "tag team=own", "tag cost=1",
	})
	secondFacts = slices.Concat(fixedFacts, []string{
		"capacity 3/4", "warm 14000/5000",
		"global by_mail mail:S/id:S ALL capacity 3/4", "global by_place land:S,city:S/at:N ALL capacity 5/6 warm 12000/6000",
		"ttl ends", "stream KEYS_ONLY", "kms " + kmsKeyPrefix + "two", "tag env=live", "tag team=all", "tag cost=1",
	})
)

// runSteps applies each step, expects an empty plan after it, and destroys at the end.
func (s *strictTable) runSteps(afterDestroy resource.TestCheckFunc, steps ...resource.TestStep) {
	s.t.Helper()
	testenv.UseTerraform(s.t)
	resource.UnitTest(s.t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"dynamodb": func() (tfprotov6.ProviderServer, error) {
				return providerserver.NewProtocol6WithError(provider.New("test")())()
			},
		},
		Steps: steps, CheckDestroy: afterDestroy,
	})
}

func (s *strictTable) hasFacts(want ...string) resource.TestCheckFunc {
	return func(*terraform.State) error { return s.layer.Compare(s.Name, want...) }
}

func planned(action plancheck.ResourceActionType) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(tableAddress, action)}}
}

// reportsItself compares the computed attributes with the table's description.
func (s *strictTable) reportsItself(state *terraform.State) error {
	described := s.Describe()
	return resource.ComposeTestCheckFunc(
		resource.TestCheckResourceAttr(tableAddress, "id", s.Name),
		resource.TestCheckResourceAttr(tableAddress, "arn", aws.ToString(described.TableArn)),
		resource.TestCheckResourceAttr(tableAddress, "table_id", aws.ToString(described.TableId)),
		resource.TestCheckResourceAttr(tableAddress, "stream_arn", aws.ToString(described.LatestStreamArn)),
	)(state)
}

// changeOutside resets the settings of before and applies those of want, behind Terraform's back.
func (s *strictTable) changeOutside(before, want table.Spec) {
	s.t.Helper()
	want.Name = s.Name
	s.layer.PassHours()
	api := testenv.Client(s.layer.URL)
	found, err := table.Describe(s.t.Context(), api, s.Name)
	if err == nil {
		_, err = table.Converge(s.t.Context(), api, found, before, want)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.layer.PassHours()
}

func TestEveryTableSettingArrivesChangesIsRepairedAndGoes(t *testing.T) {
	t.Parallel()
	s := newStrictTable(t)
	tagged := withDefaultTags(s.proxy.URL, `{ team = "all", cost = "1" }`)
	first := tagged + s.block("t", fixedArguments, firstSettings)
	s.runSteps(s.hasFacts(),
		resource.TestStep{Config: first, Check: resource.ComposeTestCheckFunc(s.hasFacts(firstFacts...), s.reportsItself)},
		resource.TestStep{Config: first, ResourceName: tableAddress, ImportState: true, ImportStateKind: resource.ImportBlockWithID},
		resource.TestStep{Config: first, ResourceName: tableAddress, ImportState: true, ImportStateKind: resource.ImportBlockWithResourceIdentity},
		resource.TestStep{
			PreConfig: func() {
				s.changeOutside(
					table.Spec{TTLAttribute: "ends", StreamViewType: "NEW_IMAGE", KMSKeyARN: "one", Global: map[string]table.Index{"by_mail": {}}, Tags: map[string]string{"cost": ""}},
					table.Spec{Max: table.Units{Read: 1}, Recovery: new(false), Protection: new(false), Tags: map[string]string{"env": "x", "theirs": "stays"}})
			},
			Config: first, ConfigPlanChecks: planned(plancheck.ResourceActionUpdate),
			Check: s.hasFacts(append([]string{"tag theirs=stays"}, firstFacts...)...),
		},
		resource.TestStep{
			Config: tagged + s.block("t", fixedArguments, secondSettings), ConfigPlanChecks: planned(plancheck.ResourceActionUpdate),
			Check: resource.ComposeTestCheckFunc(s.hasFacts(append([]string{"tag theirs=stays"}, secondFacts...)...), s.reportsItself),
		},
		resource.TestStep{
			PreConfig: s.layer.PassHours,
			Config:    testenv.ProviderBlock(s.proxy.URL) + s.block("t", fixedArguments), ConfigPlanChecks: planned(plancheck.ResourceActionUpdate),
			Check: resource.ComposeTestCheckFunc(
				s.hasFacts(append([]string{"tag theirs=stays", "warm 14000/5000"}, fixedFacts...)...),
				resource.TestCheckNoResourceAttr(tableAddress, "stream_arn")),
		})
}

func TestKeysLocalIndexesAndNameReplaceTheTable(t *testing.T) {
	t.Parallel()
	s := newStrictTable(t)
	block := testenv.ProviderBlock(s.proxy.URL)
	const sorted = idKey + "\nsort_key = { name = \"at\", type = \"N\" }"
	replaced := planned(plancheck.ResourceActionReplace)
	s.runSteps(s.hasFacts(),
		resource.TestStep{Config: block + s.block("t", idKey), Check: s.hasFacts("key id:S")},
		resource.TestStep{PreConfig: s.Drop, Config: block + s.block("t", idKey), ConfigPlanChecks: planned(plancheck.ResourceActionCreate)},
		resource.TestStep{Config: block + s.block("t", sorted), ConfigPlanChecks: replaced, Check: s.hasFacts("key id:S/at:N")},
		resource.TestStep{Config: block + s.block("t", fixedArguments), ConfigPlanChecks: replaced, Check: s.hasFacts(fixedFacts...)},
		resource.TestStep{Config: block + s.block("t", sorted), ConfigPlanChecks: replaced, Check: s.hasFacts("key id:S/at:N")},
		resource.TestStep{
			Config:           block + fmt.Sprintf("resource \"dynamodb_table\" \"t\" {\nname = \"%s-2\"\n%s\n}", s.Name, sorted),
			ConfigPlanChecks: replaced, Check: s.hasFacts(),
		})
}

func TestNoneUsesATableAsItIs(t *testing.T) {
	t.Parallel()
	s := newStrictTable(t)
	s.Create(keyedByID)
	tagged := withDefaultTags(s.proxy.URL, `{ team = "all" }`)
	s.runSteps(s.hasFacts("key id:S", "stream KEYS_ONLY", "tag team=all"),
		resource.TestStep{Config: tagged + s.block("t", onTable("none")), Check: s.hasFacts("key id:S")},
		resource.TestStep{Config: tagged + s.block("t", onTable("none"), `partition_key = { name = "sku" }`), ExpectError: regexp.MustCompile(`key is "id"`)},
		// Declaring the keys that the table has replaces nothing, and the default of delete_on_destroy stays off.
		resource.TestStep{Config: tagged + s.block("t", idKey, `stream_view_type = "KEYS_ONLY"`), ConfigPlanChecks: planned(plancheck.ResourceActionUpdate)},
		resource.TestStep{Config: tagged + s.block("t", onTable("none"), idKey), ConfigPlanChecks: planned(plancheck.ResourceActionUpdate)})
}
