resource "dynamodb_table" "fixture" {
  name            = "fixture"
  action_on_table = "create_if_not_exists"
  partition_key   = { name = "id" }
}

resource "dynamodb_data_load" "insert" {
  table_name  = dynamodb_table.fixture.name
  files       = ["rows.jsonl"]
  on_conflict = "skip"
  on_error    = "skip"
}

resource "dynamodb_data_load" "upsert" {
  table_name     = dynamodb_table.fixture.name
  action_on_data = "upsert"
  initial_only   = ["owned"]
  on_drift       = "ignore"
  items          = [{ id = "upserted", n = 4, owned = "first" }]
}

resource "dynamodb_data_load" "update" {
  table_name     = dynamodb_table.fixture.name
  action_on_data = "update"
  on_error       = "skip"
  items          = [{ id = "updated", n = 5 }, { id = "rejected", n = 6 }]
}
