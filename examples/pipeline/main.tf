# Insert a base data set, update some of it, and delete the rest, in that order.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

resource "dynamodb_table" "stores" {
  name          = "stores"
  partition_key = { name = "store_id", type = "N" }
}

resource "dynamodb_data_load" "opened" {
  table_name = dynamodb_table.stores.name
  files      = ["${path.module}/data/opened.csv"]
  schema     = { staff = "number" }

  # The later loads change these items. Repairing that would undo them.
  on_drift = "ignore"
}

resource "dynamodb_data_load" "restaffed" {
  table_name     = dynamodb_table.stores.name
  action_on_data = "update"
  files          = ["${path.module}/data/restaffed.csv"]
  schema         = { staff = "number" }
  depends_on     = [dynamodb_data_load.opened]
}

resource "dynamodb_data_load" "closed" {
  table_name     = dynamodb_table.stores.name
  action_on_data = "delete"
  files          = ["${path.module}/data/closed.csv"]
  depends_on     = [dynamodb_data_load.restaffed]
}
