// Package connect signs in to AWS and makes the clients. It also holds the one
// classifier of the errors that calls return, and the one backoff.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

const (
	// attemptTimeout is for signing in, whose replies are small.
	attemptTimeout  = 15 * time.Second
	mostConnections = 2048
	// A batch of small items fits in a buffer of this size, so sending it takes one system call.
	connectionBufferBytes = 16 << 10
)

// Settings are the provider's connection arguments. An empty one is unset.
type Settings struct {
	Region, Profile             string
	AccessKey, SecretKey, Token string
	ConfigFiles                 []string // These replace the default shared configuration file.
	CredentialsFiles            []string // These replace the default shared credentials file.
	InheritRole                 bool
	WebIdentity                 *WebIdentity
	Endpoint, S3Endpoint        string
	STSEndpoint, STSRegion      string
	AllowedAccountIDs           []string
	Roles                       []Role // Each role is assumed with the credentials of the one before.
	Version                     string // The provider's version goes into the User-Agent header.
}

// UsesMFA reports whether signing in may spend a code.
func (s Settings) UsesMFA() bool {
	return slices.ContainsFunc(s.Roles, func(role Role) bool { return role.MFASerial != "" })
}

// Connection is a finished sign-in, whose credentials renew themselves.
type Connection struct {
	Config   aws.Config
	DynamoDB *dynamodb.Client
	settings Settings
}

// Open signs in, and checks the account.
func Open(ctx context.Context, settings Settings) (*Connection, error) {
	endpoints := map[string]*string{"endpoint": &settings.Endpoint, "sts_endpoint": &settings.STSEndpoint, "s3_endpoint": &settings.S3Endpoint}
	for name, endpoint := range endpoints {
		checked, err := EndpointURL(*endpoint)
		if err != nil {
			return nil, fmt.Errorf("`%s`: %w", name, err)
		}
		*endpoint = checked
	}
	config, err := settings.signIn(ctx)
	if err != nil {
		return nil, err
	}
	return settings.connection(config), nil
}

func (s Settings) connection(config aws.Config) *Connection {
	return &Connection{Config: config, DynamoDB: dynamodb.NewFromConfig(config, s.dynamoDBOptions), settings: s}
}

// DynamoDBIn returns a client for a region. If the role has an ARN, the client assumes it with the connection's credentials.
func (c *Connection) DynamoDBIn(ctx context.Context, region string, role Role) (*dynamodb.Client, error) {
	config := c.Config.Copy()
	if role.ARN != "" {
		session := &roleSession{assume: role.assume, client: sts.NewFromConfig(config, c.settings.stsOptions)}
		config.Credentials = &renewingCache{source: session, failureMessage: fmt.Sprintf("cannot assume role %q", role.ARN)}
		if _, err := config.Credentials.Retrieve(ctx); err != nil {
			return nil, err
		}
	}
	config.Region = region
	return c.settings.connection(config).DynamoDB, nil
}

// signIn returns the configuration that suits a client of any AWS service: the region,
// the credentials, the HTTP client and the retryer.
func (s Settings) signIn(ctx context.Context) (aws.Config, error) {
	config, err := s.sourceConfig(ctx)
	if err != nil {
		return aws.Config{}, err
	}
	if config.Region == "" {
		return aws.Config{}, errors.New("no AWS region is set: set `region` in the provider block, or AWS_REGION")
	}
	config.Retryer = newRetryer
	config.APIOptions = append(config.APIOptions, userAgent(s.Version))
	config.Credentials = s.chainRoles(config)
	if _, err := config.Credentials.Retrieve(ctx); err != nil {
		return aws.Config{}, err
	}
	if err := s.checkAccount(ctx, config); err != nil {
		return aws.Config{}, err
	}
	return config, nil
}

// dynamoDBOptions sets the endpoint on the client itself: in the shared
// configuration it would lose to environment variables, and redirect STS.
func (s Settings) dynamoDBOptions(options *dynamodb.Options) {
	options.APIOptions = append(options.APIOptions, attemptMiddleware()...)
	options.RetryMaxAttempts = 0
	options.HTTPClient = limitOnlySilence(options.HTTPClient)
	if s.Endpoint != "" {
		options.BaseEndpoint = &s.Endpoint
		options.APIOptions = append(options.APIOptions, suggestHTTP("endpoint", s.Endpoint))
		options.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
		options.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateDisabled
		options.EndpointDiscovery.EnableEndpointDiscovery = aws.EndpointDiscoveryDisabled
	}
}

// stsOptions is applied to every STS call, also to those that a profile makes.
func (s Settings) stsOptions(options *sts.Options) {
	options.APIOptions = append(options.APIOptions, attemptMiddleware()...)
	options.Region = cmp.Or(s.STSRegion, globalSTSRegion(s.STSEndpoint), options.Region)
	if s.STSEndpoint != "" {
		options.BaseEndpoint = &s.STSEndpoint
		options.APIOptions = append(options.APIOptions, suggestHTTP("sts_endpoint", s.STSEndpoint))
		options.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
		options.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateDisabled
	}
}

// globalSTSRegion returns us-east-1 for the global STS host, which accepts no other region
// in a signature. It returns "" for any other endpoint.
func globalSTSRegion(endpoint string) string {
	if parsed, err := url.Parse(endpoint); err == nil && strings.EqualFold(parsed.Hostname(), "sts.amazonaws.com") {
		return "us-east-1"
	}
	return ""
}

func (s Settings) checkAccount(ctx context.Context, config aws.Config) error {
	if len(s.AllowedAccountIDs) == 0 {
		return nil
	}
	identity, err := sts.NewFromConfig(config, s.stsOptions).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return signInFailed("cannot learn the account for `allowed_account_ids`", err)
	}
	if account := aws.ToString(identity.Account); !slices.Contains(s.AllowedAccountIDs, account) {
		return fmt.Errorf("the credentials are for account %s, which is not in `allowed_account_ids` (%s)",
			account, strings.Join(s.AllowedAccountIDs, ", "))
	}
	return nil
}

// newHTTPClient returns the SDK's own kind of client, the only one that AWS_CA_BUNDLE works with.
func newHTTPClient() *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTimeout(attemptTimeout).WithTransportOptions(func(transport *http.Transport) {
		transport.MaxConnsPerHost = maxConnections()
		transport.MaxIdleConns, transport.MaxIdleConnsPerHost = transport.MaxConnsPerHost, transport.MaxConnsPerHost
		transport.ReadBufferSize = connectionBufferBytes
		transport.WriteBufferSize = connectionBufferBytes
	})
}

// limitOnlySilence lifts the limit on a call's total time, for the services that carry data.
func limitOnlySilence(client aws.HTTPClient) aws.HTTPClient {
	if buildable, ok := client.(*awshttp.BuildableClient); ok {
		return TimeOutOnSilence(buildable.WithTimeout(0))
	}
	return client
}
