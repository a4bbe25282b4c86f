# Feature flags. The file says which flags exist and what they mean; operators switch them.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

resource "dynamodb_table" "flags" {
  name            = "feature-flags"
  action_on_table = "create_if_not_exists"
  partition_key   = { name = "flag" }
}

resource "dynamodb_data_load" "flags" {
  table_name     = dynamodb_table.flags.name
  files          = ["${path.module}/flags.yaml"]
  action_on_data = "upsert"

  # The file gives only the first value of these. Other attributes that operators add are kept too.
  initial_only = ["enabled", "rollout_percent"]

  # The table serves traffic.
  max_write_units_per_second = 100

  # Flags retire one or two at a time. More than that is a mistake.
  max_deletions = 2
}
