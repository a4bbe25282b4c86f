package connect_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/stsstub"
)

const profiles = `
[profile plain]
region = eu-north-1
aws_access_key_id = PROFILEKEY
aws_secret_access_key = secret
[profile role]
source_profile = plain
role_arn = ` + seederARN + `
[profile mfa]
source_profile = plain
role_arn = ` + seederARN + `
mfa_serial = ` + deviceARN + `
[profile chatty]
credential_process = echo Welcome, your secret is hunter2
`

func TestKeysBeatAProfileWhichBeatsTheEnvironment(t *testing.T) {
	setenvFile(t, "AWS_CONFIG_FILE", profiles)
	a := newAccount(t)
	call := a.call(a.open())
	expect(t, "by default", call.Signer+" "+call.Region, testenv.AccessKey+" "+testenv.Region)
	expect(t, "version in User-Agent", strings.Contains(call.UserAgent, "terraform-provider-dynamodb/1.2.3"), true)

	t.Setenv("AWS_REGION", "")
	a.openFails("set `region`")
	a.Profile = "plain"
	call = a.call(a.open())
	expect(t, "with a profile", call.Signer+" "+call.Region, "PROFILEKEY eu-north-1")

	a.Region, a.AccessKey, a.SecretKey, a.Token = "sa-east-1", "OWNKEY", "secret", "own-token"
	call = a.call(a.open())
	expect(t, "with keys", call.Signer+" "+call.Region+" "+call.Token, "OWNKEY sa-east-1 own-token")
	expect(t, "calls of STS", len(a.Calls("AssumeRole", "GetCallerIdentity")), 0)
}

func TestAFailedSignInSaysWhatToSetAndQuotesNoSecret(t *testing.T) {
	setenvFile(t, "AWS_CONFIG_FILE", profiles)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	a := newAccount(t)
	a.openFails("set `profile`, or `access_key`")
	for profile, want := range map[string]string{"absent": "`profile`", "mfa": "`mfa_token_code`", "chatty": "output of credential_process"} {
		a.Profile = profile
		expect(t, "secret in the error", strings.Contains(a.openFails(want), "hunter2"), false)
	}
}

