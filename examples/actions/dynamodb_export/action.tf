# terraform apply -invoke=action.dynamodb_export.products
action "dynamodb_export" "products" {
  config {
    table_name = "products"
    path       = "${path.module}/backup/products.jsonl.gz"
    overwrite  = true
  }
}

# Open orders for a tester, without what identifies the customer. It needs the provider's pseudonym_key.
action "dynamodb_export" "open_orders" {
  config {
    table_name     = "orders"
    path           = "s3://acme-seeds/orders.yaml"
    where          = "status == \"open\""
    derived_fields = { customer = "{pseudonym(customer)}" }
    remove_fields  = ["address.street"]
  }
}
