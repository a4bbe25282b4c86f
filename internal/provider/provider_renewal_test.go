package provider_test

import (
	"fmt"
	"testing"
	"time"
)

// configureSlowLoad takes over two seconds to apply.
func (s signInTest) configureSlowLoad(roleArguments string) {
	s.configure(fmt.Sprintf(`
		variable "code" { default = "000001" }
		provider "dynamodb" {
		  ENDPOINTS
		  assume_role {
		    role_arn = "arn:aws:iam::111111111111:role/seeder"
		    %s
		  }
		}
		resource "dynamodb_data_load" "t" {
		  TABLE
		  items                      = [for i in range(300) : { id = "row-${i}", note = "private-value" }]
		  max_write_units_per_second = 100
		}`, roleArguments))
}

func (s signInTest) expectWholeLoad(t *testing.T) {
	t.Helper()
	if got := len(s.table.Items()); got != 300 {
		t.Errorf("the table holds %d of 300 rows", got)
	}
}

func TestALoadOutlastsItsRoleSession(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	s.stub.SetLifetime(time.Second)
	s.configureSlowLoad("")
	s.traceToFolder()
	s.expectNoSecrets(t, s.Apply().Output)
	s.expectWholeLoad(t)
	if writes := s.stub.Calls("BatchWriteItem"); writes[0].Signer == writes[len(writes)-1].Signer {
		t.Error("one session served the whole load")
	}
}

func TestALoadThatOutlastsItsMFASessionResumesWithANewCode(t *testing.T) {
	t.Parallel()
	s := newSignInTest(t)
	s.configureSlowLoad("mfa_serial_number = \"arn:aws:iam::000011112222:mfa/device\"\nmfa_token_code = var.code")
	s.stub.SetLifetime(2 * time.Second)
	s.ApplyFails().Expect("the MFA session has run out", "set `mfa_token_code` to a new code")
	s.stub.SetLifetime(0)
	s.Apply("-var=code=000002")
	s.expectWholeLoad(t)
	if got := len(s.stub.Calls("AssumeRole")); got != 2 {
		t.Errorf("two codes took %d calls of STS", got)
	}
}