func TestTheRolesOfProfilesAndWebIdentitiesUseTheSTSArguments(t *testing.T) {
	elsewhere := stsstub.Start(t)
	t.Setenv("AWS_ENDPOINT_URL", elsewhere.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_ROLE_ARN", seederARN)
	setenvFile(t, "AWS_WEB_IDENTITY_TOKEN_FILE", "jwt")
	setenvFile(t, "AWS_CONFIG_FILE", profiles)
	a := newAccount(t)
	a.STSRegion = "eu-west-3"
	expect(t, "web identity", a.call(a.open()).Signer, a.last("AssumeRoleWithWebIdentity").Issued)
	a.Profile = "role"
	expect(t, "profile's role", a.call(a.open()).Signer, a.last("AssumeRole").Issued)
	expect(t, "region", a.last("AssumeRole").Region, "eu-west-3")
	expect(t, "calls elsewhere", len(elsewhere.Calls()), 0)
}

func TestEndpointBeatsEveryVariableAndNeverRedirectsSTS(t *testing.T) {
	fromEnvironment := stsstub.Start(t)
	t.Setenv("AWS_ENDPOINT_URL", fromEnvironment.URL)
	t.Setenv("AWS_ENDPOINT_URL_DYNAMODB", fromEnvironment.Guard(testenv.Dynalite(t)))
	a := newAccount(t, connect.Role{ARN: seederARN})
	a.STSEndpoint = ""
	signer := a.call(a.open()).Signer
	if calls := fromEnvironment.Calls(); len(calls) != 1 || calls[0].Issued != signer {
		t.Fatalf("want one AssumeRole at the environment's endpoint, got %v", calls)
	}

	a.STSEndpoint = a.URL
	for _, name := range []string{"AWS_USE_FIPS_ENDPOINT", "AWS_USE_DUALSTACK_ENDPOINT", "AWS_ENABLE_ENDPOINT_DISCOVERY"} {
		t.Setenv(name, "true")
	}
	expect(t, "signer", a.call(a.open()).Signer, a.last("AssumeRole").Issued)
	expect(t, "calls to the environment's endpoints", len(fromEnvironment.Calls()), 1)
}

func useStubMetadata(t *testing.T, a *account) {
	t.Helper()
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", a.MetadataURL)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "false")
	a.InheritRole = true
}

func TestAnInheritedRoleIgnoresKeysAndProfiles(t *testing.T) {
	t.Setenv("AWS_PROFILE", "absent")
	t.Setenv("AWS_REGION", "")
	a := newAccount(t)
	useStubMetadata(t, a)
	api := a.open()
	call := a.call(api)
	expect(t, "on an instance", call.Signer+" "+call.Region, a.last("InstanceRole").Issued+" "+stsstub.InstanceRegion)
	a.ExpireAll()
	expect(t, "renewed", a.call(api).Signer != call.Signer, true)

	a.Region = "eu-west-1"
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", a.MetadataURL+stsstub.ContainerPath)
	setenvFile(t, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "pod-token\n")
	expect(t, "in a container", a.call(a.open()).Signer, a.last("ContainerRole").Issued)
	expect(t, "container's token", a.last("ContainerRole").Arguments.Get("Authorization"), "pod-token")
}

func TestAnInheritedRoleOnEKSIsThatOfTheServiceAccountAndNeverTheNodes(t *testing.T) {
	a := newAccount(t)
	useStubMetadata(t, a)
	t.Setenv("AWS_ROLE_ARN", seederARN)
	setenvFile(t, "AWS_WEB_IDENTITY_TOKEN_FILE", "jwt")
	expect(t, "signer", a.call(a.open()).Signer, a.last("AssumeRoleWithWebIdentity").Issued)
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", filepath.Join(t.TempDir(), "absent"))
	a.openFails("AWS_WEB_IDENTITY_TOKEN_FILE", "no such file")
	expect(t, "calls for the node's role", len(a.Calls("InstanceRole")), 0)
}

func TestAWebIdentityIsCompletedFromTheEnvironmentAndRereadsItsToken(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	a := newAccount(t)
	a.WebIdentity = &connect.WebIdentity{}
	a.openFails("set `role_arn`")
	a.WebIdentity.Role.ARN = seederARN
	a.openFails("set `web_identity_token`")
	a.WebIdentity.TokenFile = "hunter2"
	expect(t, "a misplaced token in the error", strings.Contains(a.openFails("no such file"), "hunter2"), false)

	a.WebIdentity.TokenFile = ""
	setenvFile(t, "AWS_WEB_IDENTITY_TOKEN_FILE", "first\n")
	api := a.open()
	expect(t, "token", a.last("AssumeRoleWithWebIdentity").Arguments.Get("WebIdentityToken"), "first")
	expect(t, "rotating", os.WriteFile(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), []byte("second"), 0o600), nil)
	a.ExpireAll()
	expect(t, "signer", a.call(api).Signer, a.last("AssumeRoleWithWebIdentity").Issued)
	expect(t, "rotated token", a.last("AssumeRoleWithWebIdentity").Arguments.Get("WebIdentityToken"), "second")
}

func TestASharedFileThatIsMissingIsAnErrorAndNoFallback(t *testing.T) {
	a, absent := newAccount(t), []string{filepath.Join(t.TempDir(), "absent")}
	a.ConfigFiles = absent
	a.openFails("`shared_config_files`", "absent")
	a.ConfigFiles, a.CredentialsFiles = nil, absent
	a.openFails("`shared_credentials_files`", "absent")
}

func TestAnInheritedRoleNeverFallsBackToKeys(t *testing.T) {
	a := newAccount(t)
	useStubMetadata(t, a)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	a.openFails("`inherit_role_credentials`")
}

func TestABareHostMeansHTTPSAndTheCABundleIsTrusted(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	a := newAccount(t)
	a.Endpoint = server.Listener.Addr().String()
	_, err := a.open().ListTables(t.Context(), nil, withoutRetries)
	expectError(t, err, "certificate")
	expect(t, "an untrusted server is transient", connect.Transient(err), false)

	setenvFile(t, "AWS_CA_BUNDLE", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	useStubMetadata(t, a)
	for _, a.InheritRole = range []bool{false, true} {
		if _, err := a.open().ListTables(t.Context(), nil); err != nil {
			t.Errorf("inherited %t: %v", a.InheritRole, err)
		}
	}
}

func withoutRetries(options *dynamodb.Options) { options.Retryer = aws.NopRetryer{} }
