package connect

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// accountTimeout is short, because a private network may have no route to STS.
const accountTimeout = 5 * time.Second

// Account returns the account of a client that Open made from these settings, or "" if it cannot be learnt.
func (s Settings) Account(ctx context.Context, api *dynamodb.Client) string {
	ctx, cancel := context.WithTimeout(ctx, accountTimeout)
	defer cancel()
	credentials, err := api.Options().Credentials.Retrieve(ctx)
	if err != nil || credentials.AccountID != "" {
		return credentials.AccountID
	}
	config, err := s.sourceConfig(ctx)
	if err != nil {
		return ""
	}
	config.Credentials = api.Options().Credentials
	s.STSEndpoint, _ = EndpointURL(s.STSEndpoint) // Open has checked it.
	client := sts.NewFromConfig(config, s.stsOptions)
	if !mayAskSTS(api.Options().BaseEndpoint, client.Options().BaseEndpoint) {
		return ""
	}
	identity, err := client.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{}, func(options *sts.Options) { options.Retryer = aws.NopRetryer{} })
	if err != nil {
		return ""
	}
	return aws.ToString(identity.Account)
}

// mayAskSTS is false if DynamoDB has an endpoint of its own and STS has none, because an emulator's keys must not go to AWS.
func mayAskSTS(dynamoDBEndpoint, stsEndpoint *string) bool {
	return dynamoDBEndpoint == nil || stsEndpoint != nil
}
