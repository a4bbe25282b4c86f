# { price = 9.5, sku = "A-17" }
output "product" {
  value = provider::dynamodb::decode_item(<<-JSON
    {"sku": {"S": "A-17"}, "price": {"N": "9.50"}}
  JSON
  )
}
