# Credentials come from the environment or a profile, as for the AWS CLI.
provider "dynamodb" {
  region              = "eu-west-1"
  allowed_account_ids = ["111122223333"]

  assume_role {
    role_arn = "arn:aws:iam::111122223333:role/seeder"
  }

  default_tags {
    tags = { team = "catalogue" }
  }
}

# An emulator takes any keys.
provider "dynamodb" {
  alias      = "local"
  region     = "eu-west-1"
  endpoint   = "http://localhost:8000"
  access_key = "local"
  secret_key = "local"
}
