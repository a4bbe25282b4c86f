# A preview environment from 5% of the customers in production, each with all of their orders.
# Personal data is masked in memory, so it reaches no state, plan, log or file.

terraform {
  required_providers {
    dynamodb = { source = "terraform.local/local/dynamodb" }
  }
}

variable "production_role_arn" {
  description = "A role that may describe and scan the table in the production account."
  type        = string
}

variable "pseudonym_key" {
  description = "A secret of 32 random characters. The same key always gives the same pseudonyms."
  type        = string
  sensitive   = true
  ephemeral   = true
}

variable "snapshot" {
  description = "Change this to copy the sample again."
  default     = "1"
}

provider "dynamodb" {
  pseudonym_key = var.pseudonym_key
}

resource "dynamodb_table" "preview" {
  name          = "shop-preview"
  partition_key = { name = "customer" }
  sort_key      = { name = "record" }
}

resource "dynamodb_data_load" "sample" {
  table_name = dynamodb_table.preview.name

  from_table = {
    name           = "shop"
    region         = "eu-west-1"
    role_arn       = var.production_role_arn
    sample_percent = 5
  }

  # Equal values get equal pseudonyms, so a customer's orders stay with the customer.
  derived_fields = {
    customer = "{pseudonym(customer)}"
    email    = "{pseudonym(email)}@example.com"
  }
  remove_fields = ["phone", "address.street"]

  triggers = { snapshot = var.snapshot }
}
