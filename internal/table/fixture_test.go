package table_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/strict"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	keptItem   = `{"id":"kept"}`
	keyFact    = "key id:S"
	kmsKey     = "arn:aws:kms:us-east-1:123456789012:key/one"
	policy     = `{"Statement": [{"Effect": "Allow", "Principal": {"AWS": ["111122223333"]}, "Action": ["dynamodb:GetItem"], "Resource": "*"}]}`
	policyFact = `policy {"Statement":[{"Action":"dynamodb:GetItem","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111122223333:root"},"Resource":"*"}],"Version":"2008-10-17"}`
)

var keyedByID = item.KeySchema{Partition: text("id")}

func text(name string) item.KeyAttr { return item.KeyAttr{Name: name, Kind: item.KindString} }

func indexOn(attribute string) table.Index {
	return table.Index{Keys: item.Index{Partition: []item.KeyAttr{text(attribute)}}, Projection: "ALL"}
}

// fixture is a table name behind the strict layer. Calls through api also pass a fault proxy.
type fixture struct {
	*testenv.Table
	t     *testing.T
	layer *strict.Layer
	proxy *faultproxy.Proxy
	api   *dynamodb.Client
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	layer := strict.Start(t, testenv.Moto(t))
	proxy := faultproxy.Serve(t, layer)
	// The SDK sends again only what got no answer: refusals are the package's to sort.
	api := testenv.Client(proxy.URL, func(options *dynamodb.Options) {
		options.Retryer = retry.AddWithMaxBackoffDelay(retry.NewStandard(func(standard *retry.StandardOptions) {
			standard.Retryables = []retry.IsErrorRetryable{retry.RetryableConnectionError{}, retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
				return aws.BoolTernary(strings.Contains(err.Error(), "StatusCode: 500"))
			})}
		}), 1)
	})
	return &fixture{Table: testenv.TableAt(t, layer.URL, testenv.TableName(t)), t: t, layer: layer, proxy: proxy, api: api}
}

// named completes settings with the table's name, and its key unless they have one.
func (f *fixture) named(settings table.Spec) table.Spec {
	settings.Name = f.Name
	if settings.Keys == (item.KeySchema{}) {
		settings.Keys = keyedByID
	}
	return settings
}

func (f *fixture) establish(action table.Action, want table.Spec) (table.Outcome, error) {
	return table.Establish(f.t.Context(), f.api, action, f.named(want), nil)
}

// existing creates the table with keptItem in it, and forgets the calls that took.
func (f *fixture) existing(settings table.Spec) *table.Description {
	f.t.Helper()
	outcome, err := f.establish(table.Create, settings)
	f.must(err)
	f.Put(testenv.Item(f.t, keptItem))
	f.layer.PassHours()
	f.proxy.TakeCalls()
	return outcome.Table
}

func (f *fixture) describe() *table.Description {
	f.t.Helper()
	found, err := table.Describe(f.t.Context(), f.api, f.Name)
	f.must(err)
	return found
}

func (f *fixture) converge(before, want table.Spec) error {
	f.t.Helper()
	outcome, err := table.Converge(f.t.Context(), f.api, f.describe(), before, f.named(want))
	if outcome.Ignored != nil {
		f.t.Errorf("taken as ignored: %q", outcome.Ignored)
	}
	return err
}

func (f *fixture) drop(identity string) error {
	return table.Drop(f.t.Context(), f.api, f.named(table.Spec{}), identity)
}

// update starts a change behind the package's back.
func (f *fixture) update(request dynamodb.UpdateTableInput) {
	f.t.Helper()
	request.TableName = &f.Name
	_, err := f.api.UpdateTable(f.t.Context(), &request)
	f.must(err)
	f.describe() // This takes the stale description.
	f.proxy.TakeCalls()
}

// before runs step once, ahead of the nth call of an operation.
func (f *fixture) before(n int64, operation string, step func()) {
	var calls atomic.Int64
	f.fail(func(call faultproxy.Call) faultproxy.Fault {
		if call.Operation == operation && calls.Add(1) == n {
			step()
		}
		return faultproxy.None
	})
}

func (f *fixture) fail(hook faultproxy.Hook) { f.proxy.Set(faultproxy.Faults{Hook: hook}) }

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// expectFacts compares with strict.Layer.Facts, in any order. No facts mean no table.
func (f *fixture) expectFacts(want ...string) {
	f.t.Helper()
	f.must(f.layer.Compare(f.Name, want...))
}

// expectOnly fails if there were calls of any other operation since the last check.
func (f *fixture) expectOnly(operations ...string) {
	f.t.Helper()
	for _, call := range f.proxy.TakeCalls() {
		if !slices.Contains(operations, call.Operation) {
			f.t.Errorf("unwanted call: %s %s", call.Operation, call.Options)
		}
	}
}

func expectError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Fatalf("got error %v, want one with %q", err, text)
		}
	}
}
