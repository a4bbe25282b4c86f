package strict

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// A new on-demand table or index starts with this warm throughput.
const warmReadOnDemand, warmWriteOnDemand int64 = 12_000, 4_000

// rates points into the description of a table or of a global index.
type rates struct {
	capacity            **types.ProvisionedThroughputDescription
	ceilings            **types.OnDemandThroughput
	warmRead, warmWrite **int64
}

func (t *table) rates() rates {
	return rates{&t.ProvisionedThroughput, &t.OnDemandThroughput, &t.WarmThroughput.ReadUnitsPerSecond, &t.WarmThroughput.WriteUnitsPerSecond}
}

func indexRates(x *types.GlobalSecondaryIndexDescription) rates {
	return rates{&x.ProvisionedThroughput, &x.OnDemandThroughput, &x.WarmThroughput.ReadUnitsPerSecond, &x.WarmThroughput.WriteUnitsPerSecond}
}

func (r rates) start(onDemand bool, capacity *types.ProvisionedThroughput, ceilings *types.OnDemandThroughput, warm *types.WarmThroughput) error {
	return cmp.Or(r.setBilling(onDemand, capacity), r.setCeilings(onDemand, ceilings), r.setWarmThroughput(warm))
}

// setBilling starts a billing mode, which drops the ceilings.
func (r rates) setBilling(onDemand bool, capacity *types.ProvisionedThroughput) error {
	if onDemand != (capacity == nil) {
		return wire.Invalid("PROVISIONED needs a capacity for the table and each index, and PAY_PER_REQUEST forbids one")
	}
	*r.ceilings = nil
	read, write := warmReadOnDemand, warmWriteOnDemand
	*r.capacity = &types.ProvisionedThroughputDescription{ReadCapacityUnits: aws.Int64(0), WriteCapacityUnits: aws.Int64(0)}
	if !onDemand {
		read, write = aws.ToInt64(capacity.ReadCapacityUnits), aws.ToInt64(capacity.WriteCapacityUnits)
		*r.capacity = &types.ProvisionedThroughputDescription{ReadCapacityUnits: &read, WriteCapacityUnits: &write}
	}
	*r.warmRead, *r.warmWrite = new(max(read, aws.ToInt64(*r.warmRead))), new(max(write, aws.ToInt64(*r.warmWrite)))
	return nil
}

func (r rates) setCapacity(onDemand bool, capacity *types.ProvisionedThroughput) error {
	if capacity == nil {
		return nil
	}
	if now := *r.capacity; *now.ReadCapacityUnits == aws.ToInt64(capacity.ReadCapacityUnits) && *now.WriteCapacityUnits == aws.ToInt64(capacity.WriteCapacityUnits) {
		return wire.Invalid("The provisioned throughput will not change. The requested value equals the current value.")
	}
	return r.setBilling(onDemand, capacity)
}

func (r rates) setCeilings(onDemand bool, ceilings *types.OnDemandThroughput) error {
	switch {
	case ceilings == nil:
		return nil
	case !onDemand:
		return wire.Invalid("OnDemandThroughput is for PAY_PER_REQUEST only")
	case ceilings.MaxReadRequestUnits == nil && ceilings.MaxWriteRequestUnits == nil:
		return wire.Invalid("OnDemandThroughput is empty")
	}
	set := func(to, from *int64) *int64 {
		if aws.ToInt64(to) == -1 {
			return nil
		}
		return cmp.Or(to, from)
	}
	from := cmp.Or(*r.ceilings, &types.OnDemandThroughput{})
	*r.ceilings = &types.OnDemandThroughput{
		MaxReadRequestUnits:  set(ceilings.MaxReadRequestUnits, from.MaxReadRequestUnits),
		MaxWriteRequestUnits: set(ceilings.MaxWriteRequestUnits, from.MaxWriteRequestUnits),
	}
	return nil
}

func (r rates) setWarmThroughput(warm *types.WarmThroughput) error {
	if warm == nil {
		return nil
	}
	read, write := cmp.Or(warm.ReadUnitsPerSecond, *r.warmRead), cmp.Or(warm.WriteUnitsPerSecond, *r.warmWrite)
	if aws.ToInt64(read) < aws.ToInt64(*r.warmRead) || aws.ToInt64(write) < aws.ToInt64(*r.warmWrite) {
		return wire.Invalid("WarmThroughput cannot be lowered")
	}
	*r.warmRead, *r.warmWrite = read, write
	return nil
}
