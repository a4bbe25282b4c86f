package connect_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/smithy-go"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv/stsstub"
)

func TestAnExpiredReplyRenewsTheWholeChainEvenWithoutTheRetryer(t *testing.T) {
	a := newAccount(t, connect.Role{ARN: seederARN}, connect.Role{ARN: seederARN + "2"})
	api := a.open()
	a.ExpireAll()
	_, err := api.ListTables(t.Context(), nil, withoutRetries)
	expect(t, "transient", connect.Transient(err), true)
	if _, err := api.ListTables(t.Context(), nil, withoutRetries); err != nil {
		t.Fatal(err)
	}
	expect(t, "signer", a.last("ListTables").Signer, stsstub.KeyPrefix+"000000000004")
}

func TestARefusedRenewalIsFinalAndIsNotTakenForDynamoDBsRefusal(t *testing.T) {
	for _, code := range []string{"AccessDenied", "ExpiredToken"} {
		a := newAccount(t, connect.Role{ARN: seederARN})
		api := a.open()
		a.ExpireAll()
		a.Refuse(code)
		_, err := api.ListTables(t.Context(), nil)
		expectError(t, err, `cannot assume role "`+seederARN, code)
		expect(t, "transient", connect.Transient(err), false)
		expect(t, "has an error code", errors.As(err, new(smithy.APIError)), false)
	}
}

func TestSTSRefusalsNameTheirArgument(t *testing.T) {
	a := newAccount(t, connect.Role{ARN: seederARN}, connect.Role{ARN: seederARN + "2", Duration: 2 * time.Hour})
	a.openFails("seeder2", "Lower `duration`")
	a.Refuse("PackedPolicyTooLarge")
	a.openFails("Shorten `policy`")
}

func TestTheAllowedAccountIsThatOfTheLastRole(t *testing.T) {
	a := newAccount(t)
	a.AllowedAccountIDs = []string{"999999999999", stsstub.SourceAccount}
	a.open()
	a.Roles = []connect.Role{{ARN: seederARN}}
	a.openFails("account 111122223333, which is not in `allowed_account_ids`")
	a.Roles = nil
	a.Refuse("InvalidClientTokenId")
	a.openFails("cannot learn the account")
}

// mfaAccount returns the cache folder too.
func mfaAccount(t *testing.T) (*account, string) {
	t.Helper()
	a, home := newAccount(t, connect.Role{ARN: seederARN, MFASerial: deviceARN, MFACode: "012345"}), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	return a, home
}

func filesUnder(t *testing.T, folder string) (paths []string) {
	t.Helper()
	if err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestSignInsThatStartTogetherShareOneCodeInAPrivateFile(t *testing.T) {
	a, cache := mfaAccount(t)
	a.Roles = []connect.Role{{ARN: seederARN + "-before"}, a.Roles[0], {ARN: seederARN + "-after"}}
	var together sync.WaitGroup
	for _, region := range []string{"us-east-1", "eu-west-1", "eu-west-2", "eu-west-3"} {
		together.Go(func() {
			settings := a.Settings
			settings.Region = region
			if _, err := connect.Open(t.Context(), settings); err != nil {
				t.Error(err)
			}
		})
	}
	together.Wait()
	sessions := 0
	for _, path := range filesUnder(t, cache) {
		text, _ := os.ReadFile(path)
		sessions += strings.Count(string(text), stsstub.SecretPrefix)
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || strings.Contains(string(text), "012345") {
			t.Errorf("%s: %v, %v, holds %s", path, info, err, text)
		}
	}
	expect(t, "sessions on disk", sessions, 1)
}

func TestAnMFASessionServesOnlyTheSameSourceEndpointAndRole(t *testing.T) {
	a, _ := mfaAccount(t)
	a.open()
	expect(t, "default duration", a.last("AssumeRole").Arguments.Get("DurationSeconds"), "3600")
	original, role := a.Settings, a.Roles[0]
	for _, code := range []string{"", "999999"} {
		a.Roles[0].MFACode = code
		a.open()
	}
	expect(t, "calls of STS", len(a.Calls("AssumeRole")), 1)

	for _, change := range []func(){
		func() { a.AccessKey, a.SecretKey = "OTHERKEY", "secret" },
		func() { a.STSEndpoint = a.URL + "/other" },
		func() { a.Roles[0].ARN += "2" },
		func() { a.Roles[0].Policy = "{}" },
		func() { a.Roles[0].Tags = map[string]string{"a": "b"} },
		func() { a.Roles = []connect.Role{{ARN: seederARN}, role} },
	} {
		a.Settings = original
		a.Roles = []connect.Role{role}
		change()
		a.openFails("AccessDenied", "A code works once")
	}
}

func TestAnMFASessionThatRunsOutAsksForANewCode(t *testing.T) {
	a, cache := mfaAccount(t)
	a.Roles[0].MFACode = ""
	a.openFails("no session is cached: set `mfa_token_code`")
	a.Roles[0].MFACode = "000001"
	a.SetLifetime(300 * time.Millisecond)
	api := a.open()
	time.Sleep(300 * time.Millisecond)
	_, err := api.ListTables(t.Context(), nil)
	expectError(t, err, "has run out", "set `mfa_token_code` to a new code")
	expect(t, "transient", connect.Transient(err), false)
	a.openFails("has run out")
	expect(t, "calls of STS", len(a.Calls("AssumeRole")), 1)

	a.SetLifetime(time.Minute)
	for _, a.Roles[0].MFACode = range []string{"000002", "000003"} {
		expect(t, "a new code replaces a session near its end", a.call(a.open()).Signer, a.last("AssumeRole").Issued)
	}
	a.Roles[0].MFACode = "000001"
	expect(t, "a refused code does not", a.call(a.open()).Signer, stsstub.KeyPrefix+"000000000003")

	for _, path := range filesUnder(t, cache) {
		expect(t, "damaging the cache", os.WriteFile(path, []byte("{"), 0o600), nil)
	}
	a.Roles[0].MFACode = "000004"
	a.open()
}

func TestAFastClockSignsInOnce(t *testing.T) {
	for action, prepare := range map[string]func(*account){
		"a role":           func(a *account) { a.Roles = []connect.Role{{ARN: seederARN}} },
		"MFA":              func(a *account) { a.Roles = []connect.Role{{ARN: seederARN, MFASerial: deviceARN, MFACode: "012345"}} },
		"a profile's role": func(a *account) { a.Profile = "role" },
		"an instance":      func(a *account) { useStubMetadata(t, a) },
	} {
		setenvFile(t, "AWS_CONFIG_FILE", profiles)
		a, _ := mfaAccount(t)
		a.Roles = nil
		prepare(a)
		a.SetLocalClockFast(2 * time.Hour)
		api := a.open()
		first := a.call(api).Signer
		expect(t, action+": the session is kept", a.call(api).Signer, first)
		if a.UsesMFA() {
			expect(t, "the next process finds the session", a.call(a.open()).Signer, first)
			continue
		}
		a.ExpireAll()
		expect(t, action+": renewed once AWS refuses it", a.call(api).Signer != first, true)
	}
}

func TestARoleThatIsStillNewIsTriedAgainButAnMFACodeIsNot(t *testing.T) {
	a, _ := mfaAccount(t)
	a.DenyNext(1)
	a.openFails("A code works once")

	a.Roles = []connect.Role{{ARN: seederARN}}
	a.DenyNext(3)
	expect(t, "signer", a.call(a.open()).Signer, a.last("AssumeRole").Issued)
}
