# terraform apply -invoke=action.dynamodb_bulk_put.orders
action "dynamodb_bulk_put" "orders" {
  config {
    table_name   = "orders"
    source       = "s3://acme-exports/AWSDynamoDB/01700000000000-1a2b3c4d/data/"
    compression  = "GZIP"
    error_output = "s3://acme-exports/errors/orders/"
  }
}
