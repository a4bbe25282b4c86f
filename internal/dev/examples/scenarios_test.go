package examples_test

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/item"
)

func applyExample(t *testing.T, endpoint, name string, env ...string) *testenv.Workspace {
	t.Helper()
	w := testenv.Terraform(t, endpoint).WithExample(name)
	w.Env = append(append(w.Env, "AWS_REGION="+testenv.Region), env...)
	w.Apply()
	w.ExpectEmptyPlan()
	return w
}

func TestThePreviewEnvironmentIsSeededFromItsWorkbookAndCanBeReset(t *testing.T) {
	t.Parallel()
	w := applyExample(t, testenv.Dynalite(t), "preview-environment")
	table := testenv.TableAt(t, testenv.Dynalite(t), "app-pr-1")
	table.Put(testenv.Item(t, `{"PK":"CUSTOMER#c-1","SK":"PROFILE","name":"changed by a tester"}`), testenv.Item(t, `{"PK":"a","SK":"b"}`))
	w.ExpectEmptyPlan()

	w.Apply("-var=reset=2")
	table.Expect(
		`{"PK":"CUSTOMER#c-1","SK":"ORDER#2026-03-14#1001","order":1001,"placed":"2026-03-14","status":"shipped","total":42.1}`,
		`{"PK":"CUSTOMER#c-1","SK":"ORDER#2026-04-02#1002","order":1002,"placed":"2026-04-02","status":"open","total":9.99}`,
		`{"PK":"CUSTOMER#c-1","SK":"PROFILE","name":"Test Bakery","postcode":"01067","newsletter":true}`,
		`{"PK":"CUSTOMER#c-2","SK":"ORDER#2026-04-05#1003","order":1003,"placed":"2026-04-05","status":"open","total":120}`,
		`{"PK":"CUSTOMER#c-2","SK":"PROFILE","name":"Test Garage","postcode":"20095","newsletter":false}`)
}

func TestReferenceDataKeepsWhatOperatorsSetAndLimitsDeletions(t *testing.T) {
	t.Parallel()
	w := applyExample(t, testenv.Dynalite(t), "reference-data")
	table := testenv.TableAt(t, testenv.Dynalite(t), "feature-flags")
	key := testenv.Item(t, `{"flag":"gift-wrap"}`)
	table.Put(table.Get(key).With("enabled", item.Bool(true)))

	w.Write("flags.yaml", strings.Replace(w.Read("flags.yaml"), "fulfilment", "warehouse", 1))
	w.Apply()
	if flag := table.Get(key); !flag.Get("enabled").IsTrue() || flag.Get("team").Text() != "warehouse" {
		t.Errorf("the flag is %s", flag.AppendDynamoDBJSON(nil))
	}

	w.Write("flags.yaml", "- flag: only-one")
	w.MustFail("plan").Expect("`max_deletions` is 2")
}

func TestThePipelineInsertsUpdatesAndDeletes(t *testing.T) {
	t.Parallel()
	applyExample(t, testenv.Dynalite(t), "pipeline")
	testenv.TableAt(t, testenv.Dynalite(t), "stores").Expect(`{"store_id":1,"city":"Leeds","staff":12}`, `{"store_id":2,"city":"Porto","staff":11}`)
}

func TestATableIsCopiedBetweenAccounts(t *testing.T) {
	t.Parallel()
	const rate = `{"country":"DE","rates":{"reduced":0.07,"standard":0.19}}`
	source := testenv.TableAt(t, testenv.Moto(t), "tax-rates")
	source.Create(item.KeySchema{Partition: item.KeyAttr{Name: "country", Kind: item.KindString}})
	source.Put(testenv.Item(t, rate))

	// moto keeps each account's tables apart, and 123456789012 is the one that needs no role.
	w := applyExample(t, testenv.Moto(t), "copy-between-accounts",
		"TF_VAR_production_role_arn=arn:aws:iam::123456789012:role/reader", "TF_VAR_staging_role_arn=arn:aws:iam::444455556666:role/seeder")
	w.Write("check.tf", `
		data "dynamodb_items" "copy" {
			provider   = dynamodb.staging
			table_name = "tax-rates"
		}
		output "copy" { value = jsonencode(one(data.dynamodb_items.copy.items)) }`)
	w.Apply()
	var copied string
	w.Output("copy", &copied)
	if copied != rate {
		t.Errorf("staging holds %s", copied)
	}
	w.Destroy()
	source.Expect(rate)
}
