import {
  to       = dynamodb_table.orders
  identity = { name = "orders" }
}
