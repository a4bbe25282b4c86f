package strict_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/strict"
	"terraform-provider-dynamodb/internal/item"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestLayerRefusesWhatMotoWouldAccept(t *testing.T) {
	layer := strict.Start(t, testenv.Moto(t))
	table := testenv.CreateTable(t, layer.URL, item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}})
	api := testenv.Client(layer.URL, func(options *dynamodb.Options) { options.Retryer = aws.NopRetryer{} })
	expect := func(refusal string, err error) {
		t.Helper()
		if (err == nil) != (refusal == "") || (err != nil && !strings.Contains(err.Error(), refusal)) {
			t.Fatalf("got error %v, want %q", err, refusal)
		}
	}
	update := func(refusal string, input dynamodb.UpdateTableInput) {
		t.Helper()
		input.TableName = &table.Name
		_, err := api.UpdateTable(t.Context(), &input)
		expect(refusal, err)
	}
	capacity := &types.ProvisionedThroughput{ReadCapacityUnits: aws.Int64(1), WriteCapacityUnits: aws.Int64(1)}
	update("one change, not 0", dynamodb.UpdateTableInput{})
	update("one change, not 2", dynamodb.UpdateTableInput{TableClass: types.TableClassStandard, DeletionProtectionEnabled: new(true)})
	update("only be enabled while off", dynamodb.UpdateTableInput{StreamSpecification: &types.StreamSpecification{StreamEnabled: new(false)}})
	update("cannot be lowered", dynamodb.UpdateTableInput{WarmThroughput: &types.WarmThroughput{ReadUnitsPerSecond: aws.Int64(1)}})
	update("needs a capacity", dynamodb.UpdateTableInput{BillingMode: types.BillingModeProvisioned})
	update("", dynamodb.UpdateTableInput{BillingMode: types.BillingModeProvisioned, ProvisionedThroughput: capacity})
	update("still in use", dynamodb.UpdateTableInput{TableClass: types.TableClassStandard})
	layer.PassHours()
	update("will not change", dynamodb.UpdateTableInput{ProvisionedThroughput: capacity})

	untag := &dynamodb.UntagResourceInput{ResourceArn: table.Describe().TableArn, TagKeys: []string{"a"}}
	for _, refusal := range []string{"", "tags are being updated"} {
		_, err := api.UntagResource(t.Context(), untag)
		expect(refusal, err)
	}
	_, err := api.DeleteTable(t.Context(), &dynamodb.DeleteTableInput{TableName: &table.Name})
	expect("still in use", err)

	if breaches := layer.TakeBreaches(); len(breaches) != 6 {
		t.Errorf("got breaches %q, want the six invalid calls", breaches)
	}
}
