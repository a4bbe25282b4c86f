package bulkput_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/bulkput"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/bulkstub"
	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
)

func line(name, value string) string { return fmt.Sprintf(`{"Item":{%q:{"S":%q}}}`+"\n", name, value) }

func TestAJobSucceedsOnlyIfEveryItemWasWritten(t *testing.T) {
	const start, describe = "StartBulkPutItems", "DescribeBulkOperation"
	for name, c := range map[string]struct {
		source, fails, status string
		failAfter, written    int
		fault                 faultproxy.Hook
		interruptAt           string
	}{
		"all is well":            {source: "good/", written: 3, status: "COMPLETED"},
		"the start's reply lost": {source: "good/", written: 3, status: "COMPLETED", fault: faultproxy.On(faultproxy.LostReply, start).Times(1)},
		"an outage":              {source: "good/", written: 3, status: "COMPLETED", fault: faultproxy.On(faultproxy.Unavailable, describe).Times(30)},
		"a bad item":             {source: "mixed/", written: 1, status: "COMPLETED_WITH_ERRORS", fails: "1 of 2 items failed, and the others were written. The causes are under s3://b/errors/"},
		"no object":              {source: "typo/", status: "COMPLETED", fails: "there are no items under s3://b/typo/"},
		"a failure":              {source: "good/", failAfter: 2, written: 2, status: "FAILED", fails: "FAILED after 2 items, which may have been written: S3AccessDenied"},
		"no right to watch":      {source: "good/", status: "IN_PROGRESS", fault: faultproxy.On(faultproxy.AccessDenied, describe), fails: "bulk-operation/1, which may still be writing"},
		"Ctrl-C in the start":    {source: "good/", status: "CANCELLED", interruptAt: start, fails: "is being cancelled"},
		"Ctrl-C, cancel denied":  {source: "good/", status: "IN_PROGRESS", interruptAt: start, fault: faultproxy.On(faultproxy.AccessDenied, "CancelBulkOperation"), fails: "cannot cancel"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db := memdb.New()
				stub := &bulkstub.Stub{Next: db, FailAfter: c.failAfter, Objects: map[string]string{
					"s3://b/good/1": line("id", "a") + line("id", "b"), "s3://b/good/2": line("id", "c"), "s3://b/mixed/1": line("other", "a") + line("id", "b"),
				}}
				ctx, interrupt := context.WithCancel(t.Context())
				defer interrupt()
				proxy := faultproxy.New(stub)
				proxy.Set(faultproxy.Faults{Hook: func(call faultproxy.Call) faultproxy.Fault {
					if call.Operation == c.interruptAt {
						interrupt()
					}
					if c.fault == nil {
						return faultproxy.None
					}
					return c.fault(call)
				}})
				api := testenv.InProcessClient(proxy)
				createTable(t, api)

				err := (&bulkput.Job{Table: "orders", Source: "s3://b/" + c.source, ErrorOutput: "s3://b/errors/"}).Run(ctx, api)
				if (err != nil) != (c.fails != "") || (err != nil && !strings.Contains(err.Error(), c.fails)) {
					t.Errorf("got %v, want %q", err, c.fails)
				}
				if operations := stub.Operations(); len(operations) != 1 || string(operations[0].BulkOperationStatus) != c.status {
					t.Errorf("got %+v, want one operation that is %s", operations, c.status)
				}
				if items := slices.Collect(db.Items("orders")); len(items) != c.written {
					t.Errorf("the table holds %v, want %d items", items, c.written)
				}
			})
		})
	}
}

func createTable(t *testing.T, api *dynamodb.Client) {
	t.Helper()
	if err := emulator.CreateTable(t.Context(), api, "orders", item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}); err != nil {
		t.Fatal(err)
	}
}

func TestBadLocationsAreRefused(t *testing.T) {
	for _, c := range []struct{ source, output, want string }{
		{"data/", "s3://b/e/", "`source`: \"data/\" must have the form"},
		{"s3://b/data/", "e/", "`error_output`: "},
		{"s3://b/data/*.gz", "s3://b/e/", "takes no glob"},
		{"s3://b/data/", "s3://b/data", "lies within `source`"},
		{"s3://b/data", "s3://b/data-errors/", "lies within `source`"},
		{"s3://b", "s3://b/e/", "lies within `source`"},
	} {
		if err := (&bulkput.Job{Source: c.source, ErrorOutput: c.output}).Check(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
