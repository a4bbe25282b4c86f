# Reports when the items of a single-table design no longer have the agreed shape.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

locals {
  agreed = {
    PROFILE = { PK = "string", SK = "string", name = "string" }
    ORDER   = { PK = "string", SK = "string", total = "number" }
  }
}

check "shape" {
  data "dynamodb_table_schema" "shop" {
    table_name       = "shop"
    entity_attribute = "SK"
    entity_separator = "#"
  }

  assert {
    condition     = length(data.dynamodb_table_schema.shop.mixed) == 0
    error_message = "These paths have several types: ${join(", ", data.dynamodb_table_schema.shop.mixed)}."
  }

  assert {
    condition = alltrue([
      for name, entity in data.dynamodb_table_schema.shop.entities : entity.schema == tomap(lookup(local.agreed, name, {}))
    ])
    error_message = "The entities are not as agreed: ${jsonencode({ for name, entity in data.dynamodb_table_schema.shop.entities : name => entity.schema })}."
  }
}
