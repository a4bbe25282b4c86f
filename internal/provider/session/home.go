package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/table"
)

// ClientFor returns the client for a table, given by name or by ARN. An ARN can lead to
// any account, so it is held to `allowed_account_ids` as the credentials are.
func (s *Session) ClientFor(ctx context.Context, tableName string) (*dynamodb.Client, error) {
	api, err := s.Client(ctx)
	if err != nil {
		return nil, err
	}
	home, allowed := table.HomeOf(tableName), s.settings.AllowedAccountIDs
	if tableName != table.NameOf(tableName) && len(allowed) > 0 && !slices.Contains(allowed, home.Account) {
		return nil, fmt.Errorf("the table's ARN is in account %q, which is not in `allowed_account_ids` (%s)", home.Account, strings.Join(allowed, ", "))
	}
	if region := api.Options().Region; home.Differs(table.Home{Region: region}) {
		return nil, fmt.Errorf("the table's ARN is in region %s, but the provider's `region` is %s. Use a provider configuration for %[1]s", home.Region, region)
	}
	return api, nil
}

// MovedError means that the provider reaches another account or region than the one in a resource's state.
type MovedError struct {
	Table            string
	Recorded, Actual table.Home
}

func (e *MovedError) Error() string {
	return fmt.Sprintf("the state has table %q in %s, but the provider now reaches %s. "+
		"To go on with that table, or to destroy this resource, point the provider back. "+
		"To start afresh in the new place and leave the old table as it is, remove the resource with `terraform state rm`",
		e.Table, e.Recorded, e.Actual)
}

// BlocksDestroy is true: a destroy in the new place would miss the table, or hit another.
func (*MovedError) BlocksDestroy() bool { return true }

// CheckHome returns a *MovedError unless the provider still reaches the recorded home.
// found is the table that it reaches under tableName, or nil if there is none.
// What is not recorded, or cannot be learnt, is taken to match.
func (s *Session) CheckHome(ctx context.Context, tableName string, recorded table.Home, found *table.Description) error {
	if recorded == (table.Home{}) {
		return nil
	}
	var actual table.Home
	if found != nil {
		actual = found.Home
	} else {
		api, err := s.Client(ctx)
		if err != nil {
			return err
		}
		actual = table.Home{Account: table.HomeOf(tableName).Account, Region: api.Options().Region}
		// The account that an emulator makes up is not that of any credentials.
		if actual.Account == "" && recorded.Account != table.EmulatorAccount {
			actual.Account = s.account(ctx)
		}
	}
	if recorded.Differs(actual) {
		return &MovedError{Table: table.NameOf(tableName), Recorded: recorded, Actual: actual}
	}
	return nil
}

// account returns the account of the credentials, or "" if it cannot be learnt. It asks once.
func (s *Session) account(ctx context.Context) string {
	api, err := s.Client(ctx)
	if err != nil {
		return ""
	}
	// The answer serves every caller, so the first one's timeout must not spoil it.
	s.accountOnce.Do(func() { s.accountID = s.settings.Account(context.WithoutCancel(ctx), api) })
	return s.accountID
}
