package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

func TestALoadFromS3WaitsForTheProviderAndDownloadsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	f, bucket := newLoadFixture(t), testenv.NewBucket(t)
	bucket.Put("seeds/a.csv", []byte("id,v\na,1"))
	moto, err := url.Parse(testenv.Moto(t))
	if err != nil {
		t.Fatal(err)
	}
	var requests, downloads atomic.Int32
	s3 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.Method == http.MethodGet && !r.URL.Query().Has("list-type") {
			downloads.Add(1)
		}
		httputil.NewSingleHostReverseProxy(moto).ServeHTTP(w, r)
	}))
	defer s3.Close()
	f.Write("provider.tf", fmt.Sprintf(`
		resource "terraform_data" "endpoint" { input = %q }
		provider "dynamodb" {
		  endpoint    = %q
		  s3_endpoint = terraform_data.endpoint.output
		}`, s3.URL, f.proxy.URL))
	f.Write("main.tf", f.block("rows", fmt.Sprintf("files = [%q]", bucket.URL("seeds/*.csv"))))

	f.MustRun("plan")
	if requests.Load() > 0 || len(f.proxy.Calls()) > 0 {
		t.Fatal("a request left while the provider's configuration was unknown")
	}
	f.Apply()
	f.ExpectEmptyPlan()
	f.table.Expect(`{"id":"a","v":"1"}`)
	if downloads.Load() != 1 {
		t.Errorf("an apply and a plan took %d downloads", downloads.Load())
	}

	bucket.Put("seeds/a.csv", []byte("id,v\na,2"))
	f.Apply()
	f.table.Expect(`{"id":"a","v":"2"}`)

	f.Write("main.tf", f.block("rows", fmt.Sprintf("from_table = { name = %q }", f.table.Name)))
	f.MustFail("validate").Expect("its own source only with")
}
