# Each row is a whole item. If a row leaves the files, its item is deleted.
resource "dynamodb_data_load" "products" {
  table_name = "products"
  files      = ["${path.module}/products/*.csv"]
  schema     = { price = "number", tags = "set(string)", details = "json" }

  show_values   = true
  max_deletions = 100
}

# Each row sets some attributes. Operators own `enabled` once it exists.
resource "dynamodb_data_load" "flags" {
  table_name     = "feature-flags"
  action_on_data = "upsert"
  initial_only   = ["enabled"]
  items = [
    { flag = "new-checkout", team = "payments", enabled = false },
    { flag = "gift-wrap", team = "fulfilment", enabled = true },
  ]
}
