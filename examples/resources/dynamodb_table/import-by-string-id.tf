import {
  to = dynamodb_table.products
  id = "products"
}
