# An on-demand table.
resource "dynamodb_table" "products" {
  name          = "products"
  partition_key = { name = "sku" }
}

# A shared table: created if it is missing, and otherwise adopted. Indexes, tags
# and settings that are not declared here stay as they are.
resource "dynamodb_table" "orders" {
  name            = "orders"
  action_on_table = "create_if_not_exists"
  partition_key   = { name = "customer" }
  sort_key        = { name = "placed_at", type = "N" }

  global_secondary_indexes = {
    by_status = {
      partition_key   = { name = "status" }
      sort_key        = { name = "placed_at", type = "N" }
      projection_type = "KEYS_ONLY"
    }
  }

  ttl_attribute          = "expires_at"
  point_in_time_recovery = true
  deletion_protection    = true
  tags                   = { team = "checkout" }
}

# A table for tests, emptied whenever the fixtures' version changes.
resource "dynamodb_table" "fixtures" {
  name            = "fixtures"
  action_on_table = "drop_if_exists_and_create"
  partition_key   = { name = "id" }
  triggers        = { version = "3" }
}
