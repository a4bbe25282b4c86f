package examples_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/item"
)

func TestACatalogIsBuiltFromAWorkbookInS3(t *testing.T) {
	t.Parallel()
	workbook, err := os.ReadFile("../../../examples/catalog-from-s3/catalog.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	bucket := testenv.NewBucket(t)
	bucket.Put("seeds/catalog.xlsx", workbook)
	applyExample(t, testenv.Moto(t), "catalog-from-s3", "TF_VAR_bucket="+bucket.Name, "AWS_ENDPOINT_URL_S3="+testenv.Moto(t))
	testenv.TableAt(t, testenv.Moto(t), "shop").Expect(
		`{"PK":"CAT#garden","SK":"ARTICLE#000007","name":"Trowel","price_cents":895,"shelf":{"stock":40}}`,
		`{"PK":"CAT#garden","SK":"ARTICLE#000042","name":"Watering can","price_cents":3150,"shelf":{"stock":12}}`,
		`{"PK":"CAT#garden","SK":"CATEGORY","title":"For the garden"}`,
		`{"PK":"CAT#kitchen","SK":"ARTICLE#001003","name":"Whisk","price_cents":435,"shelf":{"stock":3}}`,
		`{"PK":"CAT#kitchen","SK":"CATEGORY","title":"For the kitchen"}`)
}

func TestATableIsTakenOverWithoutAWrite(t *testing.T) {
	t.Parallel()
	table := testenv.TableAt(t, testenv.Moto(t), "settings")
	table.Create(item.KeySchema{Partition: item.KeyAttr{Name: "name", Kind: item.KindString}})
	table.Put(
		testenv.Item(t, `{"name":"limits","daily":12345678901234567890123456789012345678,"on":true,"note":null,"tiers":[{"zip":"02139"}]}`),
		testenv.Item(t, `{"name":"branding","theme":"light"}`).With("logo", item.Binary([]byte{1, 2})).
			With("languages", item.Set([]item.Value{item.String("no"), item.String("en")})).
			With("sizes", item.Set([]item.Value{item.Int(16)})).With("icons", item.Set([]item.Value{item.Binary([]byte{3})})))
	before := table.Items()

	w := testenv.Terraform(t, table.Endpoint).WithExample("take-over")
	w.Env = append(w.Env, "AWS_REGION="+testenv.Region)
	w.Apply("-invoke=action.dynamodb_export.settings")
	w.Apply()
	var load struct {
		Statistics struct{ Written, Unchanged int }
	}
	w.Attributes("dynamodb_data_load.settings", &load)
	if load.Statistics.Written != 0 || load.Statistics.Unchanged != 2 || !slices.EqualFunc(table.Items(), before, item.Item.Equal) {
		t.Errorf("the apply did %+v", load.Statistics)
	}

	w.Write("settings.yaml", strings.Replace(w.Read("settings.yaml"), "theme: light", "theme: dark", 1))
	w.Apply()
	if theme := table.Get(testenv.Item(t, `{"name":"branding"}`)).Get("theme"); theme != item.String("dark") {
		t.Errorf("the theme is %v", theme)
	}
}
