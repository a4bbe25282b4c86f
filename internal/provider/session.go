package provider

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/load"
)

// session is what the resources, data sources and actions of one provider
// configuration share. Each Configure makes a new one.
type session struct {
	tables      plannedTables
	tableLedger tableLedger
	loads       load.Run
	defaultTags types.Map // of strings; null if unset, and may be unknown in whole or in part

	settings connect.Settings
	unknown  []string // the connection arguments that are not known yet

	signIn    sync.Mutex
	api       *dynamodb.Client
	signInErr error
}

// sessionFrom returns nil before the provider is configured.
func sessionFrom(providerData any) *session {
	s, _ := providerData.(*session)
	return s
}

// known is false while a connection argument is unknown. No request may leave
// until then, as it could reach the wrong account.
func (s *session) known() bool { return s != nil && len(s.unknown) == 0 }

// client signs in on first use. A failure is final, so that fifty resources do not
// each try a refused sign-in.
func (s *session) client(ctx context.Context) (*dynamodb.Client, error) {
	if !s.known() {
		return nil, fmt.Errorf("the provider's %s will not be known until apply, and no request is sent before then: "+
			"add `depends_on` to a data source, or first apply what the provider depends on with -target", s.unknownNames())
	}
	s.signIn.Lock()
	defer s.signIn.Unlock()
	if s.api == nil && s.signInErr == nil {
		api, err := connect.Open(ctx, s.settings)
		if err != nil && ctx.Err() != nil {
			return nil, err // one caller's timeout says nothing about the credentials
		}
		s.api, s.signInErr = api, err
	}
	return s.api, s.signInErr
}

func (s *session) unknownNames() string {
	if s == nil {
		return "configuration"
	}
	return "`" + strings.Join(s.unknown, "`, `") + "`"
}
