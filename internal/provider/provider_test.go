package provider_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/stsstub"
)

// signInTest is a workspace whose providers reach DynamoDB through the stub's guard.
type signInTest struct {
	*testenv.Workspace
	stub  *stsstub.Stub
	table *testenv.Table
	fill  *strings.Replacer
}

func newSignInTest(t *testing.T) signInTest {
	t.Helper()
	stub, table := stsstub.Start(t), tableHolding(t)
	endpoint := stub.Guard(table.Endpoint)
	w := testenv.Terraform(t, table.Endpoint)
	w.Remove("provider.tf")
	return signInTest{w, stub, table, strings.NewReplacer(
		"ENDPOINTS", fmt.Sprintf("endpoint = %q\nsts_endpoint = %q", endpoint, stub.URL),
		"TABLE", fmt.Sprintf("table_name = %q", table.Name),
	)}
}

// configure replaces ENDPOINTS and TABLE with those arguments.
func (s signInTest) configure(text string) { s.Write("main.tf", s.fill.Replace(text)) }

// traceToFolder logs everything beside the state, where expectNoSecrets looks.
func (s signInTest) traceToFolder() {
	s.Env = append(s.Env, "TF_LOG=trace", "TF_LOG_PATH="+filepath.Join(s.Dir, "trace.log"))
}

func (s signInTest) expectNoSecrets(t *testing.T, output string, secrets ...string) {
	t.Helper()
	for place, text := range map[string]string{"output": output, "state": s.Read("terraform.tfstate"), "log": s.Read("trace.log")} {
		for _, secret := range append(secrets, stsstub.KeyPrefix, stsstub.SecretPrefix, stsstub.TokenPrefix, testenv.SecretKey) {
			if strings.Contains(text, secret) {
				t.Errorf("the %s holds %s", place, secret)
			}
		}
	}
}

func TestEveryRoleArgumentArrivesAndNoCredentialLeaks(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	s.configure(`
		provider "dynamodb" {
		  ENDPOINTS
		  region              = "eu-west-1"
		  sts_region          = "eu-west-2"
		  access_key          = "OWNKEY"
		  secret_key          = "own-secret"
		  token               = "own-token"
		  allowed_account_ids = ["222222222222"]
		  assume_role {
		    role_arn            = "arn:aws:iam::111111111111:role/first"
		    session_name        = "seeding"
		    duration            = "1h30m"
		    external_id         = "own-external-id"
		    source_identity     = "pipeline@example.com"
		    tags                = { team = "data + co", stage = "" }
		    transitive_tag_keys = ["team"]
		    policy              = "{ \"Statement\": [] ${format("%2048s", "")} }"
		    policy_arns         = ["arn:aws:iam::aws:policy/ReadOnlyAccess"]
		  }
		  assume_role { role_arn = "arn:aws:iam::222222222222:role/second" }
		}
		data "dynamodb_items" "t" { TABLE }`)
	s.traceToFolder()
	output := s.Apply().Output
	roles, scan := s.stub.Calls("AssumeRole"), s.stub.Calls("Scan")[0]
	want := []stsstub.Call{
		{Signer: "OWNKEY", Token: "own-token", Region: "eu-west-2", Arguments: url.Values{
			"RoleArn": {"arn:aws:iam::111111111111:role/first"}, "RoleSessionName": {"seeding"}, "DurationSeconds": {"5400"},
			"ExternalId": {"own-external-id"}, "SourceIdentity": {"pipeline@example.com"},
			"Tags.member.1.Key": {"stage"}, "Tags.member.1.Value": {""}, "Tags.member.2.Key": {"team"}, "Tags.member.2.Value": {"data + co"},
			"TransitiveTagKeys.member.1": {"team"}, "Policy": {`{"Statement":[]}`},
			"PolicyArns.member.1.arn": {"arn:aws:iam::aws:policy/ReadOnlyAccess"},
		}},
		{Signer: roles[0].Issued, Token: stsstub.TokenPrefix + "000000000001", Region: "eu-west-2", Arguments: url.Values{
			"RoleArn": {"arn:aws:iam::222222222222:role/second"}, "RoleSessionName": {"terraform-provider-dynamodb"}, "DurationSeconds": {"900"},
		}},
		{Signer: roles[1].Issued, Token: stsstub.TokenPrefix + "000000000002", Region: "eu-west-1"},
	}
	for i, call := range []stsstub.Call{roles[0], roles[1], scan} {
		call.Arguments.Del("Action")
		call.Arguments.Del("Version")
		got := stsstub.Call{Signer: call.Signer, Token: call.Token, Region: call.Region, Arguments: call.Arguments}
		if diff := cmp.Diff(want[i], got); diff != "" {
			t.Errorf("%s: %s", call.Action, diff)
		}
	}
	if !strings.Contains(s.Read("trace.log"), "operation=Scan") {
		t.Error("the log lacks the call of Scan")
	}
	s.stub.Refuse("InvalidClientTokenId")
	output += s.ApplyFails().Expect(`Cannot assume role "arn:aws:iam::111111111111:role/first"`).Output
	s.expectNoSecrets(t, output, "OWNKEY", "own-secret", "own-token", "own-external-id")

	_ = filepath.WalkDir(s.Home, func(path string, _ fs.DirEntry, _ error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), stsstub.SecretPrefix) {
			t.Errorf("%s holds a session without MFA", path)
		}
		return nil
	})
}

