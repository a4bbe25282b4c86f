# Describes a table in the Glue Data Catalog, for Athena's DynamoDB connector.

terraform {
  required_providers {
    aws      = { source = "hashicorp/aws" }
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

data "dynamodb_table_schema" "orders" {
  table_name = "Orders"
}

resource "aws_glue_catalog_database" "shop" {
  name         = "shop"
  location_uri = "dynamo-db-flag" # The connector looks only in databases with this mark.
}

resource "aws_glue_catalog_table" "orders" {
  database_name = aws_glue_catalog_database.shop.name
  name          = "orders"

  parameters = {
    classification = "dynamodb"
    sourceTable    = data.dynamodb_table_schema.orders.table_name
    columnMapping  = join(",", [for column, attribute in data.dynamodb_table_schema.orders.glue_column_mapping : "${column}=${attribute}"])
  }

  storage_descriptor {
    dynamic "columns" {
      for_each = data.dynamodb_table_schema.orders.glue_columns
      content {
        name = columns.value.name
        type = columns.value.type
      }
    }
  }
}
