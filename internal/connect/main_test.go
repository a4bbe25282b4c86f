package connect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/stsstub"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	seederARN = "arn:aws:iam::111122223333:role/seeder"
	deviceARN = "arn:aws:iam::000011112222:mfa/device"
)

// account has settings that lead to the stub and to an emulator behind its guard.
type account struct {
	*stsstub.Stub
	connect.Settings

	t *testing.T
}

func newAccount(t *testing.T, roles ...connect.Role) *account {
	t.Helper()
	stub := stsstub.Start(t)
	return &account{
		Stub: stub, t: t,
		Endpoint: stub.Guard(testenv.Dynalite(t)), STSEndpoint: stub.URL, Roles: roles, Version: "1.2.3",
	}
}

func (a *account) open() *dynamodb.Client {
	a.t.Helper()
	connection, err := connect.Open(a.t.Context(), a.Settings)
	if err != nil {
		a.t.Fatal(err)
	}
	return connection.DynamoDB
}

// call returns a request as DynamoDB saw it.
func (a *account) call(api *dynamodb.Client) stsstub.Call {
	a.t.Helper()
	if _, err := api.ListTables(a.t.Context(), nil); err != nil {
		a.t.Fatal(err)
	}
	return a.last("ListTables")
}

func (a *account) last(action string) stsstub.Call {
	a.t.Helper()
	calls := a.Calls(action)
	if len(calls) == 0 {
		a.t.Fatalf("no call of %s among %v", action, a.Calls())
	}
	return calls[len(calls)-1]
}

func (a *account) openFails(texts ...string) (message string) {
	a.t.Helper()
	_, err := connect.Open(a.t.Context(), a.Settings)
	expectError(a.t, err, texts...)
	return fmt.Sprint(err)
}

func expectError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(fmt.Sprint(err), text) {
			t.Fatalf("got error %v, want %q in it", err, text)
		}
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// setenvFile points a variable at a new file that holds text.
func setenvFile(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(name, path)
}
