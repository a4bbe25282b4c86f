package connect

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/kms"
)

// kmsTimeout is short, because a private network may have no route to KMS.
const kmsTimeout = 15 * time.Second

// ManagedKeyARN returns the key that AWS manages for DynamoDB in the client's account and region.
// A client with an endpoint of its own asks there, because an emulator's keys must not go
// to AWS. The ARN is empty if that endpoint does not know it.
func ManagedKeyARN(ctx context.Context, api *dynamodb.Client) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, kmsTimeout)
	defer cancel()
	from := api.Options()
	options := kms.Options{
		Region: from.Region, Credentials: from.Credentials, BaseEndpoint: from.BaseEndpoint,
		HTTPClient: from.HTTPClient, Retryer: from.Retryer, APIOptions: from.APIOptions,
	}
	options.EndpointOptions.UseFIPSEndpoint = from.EndpointOptions.UseFIPSEndpoint
	options.EndpointOptions.UseDualStackEndpoint = from.EndpointOptions.UseDualStackEndpoint
	reply, err := kms.New(options).DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: new("alias/aws/dynamodb")})
	switch {
	case err == nil && reply.KeyMetadata != nil:
		return aws.ToString(reply.KeyMetadata.Arn), nil
	case from.BaseEndpoint != nil && httpStatus(err) != 0 && !Denied(err):
		return "", nil
	}
	return "", err
}
