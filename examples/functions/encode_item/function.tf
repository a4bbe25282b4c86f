# {"price":{"N":"9.5"},"sku":{"S":"A-17"},"tags":{"SS":["new","sale"]}}
output "item" {
  value = provider::dynamodb::encode_item({
    sku   = "A-17"
    price = 9.50
    tags  = toset(["sale", "new"])
  })
}
