package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

func TestBadTableArgumentsAreRefusedBeforeAnyCall(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	var config strings.Builder
	var refusals []string
	for refusal, lines := range map[string][]string{
		"`partition_key` is required":            {},
		`has "#"`:                                {idKey, `tags = { ticket = "#1" }`},
		"table has one key":                      {idKey, managedKey, `kms_key_arn = "` + kmsKeyPrefix + `one"`},
		"must be a region such as":               {idKey, `replicas = { Ireland = {} }`},
		`has no "Principal"`:                     {idKey, `resource_policy = jsonencode({ Statement = [{ Effect = "Allow" }] })`},
		"must be the ARN of a backup":            {idKey, `restore_from = { backup_arn = "nightly" }`},
		"a date, a time and a zone":              {idKey, `restore_from = { table_arn = "arn:aws:dynamodb:us-east-1:123456789012:table/live", time = "2031-03-14" }`},
		`"import_from_s3" cannot be specified`:   {idKey, `restore_from = {}`, `import_from_s3 = { bucket = "b", format = "ION" }`},
		"without s3://":                          {idKey, `import_from_s3 = { bucket = "s3://b", format = "ION" }`},
		`lacks the key "id"`:                     {idKey, `import_from_s3 = { bucket = "b", format = "CSV", csv_header = ["ID"] }`},
		"`triggers` empties the table":           {idKey, `triggers = { a = 1 }`},
		"takes no `ttl_attribute`":               {onTable("none"), `ttl_attribute = "ends"`},
		"takes no `tags`":                        {onTable("none"), `tags = { a = 1 }`},
		`got: "truncate"`:                        {idKey, onTable("truncate")},
		`got: "string"`:                          {`partition_key = { name = "id", type = "string" }`},
		`"write_capacity" must be specified`:     {idKey, "read_capacity = 1"},
		"are for on-demand tables":               {idKey, "read_capacity = 1", "write_capacity = 1", "max_read_request_units = 1"},
		"must be the ARN of a key":               {idKey, `kms_key_arn = "alias/main"`},
		`start with "aws:" are reserved`:         {idKey, `tags = { "aws:x" = 1 }`},
		"`type` S in one key and N in another":   {idKey, `global_secondary_indexes = { by_id = { partition_key = { name = "id", type = "N" } } }`},
		"the argument is `partition_key`":        {idKey, `global_secondary_indexes = { by_a = { hash_key = "a" } }`},
		"the argument is `sort_key`":             {idKey, `global_secondary_indexes = { by_a = { partition_key = { name = "a" }, range_key = "b" } }`},
		"the argument is `projection_type`":      {idKey, `local_secondary_indexes = { by_a = { sort_key = { name = "a" }, projection = "ALL" } }`},
		"one (and only one) of":                  {idKey, `global_secondary_indexes = { by_nothing = {} }`},
		"must be 3 to 255 letters":               {idKey, `global_secondary_indexes = { x = { partition_key = { name = "a" } } }`},
		"need `format = \"CSV\"`":                {idKey, `import_from_s3 = { bucket = "b", format = "ION", csv_header = ["id"] }`},
		"import cannot create local indexes":     {fixedArguments, `import_from_s3 = { bucket = "b", format = "ION" }`},
		"`projection_type = \"INCLUDE\"` go tog": {idKey, `global_secondary_indexes = { by_a = { partition_key = { name = "a" }, non_key_attributes = ["b"] } }`},
	} {
		config.WriteString(f.table.block(fmt.Sprint("t", len(refusals)), lines...))
		refusals = append(refusals, refusal)
	}
	f.Write("main.tf", config.String())
	f.MustFail("plan").Expect(refusals...)
	if calls := f.table.proxy.Calls(); len(calls) > 0 {
		t.Errorf("calls were sent: %v", calls)
	}
}

func TestTableArgumentsMayBeUnknownUntilApply(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	const late = "terraform_data.late.output"
	configure := func(tag string) {
		f.Write("late.tf", fmt.Sprintf(`resource "terraform_data" "late" {
			input = { name = "a", tag = %q, units = 2, stream = "KEYS_ONLY", off = false, none = {}, indexes = { by_a = { partition_key = { name = "a" } } } }
		}`, tag))
	}
	f.Write("provider.tf", withDefaultTags(f.table.proxy.URL, "{ team = "+late+".tag }"))
	configure("one")
	f.apply(idKey, "read_capacity = "+late+".units", "write_capacity = 1", "stream_view_type = "+late+".stream",
		"global_secondary_indexes = "+late+".indexes", "replicas = "+late+".none", "aws_managed_key = "+late+".off", "tags = { own = "+late+".tag, unset = null }")
	facts := []string{"key id:S", "capacity 2/1", "stream KEYS_ONLY", "global by_a a:S ALL capacity 2/1"}
	f.table.expectFacts(append(facts, "tag own=one", "tag team=one")...)

	f.putItem()
	configure("two")
	f.Apply()
	f.table.expectFacts(append(facts, "tag own=two", "tag team=two")...)
	f.table.Expect(keptItem)
	f.ExpectEmptyPlan()
}

func TestDropUnderAnUnknownEndpointWarnsWithoutLooking(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t).withExisting()
	f.Write("provider.tf", testenv.ProviderBlock("${terraform_data.late.output}")+fmt.Sprintf(`resource "terraform_data" "late" { input = %q }`, f.table.proxy.URL))
	f.configure(idKey, onTable("drop_and_create"))
	f.MustRun("plan", "-out="+testenv.PlanFile).Expect(dropWarning, "cannot be checked")
	if calls := f.table.proxy.Calls(); len(calls) > 0 {
		t.Errorf("calls were sent: %v", calls)
	}
	f.Apply(testenv.PlanFile)
	f.table.Expect()
}
