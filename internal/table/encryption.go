package table

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
)

// encryption is the request for the declared key. Without one, it asks for the key that AWS owns.
func (s Spec) encryption() *types.SSESpecification {
	if !s.hasKey() {
		return &types.SSESpecification{Enabled: new(false)}
	}
	return &types.SSESpecification{Enabled: new(true), SSEType: types.SSETypeKms, KMSMasterKeyId: ifSet(s.KMSKeyARN)}
}

func (s Spec) hasKey() bool { return s.KMSKeyARN != "" || aws.ToBool(s.ManagedKey) }

// isManagedKey reports whether a table's key is the one that AWS manages. A description gives
// only its ARN, so KMS is asked. Where an emulator has no KMS, the answer is presumed.
func isManagedKey(ctx context.Context, api *dynamodb.Client, key string, presumed bool) (bool, error) {
	if key == "" {
		return false, nil
	}
	managed, err := connect.ManagedKeyARN(ctx, api)
	switch {
	case err != nil:
		return false, fmt.Errorf("asking KMS which key `aws_managed_key` stands for, which takes kms:DescribeKey: %w", err)
	case managed == "":
		return presumed, nil
	}
	return key == managed, nil
}

// markKeyToLeave turns `aws_managed_key` into what pending can compare: afterwards,
// before.KMSKeyARN is the table's key only if the table must leave that key.
func (c *converger) markKeyToLeave(ctx context.Context) error {
	if c.want.KMSKeyARN != "" || (c.before.ManagedKey == nil && c.want.ManagedKey == nil) {
		return nil
	}
	key, wanted := c.Table.Settings.KMSKeyARN, aws.ToBool(c.want.ManagedKey)
	presumed := key != c.before.KMSKeyARN && (wanted || aws.ToBool(c.before.ManagedKey))
	managed, err := isManagedKey(ctx, c.api, key, presumed)
	switch {
	case wanted && managed:
		c.before.KMSKeyARN = ""
	case wanted || managed:
		c.before.KMSKeyARN = key
	}
	return err
}

func (d *difference) encryption() {
	found := d.found.KMSKeyARN
	argument, differs := "`kms_key_arn`", target(d.before.KMSKeyARN, d.want.KMSKeyARN, found) != found
	if aws.ToBool(d.want.ManagedKey) {
		argument, differs = "`aws_managed_key`", found == "" || found == d.before.KMSKeyARN
	}
	if differs {
		d.add(argument, dynamodb.UpdateTableInput{SSESpecification: d.want.encryption()})
	}
}
