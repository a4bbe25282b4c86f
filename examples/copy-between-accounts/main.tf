# Keeps a small table in staging equal to the one in production. The items pass through
# state; for a large or a sensitive table, use `from_table`, as in examples/masked-preview.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

variable "production_role_arn" {
  description = "A role that may read the table in the production account."
  type        = string
}

variable "staging_role_arn" {
  description = "A role that may create and load the table in the staging account."
  type        = string
}

provider "dynamodb" {
  alias = "production"
  assume_role { role_arn = var.production_role_arn }
}

provider "dynamodb" {
  alias = "staging"
  assume_role { role_arn = var.staging_role_arn }

  # A mix-up of the two roles must not write to production.
  allowed_account_ids = ["444455556666"]
}

data "dynamodb_table_schema" "source" {
  provider   = dynamodb.production
  table_name = "tax-rates"
}

data "dynamodb_items" "source" {
  provider   = dynamodb.production
  table_name = "tax-rates"
}

resource "dynamodb_table" "copy" {
  provider        = dynamodb.staging
  name            = "tax-rates"
  action_on_table = "create_if_not_exists"
  partition_key   = data.dynamodb_table_schema.source.partition_key
  sort_key        = data.dynamodb_table_schema.source.sort_key

  global_secondary_indexes = data.dynamodb_table_schema.source.global_secondary_indexes
  local_secondary_indexes  = data.dynamodb_table_schema.source.local_secondary_indexes
}

resource "dynamodb_data_load" "copy" {
  provider    = dynamodb.staging
  table_name  = dynamodb_table.copy.name
  content     = data.dynamodb_items.source.dynamodb_json
  format      = "json"
  on_conflict = "overwrite"
}
