resource "dynamodb_table" "created" {
  name          = "format1-created"
  partition_key = { name = "id" }
}

resource "dynamodb_table" "imported" {
  name             = "format1-imported"
  partition_key    = { name = "id" }
  stream_view_type = "NEW_AND_OLD_IMAGES"
  kms_key_arn      = "arn:aws:kms:us-east-1:123456789012:key/aws-managed"
}
