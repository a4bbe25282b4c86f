package examples_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/item"
)

// Every personal value in production has this in it.
const personal = "PERSONAL"

// productionShop fills a table in another account and region of moto.
func productionShop(t *testing.T, role string, customers int) {
	t.Helper()
	moto := testenv.Moto(t)
	own := testenv.Client(moto).Options()
	assumed, err := sts.New(sts.Options{BaseEndpoint: &moto, Region: own.Region, Credentials: own.Credentials}).
		AssumeRole(t.Context(), &sts.AssumeRoleInput{RoleArn: &role, RoleSessionName: new("test")})
	if err != nil {
		t.Fatal(err)
	}
	shop := testenv.TableAt(t, moto, "shop", func(options *dynamodb.Options) {
		keys := assumed.Credentials
		options.Region, options.Credentials = "eu-west-1", credentials.NewStaticCredentialsProvider(*keys.AccessKeyId, *keys.SecretAccessKey, *keys.SessionToken)
	})
	shop.Create(item.KeySchema{Partition: item.KeyAttr{Name: "customer", Kind: item.KindString}, Sort: item.KeyAttr{Name: "record", Kind: item.KindString}})
	var items []item.Item
	for i := range customers {
		id := fmt.Sprint(personal, i)
		items = append(items,
			testenv.Item(t, fmt.Sprintf(`{"customer":%q,"record":"ORDER#1","total":12.5}`, id)),
			testenv.Item(t, fmt.Sprintf(`{"customer":%q,"record":"PROFILE","email":"%[1]s@mail.test","phone":%[1]q,"address":{"street":%[1]q,"city":"Leeds"}}`, id)))
	}
	shop.Put(items...)
}

func expectNothingPersonalIn(t *testing.T, folders ...string) {
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // Files come and go while Terraform runs.
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(personal)) {
				t.Errorf("%s has an unmasked value", path)
			}
			return nil
		})
	}
}

func TestThePreviewGetsAMaskedSampleOfAnotherAccountsTableAndLeaksNothing(t *testing.T) {
	t.Parallel()
	const role, customers = "arn:aws:iam::777788889999:role/reader", 400
	productionShop(t, role, customers)
	temporary, err := os.MkdirTemp("", "tmp") //nolint:usetesting // The plugin's socket needs a shorter path than t.TempDir gives.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temporary)
	proxy := faultproxy.Start(t, testenv.Moto(t))
	w := testenv.Terraform(t, testenv.Moto(t)).WithExample("masked-preview")
	w.Env = append(w.Env, "AWS_ENDPOINT_URL_DYNAMODB="+proxy.URL, "TMPDIR="+temporary, "TF_LOG=trace", "TF_LOG_PATH="+filepath.Join(w.Dir, "trace.log"),
		"TF_VAR_production_role_arn="+role, "TF_VAR_pseudonym_key="+strings.Repeat("k3y!", 8))
	expectNoScan := func() {
		t.Helper()
		for _, call := range proxy.TakeCalls() {
			if call.Table == "shop" {
				t.Fatalf("a plan called %s on the source", call.Operation)
			}
		}
	}

	w.MustRun("plan", "-out=saved").ExpectNo(personal)
	w.MustRun("show", "-json", "saved").ExpectNo(personal)
	expectNoScan()
	proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
		if call.Operation == "BatchWriteItem" {
			expectNothingPersonalIn(t, temporary)
		}
		return faultproxy.None
	}})
	w.MustRun("apply", "saved").ExpectNo(personal)

	items := testenv.TableAt(t, testenv.Moto(t), "shop-preview").Items()
	if sampled := len(items) / 2; sampled < customers*2/100 || sampled > customers*9/100 {
		t.Fatalf("the sample has %d of %d customers", sampled, customers)
	}
	for i := 0; i < len(items); i += 2 {
		order, profile := items[i], items[i+1]
		text := string(profile.AppendDynamoDBJSON(order.AppendDynamoDBJSON(nil)))
		if strings.Contains(text, personal) || order.Get("customer") != profile.Get("customer") || order.Get("total").Text() != "12.5" ||
			!strings.HasSuffix(profile.Get("email").Text(), "@example.com") || profile.Get("address").Members().Get("city").Text() != "Leeds" {
			t.Fatalf("a customer has %s", text)
		}
	}

	proxy.TakeCalls()
	w.ExpectEmptyPlan()
	expectNoScan()
	w.Apply("-var=snapshot=2").ExpectNo(personal)
	if calls := proxy.TakeCalls(); len(calls.Of("Scan")) == 0 || calls.Written() > 0 {
		t.Errorf("a second copy of the same sample took %d scans and %d writes", len(calls.Of("Scan")), calls.Written())
	}
	if !strings.Contains(w.Read("trace.log"), "AWS call") {
		t.Error("the log has none of the provider's lines")
	}
	expectNothingPersonalIn(t, w.Dir, w.Home, temporary)
	if left, _ := filepath.Glob(filepath.Join(temporary, "terraform-provider-dynamodb-*")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
