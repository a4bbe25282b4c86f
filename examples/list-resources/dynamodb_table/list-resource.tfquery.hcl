# terraform query -generate-config-out=tables.tf
list "dynamodb_table" "preview" {
  provider = dynamodb

  config {
    name_prefix = "preview-"
  }
}
