# A business's workbook in S3, filtered and tidied into a single-table design.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

variable "bucket" {
  description = "Bucket that holds seeds/catalog.xlsx."
  type        = string
}

locals {
  workbook = "s3://${var.bucket}/seeds/catalog.xlsx"
}

resource "dynamodb_table" "shop" {
  name          = "shop"
  partition_key = { name = "PK" }
  sort_key      = { name = "SK" }
}

resource "dynamodb_data_load" "categories" {
  table_name     = dynamodb_table.shop.name
  files          = [local.workbook]
  select         = "Categories"
  derived_fields = { PK = "CAT#{lower(trimspace(category))}", SK = "CATEGORY" }
  rename_fields  = { "Shop title" = "title" }
  remove_fields  = ["category"]
}

resource "dynamodb_data_load" "articles" {
  table_name = dynamodb_table.shop.name
  files      = [local.workbook]
  select     = "Articles"
  schema     = { price = "number", stock = "number" }

  where = "region == \"EU\" && stock > 0"
  derived_fields = {
    PK            = "CAT#{lower(trimspace(category))}"
    SK            = "ARTICLE#{format(\"%06d\", row[\"Article No\"])}"
    price_cents   = "{price * 100}"
    "shelf.stock" = "{(stock)}"
  }
  rename_fields = { Description = "name" }
  remove_fields = ["Article No", "category", "region", "price", "stock"]
}
