data "dynamodb_table_schema" "products" {
  table_name = "products"
}

# A CSV file takes the types of the table that it was exported from.
resource "dynamodb_data_load" "staging" {
  table_name = "products-staging"
  files      = ["${path.module}/products.csv"]
  schema     = data.dynamodb_table_schema.products.schema
}

output "paths_of_mixed_type" {
  value = data.dynamodb_table_schema.products.mixed
}

# A single-table design, with sort keys such as ORDER#17 and PROFILE.
data "dynamodb_table_schema" "shop" {
  table_name       = "shop"
  entity_attribute = "SK"
  entity_separator = "#"
}

output "order_json_schema" {
  value = data.dynamodb_table_schema.shop.entities["ORDER"].json_schema
}
