# Brings the items of a table that was filled by hand under version control.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

locals {
  table = "settings"
  file  = "${path.module}/settings.yaml"
}

action "dynamodb_export" "settings" {
  config {
    table_name = local.table
    path       = local.file
  }
}

resource "dynamodb_data_load" "settings" {
  table_name = local.table
  files      = [local.file]
}
