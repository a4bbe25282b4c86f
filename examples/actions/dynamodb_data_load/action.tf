# Run it with: terraform apply -invoke=action.dynamodb_data_load.history
action "dynamodb_data_load" "history" {
  config {
    table_name                 = "orders"
    files                      = ["${path.module}/export/**/*.json.gz"]
    max_write_units_per_second = 5000
  }
}