func TestAHostedRunnerSignsInWithSharedFilesOrAWebIdentity(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	s.Unsetenv("AWS_REGION")
	s.Write("../home/config", "[profile ci]\nregion = eu-north-1\n")
	s.Write("keys", "[ci]\naws_access_key_id = FILEKEY\naws_secret_access_key = file-secret\n")
	s.configure(`
		provider "dynamodb" {
		  ENDPOINTS
		  profile                  = "ci"
		  shared_config_files      = ["~/config"]
		  shared_credentials_files = ["keys"]
		}
		provider "dynamodb" {
		  ENDPOINTS
		  alias  = "web"
		  region = "eu-west-1"
		  assume_role_with_web_identity {
		    role_arn           = "arn:aws:iam::111111111111:role/runner"
		    session_name       = "release"
		    duration           = "30m"
		    policy             = "{ }"
		    policy_arns        = ["arn:aws:iam::aws:policy/ReadOnlyAccess"]
		    web_identity_token = "own-jwt"
		  }
		  assume_role { role_arn = "arn:aws:iam::222222222222:role/second" }
		}
		data "dynamodb_items" "files" { TABLE }
		data "dynamodb_items" "web" {
		  provider = dynamodb.web
		  TABLE
		}`)
	s.traceToFolder()
	s.expectNoSecrets(t, s.Apply().Output, "own-jwt", "file-secret")

	web, role := s.stub.Calls("AssumeRoleWithWebIdentity")[0], s.stub.Calls("AssumeRole")[0]
	if diff := cmp.Diff(url.Values{
		"Action": {web.Action}, "Version": web.Arguments["Version"], "WebIdentityToken": {"own-jwt"},
		"RoleArn": {"arn:aws:iam::111111111111:role/runner"}, "RoleSessionName": {"release"}, "DurationSeconds": {"1800"},
		"Policy": {"{}"}, "PolicyArns.member.1.arn": {"arn:aws:iam::aws:policy/ReadOnlyAccess"},
	}, web.Arguments); diff != "" {
		t.Error(diff)
	}
	signers := map[string]string{"STS": role.Signer}
	for _, scan := range s.stub.Calls("Scan") {
		signers[scan.Region] = scan.Signer
	}
	if diff := cmp.Diff(map[string]string{"STS": web.Issued, "eu-west-1": role.Issued, "eu-north-1": "FILEKEY"}, signers); diff != "" {
		t.Error(diff)
	}
}

