# A single-table preview environment, seeded from a workbook with one sheet for each entity.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

variable "environment" {
  description = "Name of the preview, such as a pull request's number."
  type        = string
  default     = "pr-1"
}

variable "reset" {
  description = "Change this to drop the table and start again from the workbook."
  type        = string
  default     = "1"
}

resource "dynamodb_table" "app" {
  name            = "app-${var.environment}"
  action_on_table = "drop_if_exists_and_create"
  triggers        = { reset = var.reset }

  partition_key = { name = "PK" }
  sort_key      = { name = "SK" }
  global_secondary_indexes = {
    by_status = { partition_key = { name = "status" }, sort_key = { name = "SK" } }
  }
}

locals {
  keys_by_sheet = {
    customers = { PK = "CUSTOMER#{customer}", SK = "PROFILE" }
    orders    = { PK = "CUSTOMER#{customer}", SK = "ORDER#{placed}#{order}" }
  }
}

resource "dynamodb_data_load" "sheet" {
  for_each = local.keys_by_sheet

  table_name     = dynamodb_table.app.name
  files          = ["${path.module}/seed.xlsx"]
  select         = each.key
  derived_fields = each.value
  remove_fields  = ["customer"]

  # Testers change the data as they go.
  on_drift = "ignore"
}
