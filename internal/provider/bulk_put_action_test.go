package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/bulkstub"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
)

func TestTheBulkPutActionWarnsWritesAndCancelsOnCtrlC(t *testing.T) {
	t.Parallel()
	const line = `{"Item":{"id":{"S":"a"},"v":{"N":"2"}}}` + "\n"
	stub := &bulkstub.Stub{Next: memdb.New(), Objects: map[string]string{"s3://b/short/1": line, "s3://b/long/1": strings.Repeat(line, 1000)}}
	proxy := faultproxy.Serve(t, stub)
	table := testenv.CreateTable(t, proxy.URL, keyedByID)
	table.Put(testenv.Item(t, `{"id":"a","old":true}`))
	w := testenv.Terraform(t, proxy.URL)
	w.Write("main.tf", fmt.Sprintf(`
		variable "folder" {}
		action "dynamodb_bulk_put" "t" {
		  config {
		    table_name                 = %q
		    source                     = "s3://b/${var.folder}/"
		    compression                = "none"
		    error_output               = "s3://reports/t/"
		    max_write_units_per_second = 2000
		  }
		}`, table.Name))
	const invoke = "-invoke=action.dynamodb_bulk_put.t"
	w.Apply(invoke, "-var=folder=short").Expect("without a check", "Items processed: 1; failed: 0")
	table.Expect(`{"id":"a","v":2}`)
	if asked := stub.Operations()[0]; *asked.MaxWriteRequestUnits != 2000 || asked.InputS3Configuration.InputCompressionType != "NONE" ||
		asked.OutputS3Configuration.S3Bucket != "reports" || asked.OutputS3Configuration.S3KeyPrefix != "t/" {
		t.Errorf("the request was %+v", asked)
	}

	proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.Hold, "DescribeBulkOperation")})
	apply := w.Start("apply", "-auto-approve", invoke, "-var=folder=long")
	proxy.AwaitHeld(t)
	apply.Interrupt()
	result := apply.Wait().Expect("is being cancelled")
	if status := stub.Operations()[1].BulkOperationStatus; status != "CANCELLED" || result.ExitCode == 0 {
		t.Errorf("the operation is %s after:\n%s", status, result.Output)
	}
}
