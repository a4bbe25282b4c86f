package connect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
)

// sourceConfig finds the region, and the credentials that come before any `assume_role`.
func (s Settings) sourceConfig(ctx context.Context) (aws.Config, error) {
	if s.InheritRole {
		return s.inheritedConfig(ctx)
	}
	configFiles, err := sharedFiles("shared_config_files", s.ConfigFiles)
	if err != nil {
		return aws.Config{}, err
	}
	credentialsFiles, err := sharedFiles("shared_credentials_files", s.CredentialsFiles)
	if err != nil {
		return aws.Config{}, err
	}
	options := []func(*config.LoadOptions) error{
		config.WithSharedConfigFiles(configFiles),
		config.WithSharedCredentialsFiles(credentialsFiles),
		config.WithRegion(s.Region),
		config.WithSharedConfigProfile(s.Profile),
		config.WithHTTPClient(newHTTPClient()),
		config.WithLogger(logging.Nop{}),
		// The SDK calls these two once without a client, to look at the options.
		config.WithAssumeRoleCredentialOptions(func(options *stscreds.AssumeRoleOptions) {
			if client, ok := options.Client.(*sts.Client); ok {
				options.Client = sts.New(client.Options(), s.stsOptions)
			}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(options *stscreds.WebIdentityRoleOptions) {
			if client, ok := options.Client.(*sts.Client); ok {
				options.Client = sts.New(client.Options(), s.stsOptions)
			}
		}),
	}
	if s.WebIdentity != nil {
		// This keeps the SDK from looking for credentials that chainRoles would replace.
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	} else if s.AccessKey != "" || s.SecretKey != "" || s.Token != "" {
		options = append(options, config.WithCredentialsProvider(
			credentials.NewStaticCredentialsProvider(s.AccessKey, s.SecretKey, s.Token)))
	}
	loaded, err := config.LoadDefaultConfig(ctx, options...)
	if errors.As(err, &config.AssumeRoleTokenProviderNotSetError{}) {
		return aws.Config{}, errors.New("the profile has mfa_serial, and a provider cannot ask for a code: " +
			"set `profile` to its source_profile, and add an `assume_role` block with `mfa_serial_number` and `mfa_token_code`")
	}
	if err != nil {
		return aws.Config{}, fmt.Errorf("cannot read the AWS configuration (`profile`, the environment and the shared files): %w", err)
	}
	return loaded, nil
}

// sharedFiles refuses a file that cannot be read. The SDK would pass over it, and sign in as someone else.
func sharedFiles(argument string, paths []string) (expanded []string, err error) {
	for _, path := range paths {
		path = expandPath(path)
		if _, err := os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("`%s`: %w", argument, err)
		}
		expanded = append(expanded, path)
	}
	return expanded, nil
}

// expandPath fills in environment variables and a leading ~, as hashicorp/aws does.
func expandPath(path string) string {
	path = os.ExpandEnv(path)
	home, err := os.UserHomeDir()
	if err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

// sourceFailureMessage says where the source credentials were looked for.
func (s Settings) sourceFailureMessage() string {
	switch {
	case s.InheritRole:
		return "cannot get the container or instance role for `inherit_role_credentials`"
	case s.Profile != "":
		return fmt.Sprintf("cannot get credentials from `profile` %q", s.Profile)
	}
	return "cannot get AWS credentials (set `profile`, or `access_key` and `secret_key`, or their environment variables)"
}
