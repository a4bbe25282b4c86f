// Package session holds what the Terraform types of one provider configuration share.
package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/expression"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/source"
	"terraform-provider-dynamodb/internal/storage"
)

// ErrNotKnown marks a call that was not made, because the provider's configuration is unknown.
var ErrNotKnown = errors.New("will not be known until apply, and no request is sent before then")

// Session is what the resources, data sources and actions of one provider
// configuration share. Each Configure makes a new one.
type Session struct {
	Tables       PlannedTables
	Ledger       Ledger
	Loads        load.Coordinator
	Manifests    Manifests
	PseudonymKey expression.Key
	Files        storage.Store
	DefaultTags  types.Map // It is null if unset, and may be unknown in whole or in part.

	// RefreshedLoads is set once a load has been refreshed, which Terraform never does while it applies.
	RefreshedLoads atomic.Bool

	ttls   ttlCache
	limits bulk.LimitsByTable

	settings connect.Settings
	unknown  []string // These connection arguments are not known yet.

	signIn     sync.Mutex
	connection *connect.Connection
	signInErr  error

	accountOnce sync.Once
	accountID   string
}

// New takes the names of the connection arguments that are unknown. If there are any, settings is not used.
func New(settings connect.Settings, unknown []string, defaultTags types.Map) *Session {
	s := &Session{settings: settings, unknown: unknown, DefaultTags: defaultTags}
	s.Files.SignIn = s.s3Client
	return s
}

// From returns nil before the provider is configured.
func From(providerData any) *Session {
	s, _ := providerData.(*Session)
	return s
}

// Known is false while a connection argument is unknown. No request may leave
// until then, as it could reach the wrong account.
func (s *Session) Known() bool { return s != nil && len(s.unknown) == 0 }

// Client returns the DynamoDB client.
func (s *Session) Client(ctx context.Context) (*dynamodb.Client, error) {
	connection, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	return connection.DynamoDB, nil
}

func (s *Session) s3Client(ctx context.Context) (*s3.Client, error) {
	connection, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	return connection.S3(), nil
}

// connect signs in on first use. A failure is final, so that fifty resources do not
// each try a refused sign-in.
func (s *Session) connect(ctx context.Context) (*connect.Connection, error) {
	if !s.Known() {
		return nil, fmt.Errorf("the provider's %s %w: "+
			"add `depends_on` to a data source, or first apply what the provider depends on with -target", s.unknownNames(), ErrNotKnown)
	}
	s.signIn.Lock()
	defer s.signIn.Unlock()
	if s.connection == nil && s.signInErr == nil {
		connection, err := connect.Open(ctx, s.settings)
		if err != nil && ctx.Err() != nil {
			return nil, err // One caller's timeout says nothing about the credentials.
		}
		s.connection, s.signInErr = connection, err
	}
	return s.connection, s.signInErr
}

// WithPseudonymKey gives an input the provider's key, if the input needs it.
func (s *Session) WithPseudonymKey(in source.Input) (source.Input, error) {
	in, err := in.WithPseudonymKey(s.PseudonymKey)
	if errors.Is(err, source.ErrNoPseudonymKey) && !s.Known() {
		return in, fmt.Errorf("the provider's %s %w", s.unknownNames(), ErrNotKnown)
	}
	return in, err
}

func (s *Session) unknownNames() string {
	if s == nil {
		return "configuration"
	}
	return "`" + strings.Join(s.unknown, "`, `") + "`"
}
