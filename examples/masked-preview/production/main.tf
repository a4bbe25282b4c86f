# A stand-in for the production table, with made-up customers.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

resource "dynamodb_table" "shop" {
  name          = "shop"
  partition_key = { name = "customer" }
  sort_key      = { name = "record" }
}

resource "dynamodb_data_load" "shop" {
  table_name = dynamodb_table.shop.name

  # Without sensitive(), the plan would print all 200 items.
  items = sensitive(flatten([for i in range(100) : [
    jsonencode({ customer = "c-${i}", record = "ORDER#1", total = 12.5 }),
    jsonencode({
      customer = "c-${i}", record = "PROFILE", email = "customer${i}@mail.test", phone = "555-${i}"
      address  = { street = "${i} High Street", city = "Leeds" }
    }),
  ]]))
}
