package provider_test

import (
	"fmt"
	"testing"
)

func TestBadProviderArgumentsAreRefusedAtValidation(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	role := func(arguments string) string {
		return "assume_role {\nrole_arn = \"arn:aws-cn:iam::111111111111:role/path/r\"\n" + arguments + "\n}\n"
	}
	web := func(arguments string) string { return "assume_role_with_web_identity {\n" + arguments + "\n}\n" }
	cases := map[string]string{
		web(`role_arn = "runner"`): "identity.role_arn` must be an ARN",
		web(`duration = "1m"`):     "identity.duration` must be from 15 minutes",
		web("web_identity_token = \"hunter2\"\nweb_identity_token_file = \"f\""): "conflicts with `web_identity_token_file`",
		web("") + "inherit_role_credentials = true":                              "`assume_role_with_web_identity` conflicts with",
		"inherit_role_credentials = true\nshared_config_files = [\"f\"]":         "`shared_config_files` conflicts with",
		`region = "eu west"`:                                                         "`region` must be a region",
		`endpoint = "ftp://localhost"`:                                               "`endpoint` must be a host name or",
		`sts_endpoint = "https://user:hunter2@localhost"`:                            "`sts_endpoint` must be a host name or",
		`allowed_account_ids = [012345678901]`:                                       "`allowed_account_ids` must be account ids of 12 digits",
		`access_key = "a"`:                                                           "`access_key` needs `secret_key` too",
		`secret_key = "hunter2"`:                                                     "`secret_key` needs `access_key` too",
		`token = "hunter2"`:                                                          "`token` needs `access_key` too",
		"inherit_role_credentials = true\nprofile = \"p\"":                           "`profile` conflicts with `inherit_role_credentials`",
		"inherit_role_credentials = true\naccess_key = \"a\"":                        "`access_key` conflicts with `inherit_role_credentials`",
		`assume_role { role_arn = "" }`:                                              "role_arn` must be an ARN",
		role(`duration = "14m59s"`):                                                  "[0].duration` must be from 15 minutes to 12 hours",
		role("") + role(`duration = "12h1s"`):                                        "[1].duration` must be from 15 minutes to 12 hours",
		role("") + role("") + role(`duration = 3600`):                                "[2].duration` must be from 15 minutes to 12 hours",
		role(`session_name = "two words"`):                                           "session_name` must be 2 to 64",
		role(`source_identity = "aws:me"`):                                           "source_identity` must be 2 to 64",
		role(`external_id = "x"`):                                                    "external_id` must be 2 to 1,224",
		role(`mfa_serial_number = "short"`):                                          "mfa_serial_number` must be the ARN or serial number",
		role(`mfa_token_code = 012345`):                                              "mfa_token_code` must be six digits",
		role(`mfa_token_code = "012345"`):                                            "mfa_token_code` needs `mfa_serial_number` too",
		role(`policy = "[]"`):                                                        "policy` must be one JSON object",
		role(`policy = jsonencode({ Sid = "\u0100" })`):                              "beyond U+00FF",
		role(`policy = jsonencode({ Sid = format("%2039s", "") })`):                  "take 2049 characters together",
		role(`policy_arns = ["ReadOnlyAccess"]`):                                     "policy_arns` must be ARNs",
		role(`policy_arns = [for i in range(11) : "arn:aws:iam::aws:policy/p${i}"]`): "has 11 policies",
		role(`tags = { for i in range(51) : i => "" }`):                              "has 51 tags",
		role(`tags = { "a&b" = "" }`):                                                "tags` must be keyed by 1 to 128",
		role(`tags = { a = format("%257s", "") }`):                                   "tags` must be values of up to 256",
		role(`tags = { team = "", Team = "" }`):                                      `has key "team" twice`,
		role(`transitive_tag_keys = ["team"]`):                                       `names "team", which is not in`,
		role("tags = { a = \"\" }\ntransitive_tag_keys = [\"a\"]") + role(`tags = { A = "" }`): `cannot set "A"`,
	}
	block := func(alias, arguments string) string {
		return fmt.Sprintf("provider \"dynamodb\" {\nalias = %q\n%s\n}\ndata \"dynamodb_items\" %[1]q {\nprovider = dynamodb.%[1]s\nTABLE\n}\n", alias, arguments)
	}
	var config string
	var messages []string
	for arguments, message := range cases {
		config, messages = config+block(fmt.Sprint("p", len(messages)), arguments), append(messages, message)
	}
	s.configure(config)
	s.MustFail("validate").Expect(messages...).ExpectNo("hunter2", `"012345"`)

	s.configure(`variable "unknown" { type = string }` + "\n" + block("valid",
		"profile = \"\"\ninherit_role_credentials = true\nendpoint = \"\"\nsts_endpoint = \"sts.amazonaws.com\"\n"+
			role("duration = \"12h\"\ntags = { \"é 1\" = var.unknown }\ntransitive_tag_keys = [\"é 1\", var.unknown]")+
			role("duration = \"15m\"\nmfa_serial_number = var.unknown\nmfa_token_code = \"000000\"")))
	s.MustRun("validate")
}
