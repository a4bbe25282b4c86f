data "dynamodb_items" "tenants" {
  table_name = "tenants"
  schema = {
    id      = "string"
    seats   = "number"
    regions = "set(string)"
    billing = "object({ plan = string, trial = bool })"
  }

  lifecycle {
    postcondition {
      condition     = length(self.failed_casts) == 0
      error_message = "Some values do not fit the schema: ${jsonencode(self.failed_casts)}"
    }
  }
}

output "seats" {
  value = { for tenant in data.dynamodb_items.tenants.items : tenant.id => tenant.seats }
}

# An exact copy of a small table, attributes outside the schema included.
resource "dynamodb_data_load" "copy" {
  table_name = "tenants-staging"
  format     = "json"
  content    = data.dynamodb_items.tenants.dynamodb_json
}
