package connect

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
)

const ecsAgentHost = "169.254.170.2"

// agentHosts are where ECS and EKS hand out a container's role.
var agentHosts = []string{ecsAgentHost, "169.254.170.23", "fd00:ec2::23", "localhost"}

// inheritedConfig is put together by hand because the SDK's loader always reads
// the profile in AWS_PROFILE, and cannot be told to start at the container role.
func (s Settings) inheritedConfig(ctx context.Context) (aws.Config, error) {
	env, err := config.NewEnvConfig()
	if err != nil {
		return aws.Config{}, fmt.Errorf("cannot read the AWS environment variables: %w", err)
	}
	client, err := withCABundle(newHTTPClient(), env.CustomCABundle)
	if err != nil {
		return aws.Config{}, fmt.Errorf("cannot read AWS_CA_BUNDLE: %w", err)
	}
	inherited := aws.Config{
		Region:                cmp.Or(s.Region, env.Region),
		HTTPClient:            client,
		ConfigSources:         []any{env},
		AccountIDEndpointMode: cmp.Or(env.AccountIDEndpointMode, aws.AccountIDEndpointModePreferred),
	}
	if env.BaseEndpoint != "" && !aws.ToBool(env.IgnoreConfiguredEndpoints) {
		inherited.BaseEndpoint = &env.BaseEndpoint
	}
	if env.ContainerCredentialsRelativePath != "" || env.ContainerCredentialsEndpoint != "" {
		inherited.Credentials, err = containerRole(env, client)
		return inherited, err
	}
	metadata := imds.NewFromConfig(inherited)
	inherited.Credentials = ec2rolecreds.New(func(options *ec2rolecreds.Options) { options.Client = metadata })
	if inherited.Region == "" {
		placement, err := metadata.GetRegion(ctx, nil)
		if err != nil {
			return aws.Config{}, fmt.Errorf("`region` is not set, and the instance does not tell its own: %w", err)
		}
		inherited.Region = placement.Region
	}
	return inherited, nil
}

func withCABundle(client *awshttp.BuildableClient, bundlePath string) (*awshttp.BuildableClient, error) {
	if bundlePath == "" {
		return client, nil
	}
	bundle, err := os.ReadFile(bundlePath)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(bundle) {
		return nil, fmt.Errorf("%s holds no PEM certificate", bundlePath)
	}
	return client.WithTransportOptions(func(transport *http.Transport) { transport.TLSClientConfig.RootCAs = roots }), nil
}

func containerRole(env config.EnvConfig, client aws.HTTPClient) (aws.CredentialsProvider, error) {
	address := env.ContainerCredentialsEndpoint
	if env.ContainerCredentialsRelativePath != "" {
		address = "http://" + ecsAgentHost + env.ContainerCredentialsRelativePath
	}
	if !mayReceiveToken(address) {
		return nil, errors.New("AWS_CONTAINER_CREDENTIALS_FULL_URI must use https, or name a loopback, ECS or EKS address")
	}
	return endpointcreds.New(address, func(options *endpointcreds.Options) {
		options.HTTPClient = client
		options.AuthorizationToken = env.ContainerAuthorizationToken
		if path := os.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"); path != "" {
			// EKS rotates the file, so each renewal reads it again.
			options.AuthorizationTokenProvider = endpointcreds.TokenProviderFunc(func() (string, error) {
				token, err := os.ReadFile(path)
				return strings.TrimSpace(string(token)), err
			})
		}
	}), nil
}

// mayReceiveToken keeps the container's token from crossing a network in the clear.
func mayReceiveToken(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(parsed.Hostname())
	return parsed.Scheme == "https" || (err == nil && ip.IsLoopback()) || slices.Contains(agentHosts, parsed.Hostname())
}
