# A product catalogue, kept as one CSV file for each department.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

variable "endpoint" {
  description = "URL of a local emulator. Unset, the table is created on AWS."
  type        = string
  default     = null
}

provider "dynamodb" {
  region   = "eu-west-1"
  endpoint = var.endpoint
}

resource "dynamodb_table" "products" {
  name            = "products"
  action_on_table = "create_if_not_exists"
  partition_key   = { name = "sku", type = "S" }
}

resource "dynamodb_data_load" "products" {
  table_name = dynamodb_table.products.name
  files      = ["${path.module}/products/*.csv"]

  # Columns that are not named here stay text, so a barcode keeps its leading zero.
  schema = { price = "number", in_stock = "bool", tags = "set(string)", details = "json" }

  # A catalogue is no secret, so the plan may show old and new values.
  show_values = true
}

data "dynamodb_table_schema" "products" {
  table_name = dynamodb_table.products.name
  depends_on = [dynamodb_data_load.products]
}

output "schema" {
  description = "Each attribute's type, as inferred from the table."
  value       = data.dynamodb_table_schema.products.schema
}

output "items_written" {
  description = "How many items the last apply with work to do wrote."
  value       = dynamodb_data_load.products.statistics.written
}
