package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

func TestPseudonymsFollowTheProvidersKeyWhichIsKeptNowhere(t *testing.T) {
	t.Parallel()
	f, bucket := newLoadFixture(t), testenv.NewBucket(t)
	f.Write("provider.tf", fmt.Sprintf(`
		variable "key" {
		  type    = string
		  default = null
		}
		provider "dynamodb" {
		  endpoint      = %q
		  s3_endpoint   = %q
		  pseudonym_key = var.key
		}`, f.proxy.URL, testenv.Moto(t)))
	f.Write("rows.csv", "id,email\na,SECRET\nb,SECRET")
	f.Write("main.tf", f.block("rows", `files = ["rows.csv"]`, `where = "id != \"b\""`,
		`derived_fields = { email = "{pseudonym(email)}" }`, `rename_fields = { email = "user" }`)+fmt.Sprintf(`
		action "dynamodb_export" "t" {
		  config {
		    table_name     = %q
		    path           = %q
		    derived_fields = { user = "{pseudonym(\"SECRET\") == user}" }
		  }
		}`, f.table.Name, bucket.URL("t.yaml")))
	f.MustFail("plan").Expect("`pseudonym_key`")

	user := func(key string) string {
		f.Env = append(f.Env, "TF_VAR_key="+key, "TF_LOG=trace", "TF_LOG_PATH=log.txt")
		f.Apply().ExpectNo("SECRET")
		if kept := f.Read("terraform.tfstate") + f.Read("log.txt"); strings.Contains(kept, key) {
			t.Error("the key is in state or in the log")
		}
		items := f.table.Items()
		if len(items) != 1 || len(items[0]) != 2 {
			t.Fatalf("the table holds %v", items)
		}
		return items[0].Get("user").Text()
	}
	if first, second := user("first-SECRET-key"), user("second-SECRET-key"); len(first) != 36 || first == second {
		t.Errorf("two keys gave %q and %q", first, second)
	}
	f.Apply("-invoke=action.dynamodb_export.t")
	if got := string(bucket.Get("t.yaml")); got != "- id: a\n  user: true\n" {
		t.Errorf("the export is %q", got)
	}
}

func TestValidateChecksExpressionsWhileOtherArgumentsAreUnknown(t *testing.T) {
	t.Parallel()
	f := newLoadFixture(t)
	f.Write("main.tf", `variable "x" { type = string }
		action "dynamodb_export" "t" {
		  config {
		    table_name = var.x
		    path       = var.x
		    where      = "lowr(a)"
		  }
		}
		`+f.block("a", `files = [var.x]`, `derived_fields = { d = "{upper(a, b)}" }`)+
		f.block("b", `files = [var.x]`, `derived_fields = { d = "{pseudonym(a)}", e = "{weight(kg)}" }`, `remove_fields = [var.x]`))
	f.MustFail("validate").Expect(`no function "lowr"`, "another number of arguments").ExpectNo("written too")
}
