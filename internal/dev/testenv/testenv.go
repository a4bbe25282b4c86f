// Package testenv gives tests emulators, tables, and workspaces for the real CLIs.
// A package that uses it calls Main from its TestMain.
package testenv

import (
	"context"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/sandbox"
	"terraform-provider-dynamodb/internal/dev/tools"
)

// The emulators' clients sign with these.
const (
	Region    = emulator.Region
	AccessKey = emulator.AccessKey
	SecretKey = emulator.SecretKey
)

// unusedEndpoint keeps a test that names no S3 endpoint on this machine, whatever the bucket's region.
const unusedEndpoint = "http://127.0.0.1:0"

// Both are set by Main, and last as long as it runs.
var (
	processContext context.Context
	scratch        string
)

// Main runs a package's tests without the user's AWS and Terraform settings,
// and then stops the emulators.
func Main(m *testing.M) {
	var err error
	scratch, err = os.MkdirTemp("", "dynamodb-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	var stop context.CancelFunc
	processContext, stop = context.WithCancel(context.Background())
	defer stop()

	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "TF_") {
			_ = os.Unsetenv(name)
		}
	}
	for _, entry := range slices.Concat(sandbox.AWSEnv(), []string{
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull, "CHECKPOINT_DISABLE=1",
		"AWS_ENDPOINT_URL_S3=" + unusedEndpoint,
	}) {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	m.Run()
}

// shared makes a value on first use, for all the tests of a process.
func shared[T any](build func(context.Context) (T, error)) func(testing.TB) T {
	once := sync.OnceValues(func() (T, error) { return build(processContext) })
	return func(t testing.TB) T {
		t.Helper()
		if processContext == nil {
			t.Fatal("this package needs a TestMain that calls testenv.Main")
		}
		value, err := once()
		must(t, err)
		return value
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var dynalite, moto = shared(emulator.Dynalite), shared(emulator.Moto)

// Dynalite returns the URL of the package's dynalite, the emulator for items.
func Dynalite(t testing.TB) string {
	t.Helper()
	return dynalite(t).URL
}

// Moto returns the URL of the package's moto, the emulator for table settings and S3.
func Moto(t testing.TB) string {
	t.Helper()
	return moto(t).URL
}

// Client returns a client for an emulator, or for a proxy in front of one.
func Client(endpoint string, options ...func(*dynamodb.Options)) *dynamodb.Client {
	return emulator.Client(endpoint, options...)
}

// ProviderBlock is the provider's configuration for an emulator.
func ProviderBlock(endpoint string) string { return sandbox.ProviderBlock(endpoint) }

// UseTerraform makes terraform-plugin-testing's resource.UnitTest run the pinned
// CLI, where it would download one.
func UseTerraform(t testing.TB) {
	t.Helper()
	must(t, os.Setenv("TF_ACC_TERRAFORM_PATH", toolPath(t, tools.Terraform))) //nolint:usetesting // t.Setenv forbids parallel tests
}

func toolPath(t testing.TB, tool *tools.Tool) string {
	t.Helper()
	path, err := tool.Path(processContext)
	must(t, err)
	return path
}
