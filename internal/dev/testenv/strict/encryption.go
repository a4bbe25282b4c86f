package strict

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// ManagedKey is the ARN of the key that AWS manages for DynamoDB in a region.
func ManagedKey(region string) string {
	return "arn:aws:kms:" + region + ":123456789012:key/aws-managed"
}

// DenyKMS makes every later call of KMS fail for want of permission.
func (l *Layer) DenyKMS() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.kmsDenied = true
}

// describeKey stands in for KMS, and takes any key for alias/aws/dynamodb.
func (c *call) describeKey() (any, error) {
	if c.layer.kmsDenied {
		return nil, &wire.Error{Code: "AccessDeniedException", Message: "User is not authorized to perform: kms:DescribeKey"}
	}
	return map[string]map[string]string{"KeyMetadata": {"Arn": ManagedKey(c.region())}}, nil
}

func (t *table) hasCustomerKey() bool {
	return t.SSEDescription != nil && aws.ToString(t.SSEDescription.KMSMasterKeyArn) != ManagedKey(t.region)
}

// setEncryption passes a change to the owned or the managed key on to the replicas.
func (t *table) setEncryption(sse *types.SSESpecification) {
	var key *string
	t.SSEDescription = nil
	if sse != nil && aws.ToBool(sse.Enabled) {
		key = cmp.Or(sse.KMSMasterKeyId, new(ManagedKey(t.region)))
		t.SSEDescription = &types.SSEDescription{Status: types.SSEStatusEnabled, SSEType: types.SSETypeKms, KMSMasterKeyArn: key}
	}
	if t.source != nil {
		t.source.replica(&t.region).KMSMasterKeyId = key
	}
	for _, replica := range t.copies {
		if !t.hasCustomerKey() {
			replica.setEncryption(sse)
		}
	}
}

func (t *table) updateEncryption(input *updateInput) error {
	if !aws.ToBool(input.SSESpecification.Enabled) && t.SSEDescription == nil {
		return wire.Invalid("Table is already encrypted by default")
	}
	t.SSEDescription = cmp.Or(t.SSEDescription, &types.SSEDescription{})
	t.SSEDescription.Status = types.SSEStatusUpdating
	t.finishLater(func() { t.setEncryption(input.SSESpecification) })
	return nil
}
