data "dynamodb_table_schema" "products" {
  table_name = "products"
}

# A CSV file takes the types of the table that it was exported from.
resource "dynamodb_data_load" "staging" {
  table_name = "products-staging"
  files      = ["${path.module}/products.csv"]
  schema     = data.dynamodb_table_schema.products.schema
}

output "attributes_of_mixed_type" {
  value = {
    for attribute in data.dynamodb_table_schema.products.attributes :
    attribute.path => attribute.type_counts if length(attribute.type_counts) > 1
  }
}
