package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"terraform-provider-dynamodb/internal/dev/testenv/sandbox"
	"terraform-provider-dynamodb/internal/dev/tools"
	"terraform-provider-dynamodb/internal/table"
)

const configuration = `
provider "dynamodb" {
  allowed_account_ids = [%q]
}

resource "dynamodb_table" "t" {
  name                     = %q
  partition_key            = { name = "id" }
  global_secondary_indexes = { by_size = { partition_key = { name = "size", type = "N" } } }
  ttl_attribute            = "ends"
  tags                     = { purpose = "acceptance" }
}

resource "dynamodb_data_load" "t" {
  table_name = dynamodb_table.t.name
  items      = [for i in range(60) : { id = "row-${i}", size = i / 8, nested = { list = [true, "é"] } }]
}
`

func terraformLifecycle(t *trial) {
	scratch, err := os.MkdirTemp("", "dynamodb-acceptance-")
	t.must(err)
	defer os.RemoveAll(scratch)
	mirror := filepath.Join(scratch, "mirror")
	t.must(sandbox.BuildProvider(t.ctx, mirror))
	box, err := sandbox.New(t.ctx, tools.Terraform, scratch, t.endpoint, mirror)
	t.must(err)
	t.must(box.Write("main.tf", sandbox.RequiredProviders+fmt.Sprintf(configuration, t.id, t.name)))

	// The sandbox has none of the user's settings, so it gets the credentials that were checked.
	credentials, err := t.api.Options().Credentials.Retrieve(t.ctx)
	t.must(err)
	box.Env = append(box.Env, "AWS_REGION="+t.api.Options().Region, "AWS_ACCESS_KEY_ID="+credentials.AccessKeyID,
		"AWS_SECRET_ACCESS_KEY="+credentials.SecretAccessKey, "AWS_SESSION_TOKEN="+credentials.SessionToken)
	terraform := func(args ...string) {
		printed, err := box.Command(t.ctx, append(args, "-no-color")...).CombinedOutput()
		t.expect(err == nil, "terraform %s: %v\n%s", args[0], err, printed)
	}

	terraform("init")
	terraform("apply", "-auto-approve")
	count := t.countItems(t.name)
	t.expect(count == 60, "the table has %d items, want 60", count)
	terraform("plan", "-detailed-exitcode")
	terraform("destroy", "-auto-approve")
	_, err = table.Describe(t.ctx, t.api, t.name)
	t.expect(errors.Is(err, table.ErrNotFound), "describing the destroyed table: got error %v, want no table", err)
}
