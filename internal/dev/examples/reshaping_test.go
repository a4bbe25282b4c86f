package examples_test

import (
	"os"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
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
