# terraform apply -invoke=action.dynamodb_export.products
action "dynamodb_export" "products" {
  config {
    table_name = "products"
    path       = "${path.module}/backup/products.jsonl.gz"
    overwrite  = true
  }
}