func TestOneMFACodeServesPlanApplyAndAliases(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	var config strings.Builder
	config.WriteString(`resource "terraform_data" "first" {}`)
	for _, alias := range []string{"a", "b", "c"} {
		fmt.Fprintf(&config, `
			provider "dynamodb" {
			  alias = %[1]q
			  ENDPOINTS
			  assume_role {
			    role_arn          = "arn:aws:iam::111111111111:role/admin"
			    mfa_serial_number = "arn:aws:iam::000011112222:mfa/device"
			    mfa_token_code    = "098765"
			  }
			}
			data "dynamodb_items" %[1]q {
			  provider   = dynamodb.%[1]s
			  depends_on = [terraform_data.first]
			  TABLE
			}`, alias)
	}
	s.configure(config.String())
	s.traceToFolder()
	s.MustRun("plan")
	if len(s.stub.Calls("AssumeRole")) != 1 {
		t.Fatal("the code was not spent while it was fresh, as the plan makes no other call")
	}
	s.expectNoSecrets(t, s.Apply().Output, "TokenCode")
	roles, scans := s.stub.Calls("AssumeRole"), s.stub.Calls("Scan")
	if got := roles[0].Arguments; len(roles) != 1 || got.Get("TokenCode") != "098765" || got.Get("SerialNumber") != "arn:aws:iam::000011112222:mfa/device" {
		t.Errorf("STS saw %v", roles)
	}
	if len(scans) != 3 || scans[2].Signer != roles[0].Issued {
		t.Errorf("DynamoDB saw %v", scans)
	}
}

func TestProfilesAndInheritedRolesSignTheirOwnCalls(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	s.Write("aws-config", "[profile seeder]\naws_access_key_id = PROFILEKEY\naws_secret_access_key = secret\n")
	s.Env = append(s.Env, "AWS_CONFIG_FILE="+filepath.Join(s.Dir, "aws-config"),
		"AWS_EC2_METADATA_SERVICE_ENDPOINT="+s.stub.MetadataURL, "AWS_EC2_METADATA_DISABLED=false")
	for argument, signer := range map[string]string{
		`profile = "seeder"`:              "PROFILEKEY",
		`inherit_role_credentials = true`: stsstub.KeyPrefix + "000000000001",
	} {
		s.configure("provider \"dynamodb\" {\nENDPOINTS\n" + argument + "\n}\ndata \"dynamodb_items\" \"t\" { TABLE }")
		s.MustRun("plan")
		if scans := s.stub.Calls("Scan"); scans[len(scans)-1].Signer != signer {
			t.Errorf("%s: DynamoDB saw %v", argument, scans)
		}
	}
}

func TestAnotherAccountIsRefusedAtPlanTime(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	s.configure(`
		provider "dynamodb" {
		  ENDPOINTS
		  allowed_account_ids = ["999999999999"]
		}
		resource "terraform_data" "first" {}
		data "dynamodb_items" "t" {
		  depends_on = [terraform_data.first]
		  TABLE
		}`)
	s.MustFail("plan").Expect("Cannot sign in to AWS", "account "+stsstub.SourceAccount+", which is not in `allowed_account_ids`")
}

func TestNoRequestLeavesWhileAnArgumentIsUnknown(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	const config = `
		resource "terraform_data" "role" { input = ["arn:aws:iam::111111111111:role/later"] }
		provider "dynamodb" {
		  ENDPOINTS
		  allowed_account_ids = ["111111111111"]
		  dynamic "assume_role" {
		    for_each = terraform_data.role.output
		    content { role_arn = assume_role.value }
		  }
		}
		data "dynamodb_items" "t" {
		  TABLE
		  %s
		}`
	s.configure(fmt.Sprintf(config, ""))
	s.MustFail("plan").Expect("`assume_role` will not be known until apply", "`depends_on`")
	s.configure(fmt.Sprintf(config, "depends_on = [terraform_data.role]"))
	s.MustRun("plan", "-out=later.tfplan")
	if len(s.stub.Calls()) > 0 {
		t.Fatalf("the plans sent %v", s.stub.Calls())
	}
	s.Apply("later.tfplan")
	if scans := s.stub.Calls("Scan"); len(scans) != 1 || scans[0].Signer != s.stub.Calls("AssumeRole")[0].Issued {
		t.Errorf("DynamoDB saw %v", scans)
	}
}
